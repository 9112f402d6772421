import type { Comparison, Decision } from '../model/comparison.ts';
import type { Attention } from './attention.ts';
import { priceSentence } from './comparison-notes.ts';
import { crossingLines, leadingSentence, minDeltaSentence } from './leading-sentence.ts';
import { inert, paint, type Terminal, wrap } from './terminal-text.ts';

export const REHEARSAL_NOTICE =
  'SCRIPTED REHEARSAL: the replies and verdicts came from a script, so these numbers say nothing about a real model.';

/** The leading sentence, with what qualifies it. */
export function renderAnswer(
  comparison: Comparison,
  decision: Decision,
  terminal: Terminal,
  labels?: Map<string, string>,
): string {
  const lines = [
    ...crossingLines(comparison, labels),
    minDeltaSentence(comparison, decision.min_delta),
    priceSentence(comparison, comparison.baseline),
    correction(comparison, decision),
  ];
  return [
    paint(terminal, 'bold', wrap(terminal, leadingSentence(comparison))),
    ...lines.flatMap((line) => (line ? wrap(terminal, line) : [])),
  ].join('\n');
}

function correction({ skills }: Comparison, { looks }: Decision): string | null {
  const tested = skills.filter(({ interval }) => interval).length;
  const reasons = [tested > 1 && `${tested} skills`, looks > 1 && `up to ${looks} looks at the trials`];
  const allowed = reasons.filter(Boolean).join(' and ');
  return allowed && tested > 0 ? `The 95% intervals of Δ are widened to allow for ${allowed}.` : null;
}

export function renderAttention({ title, items }: Attention, terminal: Terminal): string {
  const lines = items.flatMap(({ text, details = [], command }) => [
    wrap(terminal, text, 2, 4),
    ...details.map((detail) => wrap(terminal, `- ${detail}`, 4, 6)),
    ...(command ? ['    Seen in one trial. Confirm it before editing anything:', `    ${inert(command)}`] : []),
  ]);
  return [paint(terminal, 'bold', title), ...lines].join('\n');
}
