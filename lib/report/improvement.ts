import type { Improvement, ImprovePlan } from '../model/improvement.ts';
import { shellQuote } from '../system/paths.ts';
import { excerpt, plural } from '../system/text.ts';
import { percent, pointsFor, span } from './format.ts';
import { freshTable, renderSearch, renderSearchPlan, type SearchView, versionLabel } from './search.ts';
import { type Terminal, table, wrap } from './terminal-text.ts';

const NAMES_SHOWN = 5;
export const EXPLANATION = "The proposer's explanation:";

export function renderImprovePlan(plan: ImprovePlan, terminal: Terminal): string {
  return renderSearchPlan(`improve ${plan.skill} on ${plural(plan.cases, 'case')}`, plan, terminal);
}

export function renderImprovement(result: Improvement, terminal: Terminal, location?: string): string {
  const view = improvementView(result);
  const lines = (texts: string[]): string => texts.map((text) => wrap(terminal, text, 0, 2)).join('\n');
  const attempts = result.attempts.map(({ edits, explanation, rejection }, index) => {
    const said =
      rejection && edits.length === 0 && explanation ? ` The proposer says: ${excerpt(explanation, 400)}` : '';
    return fateOf(result, index) + said;
  });
  const sections = [
    wrap(terminal, view.conclusion.join(' ')),
    view.fresh && table(terminal, view.fresh.columns, view.fresh.cases),
    lines(attempts),
    lines(view.remarks),
    lines(result.explanation ? [`${EXPLANATION} ${excerpt(result.explanation, 600)}`] : []),
  ];
  return renderSearch(result, { ...view, sections }, terminal, location);
}

export function improvementView(result: Improvement): SearchView {
  const { file, edits, confirmation: last, names } = result;
  const folder = file.replace(/[^/\\]*$/, '');
  const title = last?.held_out ? 'Held out' : 'Run afresh';
  return {
    heading: heading(result),
    conclusion: conclusion(result),
    fresh: last && freshTable([title, 'Trials each', versionLabel(last.attempt + 1)], last.cases, names),
    remarks: [...asides(result), sizeText(result)].flatMap((text) => text || []),
    edited: [...new Set(edits?.map((edit) => folder + edit.file.replace(/^\.\//, '')))].join(', '),
  };
}

function heading({ skill, cases }: Improvement): string {
  if (!cases || cases.train.length === 0) return skill;
  const { train, held_out, guards } = cases;
  const failing = plural(train.length + held_out.length, 'failing case');
  return `${skill}: ${failing} (${train.length} for training, ${held_out.length} held out), ${guards.length} passing`;
}

function namesOf(ids: string[], { names }: Improvement): string {
  const shown = ids.slice(0, NAMES_SHOWN).map((id) => names[id] ?? id);
  return shown.join(', ') + (ids.length > NAMES_SHOWN ? ` and ${ids.length - NAMES_SHOWN} more` : '');
}

function tuneAdvice(result: Improvement): string {
  const { skill, file, cases } = result;
  const command = `skill-lab tune ${shellQuote(file.replace(/[/\\]SKILL\.md$/, ''))}`;
  const names = namesOf(cases?.not_loaded ?? [], result);
  return `In ${names}, ${skill} did not load, or loaded where it must not. Its description decides that, so run \`${command}\`.`;
}

function conclusion(result: Improvement): SearchView['conclusion'] {
  const { verdict, reason, stop, cases, confirmation } = result;
  if (verdict === null) return ['Stopped early, with no result.', stop?.message];
  if (reason === 'not-loaded') return ['No edit of its instructions can help.', tuneAdvice(result)];
  if (reason === 'no-failing-case') {
    const passing = cases?.guards.length ?? 0;
    const which = cases?.left_out.length ? ' that uses this skill' : '';
    return [
      `There is no failing case${which}, so there is nothing to improve: ${passing} ${passing === 1 ? 'passes' : 'pass'}.`,
      'Add a case that it gets wrong.',
    ];
  }
  if (!confirmation) return ['No better version found: every candidate was rejected.'];
  const { attempt, held_out, delta, interval } = confirmation;
  const name = versionLabel(attempt + 1);
  if (result.attempts[attempt]?.rejection) return [`No better version found: fresh trials rejected ${name}.`];
  const where = held_out
    ? `the ${plural(confirmation.cases.length, 'held-out case')}`
    : 'the case that it was made for';
  // The fix of an only case is proven, though its verdict is inconclusive. A stored result may offer one that is not.
  const shown = verdict === 'better' || (!held_out && result.edits && interval && interval[0] >= 0) ? 'better' : null;
  const change = `${pointsFor(shown, delta)} points${interval ? ` (likely ${span(interval, shown)})` : ''}`;
  if (verdict === 'better')
    return [
      'Better.',
      `${name} gains on ${where}: ${change}, in fresh trials of both versions. That is shown for these cases, and no others.`,
    ];
  if (verdict === 'none')
    return ['No better version found.', `In fresh trials, ${name} did not gain on ${where}: ${change}.`];
  return [
    'Inconclusive.',
    !held_out && result.edits
      ? `The fix is shown only on ${where}: ${change} in fresh trials. None could be held out, so add another case that fails in the same way.`
      : `${name} gains on ${where}, but chance could explain it: ${change}. More failing cases, or a higher --runs, should settle it.`,
  ];
}

/** What became of a candidate, and why. */
export function fateOf(result: Improvement, index: number): string {
  const { train = null, rejection, cleared = [] } = result.attempts[index] ?? {};
  const score = train === null ? '' : ` (training ${percent(result.train)} to ${percent(train)})`;
  const about = rejection?.case ? ` The case is ${namesOf([rejection.case], result)}.` : '';
  const rechecked =
    cleared.length > 0 ? ` ${namesOf(cleared, result)} scored lower, but chance could explain that.` : '';
  const guarded = result.cases?.guards.length ? 'broke no passing case.' : 'had no passing case to guard against it.';
  const fate = rejection ? `is rejected. ${rejection.message}${about}` : `${guarded}${rechecked}`;
  return `${versionLabel(index + 1)}${score} ${fate}`;
}

function asides(result: Improvement): (string | false)[] {
  const { cases, reason } = result;
  if (!cases) return [];
  const reasons = [...new Set(cases.left_out.map((each) => each.reason))].slice(0, NAMES_SHOWN);
  const withReason = (text: string): string[] =>
    cases.left_out.filter((each) => each.reason === text).map(({ id }) => id);
  return [
    reason !== 'not-loaded' && cases.not_loaded.length > 0 && tuneAdvice(result),
    ...reasons.map((text) => `Left out: ${namesOf(withReason(text), result)}. ${text}`),
  ];
}

function sizeText({ size }: Improvement): string | null {
  if (!size) return null;
  const change = size.after - size.before;
  const signed = (value: number): string => (value > 0 ? `+${value}` : String(value + 0));
  const share = signed(Math.round((100 * change) / size.before));
  return `Size: ${size.before} to ${size.after} characters (${signed(change)}, ${share}%).`;
}
