import assert from 'node:assert/strict';
import { mkdirSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import type { Case } from '../../lib/model/case.ts';
import { type DryRun, dryRunSchema } from '../../lib/model/dry-run.ts';
import type { Validation } from '../../lib/model/finding.ts';
import { loadSuites } from '../../lib/suite/load.ts';
import { runProcess } from '../../lib/system/process.ts';
import { Targets } from '../../lib/target/locate.ts';
import { isolatedEnv, SKILL_LAB } from '../harness.ts';
import type { CorpusCheck } from './main.ts';

interface Input {
  id: string;
  files: Record<string, { text?: string; executable?: boolean; link?: string }>;
}

interface Outcome {
  plan: DryRun;
  code: number | null;
  cases: Case[];
  validate(): Promise<Validation>;
}

/** What happens in these is seen only once a trial runs, so the end-to-end tests cover them. */
const NEED_A_TRIAL = ['grader-script-missing', 'hook-cannot-start', 'stop-hook-loop'];

const staged = ({ cases }: Outcome): string[] => cases[0]?.workspace.fixtures.map(({ to }) => to) ?? [];
const graders = ({ cases }: Outcome): string[] => cases[0]?.graders.map(({ type, text }) => `${type} ${text}`) ?? [];
const said = ({ plan }: Outcome): string =>
  [...plan.warnings, ...plan.findings].map(({ file, message }) => `${file}: ${message}`).join('\n');
const runs =
  (count: number) =>
  (outcome: Outcome): void => {
    const { code, plan } = outcome;
    assert.deepEqual(
      [code, plan.cases.filter(({ trials }) => trials > 0).length, plan.cases.length],
      [0, count, count],
    );
  };

const EXPECTED: Record<string, (outcome: Outcome) => void | Promise<void>> = {
  'baseline-reads-skill': (outcome) => {
    runs(1)(outcome);
    assert.ok(staged(outcome).length > 0 && !staged(outcome).some((path) => path.startsWith('skills/')));
  },
  'fixture-is-a-file': (outcome) => {
    assert.deepEqual(staged(outcome), ['one.md']);
    assert.match(said(outcome), /\{FIXTURE\}.*\{\{OUTPUTS_DIR\}\}/s);
  },
  'prompt-names-unstaged-file': (outcome) =>
    assert.match(said(outcome), /evals\/fixtures\/one\.md, which exists and is not staged/),
  'unquoted-root': async ({ validate }) => {
    const messages = (await validate()).findings
      .flatMap((each) => [each, ...(each.others ?? [])])
      .filter(({ message }) => /quot/i.test(message))
      .map(({ message }) => message);
    for (const name of ['CLAUDE_PLUGIN_ROOT', 'CLAUDE_PROJECT_DIR'])
      assert.ok(
        messages.some((each) => each.includes(name)),
        name,
      );
  },
  'suite-file-ignored': runs(4),
  'other-format-called-untested': (outcome) => {
    runs(3)(outcome);
    assert.match(said(outcome), /^[^\n]*promptfooconfig\.yaml: This is a suite for promptfoo[^\n]*$/);
  },
  'checks-dropped': (outcome) => {
    assert.match(
      graders(outcome).join('\n'),
      /Greets Sam\n.*Asks for the name first\n.*not happen: Says Hello\nregex Matches Ahoy\nregex Does not match Hello$/,
    );
    assert.deepEqual(outcome.cases[0]?.selection, [{ expect: 'fire', skills: ['greet'] }]);
  },
  'typed-assertion-value-dropped': (outcome) =>
    assert.match(graders(outcome).join('\n'), /^regex .*"Ahoy".*\nregex .*!\$/),
  'workspace-key-ignored': (outcome) => {
    assert.ok(staged(outcome).includes('app.js'));
    assert.match(outcome.plan.cases[0]?.prompt ?? '', /The app is for sailors/);
  },
  'trigger-dialects': (outcome) => {
    runs(8)(outcome);
    const rules = outcome.cases.map(({ action, selection }) => `${action.kind} ${selection[0]?.expect}`);
    assert.deepEqual(rules, Array(4).fill(['probe fire', 'probe quiet']).flat());
  },
  'question-ground-truth': ({ plan, cases }) => {
    const grader = cases[0]?.graders[0];
    assert.deepEqual(
      [plan.cases[0]?.prompt, grader?.type === 'judge' && grader.reference],
      ['Please greet Sam.', 'A greeting.'],
    );
  },
  'symlinked-skill-counted-thrice': ({ plan }) => assert.deepEqual([plan.cases.length, plan.forecast.trials], [1, 6]),
  'foreign-agents-folder': (outcome) => {
    runs(1)(outcome);
    assert.equal(outcome.cases[0]?.subject.name, 'greet');
    assert.deepEqual([outcome.plan.findings, outcome.plan.warnings.filter(({ file }) => file)], [[], []]);
  },
  'marketplace-git-subdir': async ({ validate }) => {
    const { passed, findings } = await validate();
    assert.ok(!passed && findings.some(({ file }) => file.endsWith('plugins/demo/skills/greet/SKILL.md')));
  },
  'all-skipped-exit-0': (outcome) => {
    runs(1)(outcome);
    assert.match(graders(outcome).join('\n'), /Says Ahoy.*\n.*No file changes/);
  },
};

function layOut({ files }: Input, root: string): void {
  for (const [path, { text = '', executable, link }] of Object.entries(files)) {
    mkdirSync(dirname(join(root, path)), { recursive: true });
    if (link) symlinkSync(link, join(root, path));
    else writeFileSync(join(root, path), text, { mode: executable ? 0o755 : 0o644 });
  }
}

/** Small repositories modelled on public suites and bug reports, each with its right outcome. */
export const check: CorpusCheck = async (corpus, folder) => {
  const { inputs }: { inputs: Input[] } = JSON.parse(readFileSync(join(corpus, '..', 'inputs.json'), 'utf8'));
  const checked = inputs.filter(({ id }) => !NEED_A_TRIAL.includes(id));
  const failures: string[] = [];
  for (const input of checked) {
    const cwd = join(folder, input.id);
    layOut(input, cwd);
    const lab = (...args: string[]) =>
      runProcess(SKILL_LAB, [...args, '--json'], { cwd, env: isolatedEnv(folder), timeoutMs: 120_000 });
    try {
      const { code, stdout } = await lab('evaluate', '--dry-run', '--no-sandbox');
      await (EXPECTED[input.id] ?? assert.fail('No outcome is written down for it.'))({
        code,
        plan: dryRunSchema.parse(JSON.parse(stdout)),
        cases: loadSuites([cwd], new Targets()).cases,
        validate: async () => JSON.parse((await lab('validate')).stdout),
      });
    } catch (error) {
      failures.push(`${input.id}: ${error}`);
    }
  }
  assert.ok(failures.length === 0, failures.join('\n'));
  return `${checked.length} of ${inputs.length} inputs have their right outcome; the other ${NEED_A_TRIAL.length} need a trial, and are not checked here`;
};
