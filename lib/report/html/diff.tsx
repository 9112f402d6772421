import { diffWordsWithSpace, type StructuredPatchHunk } from 'diff';
import type { ComponentChild, JSX } from 'preact';
import type { FileDiff } from '../../model/trial-view.ts';
import { passageOf } from './passage.tsx';

/** After the first, files are open while they fit in this many lines, so that what follows stays near. */
const LINES_OPEN = 24;
const FILES_LISTED = 5;
/** Past this many words added and removed, marking them is slow and tells nothing. */
const MOST_WORDS = 60;

/** The changes to some files. `parsePatch` gives the hunks of a patch that is text. */
export function Diff({ files }: { files: FileDiff[] }): JSX.Element {
  let total = 0;
  const views = files.map(({ path, change, changes }, index) => {
    const lines = typeof changes === 'string' ? [] : changes.flatMap((hunk) => hunk.lines);
    const count = (sign: string): number => lines.filter((line) => line.startsWith(sign)).length;
    total += lines.length;
    return (
      <details id={`diff-${index + 1}`} open={index === 0 || total <= LINES_OPEN}>
        <summary>
          <code>{path}</code> <span class="soft">{change}</span> {count('+') > 0 && <b class="pass">+{count('+')} </b>}
          {count('-') > 0 && <b class="fail">−{count('-')}</b>}
        </summary>
        {typeof changes === 'string' ? (
          <p class="soft small">{changes}</p>
        ) : (
          <div class="lines" tabIndex={0}>
            {changes.map(hunkView)}
          </div>
        )}
      </details>
    );
  });
  return (
    <div class="card patch">
      {views.slice(0, FILES_LISTED)}
      {views.length > FILES_LISTED && (
        <details id="diff-rest">
          <summary class="soft">{views.length - FILES_LISTED} more</summary>
          {views.slice(FILES_LISTED)}
        </details>
      )}
    </div>
  );
}

/** A removed line has its number from before, and any other its number now. */
function hunkView({ lines, oldStart, newStart }: StructuredPatchHunk): JSX.Element {
  const signs = lines.map((line) => line.charAt(0)).join('');
  const texts = lines.map((line) => passageOf(line.slice(1)).text);
  const views: ComponentChild[] = [...texts];
  // A skill's paragraph is often one long line, in which a changed word is hard to find.
  for (const { index, 1: removed = '', 2: added = '' } of signs.matchAll(/(-+)(\++)/g)) {
    for (let old = index; old < index + Math.min(removed.length, added.length); old++) {
      const now = old + removed.length;
      const parts = diffWordsWithSpace(texts[old] ?? '', texts[now] ?? '', { maxEditLength: MOST_WORDS }) ?? [];
      const kept = parts.flatMap((part) => (part.added || part.removed ? [] : part.value)).join('');
      if (kept.length < (texts[now]?.length ?? 0) / 3 || parts.length === 0) continue;
      views[old] = parts.map((part) => (part.removed ? <del>{part.value}</del> : !part.added && part.value));
      views[now] = parts.map((part) => (part.added ? <ins>{part.value}</ins> : !part.removed && part.value));
    }
  }
  let [before, after] = [oldStart, newStart];
  const rows = [...signs].map((sign, index) => {
    if (sign === '\\') return <div class="cut">{views[index]}</div>;
    const [old, now] = [sign === '+' ? 0 : before++, sign === '-' ? 0 : after++];
    return (
      <div class={sign === '+' ? 'added' : sign === '-' ? 'removed' : undefined} data-line={now || old}>
        {sign} {views[index]}
      </div>
    );
  });
  return <div class="hunk">{rows}</div>;
}
