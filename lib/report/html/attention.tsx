import type { JSX } from 'preact';
import type { Scorecard } from '../../model/scorecard.ts';
import type { NextStep } from '../answer.ts';
import { type Attention, namesIn, withoutCommand } from '../items.ts';
import { placeOf } from '../problems.ts';
import { listsOf } from '../summary.ts';
import { CaseLinks, Prose } from './prose.tsx';

const ITEMS_SHOWN = 3;

/** The first list is open, and the others are a line each, so that the cases stay near the top. */
export function NeedsAttention({ card, next }: { card: Scorecard; next: NextStep }): JSX.Element | null {
  const faults = (title: string, problems: Scorecard['problems']): Attention => ({
    title,
    items: problems.map((each) => ({ text: `${each.file ? `${placeOf(each)}: ` : ''}${each.message} ${each.fix}` })),
  });
  const lists = [
    faults('Files that did not load', card.problems),
    ...listsOf(card).map((list) => withoutCommand(list, next.command)),
    faults('Warnings', card.warnings),
  ].filter(({ items }) => items.length > 0);
  if (lists.length === 0) return null;
  return (
    <section>
      <h2>What needs attention</h2>
      <div class="card attention">
        {lists.map(({ title, items }, index) => (
          <details id={`attention-${index + 1}`} open={index === 0}>
            <summary>
              <Prose text={title} explained={false} />
            </summary>
            <Items items={items.slice(0, ITEMS_SHOWN)} />
            {items.length > ITEMS_SHOWN && (
              <details id={`attention-${index + 1}-rest`}>
                <summary class="soft">{items.length - ITEMS_SHOWN} more</summary>
                <Items items={items.slice(ITEMS_SHOWN)} />
              </details>
            )}
          </details>
        ))}
      </div>
    </section>
  );
}

function Items({ items }: Pick<Attention, 'items'>): JSX.Element {
  return (
    <ul>
      {items.map(({ text, about = [], said, details = [], advice, command }) => (
        <li>
          {about.length > 0 && (said || text === namesIn(about)) ? (
            [<CaseLinks about={about} />, said && <Prose text={`: ${said}`} />]
          ) : (
            <Prose text={text} about={about} />
          )}
          {details.map((detail) => (
            <div class="soft small">
              <Prose text={detail} about={said ? [] : about} />
            </div>
          ))}
          {command && (
            <div class="soft small">
              {advice} <code>{command}</code>
            </div>
          )}
        </li>
      ))}
    </ul>
  );
}
