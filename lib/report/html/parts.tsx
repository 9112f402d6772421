import type { JSX } from 'preact';

/** The word is there for whoever cannot tell the colours apart. */
export function Badge({ kind, text }: { kind: string; text?: string }): JSX.Element {
  return <span class={`badge ${kind.toLowerCase()}`}>{text ?? kind}</span>;
}

/** A case's anchor is inside its fold, so that following a link opens it. */
export function caseAnchor(index: number): string {
  return `case-${index + 1}`;
}
