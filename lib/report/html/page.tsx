import type { JSX } from 'preact';
import { renderToString } from 'preact-render-to-string';
import { totalled } from '../../model/actions.ts';
import type { Scorecard } from '../../model/scorecard.ts';
import type { TrendPoint } from '../../model/trial-view.ts';
import { totalsOf } from '../../score/scorecard.ts';
import { answerOf, REHEARSAL_NOTICE } from '../answer.ts';
import type { Attention } from '../attention.ts';
import { priceSentence } from '../comparison-notes.ts';
import { agentLines, untestedLine } from '../coverage.ts';
import { caseLabels, dollars, duration, percent } from '../format.ts';
import { crossingLines, minDeltaSentence } from '../leading-sentence.ts';
import { placeOf } from '../problems.ts';
import { resumeCommand } from '../resume.ts';
import { factsLine, listsOf } from '../summary.ts';
import { CasePlot, Trend } from './plots.tsx';
import { RoutingView } from './routing.tsx';
import { STYLE } from './style.ts';

/** The page has no script, and whatever a trial wrote can neither run nor fetch anything. */
const POLICY = "default-src 'none'; style-src 'unsafe-inline'; img-src data:";
const ITEMS_SHOWN = 6;

/** The cases and probes come rendered, lowest score first. */
export function renderPage(
  card: Scorecard,
  trend: TrendPoint[],
  { cases, probes }: Record<'cases' | 'probes', string[]>,
): string {
  const { claude_version, skill_lab_version, targets } = card.provenance;
  const sources = [
    `Run ${card.run_id}`,
    `Skill Lab ${skill_lab_version}`,
    claude_version && `Claude Code ${claude_version}`,
    ...targets
      .slice(0, 4)
      .map(({ name, version, git_revision, arm }) =>
        [arm === 'old' && 'old', name, version, git_revision?.slice(0, 8)].filter(Boolean).join(' '),
      ),
  ];
  const page = (
    <html lang="en">
      <head>
        <meta charset="utf-8" />
        <meta name="viewport" content="width=device-width, initial-scale=1" />
        <meta http-equiv="Content-Security-Policy" content={POLICY} />
        <title>{`${card.skill_name}: Skill Lab report${card.scripted ? ' (scripted)' : ''}`}</title>
        <link rel="icon" href="data:," />
        <style dangerouslySetInnerHTML={{ __html: STYLE }} />
      </head>
      <body>
        <Header card={card} />
        <main>
          <NeedsAttention card={card} />
          <CasePlot card={card} />
          {card.routing && <RoutingView routing={card.routing} />}
          <Trend points={trend} />
          {cases.length > 0 && <h2>Cases</h2>}
          <div dangerouslySetInnerHTML={{ __html: cases.join('\n') }} />
          {probes.length > 0 && <h2>Selection probes</h2>}
          <div dangerouslySetInnerHTML={{ __html: probes.join('\n') }} />
        </main>
        <footer class="soft small">
          <p>{sources.filter(Boolean).join(' · ')}</p>
        </footer>
      </body>
    </html>
  );
  return `<!doctype html>\n${renderToString(page)}\n`;
}

function Header({ card }: { card: Scorecard }): JSX.Element {
  const { comparison } = card;
  const { passed, partial, failed, errors } = totalsOf(totalled(card.cases));
  const answer = answerOf(card);
  const headline = answer.headline.text;
  const rest = answer.skills.filter(({ routine }) => !routine).map(({ label, text }) => `${label}: ${text}.`);
  const { trials, reused } = card.totals;
  const tiles: [string, string | number, string?][] = [
    ['Mean score', percent(card.overall_score)],
    ['Passed', passed, 'pass'],
    ['Partial', partial, 'partial'],
    ['Failed', failed, 'fail'],
    ['Not measured', errors],
    [reused > 0 ? `Trials, ${reused} reused` : 'Trials', trials],
    ['Cost', dollars(card.cost_usd)],
    ['Time', duration(card.duration_ms)],
  ];
  const qualifiers = comparison
    ? [
        ...crossingLines(comparison, caseLabels(card.cases)),
        minDeltaSentence(comparison, card.decision.min_delta),
        priceSentence(comparison, comparison.baseline),
      ]
    : [];
  return (
    <header>
      {card.scripted && <p class="banner">{REHEARSAL_NOTICE}</p>}
      <div class="soft">
        <b>{card.skill_name}</b> · {card.started_at.slice(0, 16).replace('T', ' ')} UTC
      </div>
      <h1>{headline}</h1>
      {rest.length > 0 && <p class="lead">{rest.join(' ')}</p>}
      {qualifiers.map((line) => line && <p>{line}</p>)}
      {card.stop && (
        <p class="banner">
          Stopped early. {card.stop.message} Resume with <code>{resumeCommand(card)}</code>
        </p>
      )}
      <dl class="tiles">
        {tiles.map(([name, value, tone]) => (
          <div class="card">
            <dt>{name}</dt>
            <dd class={value === 0 ? 'soft' : tone}>{value}</dd>
          </div>
        ))}
      </dl>
      {[factsLine(card), ...agentLines(card), ...untestedLine(card)].map((line) => (
        <p class="soft small">{line}</p>
      ))}
    </header>
  );
}

function NeedsAttention({ card }: { card: Scorecard }): JSX.Element | null {
  const faults = (title: string, problems: Scorecard['problems']): Attention => ({
    title,
    items: problems.map((each) => ({ text: `${each.file ? `${placeOf(each)}: ` : ''}${each.message} ${each.fix}` })),
  });
  const lists = [
    faults('Files that did not load', card.problems),
    ...listsOf(card),
    faults('Warnings', card.warnings),
  ].filter(({ items }) => items.length > 0);
  if (lists.length === 0) return null;
  return (
    <section>
      <h2>What needs attention</h2>
      <div class="card notes">
        {lists.map(({ title, items }) => (
          <div>
            <h3>{title.replaceAll('`', '')}</h3>
            <Items items={items.slice(0, ITEMS_SHOWN)} />
            {items.length > ITEMS_SHOWN && (
              <details>
                <summary class="soft">{items.length - ITEMS_SHOWN} more</summary>
                <Items items={items.slice(ITEMS_SHOWN)} />
              </details>
            )}
          </div>
        ))}
      </div>
    </section>
  );
}

function Items({ items }: Pick<Attention, 'items'>): JSX.Element {
  return (
    <ul>
      {items.map(({ text, details = [], advice, command }) => (
        <li>
          {text}
          {details.map((detail) => (
            <div class="soft small">{detail}</div>
          ))}
          {command && (
            <div class="soft small">
              {advice} <pre>{command}</pre>
            </div>
          )}
        </li>
      ))}
    </ul>
  );
}
