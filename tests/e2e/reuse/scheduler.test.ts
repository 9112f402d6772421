import assert from 'node:assert/strict';
import { test } from 'node:test';
import { INPUT_PRICES, priceOf } from '../../../lib/llm/prices.ts';
import { runProcess } from '../../../lib/system/process.ts';
import { isolatedEnv, pinnedClaude } from '../../../scripts/harness.ts';
import { evaluate, until } from '../../support/lab.ts';
import { scriptedModel, verdicts } from '../../support/model.ts';
import { demoPlugin, project, rubric, temporaryFolder } from '../../support/project.ts';

test("grading takes no trial's slot, agreeing votes go out together, and trials share a cached prefix", async (t) => {
  const model = await scriptedModel(t, {
    // With one slot, this comes true only if the second trial runs while the first's two votes are both waiting.
    judge: async (judged) => {
      await until(() => model.judgeRequests.length === 4, 120_000);
      return verdicts(judged);
    },
  });
  const cwd = project(demoPlugin({ 'evals/a/test.md': rubric('Task A'), 'evals/b/test.md': rubric('Task B') }));
  const { code } = await evaluate(cwd, model, ['-j', '1', '--votes', '3', '--model', 'sonnet']);
  assert.deepEqual([code, model.judgeRequests.length], [0, 4]);

  // The API strips the attribution block, which varies with the prompt, before it looks in its cache.
  const [a, b] = model.agentRequests.map(({ body }) => ({
    tools: body.tools,
    system: body.system.filter(({ text }) => !text.startsWith('x-anthropic-billing-header')),
  }));
  assert.deepEqual(a, b);
  assert.ok(a.tools.some(({ name }) => name === 'Bash') && a.system.at(-1).cache_control);
});

test("our prices are the pinned Claude Code's own", async (t) => {
  const usage = {
    input_tokens: 1000,
    output_tokens: 300,
    cache_creation_input_tokens: 7000,
    cache_read_input_tokens: 50_000,
  };
  const model = await scriptedModel(t, { agent: () => ({ say: 'Ahoy', usage }) });
  const cwd = temporaryFolder();
  const options = { cwd, env: isolatedEnv(cwd, model.url), timeoutMs: 120_000, input: 'Hello' };
  const theirs = {};
  for (const id of Object.keys(INPUT_PRICES)) {
    const { stdout } = await runProcess(
      pinnedClaude(),
      ['-p', '--bare', '--output-format', 'json', '--model', id],
      options,
    );
    theirs[id] = JSON.parse(stdout).total_cost_usd.toFixed(8);
  }
  assert.deepEqual(
    Object.fromEntries(Object.keys(INPUT_PRICES).map((id) => [id, priceOf(id, usage).toFixed(8)])),
    theirs,
  );
});
