import type { JSX } from 'preact';
import { withoutProbes } from '../../model/actions.ts';
import { hostName, hostVersion } from '../../model/host.ts';
import type { Scorecard } from '../../model/scorecard.ts';
import type { FileDiff, TrendPoint } from '../../model/trial-view.ts';
import type { Answer } from '../answer.ts';
import { commandLine, searchCommand, storeFlags } from '../commands.ts';
import { comparisonFacts } from '../comparison-notes.ts';
import { agentLines, draftedLine, factsLine, scoresLine, untestedLine } from '../summary.ts';
import { NeedsAttention } from './attention.tsx';
import { Cases, type CasesContent } from './case-list.tsx';
import { renderFrame } from './frame.tsx';
import { Header } from './header.tsx';
import { CasePlot, Trend } from './plots.tsx';
import { RoutingView } from './routing.tsx';

export interface PageContent extends CasesContent {
  /** Against an old version, the files that differ. */
  edit: FileDiff[];
  trend: TrendPoint[];
}

export function renderPage(card: Scorecard, content: PageContent): string {
  const { answer } = content;
  const cases = <Cases card={card} {...content} />;
  const routing = card.routing && <RoutingView routing={card.routing} />;
  const attention = <NeedsAttention card={card} next={answer.next} />;
  const usual = withoutProbes(card.cases).length > 0 ? [attention, cases, routing] : [attention, routing, cases];
  return renderFrame(
    `${card.skill_name}: Skill Lab report${card.scripted ? ' (scripted)' : ''}`,
    <>
      <Header card={card} answer={answer} edit={content.edit} />
      <main>
        {answer.changes.length > 0 && card.hard_gates_passed ? [cases, attention, routing] : usual}
        <CasePlot card={card} answer={answer} />
        <Trend points={content.trend} />
      </main>
      <About card={card} />
      <aside
        class="review"
        aria-label="Your review"
        data-run={card.run_id}
        data-calibrate={commandLine('calibrate', card.run_id, ...storeFlags(card))}
        data-improve={improveCommand(card, answer)}
      />
    </>,
  );
}

/** It names the skill where the run leaves no doubt which is meant. */
function improveCommand(card: Scorecard, { skills }: Answer): string {
  const [only, ...others] = skills.filter(({ subject, probes }) => subject.kind === 'skill' && !probes);
  const exact = only && others.length === 0 && searchCommand(card, 'improve', only.target, only.subject.name);
  return exact || commandLine('improve', 'SKILL', ...storeFlags(card));
}

function About({ card }: { card: Scorecard }): JSX.Element {
  const { skill_lab_version, targets } = card.provenance;
  const ofHost = hostVersion(card.provenance);
  const sources = [
    `Run ${card.run_id}`,
    `Skill Lab ${skill_lab_version}`,
    ofHost && `${hostName(card.provenance)} ${ofHost}`,
    ...targets
      .slice(0, 4)
      .map(({ name, version, git_revision, arm }) =>
        [arm === 'old' && 'before:', name, version, git_revision?.slice(0, 8)].filter(Boolean).join(' '),
      ),
  ];
  const lines = [
    ...scoresLine(card),
    ...comparisonFacts(card),
    factsLine(card),
    ...agentLines(card),
    ...draftedLine(card),
    ...untestedLine(card),
  ];
  return (
    <footer>
      <h2>About this run</h2>
      {lines.map((line) => line && <p class="small">{line}</p>)}
      <p class="soft small">{sources.filter(Boolean).join(' · ')}</p>
    </footer>
  );
}
