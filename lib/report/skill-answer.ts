import { isHookTest, isProbe } from '../model/actions.ts';
import type { CaseResult, Interval } from '../model/case-result.ts';
import type { SkillComparison } from '../model/comparison.ts';
import { listOfSome } from '../model/reason.ts';
import type { Scorecard } from '../model/scorecard.ts';
import { skillKey } from '../score/pairs.ts';
import { totalsOf } from '../score/scorecard.ts';
import { groupBy } from '../stats/summary.ts';
import { excerpt, plural } from '../system/text.ts';
import {
  bothScores,
  costInUse,
  type EstimateKind,
  neverLoaded,
  type Statement,
  skillStatement,
  textOf,
} from './estimate-text.ts';
import { caseScore, gain, percent, subjectLabel } from './format.ts';
import { assistantName } from './host-words.ts';
import { type Loading, loadingOf, wantsItsSubject, whatHappenedInstead } from './loading.ts';

/** `passes` and `falls-short` are for cases that ran in one arm. */
export type SkillKind = EstimateKind | 'never-loaded' | 'passes' | 'falls-short';

/** The answer for one skill, agent, hook or whole plugin. A skill's probes have one of their own. */
export interface SkillAnswer extends Statement<SkillKind> {
  /** Its name in the report. */
  label: string;
  subject: CaseResult['subject'];
  target: string | null;
  probes: boolean;
  /** The whole line, without the label: the result, its detail, any caveat, and what a task costs in each arm. */
  text: string;
  /** What qualifies the result, such as a skill that seldom loaded. */
  caveat: string | null;
  /** Its probes show nothing that the counts do not, so a short report leaves it out. */
  routine: boolean;
  /** The ids of its cases. */
  cases: string[];
  score: number | null;
  baseline: number | null;
  /** The difference and its likely range. Null for a skill that never loaded, or that is worse in a case but not in the mean. */
  delta: number | null;
  interval: Interval | null;
  loading: Loading | null;
  /** Absent where its cases ran in one arm. */
  compared?: SkillComparison;
}

export function skillAnswers(card: Scorecard): SkillAnswer[] {
  const several = new Set(card.cases.map(({ target }) => target)).size > 1;
  const lines = new Map(card.comparison?.skills.flatMap((line) => line.cases.map((id) => [id, line])));
  return groupBy(card.cases, skillKey)
    .map((cases): SkillAnswer => {
      const [{ target, subject, action }] = cases;
      const probes = isProbe(action);
      const compared = cases.map(({ id }) => lines.get(id)).find(Boolean);
      const wanted = cases.filter(wantsItsSubject);
      const loading = loadingOf(probes ? cases.filter(({ selection }) => selection[0]?.expect === 'fire') : wanted);
      const unused = probes ? null : unusedStatement(wanted, compared, card);
      const statement = unused ?? ownStatement(cases, compared, card);
      const caveats = unused
        ? [lossAllTheSame(compared, card)]
        : probes
          ? []
          : [
              seldomLoaded(loading, compared, card),
              shortBeside(cases, compared),
              refusedWithout(cases, compared, card),
            ];
      const caveat = caveats.filter(Boolean).join(' ') || null;
      const cost = !unused && compared && card.comparison && costInUse(compared, card.comparison.baseline);
      const more = [caveat, cost].filter(Boolean).join(' ');
      const isNews = ['better', 'worse', 'suspected'].includes(statement.kind);
      const mean = unused || (statement.kind === 'worse' && compared?.verdict !== 'worse') ? undefined : compared;
      return {
        ...statement,
        label: subjectLabel({ target, subject, probes }, several),
        subject,
        target,
        probes,
        text: more ? `${textOf(statement)}. ${more}` : textOf(statement),
        caveat,
        routine: probes && !isNews && cases.every(({ verdict }) => verdict !== 'FAIL' && verdict !== 'PARTIAL'),
        cases: cases.map(({ id }) => id),
        score: compared?.score.with ?? totalsOf(cases).mean,
        baseline: compared?.score.baseline ?? null,
        delta: mean?.delta ?? null,
        interval: mean?.interval ?? null,
        loading,
        compared,
      };
    })
    .sort((a, b) => Number(a.probes) - Number(b.probes) || (a.label < b.label ? -1 : 1));
}

