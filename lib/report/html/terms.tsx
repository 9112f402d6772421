import type { ComponentChildren, JSX } from 'preact';

const TERMS = {
  probe: [
    'Probe',
    'A request that tests only which skill the model chooses. The trial stops at the choice, and no work is graded.',
  ],
  recall: ['Recall', 'Of the requests that should have loaded this skill, the share that did.'],
  precision: ['Precision', 'Of the requests that loaded this skill, the share that should have.'],
  'pass-k': [
    'pass^k',
    'The chance that k trials in a row all pass. It is low for a case that passes only some of the time.',
  ],
  hard: ['Hard', 'A hard check or gate must hold. If it fails, the run fails, however high the scores are.'],
  flipped: [
    'Flipped',
    'The share of trials that meet this check moved by half or more between the versions. It shows where to look: with few trials it can be chance.',
  ],
  interval: [
    'Interval',
    'The model answers differently each time, so a few trials give only an estimate. The true value is likely to lie in this range, which is made to hold it at least 95 times in 100. More trials narrow it.',
  ],
  unverified: [
    'Unverified',
    'The judge passed this, but its quote is not in what the trial produced. Read the output and decide for yourself.',
  ],
} as const satisfies Record<string, [title: string, meaning: string]>;

export type TermName = keyof typeof TERMS;

/** A word that opens its definition. A popover needs neither a script nor a pointer that can hover. */
export function Term({ name, children }: { name: TermName; children?: ComponentChildren }): JSX.Element {
  return (
    <button type="button" class="term" popovertarget={`term-${name}`}>
      {children ?? name}
    </button>
  );
}

export function Definitions(): JSX.Element {
  return (
    <>
      {Object.entries(TERMS).map(([name, [title, meaning]]) => (
        <p id={`term-${name}`} popover="auto">
          <b>{title}.</b> {meaning}
        </p>
      ))}
    </>
  );
}
