import type { JSX } from 'preact';
import { renderToString } from 'preact-render-to-string';
import type { GroupResult } from '../../model/model-group.ts';
import { REHEARSAL_NOTICE } from '../answer.ts';
import { STYLE } from '../html/style.ts';
import { groupView, type Line } from './view.ts';

const POLICY = "default-src 'none'; style-src 'unsafe-inline'; img-src data:";

/** On a phone each line's label stands above its cells, which leaves the whole width to the models. */
const OWN_STYLE = `
.by-model { overflow-x: auto; padding: .3rem 1rem .6rem; }
.by-model table { border-collapse: collapse; font-variant-numeric: tabular-nums; margin: 0; table-layout: fixed; width: 100%; }
.by-model th, .by-model td { border: 0; font-size: .95rem; overflow-wrap: anywhere; padding: .25rem .6rem .25rem 0; text-align: left; vertical-align: top; white-space: normal; }
.by-model thead th { color: var(--ink); font-weight: 650; padding-block: .6rem; }
.by-model tbody th { color: var(--soft); font-weight: 400; }
.by-model tbody tr:first-child > * { border-top: 1px solid var(--line); padding-top: .6rem; }
.by-model tbody tr:last-child > * { padding-bottom: .6rem; }
.by-model tbody tr:first-child th { color: var(--ink); } .by-model .skill > * { font-weight: 650; }
.by-model td a { color: inherit; }
.by-skill { font-size: 1.1rem; margin: 1rem 0; } .by-skill dt { font-weight: 650; margin-top: .6rem; } .by-skill dd { margin: 0; }
@media (max-width: 40rem) {
  .by-model { padding-inline: .7rem; } .by-model table, .by-model thead, .by-model tbody { display: block; }
  .by-model tr { display: grid; grid-template-columns: repeat(var(--models), minmax(5.5rem, 1fr)); }
  .by-model th, .by-model td { font-size: .85rem; } .by-model thead th:first-child { display: none; }
  .by-model tbody th { grid-column: 1 / -1; padding-bottom: 0 !important; }
  .by-model tbody td { border-top: 0 !important; padding-top: 0 !important; } .by-skill { font-size: 1rem; }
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
            <a href={links[index]}>{name}</a>
          </th>
        ))}
      </tr>
    </thead>
  );
  const body = (
    <>
      <header>
        {result.scripted && <p class="banner">{REHEARSAL_NOTICE}</p>}
        <p class="soft">{view.title}</p>
        <h1>{result.skill_name}, model by model</h1>
        <dl class="by-skill">
          {view.answers.map(({ label, text }) => (
            <>
              <dt>{label}</dt>
              <dd>{text}</dd>
            </>
          ))}
        </dl>
        <div class="card">
          <b>Next:</b> {view.next.text}
          {view.next.command && <pre>{view.next.command}</pre>}
          {view.notes.map((note) => (
            <p class="small">{note}</p>
          ))}
        </div>
      </header>
      <main style={`--models: ${links.length}`}>
        <h2>Skills</h2>
        <div class="card by-model">
          <table>
            {head('Skill')}
            {view.table.map(([first, ...figures]) => (
              <tbody>
                <Row line={first} kind="skill" />
                {figures.map((line) => (
                  <Row line={line} />
                ))}
              </tbody>
            ))}
          </table>
        </div>
        <h2>Cases</h2>
        <div class="card by-model">
          <table>
            {head('Case')}
            {view.cases.map((line) => (
              <tbody>
                <Row line={line} links={links} />
              </tbody>
            ))}
          </table>
        </div>
      </main>
      <footer class="soft small">
        {[...view.facts, `Run ${result.run_id}`].map((fact) => (
          <p>{fact}</p>
        ))}
      </footer>
    </>
  );
  const page = (
    <html lang="en">
      <head>
        <meta charset="utf-8" />
        <meta name="viewport" content="width=device-width, initial-scale=1" />
        <meta http-equiv="Content-Security-Policy" content={POLICY} />
        <title>{`${result.skill_name}: Skill Lab report${result.scripted ? ' (scripted)' : ''}`}</title>
        <link rel="icon" href="data:," />
        <style dangerouslySetInnerHTML={{ __html: STYLE + OWN_STYLE }} />
      </head>
      <body>{body}</body>
    </html>
  );
  return `<!doctype html>\n${renderToString(page)}\n`;
}

function Row({ line, kind, links }: { line: Line; kind?: string; links?: string[] }): JSX.Element {
  return (
    <tr class={kind}>
      <th scope="row">{line.label}</th>
      {line.cells.map(({ text, tone }, index) => (
        <td class={tone && { good: 'pass', warn: 'partial', bad: 'fail', neutral: '' }[tone]}>
          {links ? <a href={links[index]}>{text}</a> : text}
        </td>
      ))}
    </tr>
  );
}
