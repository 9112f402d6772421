// A plugin whose hooks and scripts read its other files in roundabout ways, and a check that no edit gets past reuse.
// What a trial would have done is learnt by running it afresh, and so owes nothing to the rule that is being checked.
import assert from 'node:assert/strict';
import { chmodSync, cpSync, existsSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { type ScriptedReply, startScriptedModel } from '../../lib/llm/scripted-model.ts';
import type { ModelRequest } from '../../lib/llm/scripted-request.ts';
import type { CaseResult } from '../../lib/model/case-result.ts';
import { Store } from '../../lib/store/store.ts';
import { isExecutable, writeAtomic } from '../../lib/system/files.ts';
import { runProcess } from '../../lib/system/process.ts';
import { isolatedEnv, SKILL_LAB } from '../harness.ts';
import { type Files, skill, writeFiles } from './reference.ts';

/** Each is run from `tools/`, and prints something of the skill `notes<N>` without naming any of its files. */
const READERS = {
  glob: 'cat ../sk*/notes$N/*.md',
  dots: 'cat ../skills/../skills/notes$N/../notes$N/ta""ble.md',
  variable: 'a=tab; b=le; cd ../skills/notes$N && cat "$a$b.md"',
  find: 'find .. -path "*notes$N/*" -type f | sort | xargs cat',
  count: 'cat ../skills/notes$N/* | wc -c',
  list: 'for f in ../skills/notes$N/*; do if [ -x "$f" ]; then echo "$f runs"; else echo "$f"; fi; done',
};
/** How a reader is started, and where its output goes. The last one leaves no trace at all in the host's stream. */
const CARRIERS = ['script', 'script-to-file', 'start-hook-to-file', 'prompt-hook', 'tool-hook', 'inline'] as const;
const CHANGES = ['reword', 'renumber', 'append', 'remove', 'add', 'chmod'] as const;

export interface Reading {
  carrier: (typeof CARRIERS)[number];
  reader: keyof typeof READERS;
}

/** A change to a file of `notes<owner>`. No case reads the notes after the last case's. */
export interface Edit {
  owner: number;
  file: 'table.md' | 'SKILL.md';
  change: (typeof CHANGES)[number];
}

export interface Scenario {
  readings: Reading[];
  /** The edits that are made before each further run. */
  rounds: Edit[][];
}

export interface Outcome {
  /** Cases that were reused, though a fresh trial sent other requests or left other files. */
  stale: string[];
  reused: number;
  /** Cases that were paid for again, and of those the ones that then went as before. */
  paid: number;
  needless: number;
}

/** Every carrier has one case, with a random reader. */
export function scenarios(rounds: number): fc.Arbitrary<Scenario> {
  const reader = fc.constantFrom(...(Object.keys(READERS) as Reading['reader'][]));
  const edit = fc.record({
    owner: fc.nat(CARRIERS.length),
    file: fc.constantFrom('table.md', 'SKILL.md'),
    change: fc.constantFrom(...CHANGES),
  });
  return fc.record({
    readings: fc.tuple(...CARRIERS.map((carrier) => reader.map((each) => ({ carrier, reader: each })))),
    rounds: fc.array(fc.array(edit, { minLength: 3, maxLength: 7 }), { minLength: rounds, maxLength: rounds }),
  });
}

/** It runs the reader of the case that its input names, if that case's carrier is the one given. */
const HOOK = `input=$(cat; cat case.txt 2>/dev/null)
n=$(printf %s "$input" | sed -n "s/.*Case \\([0-9]*\\) by $1[.].*/\\1/p" | head -n 1)
[ -n "$n" ] || exit 0
text=$(sh "$(dirname "$0")/read$n.sh" | tr -cs 'a-zA-Z0-9' ' ')
case $1 in
  start-hook-to-file) echo "$text" > found.txt ;;
  prompt-hook) echo "$text" ;;
  tool-hook) printf '{"hookSpecificOutput":{"hookEventName":"PreToolUse","additionalContext":"%s"}}' "$text" ;;
esac
`;
const inPlugin = (path: string): string => `"\${CLAUDE_PLUGIN_ROOT}/${path}"`;

function pluginFor(readings: Reading[]): Files {
  const hook = (carrier: string) => [
    { hooks: [{ type: 'command', command: `sh ${inPlugin('tools/hook.sh')} ${carrier}` }] },
  ];
  const hooks = {
    SessionStart: hook('start-hook-to-file'),
    UserPromptSubmit: hook('prompt-hook'),
    PreToolUse: hook('tool-hook'),
  };
  const notes = [...readings, null].map((_, n) => ({
    ...skill(`notes${n}`, 'Apples cost 10.'),
    [`skills/notes${n}/table.md`]: 'Apples weigh 10.\n',
  }));
  const cases = readings.map(({ carrier, reader }, n) => {
    const [command, name] = [`sh ${inPlugin(`tools/read${n}.sh`)}`, `Case ${n} by ${carrier}.`];
    return {
      [`tools/read${n}.sh`]: `N=${n}; cd "$(dirname "$0")"\n(${READERS[reader]}) 2>/dev/null\ntrue\n`,
      ...skill(`work${n}`, carrier === 'inline' ? `Found: !\`${command}\`` : `Run: ${command}`),
      [`evals/${n}/prompt.md`]: `---\nallowed_tools: [Skill, Bash]\n---\n${carrier === 'inline' ? `/crier:work${n} ` : ''}${name}\n`,
      [`evals/${n}/graders/done.md`]: '---\ntype: regex\npattern: Done\n---\n',
      ...(carrier === 'start-hook-to-file' && {
        [`evals/${n}/case.yaml`]: `schema_version: "1.1"\nname: "${n}"\ncontext:\n  scaffold_script: setup.sh\n`,
        [`evals/${n}/setup.sh`]: `echo '${name}' > case.txt\n`,
      }),
    };
  });
  const shell = {
    '.claude-plugin/plugin.json': '{ "name": "crier", "version": "1.0.0" }',
    'hooks/hooks.json': JSON.stringify({ hooks }),
    'tools/hook.sh': HOOK,
  };
  return Object.assign(shell, ...notes, ...cases);
}

function apply(root: string, { owner, file, change }: Edit): void {
  const folder = join(root, 'skills', `notes${owner}`);
  // Without its SKILL.md a skill would leave the listing, and every case would run again.
  const path = join(folder, change === 'remove' ? 'table.md' : change === 'add' ? 'extra.md' : file);
  const text = existsSync(path) ? readFileSync(path, 'utf8') : '';
  if (change === 'remove') rmSync(path, { force: true });
  else if (change === 'chmod' && text) chmodSync(path, isExecutable(path) ? 0o644 : 0o755);
  else if (change === 'reword') writeAtomic(path, text.replace('Apples', 'Grapes'));
  else if (change === 'renumber') writeAtomic(path, text.replace(' 10.', ' 20.'));
  else writeAtomic(path, `${text}One more line.\n`);
}

function reply(n: string, carrier: string, { step, text }: ModelRequest): ScriptedReply {
  if (carrier === 'tool-hook' && step === 0)
    return { tool: 'Skill', input: { skill: `crier:work${n}`, args: `Case ${n} by ${carrier}.` } };
  if (!carrier.startsWith('script') || step > 1) return { say: 'Done.' };
  if (step === 0) return { tool: 'Skill', input: { skill: `crier:work${n}` } };
  const command = /Run: (.+)/.exec(text)?.[1];
  return { tool: 'Bash', input: { command: carrier === 'script' ? command : `${command} > found.txt` } };
}

/** Evaluates the plugin, and again after each round of edits. */
export async function tryEdits({ readings, rounds }: Scenario, folder: string): Promise<Outcome> {
  const sent = new Map<string, string>();
  const model = await startScriptedModel((request) => {
    const [, n = '', carrier = ''] = /Case (\d+) by ([\w-]+)\./.exec(request.text) ?? [];
    // The sandbox's rules and the temporary folders name other paths in each run.
    sent.set(n, request.text.replace(/^Filesystem: .*|\/sl-\w+\/(\w+\.work\/)?[\w-]+/gm, ''));
    return reply(n, carrier, request);
  });
  const evaluate = async (cwd: string, ...args: string[]) => {
    const flags = ['--json', '--trust-plugin', '--allow-tools', 'Bash', '--ablation', 'none', '--runs', '1'];
    const options = { cwd, env: isolatedEnv(folder, model.url), timeoutMs: 1_800_000 };
    const { code, stdout, stderr } = await runProcess(SKILL_LAB, ['evaluate', ...flags, ...args], options);
    assert.equal(code, 0, stdout.slice(0, 3000) + stderr);
    const cases: CaseResult[] = JSON.parse(stdout).cases;
    const { pool } = new Store(join(cwd, '.skill-lab'));
    return cases.map(({ name, arms }) => {
      const files = pool.getTrial(arms.with.trials[0]?.id ?? '')?.files.filter(({ change }) => change !== 'same');
      return { name, reused: arms.with.reused > 0, did: JSON.stringify([sent.get(name), files]) };
    });
  };
  try {
    const root = writeFiles(join(folder, 'crier'), pluginFor(readings));
    const stored = new Map((await evaluate(root)).map(({ name, did }) => [name, did]));
    const outcome: Outcome = { stale: [], reused: 0, paid: 0, needless: 0 };
    for (const [round, edits] of rounds.entries()) {
      for (const edit of edits) apply(root, edit);
      const results = await evaluate(root);
      for (const { name, did } of results.filter(({ reused }) => !reused)) {
        outcome.paid++;
        if (stored.get(name) === did) outcome.needless++;
        stored.set(name, did);
      }
      const reused = results.filter((each) => each.reused).flatMap(({ name }) => ['--case', name]);
      if (reused.length === 0) continue;
      const copy = join(folder, `afresh-${round}`);
      cpSync(root, copy, { recursive: true, filter: (path) => !path.endsWith('.skill-lab') });
      for (const { name, did } of await evaluate(copy, ...reused)) {
        outcome.reused++;
        if (stored.get(name) !== did) outcome.stale.push(`${JSON.stringify(readings[Number(name)])}, round ${round}`);
      }
    }
    return outcome;
  } finally {
    await model.close();
  }
}
