import assert from 'node:assert/strict';
import { test } from 'node:test';
import { evaluate } from '../../support/lab.ts';
import { answer, scriptedModel, steps } from '../../support/model.ts';
import { demoPlugin, project, rubric } from '../../support/project.ts';

test("evidence longer than the judge's context is read in parts, and the decision rests on a checked quote", async (t) => {
  const cwd = project(demoPlugin({ 'evals/a/test.md': rubric('Write it', ['PASS: Has the needle']) }));
  const command =
    'yes "A line of filler." | head -n 12000 > big.txt; echo "The needle" "stands here." >> big.txt; yes "More filler." | head -n 12000 >> big.txt';
  const model = await scriptedModel(t, {
    agent: steps({ tool: 'Bash', input: { command } }, 'done'),
    judge: (judged) => {
      if (judged.evidence.length > 200_000)
        return { error: { status: 400, message: 'prompt is too long: 250000 tokens > 200000 maximum' } };
      const has = judged.evidence.includes('The needle stands here.');
      return answer(judged, () =>
        has ? { quotes: ['The needle stands here.'] } : { result: 'FAIL', basis: 'absence', quotes: [] },
      );
    },
  });
  const { code, cases } = await evaluate(cwd, model);
  assert.deepEqual([code, cases.a.arms.with.trials[0].verdicts[0].quotes], [0, ['The needle stands here.']]);
  assert.match(model.judgeRequests.at(-1).judged.evidence, /by part 1 alone: FAIL.*alone: PASS/s);
});
