import assert from 'node:assert/strict';
import { cpSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { describe, test } from 'node:test';
import { readModelScript, respondBy } from '../../../lib/commands/model-script.ts';
import { startScriptedModel } from '../../../lib/llm/scripted-model.ts';
import { ROOT } from '../../../scripts/harness.ts';
import { envFor, start } from '../../support/lab.ts';
import { project, write } from '../../support/project.ts';
import { blocksOf, PAGES } from './manual.ts';

/** `npm run install-check` runs the installs, and the reference test looks up the npm scripts. */
const CHECKED_ELSEWHERE = /^(npm |claude plugin |cd examples\/release-kit$)/;
const COMMIT =
  'git init -qb main && git add -A && git -c user.name=test -c user.email=test@example.invalid commit -qm kit';

function exampleModel() {
  const script = readModelScript(join(ROOT, 'examples', 'rehearsal.yaml'));
  // For the probes that the manual adds to the example's.
  script.agent.push({ steps: [{ tool: 'Skill', input: { skill: 'release-kit:changelog' } }] });
  return startScriptedModel(respondBy(script));
}

/** A shell in a fresh, committed copy of the example plugin. */
async function reader(t) {
  const cwd = project();
  cpSync(join(ROOT, 'examples', 'release-kit'), cwd, {
    recursive: true,
    filter: (path) => !path.endsWith('.skill-lab'),
  });
  const model = await exampleModel();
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

describe("a reader can follow the manual's examples", { concurrency: 2 }, () => {
  for (const page of PAGES.filter((each) => blocksOf(each).some(({ lang }) => lang === 'sh'))) {
    test(page, async (t) => {
      const { cwd, type } = await reader(t);
      const written = [];
      for (const { lang, text, path } of blocksOf(page)) {
        if (path && !path.startsWith('examples/')) {
          write(cwd, { [path]: text });
          written.push(path);
        }
        if (lang !== 'sh') continue;
        for (const line of text.split('\n').filter((each) => each && !CHECKED_ELSEWHERE.test(each))) await type(line);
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
