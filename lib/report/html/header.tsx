import type { JSX } from 'preact';
import type { Scorecard } from '../../model/scorecard.ts';
import type { FileDiff } from '../../model/trial-view.ts';
import type { Answer, SkillAnswer, Tone } from '../answer.ts';
import { reportCommand } from '../commands.ts';
import type { Mention } from '../items.ts';
import { Diff } from './diff.tsx';
import { CaseLinks, Prose } from './prose.tsx';

export const TONE_CLASSES: Record<Tone, string> = { good: 'pass', warn: 'partial', bad: 'fail', neutral: 'neutral' };

const TONES_FIRST: Tone[] = ['bad', 'warn', 'neutral', 'good'];
/** Below more skills and notes than these, the next step would leave the first screen, so it then stands above them. */
const LINES_ABOVE_NEXT = { phone: 3, wide: 7 };

/** The first screen. Every statement in it is the shared answer's. */
export function Header({ card, answer, edit }: { card: Scorecard; answer: Answer; edit: FileDiff[] }): JSX.Element {
  const { title, rehearsal, headline, opening, notes, counts, next, names } = answer;
  // The opening counts the cases that an edit did not reach.
  const told = answer.skills.filter(({ routine, kind, caveat }) => !routine && (kind !== 'unchanged' || caveat));
  const skills = (told.length > 0 ? told : answer.skills).toSorted(
    (a, b) => TONES_FIRST.indexOf(a.tone) - TONES_FIRST.indexOf(b.tone),
  );
  const beyondHeadline = (line: string): string =>
    line.startsWith(headline.text) ? line.slice(headline.text.length) : line;
  const paragraph = (text: string): JSX.Element | '' =>
    text && (
      <p>
        <Prose text={text} />
      </p>
    );
  const mentions = (ids: string[]): Mention[] => ids.map((id) => ({ id, name: names.get(id) ?? id }));
  const lines = skills.length + notes.length;
  const results = lines > 0 && (
    <div class="results">
      {skills.map((skill) => (
        <SkillResult skill={skill} />
      ))}
      {paragraph(notes.join(' '))}
    </div>
  );
  const closing = [
    paragraph(beyondHeadline([counts.text, counts.probes].filter(Boolean).join(' '))),
    <div class="next">
      <b>Next:</b> <Prose text={next.text} about={mentions(next.cases)} />{' '}
      {next.command === reportCommand(card, '--open') ? (
        <a href="#cases">Go to the cases</a>
      ) : (
        next.command && <pre>{next.command}</pre>
      )}
    </div>,
  ];
  return (
    <header>
      {rehearsal && <p class="banner">{rehearsal}</p>}
      <p class="soft small">
        {title} · {card.started_at.slice(0, 16).replace('T', ' ')} UTC
      </p>
      <h1>{headline.text}</h1>
      {opening.map(beyondHeadline).map(paragraph)}
      {answer.changes.map(({ word, ids, detail }) => (
        <div>
          {word}: <CaseLinks about={mentions(ids)} />
          {detail}
        </div>
      ))}
      {edit.length > 0 && [<h2>The edit</h2>, <Diff files={edit} />]}
      <div class={`card answer ${lines > LINES_ABOVE_NEXT.phone ? 'long' : ''}`}>
        {lines > LINES_ABOVE_NEXT.wide ? [closing, results] : [results, closing]}
      </div>
    </header>
  );
}

/** Its name leads to its cases. */
function SkillResult({ skill }: { skill: SkillAnswer }): JSX.Element {
  const { label, tone, result, text } = skill;
  return (
    <div class="result">
      <a href="#cases" data-skill={label}>
        {label}
      </a>
      <p>
        <b class={TONE_CLASSES[tone]}>{result}</b>
        <Prose text={text.slice(result.length)} />
      </p>
    </div>
  );
}
