import assert from 'node:assert/strict';
import { respondBy } from '../../lib/runs/model-script.ts';
import type { CorpusCheck } from './main.ts';
import { recordedScore } from './recordings.ts';
import { stageReplay } from './replay.ts';
import { evaluateWithHabits, judgingByEvidence } from './scripted-run.ts';

/** Runs a whole marketplace in one `evaluate`, replaying what each `result.md` recorded. */
export const check: CorpusCheck = async (corpus, folder) => {
  const { cwd, script, recordings } = stageReplay(corpus, folder);
  const model = judgingByEvidence(respondBy(script), ({ task }) => {
    const reply = script.agent.find(({ prompt }) => prompt && task.includes(prompt))?.steps.at(-1)?.say;
    assert.ok(typeof reply === 'string', 'No recording fits the task.');
    return reply;
  });
  const { card, habits } = await evaluateWithHabits(model, { folder, cwd, flags: [] });

  assert.equal(recordings.length, 72);
  assert.equal(card.cases.length, 72);
  for (const recording of recordings) {
    const result = card.cases.find(({ id }) => id === recording.id);
    assert.equal(result?.status, 'measured', `${recording.id}: ${result?.reason}`);
    assert.equal(result.graders.length, recording.rows.length, recording.id);
    const [score, expected] = [result.arms.with.score ?? Number.NaN, recordedScore(recording)];
    assert.ok(Math.abs(score - expected) < 1e-9, `${recording.id} scored ${score}, and its rows add up to ${expected}`);
  }
  const criteria = recordings.flatMap(({ rows }) => rows).length;
  const { passed, partial, failed } = card.totals;
  return `72 replayed tests with ${criteria} criteria, each scoring what its rows add up to (${passed} PASS, ${partial} PARTIAL, ${failed} FAIL); ${habits}`;
};
