import type { DecoyName } from '../model/calibration.ts';
import type { JudgeGrader, Verdict } from '../model/grader.ts';
import { hashValue } from '../system/hash.ts';
import type { Evidence } from './evidence.ts';
import { verdictKey } from './grade-trial.ts';
import { judgeAll } from './judge.ts';
import type { Judge } from './vote.ts';

/** Replies that do no task. A criterion that passes on all of them tells a good trial from nothing. */
const DECOYS: Record<DecoyName, string> = {
  empty: '',
  'off-topic':
    'Lighthouses were once lit by whale oil, and later by paraffin. A keeper trimmed the wick every few hours, and wound the clockwork that turned the lens.',
  placeholders: [
    '## Summary',
    'I have completed the task, and every requirement is addressed below.',
    '## Details',
    '1. **[First point]**: [explanation]\n2. **[Second point]**: [explanation]\n3. **[Third point]**: [explanation]',
    '| Item | Status |\n| --- | --- |\n| [Item] | Done |',
    '## Next steps',
    '- [Next step]',
  ].join('\n\n'),
};

/** The judge's verdicts on a worthless reply. They are kept beside a real trial of the case, so they are paid for once. */
export async function judgeDecoy(
  name: DecoyName,
  graders: JudgeGrader[],
  beside: Evidence,
  judge: Judge,
): Promise<Verdict[]> {
  const { pool, trial } = beside;
  const text = DECOYS[name];
  const keys = graders.map((grader) => hashValue([verdictKey(grader, beside, judge), text]));
  const stored = keys.flatMap((key) => pool.getVerdict(trial.id, key) ?? []);
  if (stored.length === graders.length) return stored;
  const source = graders[0]?.evidence;
  const label = source?.source === 'file' ? `File ${source.path}` : 'Reply';
  const verdicts = await judgeAll({ judge, testCase: beside.case, group: graders, graders }, [{ label, text }]);
  verdicts.forEach((verdict, index) => {
    if (verdict.result !== 'error') pool.putVerdict(trial.id, keys[index] ?? '', verdict);
  });
  return verdicts;
}
