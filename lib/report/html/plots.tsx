import type { JSX } from 'preact';
import { isWork } from '../../model/actions.ts';
import type { CaseResult, Interval } from '../../model/case-result.ts';
import type { Estimate } from '../../model/comparison.ts';
import type { Scorecard } from '../../model/scorecard.ts';
import type { TrendPoint } from '../../model/trial-view.ts';
import { estimateOf } from '../../score/estimate.ts';
import { plural } from '../../system/text.ts';
import type { Answer } from '../answer.ts';
import { caseScore, percent, points, pointsFor, span } from '../format.ts';
import { caseAnchor } from './anchors.ts';
import { headingsOf } from './case.tsx';
import { TONE_CLASSES } from './header.tsx';
import { Term } from './terms.tsx';

interface Figures {
  value: number;
  interval: Interval | null;
  tone: string;
  /** The value and the interval, as printed. */
  texts: [string, string];
}

interface Row extends Figures {
  label: string;
  /** A case links to its transcripts; a row for several cases does not. */
  anchor?: string;
}

const CASES_PLOTTED = 40;

function difference({ delta, interval, verdict }: Pick<Estimate, 'delta' | 'interval' | 'verdict'>): Figures {
  const tone = verdict === 'better' || verdict === 'worse' ? verdict : 'soft';
  return { value: delta ?? 0, interval, tone, texts: [pointsFor(verdict, delta), span(interval, verdict)] };
}

function score(result: CaseResult): Figures {
  const { score: value, interval } = result.arms.with;
  const texts: Figures['texts'] = [caseScore(result), interval?.map(percent).join(' to ') ?? ''];
  return { value: value ?? 0, interval, tone: result.verdict?.toLowerCase() ?? '', texts };
}

/** Δ for each skill and case against the arm without it, and otherwise each case's score. */
export function CasePlot({ card, answer }: { card: Scorecard; answer: Answer }): JSX.Element | null {
  const { comparison } = card;
  // An edit's trials are staged, so a plain interval could deny a loss that is proven.
  if (comparison?.baseline === 'old') return null;
  const headingOf = headingsOf(answer);
  const plotted = card.cases.filter((result) => isWork(result.action));
  // A skill that was not used made no difference, whatever the scores were.
  const unused = comparison ? plotted.filter((result) => headingOf(result).unused) : [];
  const placeOf = ({ delta, verdict, arms }: CaseResult): number | null =>
    comparison ? delta : verdict && arms.with.score;
  const cases = plotted
    .filter((result) => !unused.includes(result) && placeOf(result) !== null)
    .sort((a, b) => (placeOf(a) ?? 0) - (placeOf(b) ?? 0));
  if (cases.length < 2) return null;
  const skills = answer.skills.flatMap(({ label, delta, compared, tone, probes }): Row[] =>
    delta === null || probes || !compared ? [] : [{ ...difference(compared), label, tone: TONE_CLASSES[tone] }],
  );
  // A case is estimated as in the list of those that score lower, so the two agree.
  const caseRow = (result: CaseResult): Row => ({
    ...(comparison ? difference(estimateOf([result], 'without', { alpha: 0.05, minDelta: null })) : score(result)),
    label: headingOf(result).name,
    anchor: caseAnchor(result),
  });
  const rows = [...skills, ...cases.slice(0, CASES_PLOTTED).map(caseRow)];
  const [low, show] = comparison ? [-1, points] : [0, percent];
  const x = (value: number): string => `${((100 * (value - low)) / (1 - low)).toFixed(1)}%`;
  const baseline = comparison?.keeps_plugin ? 'the plugin without that skill' : 'no plugin';
  const ticks = [low, (low + 1) / 2, 1];
  return (
    <section>
      <h2>{comparison ? `The difference in points, against ${baseline}` : 'Scores'}</h2>
      <div class="card">
        <div class="plot">
          {rows.map(({ label, anchor, value, interval, tone, texts }) => [
            anchor ? <a href={`#${anchor}`}>{label}</a> : <span class="whole">{label}</span>,
            <svg class={tone} aria-hidden="true">
              {ticks.map((tick) => (
                <line class={comparison && tick === 0 ? 'zero' : 'rule'} x1={x(tick)} x2={x(tick)} y1="-3" y2="23" />
              ))}
              {interval && <line x1={x(interval[0])} x2={x(interval[1])} y1="10" y2="10" />}
              <circle cx={x(value)} cy="10" r={anchor ? 4 : 5.5} />
            </svg>,
            <span class={anchor ? 'number' : 'number whole'}>
              {texts[0]} {interval && <span class="soft small wide">({texts[1]})</span>}
            </span>,
          ])}
          <span />
          <svg aria-hidden="true">
            {ticks.map((tick) => (
              <text x={x(tick)} y="14" text-anchor="middle">
                {show(tick)}
              </text>
            ))}
          </svg>
        </div>
        <p class="soft small">
          Lines are <Term name="interval">95% intervals</Term>.
          {cases.length > CASES_PLOTTED && ` These are the lowest ${CASES_PLOTTED} of ${cases.length} cases.`}
          {unused.length > 0 && ` Left out: ${plural(unused.length, 'case')} whose skill or agent was never used.`}
        </p>
      </div>
    </section>
  );
}

export function Trend({ points: runs }: { points: TrendPoint[] }): JSX.Element | null {
  if (runs.length < 2) return null;
  const places = runs.map((run, index) => ({
    run,
    x: `${(4 + (92 * index) / (runs.length - 1)).toFixed(1)}%`,
    y: 105 - 85 * run.score,
  }));
  const when = (run: TrendPoint | undefined): string => `${run?.startedAt.slice(0, 16).replace('T', ' ')} UTC`;
  return (
    <section>
      <h2>Trend</h2>
      <div class="card">
        <svg
          class="trend"
          role="img"
          aria-label={`Mean score by run, oldest first: ${runs.map(({ score }) => percent(score)).join(', ')}`}
        >
          {[20, 105].map((y) => (
            <line class="rule" x1="0" x2="100%" y1={y} y2={y} />
          ))}
          {places.map(({ run, x, y }, index) => [
            index > 0 && <line x1={places[index - 1]?.x} y1={places[index - 1]?.y} x2={x} y2={y} />,
            <circle cx={x} cy={y} r="4">
              <title>{run.runId}</title>
            </circle>,
            <text x={x} y={y - 9} text-anchor="middle">
              {percent(run.score)}
            </text>,
          ])}
          <text x="0" y="126">
            {when(runs[0])}
          </text>
          <text x="100%" y="126" text-anchor="end">
            this run
          </text>
        </svg>
        <p class="soft small">
          The mean of the same {plural(runs[0]?.cases ?? 0, 'case')}, on the same models. Use{' '}
          <code>skill-lab compare</code> to tell a change from chance.
        </p>
      </div>
    </section>
  );
}
