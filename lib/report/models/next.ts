import type { GroupResult, ModelCell, ModelColumn } from '../../model/model-group.ts';
import type { Scorecard } from '../../model/scorecard.ts';
import { groupBy } from '../../stats/summary.ts';
import { shellQuote } from '../../system/paths.ts';
import { excerpt, plural } from '../../system/text.ts';
import { resumeCommand } from '../resume.ts';
import { inWords, rowLabel } from './sentences.ts';

export interface NextStep {
  text: string;
  command: string;
}

const LONGEST_CAUSE = 300;

/** What stopped, failed a gate or went unmeasured. What is true of several models is said once. */
export function notesOf({ models }: GroupResult, labels: Map<string, string>): string[] {
  const notes = models.flatMap(({ name, scorecard }) => troublesOf(scorecard, labels).map((text) => ({ name, text })));
  return groupBy(notes, ({ text }) => text).map((same) => {
    const [{ text }] = same;
    return same.length === models.length ? text : `On ${inWords(same.map(({ name }) => name))}: ${text}`;
  });
}

function troublesOf({ criteria, stop, cases, comparison }: Scorecard, labels: Map<string, string>): string[] {
  const gates = criteria
    .filter(({ severity, passed }) => severity === 'hard' && !passed)
    .map(({ observed, evidence }) => {
      const more = evidence.length > 1 ? ` (and ${evidence.length - 1} more)` : '';
      return `Failed gate: ${excerpt(String(observed), LONGEST_CAUSE)}${more}`;
    });
  if (stop) return [...gates, `Stopped early. ${stop.message}`];
  const unmeasured = groupBy(
    cases.filter(({ verdict }) => !verdict),
    ({ reason, status }) => reason ?? status,
  ).map(([{ id, reason, status }, ...others]) => {
    const more = others.length > 0 ? ` and ${plural(others.length, 'more case')}` : '';
    return `No verdict for ${labels.get(id) ?? id}${more}. ${excerpt(reason ?? status, LONGEST_CAUSE)}`;
  });
  const lost = cases.flatMap(({ verdict, arms }) => (verdict ? Object.values(arms) : [])).some((arm) => arm?.errors);
  const bars = [comparison ?? [], comparison?.skills ?? []].flat().map(({ min_delta }) => min_delta);
  const bar = bars.includes('below') ? 'is' : bars.includes('straddled') && 'may be';
  return [
    ...gates,
    ...unmeasured,
    ...(lost ? ['Some trials were not measured.'] : []),
    ...(bar ? [`The difference ${bar} below --min-delta.`] : []),
  ];
}

/** The first that applies: finish the run, fix a gate, then look at the model on which a skill does worst. */
export function nextStepOf(result: GroupResult): NextStep {
  const { models, run_id, skills } = result;
  const store = storeFlag(models[0]?.scorecard.flags ?? []);
  const report = (...args: string[]): string => ['skill-lab', 'report', ...args, ...store].map(shellQuote).join(' ');
  const where = (holds: (card: Scorecard) => unknown): ModelColumn | undefined =>
    models.find(({ scorecard }) => holds(scorecard));

  const stopped = where(({ stop }) => stop?.needed_usd) ?? where(({ stop }) => stop);
  if (stopped)
    return { text: 'Finish the run. What is done is kept.', command: resumeCommand({ ...stopped.scorecard, run_id }) };
  const gated = where(({ hard_gates_passed }) => !hard_gates_passed);
  if (gated) return { text: 'Fix what failed the gate.', command: report(gated.run_id) };
  const troubles: [(cell: ModelCell) => boolean, string][] = [
    [({ effect }) => effect === 'hurts' || effect === 'worse', 'lost points'],
    [({ effect }) => effect === 'never-loaded', 'never loaded'],
    [({ verdict }) => verdict === 'FAIL', 'fails'],
    [({ verdict }) => verdict === null, 'has no verdict'],
    [({ verdict }) => verdict === 'PARTIAL', 'falls short'],
  ];
  for (const [holds, what] of troubles) {
    for (const row of skills) {
      const model = models[row.cells.findIndex(holds)];
      if (model)
        return { text: `See why ${rowLabel(row, result)} ${what} on ${model.name}.`, command: report(model.run_id) };
    }
  }
  const open = where(({ stop_reason }) => stop_reason !== 'passed');
  if (open) return { text: `See what is still open on ${open.name}.`, command: report(open.run_id) };
  return { text: "Read the models' outputs.", command: report(run_id, '--open') };
}

function storeFlag(flags: string[]): string[] {
  const at = flags.indexOf('--store');
  return at < 0 ? [] : flags.slice(at, at + 2);
}
