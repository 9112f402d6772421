import type { Improvement, ImprovePlan } from '../model/improvement.ts';
import { shellQuote } from '../system/paths.ts';
import { excerpt, plural } from '../system/text.ts';
import { percent, points } from './format.ts';
import { renderSearch, renderSearchPlan, versionLabel } from './search.ts';
import { type Terminal, table, wrap } from './terminal-text.ts';

const NAMES_SHOWN = 5;

export function renderImprovePlan(plan: ImprovePlan, terminal: Terminal): string {
  return renderSearchPlan(`improve ${plan.skill} on ${plural(plan.cases, 'case')}`, plan, terminal);
}

export function renderImprovement(result: Improvement, terminal: Terminal): string {
  const lines = (...texts: (string | null | false)[]): string =>
    texts.flatMap((text) => (text ? wrap(terminal, text, 0, 2) : [])).join('\n');
  const sections = [
    wrap(terminal, conclusion(result)),
    confirmationTable(result, terminal),
    result.attempts.length > 0 && attemptsText(result, terminal),
    lines(...asides(result)),
    lines(result.explanation && `The proposer's explanation: ${excerpt(result.explanation, 600)}`, sizeText(result)),
  ];
  const folder = result.file.replace(/[^/\\]*$/, '');
  const files = new Set(result.edits?.map(({ file }) => folder + file.replace(/^\.\//, '')));
  return renderSearch(result, { heading: heading(result), sections, edited: [...files].join(', ') }, terminal);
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

function conclusion(result: Improvement): string {
  const { verdict, reason, stop, cases, confirmation } = result;
  if (verdict === null) return `Stopped early, with no result. ${stop?.message}`;
  if (reason === 'not-loaded') return `No edit of its instructions can help. ${tuneAdvice(result)}`;
  if (reason === 'no-failing-case') {
    const passing = cases?.guards.length ?? 0;
    const which = cases?.left_out.length ? ' that uses this skill' : '';
    return `There is no failing case${which}, so there is nothing to improve: ${passing} ${passing === 1 ? 'passes' : 'pass'}. Add a case that it gets wrong.`;
  }
  if (!confirmation) return 'No better version found: every candidate was rejected.';
  const { attempt, held_out, delta, interval } = confirmation;
  const name = versionLabel(attempt + 1);
  if (result.attempts[attempt]?.rejection) return `No better version found: fresh trials rejected ${name}.`;
  const where = held_out
    ? `the ${plural(confirmation.cases.length, 'held-out case')}`
    : 'the case that it was made for';
  const span = interval ? ` (likely ${points(interval[0])} to ${points(interval[1])})` : '';
  const change = `${points(delta)} points${span}`;
  if (verdict === 'better')
    return `Better. ${name} gains on ${where}: ${change}, in fresh trials of both versions. That is shown for these cases, and no others.`;
  if (verdict === 'none')
    return `No better version found. In fresh trials, ${name} did not gain on ${where}: ${change}.`;
  if (!held_out && result.edits)
    return `Inconclusive. The fix is shown only on ${where}: ${change} in fresh trials. None could be held out, so add another case that fails in the same way.`;
  return `Inconclusive. ${name} gains on ${where}, but chance could explain it: ${change}. More failing cases, or a higher --runs, should settle it.`;
}

function confirmationTable({ confirmation, names }: Improvement, terminal: Terminal): string | null {
  if (!confirmation) return null;
  return table(
    terminal,
    [
      { title: confirmation.held_out ? 'Held out' : 'Run afresh', text: ({ id }) => names[id] ?? id },
      { title: 'Trials each', right: true, text: ({ runs }) => String(runs) },
      { title: versionLabel(0), right: true, text: ({ before }) => percent(before) },
      { title: versionLabel(confirmation.attempt + 1), right: true, text: ({ after }) => percent(after) },
    ],
    confirmation.cases,
  );
}

function attemptsText(result: Improvement, terminal: Terminal): string {
  const lines = result.attempts.map(({ train, rejection, cleared, edits, explanation }, index) => {
    const score = train === null ? '' : ` (training ${percent(result.train)} to ${percent(train)})`;
    const about = rejection?.case ? ` The case is ${namesOf([rejection.case], result)}.` : '';
    const said = edits.length === 0 && explanation ? ` The proposer says: ${excerpt(explanation, 400)}` : '';
    const rechecked =
      cleared.length > 0 ? ` ${namesOf(cleared, result)} scored lower, but chance could explain that.` : '';
    const guarded = result.cases?.guards.length ? 'broke no passing case.' : 'had no passing case to guard against it.';
    const fate = rejection ? `is rejected. ${rejection.message}${about}${said}` : `${guarded}${rechecked}`;
    return wrap(terminal, `${versionLabel(index + 1)}${score} ${fate}`, 0, 2);
  });
  return lines.join('\n');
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
