import type { ComponentChild, JSX } from 'preact';
import type { Miss, Routing } from '../../model/routing.ts';
import { excerpt, plural } from '../../system/text.ts';
import { CAUSES, rateText } from '../routing.ts';
import { caseAnchor } from './anchors.ts';
import { Prose } from './prose.tsx';
import { Term } from './terms.tsx';

type Cell = Routing['confusion'][number];

const expectedOf = ({ expect, skill }: Pick<Cell, 'expect' | 'skill'>): string =>
  expect === 'fire' ? (skill ?? 'any skill') : skill ? `not ${skill}` : 'none';

function isRight({ expect, skill, chosen, own }: Cell): boolean {
  return (own && chosen !== null && (skill === null || chosen === skill)) === (expect === 'fire');
}

function Matrix({ confusion }: Routing): JSX.Element {
  const several = new Set(confusion.map(({ target }) => target)).size > 1;
  const rowOf = (cell: Cell): string => (several ? `${cell.target}: ` : '') + expectedOf(cell);
  const columns = [...new Set(confusion.map(({ chosen }) => chosen))].sort((a, b) =>
    a === null ? 1 : b === null ? -1 : a.localeCompare(b),
  );
  return (
    <table>
      <caption>Trials, by the skill that was chosen</caption>
      <thead>
        <tr>
          <th>Expected</th>
          {columns.map((name) => (
            <th class="number">{name ?? 'none'}</th>
          ))}
        </tr>
      </thead>
      <tbody>
        {[...new Set(confusion.map(rowOf))].map((row) => (
          <tr>
            <th scope="row">{row}</th>
            {columns.map((name) => {
              const cell = confusion.find((each) => rowOf(each) === row && each.chosen === name);
              return cell ? (
                <td class={`number ${isRight(cell) ? 'right' : 'wrong'}`}>
                  {cell.trials} {isRight(cell) ? '✓' : '✗'}
                </td>
              ) : (
                <td class="number soft">·</td>
              );
            })}
          </tr>
        ))}
      </tbody>
    </table>
  );
}

function ProbeLink({ id, prompt }: Miss): JSX.Element {
  return (
    <a href={`#${caseAnchor({ id })}`}>
      <q>{excerpt(prompt, 160)}</q>
    </a>
  );
}

function languagesOf(probes: Pick<Miss, 'id' | 'language'>[]): ComponentChild[] {
  return probes.map((probe, index) => [
    index > 0 && ', ',
    <a href={`#${caseAnchor(probe)}`}>{probe.language ?? 'no stated language'}</a>,
  ]);
}

export function RoutingView({ routing }: { routing: Routing }): JSX.Element {
  const { skills, crowding, misses, twins } = routing;
  const slices = [routing.by_language, routing.by_split, routing.by_tag].filter((each) => each.length > 1).flat();
  return (
    <section>
      <h2>Routing: which skill the model chose</h2>
      <div class="card">
        <p>
          <Prose text={`${routing.passed} of ${plural(routing.probes, 'probe')} passed`} />
          {routing.unmeasured > 0 && `, and ${routing.unmeasured} were not measured`}.
          {crowding && ` Right alone: ${rateText(crowding.alone)}. Crowded: ${rateText(crowding.crowded)}.`}
        </p>
        <div class="scroll tables" tabIndex={0}>
          <Matrix {...routing} />
          <table>
            <caption>
              By skill, with <Term name="interval">95% intervals</Term>
            </caption>
            <thead>
              <tr>
                <th>Skill</th>
                <th>
                  <Term name="recall">Recall</Term>
                </th>
                <th>
                  <Term name="precision">Precision</Term>
                </th>
              </tr>
            </thead>
            <tbody>
              {skills.map(({ skill, recall, precision }) => (
                <tr>
                  <th scope="row">{skill}</th>
                  <td>{rateText(recall)}</td>
                  <td>{rateText(precision)}</td>
                </tr>
              ))}
            </tbody>
          </table>
          {slices.length > 0 && (
            <table>
              <caption>By language, split and tag</caption>
              <thead>
                <tr>
                  <th>Probes</th>
                  <th>Right choice</th>
                </tr>
              </thead>
              <tbody>
                {slices.map((slice) => (
                  <tr>
                    <th scope="row">{slice.name}</th>
                    <td>{rateText(slice)}</td>
                  </tr>
                ))}
              </tbody>
            </table>
          )}
        </div>
        <ul>
          {misses.map((miss) => (
            <li>
              <ProbeLink {...miss} /> (expected {expectedOf(miss)}):{' '}
              <Prose
                text={miss.causes
                  .map(
                    ({ cause, chosen, trials }) =>
                      `in ${trials} of ${plural(miss.measured, 'trial')}, ${CAUSES[cause](chosen)}`,
                  )
                  .join(' Also, ')}
              />
            </li>
          ))}
          {twins.map(({ passed, failed }) => (
            <li>
              <q>{excerpt(passed[0]?.prompt ?? '', 100)}</q> passes in {languagesOf(passed)} and fails in{' '}
              {languagesOf(failed)}.
            </li>
          ))}
        </ul>
      </div>
    </section>
  );
}
