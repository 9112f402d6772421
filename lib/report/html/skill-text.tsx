import type { ComponentChild, JSX } from 'preact';
import type { PartResult, Trimming } from '../../model/trimming.ts';
import { plural } from '../../system/text.ts';
import { REASONS } from '../trimming.ts';
import { Badge } from './parts.tsx';
import { passageOf } from './passage.tsx';
import { CaseLinks } from './prose.tsx';

const MEANINGS: Record<PartResult['status'], string> = {
  needed: 'A check does worse without it.',
  redundant: 'Its checks do as well without it.',
  harmful: 'A check does better without it.',
  untested: 'Nothing is known of its worth, so it stays.',
  undecided: 'The trials did not settle it, so it stays.',
};

export const PARTS_STYLE = `
header .next { margin-top: .8rem; } .patch + p { margin-top: .6rem; } .legend { list-style: none; margin-bottom: .6rem; padding: 0; }
.needed { --tint: var(--added); } .redundant { --tint: var(--warned); } .harmful { --tint: var(--removed); } .untested, .undecided { --tint: var(--well); }
.legend .badge { background: var(--tint); margin: 1px 0; min-width: 5.4rem; } .skill-text pre { background: none; margin: 0; padding: .35rem .6rem; }
.part { background: var(--tint); border-radius: 6px; display: grid; grid-template-columns: minmax(0, 1fr) 27rem; margin: .2rem 0; } .part > div { padding: .3rem .6rem; }
@media (max-width: 46rem) { .part { display: block; } }
`;

/** Each file as the search found it, with what each part is worth beside it. */
export function SkillText({ result: { files, parts, names } }: { result: Trimming }): JSX.Element {
  const used = Object.entries(MEANINGS).filter(([word]) => parts.some(({ status }) => status === word));
  const between = (text: string): ComponentChild =>
    text.trim() && <pre class="soft">{text.replace(/^\n+|\n+$/g, '')}</pre>;
  const cards = Object.entries(files).map(([path, stored]) => {
    let rest = `\n${passageOf(stored.replace(/^\uFEFF/, '')).text}\n`;
    const rows = parts.map((part) => {
      if (part.file !== path) return null;
      // Hiding a secret moves every offset after it, so a part is found by its text, which is whole lines.
      const { text } = passageOf(part.text);
      const at = rest.indexOf(`\n${text}\n`);
      const before = rest.slice(0, Math.max(0, at));
      if (at !== -1) rest = rest.slice(at + 1 + text.length);
      return [between(before), <PartRow {...part} text={text} names={names} />];
    });
    return <div class="card skill-text">{[<h3>{path}</h3>, rows, between(rest)]}</div>;
  });
  return (
    <section>
      <h2>What each part is worth</h2>
      <ul class="legend small">
        {used.map(([word, meaning]) => (
          <li>{[<Badge kind={word} />, ' ', meaning]}</li>
        ))}
      </ul>
      {cards}
    </section>
  );
}

function PartRow(props: PartResult & Pick<Trimming, 'names'>): JSX.Element {
  const { text, status, removed, tokens, line, reason, evidence, checks, names } = props;
  const ids = new Set([evidence, ...checks].flatMap((check) => check?.case ?? []));
  const [kept, gone] = [evidence?.with, evidence?.without].map((arm) => `${arm?.passed} of ${arm?.trials}`);
  return (
    <div class={`part ${status}`}>
      <pre>{text}</pre>
      <div class="small">
        <Badge kind={status} /> {`${plural(tokens, 'token')} · line ${line}`}
        {removed && <b> · the edit removes it</b>}
        {reason && <div>{REASONS[reason]}</div>}
        {evidence && <div>{`“${evidence.check}” passed in ${kept} trials with it, and ${gone} without`}</div>}
        {ids.size > 0 && (
          <div>
            Cases: <CaseLinks about={[...ids].map((id) => ({ id, name: names[id] ?? id }))} />
          </div>
        )}
      </div>
    </div>
  );
}
