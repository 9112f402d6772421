import type { JSX } from 'preact';

/** The word is there for whoever cannot tell the colours apart. */
export function Badge({ kind, text }: { kind: string; text?: string }): JSX.Element {
  return <span class={`badge ${kind.toLowerCase()}`}>{text ?? kind}</span>;
}
