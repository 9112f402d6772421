import type { JSX } from 'preact';
import { isProbe, withoutProbes } from '../../model/actions.ts';
import type { CaseResult } from '../../model/case-result.ts';
import { hostName, hostVersion } from '../../model/host.ts';
import type { Scorecard } from '../../model/scorecard.ts';
import type { TrendPoint } from '../../model/trial-view.ts';
import type { Answer } from '../answer.ts';
import { commandLine, searchCommand, storeFlags } from '../commands.ts';
import { comparisonFacts } from '../comparison-notes.ts';
import { agentLines, untestedLine } from '../coverage.ts';
import { draftedLine, factsLine, scoresLine } from '../summary.ts';
import { NeedsAttention } from './attention.tsx';
import { Filter } from './filter.tsx';
import { renderFrame } from './frame.tsx';
import { Header } from './header.tsx';
import { CasePlot, Trend } from './plots.tsx';
import { RoutingView } from './routing.tsx';
import { Term } from './terms.tsx';

export interface PageContent {
  answer: Answer;
  trend: TrendPoint[];
  /** The markup of each case, lowest score first. */
  rendered: Map<CaseResult, string>;
  /** What the page leaves out. */
  notices: string[];
}

export function renderPage(card: Scorecard, content: PageContent): string {
  const { answer } = content;
  const [cases, routing] = [<Cases {...content} />, card.routing && <RoutingView routing={card.routing} />];
  return renderFrame(
    `${card.skill_name}: Skill Lab report${card.scripted ? ' (scripted)' : ''}`,
    <>
      <Header card={card} answer={answer} />
      <main>
        <NeedsAttention card={card} next={answer.next} />
        {withoutProbes(card.cases).length > 0 ? [cases, routing] : [routing, cases]}
        <CasePlot card={card} answer={answer} />
        <Trend points={content.trend} />
      </main>
      <About card={card} />
      <aside
        class="review"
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

function Cases({ answer, rendered, notices }: PageContent): JSX.Element | null {
  if (rendered.size === 0) return null;
  const markup = (probes: boolean): string =>
    [...rendered].flatMap(([{ action }, html]) => (isProbe(action) === probes ? [html] : [])).join('\n');
  const [cases, probes] = [markup(false), markup(true)];
  const ofProbes = ['Selection ', <Term name="probe">probes</Term>];
  return (
    <section id="cases">
      <h2>{cases ? 'Cases' : ofProbes}</h2>
      {notices.map((notice) => (
        <p class="notice">{notice}</p>
      ))}
      {rendered.size > 1 && <Filter cases={[...rendered.keys()]} skills={answer.skills.map(({ label }) => label)} />}
      {cases && <div class="case-list" dangerouslySetInnerHTML={{ __html: cases }} />}
      {probes && (
        <div class="case-list">
          {cases && <h3>{ofProbes}</h3>}
          <div dangerouslySetInnerHTML={{ __html: probes }} />
        </div>
      )}
    </section>
  );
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
        [arm === 'old' && 'old', name, version, git_revision?.slice(0, 8)].filter(Boolean).join(' '),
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
