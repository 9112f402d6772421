import assert from 'node:assert/strict';
import { test } from 'node:test';
import { evaluate } from '../../support/lab.ts';
import { scriptedModel, verdicts } from '../../support/model.ts';
import { demoPlugin, project, rubric } from '../../support/project.ts';

const suite = (names) =>
  project(demoPlugin(Object.fromEntries(names.map((name) => [`tests/${name}/test.md`, rubric(`Task ${name}`)]))));
const nameOf = ({ task }) => /Task (\w+)/.exec(task)[1];

// A gateway's own headers send the judge's calls through Claude Code.
for (const [route, env] of [
  ['the SDK', {}],
  ['Claude Code', { ANTHROPIC_CUSTOM_HEADERS: 'X-Team: docs' }],
]) {
  test(`through ${route}, a refusal and max_tokens are named and not sent again, any letter case is read, and only our marks are sent`, async (t) => {
    const older = { id: 'c1', reasoning: 'Scripted.', basis: 'quote', quotes: ['Ahoy there'], result: 'Pass' };
    const replies = {
      refused: { stop: 'refusal', category: 'cyber' },
      cut: { stop: 'max_tokens', say: '{"criteria": [' },
      lenient: { json: { criteria: [older], notes: '' } },
    };
    const unfit = route === 'the SDK' && { stop: 'schema_enforcement_failed', say: '{"criteria": 1' };
    const model = await scriptedModel(t, {
      judge: (judged) =>
        (nameOf(judged) === 'lenient' && asked('lenient').length === 1 && unfit) || replies[nameOf(judged)],
    });
    const asked = (name) => model.judgeRequests.filter(({ judged }) => nameOf(judged) === name);
    const { cases } = await evaluate(suite(Object.keys(replies)), model, [], env);
    const explanation = (name) => cases[name].arms.with.trials[0].verdicts[0].explanation;
    assert.match(explanation('refused'), /refused the request \(refusal: cyber\).*--judge-model/);
    assert.match(explanation('cut'), /ran out of tokens.*max_tokens/);
    assert.deepEqual([cases.refused.verdict, cases.cut.verdict, cases.lenient.verdict], [null, null, 'PASS']);
    // Claude Code asks a reply that was cut off to go on, which is not the same request.
    assert.deepEqual([asked('refused').length, asked('cut').filter(({ step }) => step === 0).length], [1, 1]);
    assert.ok(
      model.judgeRequests.every(({ body }) => body.stream && Boolean(body.tools) === (route === 'Claude Code')),
    );
    const { body } = asked('lenient')[0];
    const marked = body.messages[0].content.filter((block) => block.cache_control);
    assert.deepEqual(JSON.stringify(body).match(/"cache_control":\{.*?\}/g), ['"cache_control":{"type":"ephemeral"}']);
    assert.match(marked[0].text, /^<task-/);
  });
}

test('a judge that keeps refusing stops the run, though other calls succeed in between', async (t) => {
  const model = await scriptedModel(t, {
    judge: (judged) => (model.judgeRequests.length === 3 ? verdicts(judged) : { stop: 'refusal' }),
  });
  const { card } = await evaluate(suite(['a']), model, ['--runs', '20', '-j', '1']);
  assert.deepEqual([card.stop_reason, model.judgeRequests.length], ['repeated_errors', 6]);
  assert.ok(model.agentRequests.length <= 8, `${model.agentRequests.length} trials ran`);
});

test('a call of the judge that the cost limit cannot cover is not sent', async (t) => {
  const usage = { input_tokens: 10, output_tokens: 10 };
  const model = await scriptedModel(t, { agent: () => ({ say: 'A long reply. '.repeat(20_000), usage }) });
  const { card } = await evaluate(suite(['a']), model, ['--max-cost-usd', '0.05', '--judge-model', 'sonnet']);
  assert.deepEqual(
    [card.stop_reason, model.agentRequests.length, model.judgeRequests.length],
    ['budget_exhausted', 1, 0],
  );
  assert.ok(card.cost_usd < 0.05);
});
