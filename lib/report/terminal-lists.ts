import { type Attention, type Item, namesIn } from './items.ts';
import { paint, type Terminal, verbatim, wrap } from './terminal-text.ts';

const ITEMS_IN_SHORT = 3;

function afterText({ details = [], advice, command }: Item, terminal: Terminal, indent: number): string[] {
  return [
    ...details.map((detail) => wrap(terminal, `- ${detail}`, indent, indent + 2)),
    ...(command ? [wrap(terminal, advice ?? '', indent), ' '.repeat(indent) + verbatim(command)] : []),
  ];
}

export function renderAttention({ title, items }: Attention, terminal: Terminal): string {
  const lines = items.flatMap((item) => [wrap(terminal, item.text, 2, 4), ...afterText(item, terminal, 4)]);
  return [paint(terminal, 'bold', wrap(terminal, title)), ...lines].join('\n');
}

/** A list of one item takes no line for its title. */
export function renderBriefly({ title, items, short = items }: Attention, terminal: Terminal): string[] {
  const [only, ...others] = short;
  if (!only) return [];
  if (others.length === 0 && !only.details?.length) {
    const { about, said, text, advice, command } = only;
    const line = about && said ? `${title} (${namesIn(about)}): ${said}` : `${title}: ${text}`;
    const wrapped = wrap(terminal, command ? `${line} ${advice}` : line, 0, 2);
    const painted = wrapped.startsWith(title) ? paint(terminal, 'bold', title) + wrapped.slice(title.length) : wrapped;
    return [painted, ...(command ? [`  ${verbatim(command)}`] : [])];
  }
  // What has a command says how to go on, so it is never among those left out.
  const shown = short.filter(({ command }, index) => index < ITEMS_IN_SHORT || command);
  const more = short.length > shown.length ? ` (${shown.length} of ${short.length})` : '';
  return [renderAttention({ title: title + more, items: shown }, terminal)];
}