/** Null unless the skill was used in no trial that has a score. */
function unusedStatement(
  wanted: CaseResult[],
  compared: SkillComparison | undefined,
  card: Scorecard,
): Statement<SkillKind> | null {
  const all = loadingOf(wanted);
  // A plugin can also act through its hooks and servers, with no skill firing.
  const mustLoad = wanted.every(({ subject, selection }) => subject.kind !== 'plugin' || selection.length > 0);
  const inComparison = mustLoad && compared !== undefined && neverLoaded(compared);
  if (!all || !(inComparison || (mustLoad && all.loaded === 0))) return null;
  const seen = all.loaded === 0 ? all : loadingOf(wanted, ({ fired, score }) => !fired && score !== null);
  return {
    kind: 'never-loaded',
    tone: 'bad',
    result: `Never ${wanted[0]?.subject.kind === 'agent' ? 'used' : 'loaded'}`,
    detail: whatHappenedInstead(seen ?? all, assistantName(card), seen === all ? 'trial' : 'compared trial'),
  };
}

/** A loss fails the run whatever caused it, so it is said. */
function lossAllTheSame(compared: SkillComparison | undefined, { comparison }: Scorecard): string | null {
  if (!comparison || compared?.verdict !== 'worse') return null;
  return `Its cases score lower: ${bothScores(compared, comparison.baseline)} (${gain(compared)}).`;
}

/** A comparison's figures leave out the cases that ran in one arm, so they could hide a failure there. */
function shortBeside(cases: CaseResult[], compared: SkillComparison | undefined): string | null {
  const short = cases.filter(
    ({ arms, verdict }) => !arms.old && !arms.without && (verdict === 'FAIL' || verdict === 'PARTIAL'),
  );
  return compared && short.length > 0 ? `${plural(short.length, 'case')} with no baseline fell short.` : null;
}

/** The arm without the plugin is graded as it stands, so some of a gain may be what we refused that arm. */
function refusedWithout(cases: CaseResult[], compared: SkillComparison | undefined, card: Scorecard): string | null {
  if (card.comparison?.baseline !== 'without' || !compared?.delta || compared.delta < 0) return null;
  const trials = cases.flatMap(({ arms }) => arms.without?.trials ?? []);
  const ours = trials
    .map(({ denials }) => denials.filter(({ by }) => by !== 'hook'))
    .filter(({ length }) => length > 0);
  if (ours.length === 0) return null;
  const names = ours
    .flat()
    .map(({ kind, tool, by, detail }) => (by === 'sandbox' && kind ? excerpt(detail, 40) : tool));
  return `Without it, ${ours.length} of ${plural(trials.length, 'trial')} ${ours.length === 1 ? 'was' : 'were'} refused ${listOfSome(names)}.`;
}

function seldomLoaded(loading: Loading | null, compared: SkillComparison | undefined, card: Scorecard): string | null {
  if (!loading || (2 * loading.loaded >= loading.trials && !compared?.findings.includes('mend-description')))
    return null;
  const often =
    loading.loaded === 0
      ? 'None of its skills loaded'
      : `Loaded in only ${loading.loaded} of ${plural(loading.trials, 'trial')}`;
  const [rival] = loading.takenBy;
  return `${often}${rival ? `; ${assistantName(card)} chose ${rival.skill} in ${rival.trials}` : ''}.`;
}

function ownStatement(
  cases: [CaseResult, ...CaseResult[]],
  compared: SkillComparison | undefined,
  { comparison }: Scorecard,
): Statement<SkillKind> {
  const { passed, errors, mean } = totalsOf(cases);
  if (mean === null) return { kind: 'not-measured', tone: 'warn', result: 'Not measured', detail: '' };
  if (comparison && compared) return skillStatement(compared, comparison);
  const [{ action, arms }] = cases;
  const { interval, measured, range } = arms.with;
  const noun = isProbe(action) ? 'probe' : 'case';
  const likely = interval && !isHookTest(action) ? ` (likely ${interval.map(percent).join(' to ')})` : '';
  const detail =
    cases.length > 1
      ? `${passed} of ${plural(cases.length, noun)} passed, ${errors > 0 ? `and ${errors} could not be decided` : `with a mean score of ${percent(mean)}`}`
      : range
        ? `the unknown trials leave its score anywhere from ${range.map(percent).join(' to ')}`
        : `${caseScore(cases[0])} in ${plural(measured, 'trial')}${likely}`;
  if (passed === cases.length) return { kind: 'passes', tone: 'good', result: 'Passes', detail };
  if (passed + errors === cases.length) return { kind: 'unknown', tone: 'warn', result: 'No verdict', detail };
  const tone = cases.some(({ verdict }) => verdict === 'FAIL') ? 'bad' : 'warn';
  return { kind: 'falls-short', tone, result: 'Falls short', detail };
}
