import type { JSX } from 'preact';
import { isHookTest } from '../../model/actions.ts';
import type { GroupResult, ModelRow } from '../../model/model-group.ts';
import { reaches } from '../../stats/summary.ts';
import { plural } from '../../system/text.ts';
import { REHEARSAL_NOTICE } from '../answer.ts';
import { reportCommand } from '../commands.ts';
import { listed, percent } from '../format.ts';
import { caseAnchor } from '../html/anchors.ts';
import { renderFrame } from '../html/frame.tsx';
import { TONE_CLASSES } from '../html/header.tsx';
import { Prose } from '../html/prose.tsx';
import { type Cell, groupView, type Line } from './view.ts';

/** With more than these, the next step would leave the first screen. */
const SKILLS_ABOVE_NEXT = 3;

/** On a phone each line's label stands above its cells, which leaves the whole width to the models. */
const OWN_STYLE = `
.by-model { padding: .3rem 1rem .6rem; }
.by-model table { border-collapse: collapse; font-variant-numeric: tabular-nums; margin: 0; table-layout: fixed; width: 100%; }
.by-model th, .by-model td { border: 0; font-size: .95rem; overflow-wrap: anywhere; padding: .25rem .6rem .25rem 0; text-align: left; vertical-align: top; white-space: normal; }
.by-model thead th { color: var(--ink); font-weight: 650; padding-block: .6rem; }
.by-model tbody th { color: var(--soft); font-weight: 400; }
.by-model tbody tr:first-child > * { border-top: 1px solid var(--line); padding-top: .6rem; }
.by-model tbody tr:last-child > * { padding-bottom: .6rem; }
.by-model tbody tr:first-child th { color: var(--ink); } .by-model .skill > * { font-weight: 650; }
.by-model td a { color: inherit; } .result p:first-child { margin-top: 0; } .result p:last-child { margin-bottom: 0; }
@media (max-width: 40rem) {
  .by-model { padding-inline: .7rem; } .by-model table, .by-model thead, .by-model tbody { display: block; }
  .by-model tr { display: grid; grid-template-columns: repeat(var(--models), minmax(5.2rem, 1fr)); }
  .by-model th, .by-model td { font-size: .85rem; } .by-model thead th:first-child { display: none; }
  .by-model tbody th { grid-column: 1 / -1; padding-bottom: 0 !important; }
  .by-model tbody td { border-top: 0 !important; padding-top: 0 !important; }
}
`;

/** The table of a run on several models. `linkTo` gives the address of one model's own page, which has its outputs. */
export function renderGroupPage(result: GroupResult, linkTo: (runId: string) => string): string {
  const view = groupView(result);
  const links = result.models.map(({ run_id }) => linkTo(run_id));
  const head = (title: string): JSX.Element => (
    <thead>
      <tr>
        <th scope="col">{title}</th>
        {result.models.map(({ name }, index) => (
          <th scope="col">
            <a href={links[index]}>{name.split(/(?<=:)/).map((part) => [part, <wbr />])}</a>
          </th>
        ))}
      </tr>
    </thead>
  );
  const answers = view.answers.map(({ label, lines }) => (
    <div class="result">
      <b>{label}</b>
      <div>
        {lines.map((line) => (
          <p>{line}</p>
        ))}
      </div>
    </div>
  ));
  const opensThis = result.models.some(
    ({ scorecard }) => view.next.command === reportCommand({ ...scorecard, run_id: result.run_id }, '--open'),
  );
  const nextStep = (
    <div class="next">
      <b>Next:</b> <Prose text={view.next.text} />
      {view.next.command && !opensThis && <pre>{view.next.command}</pre>}
    </div>
  );
  const all = result.models.flatMap(({ scorecard }) => scorecard.cases);
  const hookTests = new Set(all.flatMap(({ id, action }) => (isHookTest(action) ? id : [])));
  const cases = (title: string, lines: typeof view.cases): JSX.Element[] | false =>
    lines.length > 0 && [
      <h2>{title}s</h2>,
      <div class="card scroll by-model">
        <table>
          {head(title)}
          {lines.map((line) => (
            <tbody>
              <Row line={line} links={links.map((link) => `${link}#${caseAnchor(line)}`)} />
            </tbody>
          ))}
        </table>
      </div>,
    ];
  const [ofHooks, others] = [
    view.cases.filter(({ id }) => hookTests.has(id)),
    view.cases.filter(({ id }) => !hookTests.has(id)),
  ];
  const body = (
    <>
      <header>
        {result.scripted && <p class="banner">{REHEARSAL_NOTICE}</p>}
        <p class="soft small">{view.title}</p>
        <h1>{result.skill_name}, model by model</h1>
        <div class="card answer">
          {view.answers.length > SKILLS_ABOVE_NEXT ? [nextStep, answers] : [answers, nextStep]}
        </div>
        {view.notes.map((note) => (
          <p class="notice">
            <Prose text={note} />
          </p>
        ))}
      </header>
      <main style={`--models: ${links.length}`}>
        <h2>Skills</h2>
        <div class="card scroll by-model">
          <table>
            {head('Skill')}
            {view.table.map(([first, ...figures], index) => (
              <tbody>
                <Row line={first} kind="skill" />
                {[...passMark(result, result.skills[index]), ...figures].map((line) => (
                  <Row line={line} />
                ))}
              </tbody>
            ))}
          </table>
        </div>
        {cases('Case', others)}
        {cases('Hook test', ofHooks)}
      </main>
      <footer class="soft small">
        {[...view.facts, `Run ${result.run_id}`].map((fact) => (
          <p>{fact}</p>
        ))}
      </footer>
    </>
  );
  return renderFrame(`${result.skill_name}: Skill Lab report${result.scripted ? ' (scripted)' : ''}`, body, OWN_STYLE);
}

/** Each case must reach its own mark, so a model's mean does not tell whether it is met. */
function passMark({ models }: GroupResult, row: ModelRow | undefined): Line[] {
  if (!row) return [];
  const byModel = models.map(({ scorecard }) => scorecard.cases.filter(({ id }) => row.cases.includes(id)));
  const marks = [...new Set(byModel.flat().map(({ threshold }) => threshold))].sort((a, b) => a - b);
  const cells = byModel.map((cases): Cell => {
    const decided = cases.filter(({ verdict }) => verdict);
    const missed = decided.filter(({ arms, threshold }) => !reaches(arms.with.score ?? 0, threshold)).length;
    if (missed > 0) return { text: `Missed in ${plural(missed, 'case')}`, tone: 'bad' };
    return decided.length < row.cases.length ? { text: 'Unknown' } : { text: 'Met', tone: 'good' };
  });
  return [{ label: `Pass mark: ${listed(marks.map(percent))}`, cells }];
}

function Row({ line, kind, links }: { line: Line; kind?: string; links?: string[] }): JSX.Element {
  return (
    <tr class={kind}>
      <th scope="row">{line.label}</th>
      {line.cells.map(({ text, tone }, index) => (
        <td class={tone && TONE_CLASSES[tone]}>{links ? <a href={links[index]}>{text}</a> : text}</td>
      ))}
    </tr>
  );
}
