import XmlBuilder from 'fast-xml-builder';
import { isProbe } from '../model/actions.ts';
import { type CaseResult, trialsOf } from '../model/case-result.ts';
import {
  type Comparison,
  decidingCases,
  failsGate,
  lacksEvidence,
  lossesIn,
  uncomparedIn,
  untestedIn,
} from '../model/comparison.ts';
import type { GroupResult } from '../model/model-group.ts';
import type { Scorecard } from '../model/scorecard.ts';
import { groupBy, sum } from '../stats/summary.ts';
import { REHEARSAL_NOTICE } from './answer.ts';
import { untestedSentence } from './edit-answer.ts';
import { bothScores, skillStatement } from './estimate-text.ts';
import { caseDuration, caseScore, percent } from './format.ts';
import { leadingSentence, skillLabel, skillSummary } from './leading-sentence.ts';
import { missesOf } from './shortfalls.ts';
import { errorsOf } from './unmeasured.ts';

interface Test {
  name: string;
  durationMs?: number;
  /** An outage is an `error`; only a measured shortfall is a `failure`. */
  outcome: 'passed' | 'failure' | 'error' | 'skipped';
  message: string;
  details?: string[];
}

/** XML 1.0 forbids these even as entities. */
const FORBIDDEN = /[^\t\n\r\u0020-\u007e\u00a0-\ud7ff\ue000-\ufffd\u{10000}-\u{10ffff}]/gu;
const legal = (text: string): string => text.replace(FORBIDDEN, '');

function caseTest(result: CaseResult, decides: boolean, comparison: Comparison | null): Test {
  const { id, verdict, status, reason, arms, threshold } = result;
  const test = { name: id, durationMs: caseDuration(result) };
  if (status === 'skipped' && trialsOf(result).length === 0)
    return { ...test, outcome: 'skipped', message: reason ?? status };
  const loss = comparison?.losses?.find(
    ({ state, cases }) => state !== 'unknown' && cases.length === 1 && cases[0] === id,
  );
  if (loss) {
    const message = `${loss.state === 'proven' ? 'Worse' : 'Loss suspected'}: ${bothScores({ score: loss }, 'old')}.`;
    return { ...test, outcome: 'failure', message, details: missesOf(result) };
  }
  const errors = errorsOf(result);
  const failedInFull = decides && verdict === 'FAIL' && arms.with.errors === 0;
  if (errors.length > 0 && !failedInFull)
    return { ...test, outcome: 'error', message: errors[0] ?? '', details: errors };
  const message = `${verdict}: ${caseScore(result)}, and ${percent(threshold)} passes. ${reason ?? ''}`.trim();
  return { ...test, outcome: decides && verdict !== 'PASS' ? 'failure' : 'passed', message, details: missesOf(result) };
}

function gateTests({ criteria }: Scorecard): Test[] {
  return criteria
    .filter(({ severity }) => severity === 'hard')
    .map(({ criterion_id, passed, observed, evidence }) => ({
      name: criterion_id,
      outcome: passed ? 'passed' : 'failure',
      message: String(observed),
      details: evidence.filter((each) => typeof each === 'string'),
    }));
}

function comparisonTests(comparison: Comparison): Test[] {
  const lines = [
    { name: `with against ${comparison.baseline}`, estimate: comparison, message: leadingSentence(comparison) },
    ...(comparison.skills.length > 1 ? comparison.skills : []).map((skill) => ({
      name: skillLabel(skill, comparison),
      estimate: skill,
      message: skillSummary(skill, comparison),
    })),
  ];
  return lines.map(({ name, estimate, message }) => {
    const isWhole = estimate === comparison;
    if (isWhole && lossesIn(comparison, 'proven').length > 0) return { name, message, outcome: 'failure' };
    const fails =
      failsGate(estimate) ||
      ('cases' in estimate
        ? ['worse', 'suspected'].includes(skillStatement(estimate, comparison).kind)
        : comparison.gate === 'undecided');
    const isUntested = isWhole && Boolean(comparison.untested_edits?.length);
    return {
      name,
      message,
      outcome: !estimate.complete ? 'error' : fails ? 'failure' : isUntested ? 'skipped' : 'passed',
    };
  });
}

