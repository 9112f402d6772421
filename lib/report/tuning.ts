import type { TuneAttempt, TunePlan, TuneRejection, Tuning } from '../model/tuning.ts';
import { excerpt, plural } from '../system/text.ts';
import { percent, pointsFor, span } from './format.ts';
import { rateText } from './routing.ts';
import { versionLabel as label, renderSearch, renderSearchPlan } from './search.ts';
import { type Terminal, table, wrap } from './terminal-text.ts';

const REASONS: Record<NonNullable<Tuning['reason']>, string> = {
  'no-training-miss':
    'The current one gets every training probe right, so there is nothing to learn from. Add harder probes: symptoms, paraphrases, other languages, near misses.',
  flat: 'Every description gave the same choice on every probe, so these probes cannot tell them apart. Add requests that need the skill and do not depend on absent files, and see the cause of each miss with `skill-lab evaluate`.',
  'no-gain': 'No candidate beat the current one on the validation probes without a new false match.',
  'not-confirmed': 'The held-out probes did not confirm the best candidate.',
};

const REJECTIONS: Record<TuneRejection, string> = {
  'too-long': 'it is over --max-chars',
  unusable: 'it would not load from the frontmatter',
  invalid: 'the host could not use it',
  repeated: 'it was tried already',
  'takes-sibling': "it takes a sibling's request",
  'fires-on-negative': 'it fires on a negative',
  'breaks-case': 'it does worse on a held-out probe',
};

function splitsText({ train, validation, held_out }: TunePlan['probes']): string {
  return `${train} training, ${validation} validation and ${plural(held_out, 'held-out probe')}`;
}

export function renderTunePlan(plan: TunePlan, terminal: Terminal): string {
  return renderSearchPlan(`tune ${plan.skill} on ${splitsText(plan.probes)}`, plan, terminal);
}

export function renderTuning(tuning: Tuning, terminal: Terminal): string {
  const sections = [
    tuning.attempts.length > 0 && attemptsText(tuning.attempts, terminal),
    heldOutText(tuning, terminal),
    wrap(terminal, conclusion(tuning)),
  ];
  const heading = `${tuning.skill}: ${splitsText(tuning.probes)}`;
  return renderSearch(tuning, { heading, sections, edited: tuning.file }, terminal);
}

function attemptsText(attempts: TuneAttempt[], terminal: Terminal): string {
  const rows = attempts.map((attempt, index) => ({ ...attempt, name: label(index) }));
  const scores = table(
    terminal,
    [
      { title: 'Right choice', text: ({ name }) => name },
      { title: 'Training', right: true, text: ({ train }) => percent(train) },
      { title: 'Validation', right: true, text: ({ validation }) => percent(validation) },
      { title: 'Wording', text: ({ description }) => excerpt(description, Math.max(12, terminal.width - 37)) },
    ],
    rows,
  );
  const rejections = rows.flatMap(({ name, rejection }) => {
    const probe = rejection?.prompt
      ? `: "${excerpt(rejection.prompt, 80)}"`
      : `. ${rejection?.message ?? ''}`.trimEnd();
    return rejection
      ? [wrap(terminal, `${name} is rejected, since ${REJECTIONS[rejection.reason]}${probe}`, 0, 2)]
      : [];
  });
  return [scores, ...rejections].join('\n');
}

function heldOutText({ held_out, verdict }: Tuning, terminal: Terminal): string | null {
  if (!held_out) return null;
  const { attempt, recall, false_matches, delta, interval } = held_out;
  const rates = table(
    terminal,
    [
      { title: 'Held out', text: ({ name }) => name },
      { title: 'Probes', right: true, text: ({ before }) => String(before.probes) },
      { title: label(0), right: true, text: ({ before }) => rateText(before) },
      { title: label(attempt), right: true, text: ({ after }) => rateText(after) },
    ],
    [
      { name: 'Recall', ...recall },
      { name: 'False matches', ...false_matches },
    ],
  );
  // A gain needs the staged trials' word too. Without it the range takes in 0, as every unproven one does.
  const low = verdict === 'inconclusive' ? Math.min(0, interval[0]) : interval[0];
  const shown = verdict === 'better' ? verdict : null;
  const change = `Right choice: ${pointsFor(shown, delta)} points (95% interval ${span([low, interval[1]], shown)}), on probes that played no part in the search.`;
  return `${rates}\n${wrap(terminal, change)}`;
}

function conclusion({ verdict, reason, stop, held_out, attempts }: Tuning): string {
  const name = label(held_out?.attempt ?? 0);
  if (verdict === 'better') return `${name} is better, with no new false match.`;
  if (verdict === 'inconclusive')
    return `Inconclusive. ${name} did worse on no held-out probe, but too few changed to rule out chance. Add probes to settle it. Its wording: ${attempts[held_out?.attempt ?? 0]?.description}`;
  return reason ? `No better description found. ${REASONS[reason]}` : `Stopped early, with no result. ${stop?.message}`;
}
