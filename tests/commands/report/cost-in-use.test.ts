import assert from 'node:assert/strict';
import { test } from 'node:test';
import { BorrowedCache } from '../../../lib/hosts/claude/cold-cost.ts';
import { failure } from '../../../lib/model/trial.ts';
import { answerOf } from '../../../lib/report/answer.ts';
import { fakeLab } from '../../support/fake-lab.ts';
import { lab as cli } from '../../support/in-process.ts';
import { demoPlugin, read, rubric, skillFile, write } from '../../support/project.ts';

const FILES = demoPlugin({
  'skills/greet/evals/evals.json': [{ id: 1, prompt: 'Greet Sam', assertions: ['Greets'] }],
  // It has no baseline, and costs far more.
  'tests/skills/greet/test.md': rubric('Greet everyone'),
});
const costing = (units, more) => ({
  say: 'Ahoy',
  skill: 'greet',
  tokens: 10_000 * units,
  duration_ms: 10_000 * units,
  cold_cost_usd: 0.02 * units,
  cost_usd: 0.5,
  ...more,
});
const trial = ({ arm }) => costing(arm.prompt.includes('everyone') ? 50 : arm.plugin ? 3 : 2);
const lineOf = ({ card }) => answerOf(card).skills[0].text;

test('every report has the cost of the cases that both arms have, without the judge or the order of trials', async () => {
  const lab = fakeLab(FILES, { trial });
  const { run } = await lab.evaluate();
  const report = await cli(['report', '--markdown', '../out.md'], { cwd: lab.cwd });
  for (const text of [report.text, read(lab.cwd, '../out.md').replaceAll('\\', ''), read(run.path('report.html'))])
    assert.ok(text.includes('Per task: 30.0k tokens, $0.060, 30s with it; 20.0k tokens, $0.040, 20s without.'), text);

  write(lab.cwd, { 'skills/greet/SKILL.md': skillFile('greet') });
  lab.trial = () => costing(1);
  await lab.evaluate({ cases: ['1'] });
  const { text } = await cli(['compare', run.id, 'latest'], { cwd: lab.cwd });
  assert.ok(text.includes('Per task: 10.0k tokens, $0.020, 10s now; 30.0k tokens, $0.060, 30s before.'), text);
});

test('a figure that one trial lacks is left out, lost trials are owned up to, and an unused skill has no cost', async () => {
  const lab = fakeLab(FILES);
  const line = async (reply) => {
    lab.trial = reply;
    return lineOf(await lab.evaluate({ reuse: 'fresh', cases: ['1'], concurrency: 1 }));
  };
  let made = 0;
  assert.match(
    await line(() => costing(1, made++ === 0 && { cold_cost_usd: undefined })),
    /Per task: 10.0k tokens, 10s with it; 10.0k tokens, 10s without\.$/,
  );
  made = 0;
  assert.match(
    await line(() => (made++ === 0 ? { failure: failure('timeout', 'Slow.') } : costing(1))),
    /Per task, in the trials that were measured: /,
  );
  assert.doesNotMatch(await line(() => costing(1, { skill: undefined })), /Per task/);
});

test('only what a thread cannot have written itself counts as borrowed from the cache', () => {
  const saved = (model, ...requests) => {
    const cache = new BorrowedCache();
    for (const [thread, read, written] of requests) {
      const usage = { cache_read_input_tokens: read, cache_creation_input_tokens: written };
      cache.see({ message: { model, usage }, parent_tool_use_id: thread });
    }
    return cache.savedUsd && Number(cache.savedUsd.toFixed(6));
  };
  // At $1 a million, a write costs $1.15 more than a read. A message comes once for each of its blocks.
  const first = [undefined, 10_000, 2000];
  assert.equal(saved('claude-haiku-4-5', first, first, [undefined, 12_000, 500]), 0.0115);
  assert.equal(saved('claude-haiku-4-5', first, [undefined, 13_000, 0], ['agent', 9000, 0]), 0.023);
  assert.equal(saved('unknown', [undefined, 0, 2000], [undefined, 2000, 10]), 0);
  assert.equal(saved('unknown', first), null);
});
