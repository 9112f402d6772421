import { isHookTest } from '../model/actions.ts';
import { type CaseResult, trialsOf } from '../model/case-result.ts';
import type { Comparison } from '../model/comparison.ts';
import { skillSummary } from './comparison-notes.ts';
import { byScore, caseCost, caseDuration, caseLabels, dollars, duration, NO_VALUE, percent, points } from './format.ts';
import { skillLabel } from './leading-sentence.ts';
import { type Column, paint, type Style, type Terminal, table, wrap } from './terminal-text.ts';

export const VERDICT_STYLES: Record<string, Style> = { PASS: 'green', PARTIAL: 'yellow', FAIL: 'red' };
/** The width from which the two-arm table has room for pass^k. */
const ROOMY = 96;

function figure(title: string, text: (each: CaseResult) => string): Column<CaseResult> {
  return { title, right: true, text: (each) => (trialsOf(each).some(({ id }) => id) ? text(each) : NO_VALUE) };
}

function nameColumn(labels: Map<string, string>): Column<CaseResult> {
  return { title: 'Test', text: ({ id }) => labels.get(id) ?? id };
}

function verdictColumn(unmeasured: (each: CaseResult) => string): Column<CaseResult> {
  return {
    title: 'Verdict',
    text: (each) => each.verdict ?? unmeasured(each),
    style: (each) => VERDICT_STYLES[each.verdict ?? ''],
  };
}

/** A case with no verdict shows how low and how high its unknown trials could take it. */
function score({ verdict, arms: { with: arm } }: CaseResult): string {
  if (verdict || arm.score === null || !arm.range) return percent(verdict && arm.score);
  return `${percent(arm.range[0]).slice(0, -1)}-${percent(arm.range[1])}`;
}

const COST = figure('Cost', (each) => dollars(caseCost(each)));
const INTERVAL = figure('(95%)', ({ verdict, action, arms }) =>
  verdict && !isHookTest(action) && arms.with.interval
    ? arms.with.interval.map((end) => percent(end).slice(0, -1)).join('-')
    : NO_VALUE,
);

/** Cases with fewer trials than the others have no figure for the same k. */
function passKColumn(cases: CaseResult[]): Column<CaseResult> {
  const k = Math.max(1, ...cases.map(({ arms }) => arms.with.pass_k?.k ?? 0));
  return figure(`pass^${k}`, ({ verdict, arms: { with: arm } }) =>
    percent(verdict && arm.pass_k?.k === k ? arm.pass_k.chance : null),
  );
}

export function oneArmTable(cases: CaseResult[], terminal: Terminal): string {
  const repeated = cases.some(({ arms }) => arms.with.measured > 1);
  const columns = [
    nameColumn(caseLabels(cases)),
    { title: 'Type', text: (each: CaseResult) => each.subject.kind },
    verdictColumn(({ status }) => status),
    figure('Score', score),
    ...(repeated ? [INTERVAL, passKColumn(cases)] : []),
    figure('Denials', (each) => String(trialsOf(each).flatMap(({ denials }) => denials).length)),
    COST,
    figure('Time', (each) => duration(caseDuration(each))),
  ];
  return table(terminal, columns, byScore(cases));
}

function twoArmColumns(cases: CaseResult[], { baseline }: Comparison, terminal: Terminal): Column<CaseResult>[] {
  const arm = (title: string, name: 'old' | 'without'): Column<CaseResult>[] =>
    cases.some(({ arms }) => arms[name]) ? [figure(title, ({ arms }) => percent(arms[name]?.score))] : [];
  const fired = ({ arms: { with: own } }: CaseResult): string =>
    own.measured > 0 && own.trials.some((trial) => trial.fired !== null) ? `${own.fired}/${own.measured}` : NO_VALUE;
  const measured = ({ arms }: CaseResult): string =>
    [arms.with, arms[baseline]].flatMap((each) => each?.measured ?? []).join('+');
  return [
    verdictColumn(({ status }) => (status === 'skipped' ? status : 'error')),
    figure('WITH', score),
    INTERVAL,
    ...(terminal.width >= ROOMY ? [passKColumn(cases)] : []),
    ...arm('W/OUT', 'without'),
    ...arm('OLD', 'old'),
    figure('Δ', ({ delta }) => points(delta)),
    figure('Fired', fired),
    figure('Trials', measured),
    COST,
  ];
}

/** One table, so that its columns line up, with each skill's answer above its cases. */
export function twoArmTable(cases: CaseResult[], comparison: Comparison, terminal: Terminal): string {
  const lines = new Map(comparison.skills.flatMap((skill) => skill.cases.map((id) => [id, skill])));
  const sections = [...comparison.skills, undefined]
    .map((skill) => ({ skill, members: byScore(cases.filter(({ id }) => lines.get(id) === skill)) }))
    .filter(({ members }) => members.length > 0);
  const labels = new Map(sections.flatMap(({ members }) => [...caseLabels(members)]));
  const columns = [nameColumn(labels), ...twoArmColumns(cases, comparison, terminal)];
  const ordered = sections.flatMap(({ members }) => members);
  const [header, ...rows] = table(terminal, columns, ordered).split('\n');
  if (sections.length === 1) return [header, ...rows].join('\n');
  const blocks = sections.map(({ skill, members }) => {
    const title = skill ? `${skillLabel(skill, comparison)}: ${skillSummary(skill)}` : 'In one arm only';
    return [paint(terminal, 'bold', wrap(terminal, title, 0, 2)), ...rows.splice(0, members.length)].join('\n');
  });
  return `${header}\n${blocks.join('\n\n')}`;
}
