import assert from 'node:assert/strict';
import { cpSync, readFileSync, symlinkSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { describe, test } from 'node:test';
import { startScriptedModel } from '../../../lib/llm/scripted-model.ts';
import { readModelScript, respondBy } from '../../../lib/runs/model-script.ts';
import { ROOT } from '../../../scripts/harness.ts';
import { envFor, start } from '../../support/lab.ts';
import { blocksOf, PAGES } from '../../support/manual.ts';
import { project, write } from '../../support/project.ts';

/** `npm run install-check` runs the installs, and the reference test looks up the npm scripts. */
const CHECKED_ELSEWHERE = /^(npm |claude plugin )/;
/** The pages that a new user follows from the root of a clone. */
const FIRST_PAGES = ['README.md', 'docs/walkthrough.md'];
const COMMIT =
  'git init -qb main && git add -A && git -c user.name=test -c user.email=test@example.invalid commit -qm kit';

const copy = (folder, to) =>
  cpSync(join(ROOT, folder), to, { recursive: true, filter: (path) => !path.endsWith('.skill-lab') });
const linesToType = (block) => block.split('\n').filter((line) => line && !CHECKED_ELSEWHERE.test(line));

/** A shell in a fresh, committed copy of the example plugin. */
async function reader(t) {
  const cwd = project();
  copy('examples/release-kit', cwd);
  const model = await startScriptedModel(respondBy(readModelScript(join(ROOT, 'examples', 'rehearsal.yaml'))));
  t.after(model.close);
  const env = { PATH: [join(ROOT, 'bin'), envFor(cwd, model).PATH].join(delimiter), BROWSER: 'true' };
  const type = async (line) => {
    const { code, stdout, stderr } = await start('sh', ['-c', line], { cwd, model, env }).ended;
    assert.equal(code, Number(/# exit (\d+)/.exec(line)?.[1] ?? 0), `${line}\n${stdout}\n${stderr}`);
    assert.doesNotMatch(stderr, /Skill Lab has a bug|^\s+at .*:\d+:\d+/m);
    return stdout;
  };
  await type(COMMIT);
  return { cwd, type };
}

/** What differs from one run to the next: a run's id, the time that it took, and a task's cost, which has paths in it. */
const steady = (text) =>
  text
    .replace(/Per\s+task:[^;]*;[^;]*?(without|before)\./g, 'Per task: COST $1.')
    .replace(/\d{8}T\d{6}Z(\S*)-[\da-f]{6}\b/g, 'ID$1')
    .replace(/, (\d+m)?[\d.]+s$/gm, ', TIME');

/** Whether a page shows this output exactly. A line that is only `…` stands for lines that the page leaves out. */
function shows(shown, printed) {
  const literal = (text) => text.replace(/[$()*+.?[\\\]^{|}]/g, '\\$&');
  const parts = steady(shown).split(/^…\n/m).map(literal);
  return new RegExp(`^${parts.join('(?:.*\\n)+')}$`).test(steady(printed));
}

/** One shell with no model and no login, in the root of a clone. It keeps its folder and PATH from block to block. */
async function newcomer() {
  const clone = project();
  symlinkSync(join(ROOT, 'bin'), join(clone, 'bin'));
  copy('examples', join(clone, 'examples'));
  assert.equal((await start('sh', ['-c', COMMIT], { cwd: clone }).ended).code, 0);
  write(envFor(clone).HOME, { '.gitconfig': '[user]\nname = test\nemail = test@example.invalid\n' });
  const state = join(clone, 'shell-state');
  let [cwd, PATH] = [clone, envFor(clone).PATH];
  return {
    save: (path, text) => write(cwd, { [path]: text }),
    async type(block) {
      const script = `trap 'printf "%s\\n" "$PWD" "$PATH" >"$0"' EXIT\n${block}`;
      const result = await start('sh', ['-ec', script, state], { cwd, env: { PATH } }).ended;
      [cwd, PATH] = readFileSync(state, 'utf8').split('\n');
      return result;
    },
  };
}

describe("a reader can follow the manual's examples", { concurrency: 2 }, () => {
  for (const page of FIRST_PAGES) {
    test(`${page} shows what its commands print`, async () => {
      const { save, type } = await newcomer();
      const results = [];
      for (const { lang, text, path } of blocksOf(page)) {
        if (path) save(path, text);
        if (lang === 'sh') results.push(await type(linesToType(text).join('\n')));
        if (lang !== 'text') continue;
        const { stdout, stderr } = results.at(-1);
        assert.ok(shows(text, stdout), `The page shows:\n${text}\nThe command printed:\n${stdout}\n${stderr}`);
      }
      // Each page has one run of a faulty skill, and nothing else fails.
      assert.deepEqual(results.map(({ code }) => code).filter(Boolean), [2]);
    });
  }

  const withCommands = PAGES.filter((page) => blocksOf(page).some(({ lang }) => lang === 'sh'));
  for (const page of withCommands.filter((each) => !FIRST_PAGES.includes(each))) {
    test(page, async (t) => {
      const { cwd, type } = await reader(t);
      const written = [];
      for (const { lang, text, path } of blocksOf(page)) {
        if (path && !path.startsWith('examples/')) {
          write(cwd, { [path]: text });
          written.push(path);
        }
        if (lang !== 'sh') continue;
        for (const line of linesToType(text)) await type(line);
      }
      if (written.length === 0) return;

      const { cases, problems, warnings } = JSON.parse(await type('skill-lab evaluate --dry-run --json'));
      assert.deepEqual([...problems, ...warnings], []);
      for (const path of written.filter((each) => each.includes('/'))) {
        const own = cases.filter(({ id }) => path.startsWith(`${id}/`) || id.startsWith(`${path}#`));
        assert.ok(own.length > 0 && own.every(({ skipped }) => !skipped), `${path} gives no case that runs`);
      }
    });
  }
});
