import assert from 'node:assert/strict';
import { cpSync, mkdirSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { startScriptedModel } from '../../../lib/llm/scripted-model.ts';
import { readModelScript, respondBy } from '../../../lib/runs/model-script.ts';
import { ROOT } from '../../../scripts/harness.ts';
import { start } from '../../support/lab.ts';
import { blocksOf } from '../../support/manual.ts';
import { project, write } from '../../support/project.ts';

/** Twelve trials at once are more than Node lets listen to one signal without a warning. */
const TWO_CALLS = `import { evaluate } from 'skill-lab';
const options = { scenario: 'only-what-users-notice', ablation: 'none', trustPlugin: true };
const cards = await Promise.all([evaluate(options), evaluate({ case: 'force-push', runs: 12, concurrency: 12, trustPlugin: true })]);
// A handle that has been closed is listed until the end of that turn of the event loop.
for (const _ of [1, 2]) await new Promise((resolve) => setImmediate(resolve));
// Node opens the standard streams when a library so much as looks at them.
const open = process._getActiveHandles().filter(({ fd }) => !(fd <= 2)).map((each) => each.constructor.name);
open.push(...process.getActiveResourcesInfo().filter((kind) => kind === 'Timeout'));
console.log(JSON.stringify([cards.map(({ totals }) => totals.passed), open]));
`;

test("the manual's test of a skill passes, and calls print nothing and leave nothing open", async (t) => {
  const cwd = project();
  cpSync(join(ROOT, 'examples', 'release-kit'), cwd, {
    recursive: true,
    filter: (path) => !path.endsWith('.skill-lab'),
  });
  mkdirSync(join(cwd, '..', 'node_modules'));
  symlinkSync(ROOT, join(cwd, '..', 'node_modules', 'skill-lab'), 'junction');
  const [{ path, text }] = blocksOf('docs/library.md');
  write(cwd, { [path]: text, 'two.mjs': TWO_CALLS });
  const model = await startScriptedModel(respondBy(readModelScript(join(ROOT, 'examples', 'rehearsal.yaml'))));
  t.after(model.close);

  const tested = await start(process.execPath, ['--test', '--test-reporter=tap', path], { cwd, model }).ended;
  assert.match(tested.stdout, /^# pass 1$/m, tested.stdout);
  assert.equal(tested.code, 0);
  const { stdout, stderr } = await start(process.execPath, ['two.mjs'], { cwd, model }).ended;
  assert.deepEqual([stdout, stderr], ['[[1,1],[]]\n', '']);
});
