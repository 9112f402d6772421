import escapeRegExp from 'escape-string-regexp';
import type { ComponentChild, JSX } from 'preact';
import type { Mention } from '../items.ts';
import { caseAnchor, trialAnchor } from './anchors.ts';
import { Term, type TermName } from './terms.tsx';

const NAMES_SHOWN = 12;
const TERM = /\b(probes?\b|hard(?= gate| check)|likely(?= [+−-]?\d)|unverified\b)/i;
const TERM_NAMES: Record<string, TermName> = {
  probe: 'probe',
  probes: 'probe',
  hard: 'hard',
  likely: 'interval',
  unverified: 'unverified',
};

/** `pattern` has one group. What it matches goes to `match`, and the rest to `between`. */
function split(
  text: string,
  pattern: RegExp,
  match: (found: string) => ComponentChild,
  between: (rest: string) => ComponentChild,
): ComponentChild[] {
  return text.split(pattern).map((piece, index) => (index % 2 === 1 ? match(piece) : between(piece)));
}

/** A name stands alone: it is no part of a longer word, a path or a figure. */
function namePattern(about: Mention[]): RegExp {
  const names = about
    .flatMap(({ name }) => name || [])
    .sort((a, b) => b.length - a.length)
    .map(escapeRegExp);
  return new RegExp(`(?<![\\w/.$+-])(${names.join('|') || '(?!)'})(?![\\w/%-]|\\.\\w)`);
}

function linkTo(mention: Mention): JSX.Element {
  const { trial, name } = mention;
  return <a href={`#${trial ? trialAnchor(caseAnchor(mention), trial.arm, trial) : caseAnchor(mention)}`}>{name}</a>;
}

interface Props {
  text: string;
  about?: Mention[];
  /** A term is a button, which cannot stand inside another control. */
  explained?: boolean;
}

/** One of our own sentences, with the cases that it is `about` linked, its terms explained and its `code` set as code. */
export function Prose({ text, about = [], explained = true }: Props): JSX.Element {
  const pattern = namePattern(about);
  const term = (word: string): ComponentChild => <Term name={TERM_NAMES[word.toLowerCase()] ?? 'probe'}>{word}</Term>;
  const unlinked = new Map(about.map((each) => [each.name, each]));
  // A name may be an ordinary word too, so only its first use is taken for the case.
  const link = (name: string): ComponentChild => {
    const mention = unlinked.get(name);
    unlinked.delete(name);
    return mention ? linkTo(mention) : name;
  };
  const withTerms = (rest: string): ComponentChild => (explained ? split(rest, TERM, term, String) : rest);
  const withLinks = (rest: string): ComponentChild => split(rest, pattern, link, withTerms);
  return (
    <>
      {split(
        text,
        /`([^`\n]+)`/,
        (code) => (
          <code>{code}</code>
        ),
        withLinks,
      )}
    </>
  );
}

/** Links to cases. Those beyond the first few are folded away. */
export function CaseLinks({ about }: { about: Mention[] }): JSX.Element {
  const links = (some: Mention[]): ComponentChild[] => some.map((each, index) => [index > 0 && ', ', linkTo(each)]);
  const rest = about.slice(NAMES_SHOWN);
  return (
    <>
      {links(about.slice(0, NAMES_SHOWN))}
      {rest.length > 0 && (
        <details class="more">
          <summary>and {rest.length} more</summary>
          {links(rest)}
        </details>
      )}
    </>
  );
}