function untestedTests(card: Scorecard): Test[] {
  const outcome = lacksEvidence(card) ? 'failure' : 'skipped';
  const untested = card.comparison ? [] : untestedSentence(untestedIn(card)).map(({ text }) => text);
  const message = [...untested, ...uncomparedIn(card).map((each) => each.message)].join(' ');
  return message ? [{ name: 'every edit compared', outcome, message }] : [];
}

function counts(tests: Test[]): Record<string, string | number> {
  const count = (outcome: Test['outcome']): number => tests.filter((test) => test.outcome === outcome).length;
  const time = (sum(tests.map(({ durationMs = 0 }) => durationMs)) / 1000).toFixed(3);
  return {
    '@_tests': tests.length,
    '@_failures': count('failure'),
    '@_errors': count('error'),
    '@_skipped': count('skipped'),
    '@_time': time,
  };
}

export function renderJunit(card: Scorecard): string {
  return renderSuites(card, suitesOf(card));
}

/** Each model's suites, under its name. */
export function renderGroupJunit(result: GroupResult): string {
  const suites = result.models.flatMap(({ name, scorecard }) =>
    [...suitesOf(scorecard)].map(([suite, tests]) => [`${suite} on ${name}`, tests] as const),
  );
  return renderSuites(result, new Map(suites));
}

function suitesOf(card: Scorecard): Map<string, Test[]> {
  const deciding = new Set(decidingCases(card.cases, card.decision));
  const nameOf = ({ target, action }: CaseResult): string =>
    `${target ?? 'no plugin'}${isProbe(action) ? ' selection' : ''}`;
  const testOf = (result: CaseResult): Test => caseTest(result, deciding.has(result), card.comparison);
  const suites = new Map(groupBy(card.cases, nameOf).map((cases) => [nameOf(cases[0]), cases.map(testOf)]));
  const compared = card.comparison ? comparisonTests(card.comparison) : [];
  const gates = [...gateTests(card), ...compared, ...untestedTests(card)];
  const why = card.cases.length > 0 ? 'A part of the run was not measured.' : 'No case was run.';
  if (!card.complete) gates.push({ name: 'everything measured', outcome: 'error', message: card.stop?.message ?? why });
  return suites.set('Skill Lab gates', gates);
}

function renderSuites(
  card: Pick<Scorecard, 'run_id' | 'scripted' | 'started_at'>,
  suites: Map<string, Test[]>,
): string {
  const mark = (name: string): string => legal(card.scripted ? `${name} (scripted rehearsal)` : name);
  const testsuite = [...suites].map(([suite, tests]) => ({
    '@_name': mark(suite),
    ...counts(tests),
    '@_timestamp': card.started_at.slice(0, 19),
    testcase: tests.map(({ name, durationMs = 0, outcome, message, details = [] }) => ({
      '@_name': legal(name),
      '@_classname': mark(suite),
      '@_time': (durationMs / 1000).toFixed(3),
      ...(outcome === 'passed'
        ? { 'system-out': legal([message, ...details].join('\n')) }
        : { [outcome]: { '@_message': legal(message), '#text': legal(details.join('\n')) } }),
    })),
    ...(card.scripted ? { 'system-out': REHEARSAL_NOTICE } : {}),
  }));
  const builder = new XmlBuilder({ ignoreAttributes: false, format: true, suppressBooleanAttributes: false });
  const testsuites = { '@_name': mark(card.run_id), ...counts([...suites.values()].flat()), testsuite };
  return `<?xml version="1.0" encoding="UTF-8"?>\n${builder.build({ testsuites })}`;
}
