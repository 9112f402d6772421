import { type CaseResult, trialsOf } from '../model/case-result.ts';
import type { Finding } from '../model/finding.ts';
import type { Problem } from '../model/problem.ts';
import type { Criterion } from '../model/scorecard.ts';
import { plural } from '../system/text.ts';
import { missedAt } from './unknown.ts';

/** A hard gate, which holds when nothing was found against it. */
export function gate(id: string, expected: string, found: string[]): Criterion {
  const passed = found.length === 0;
  return {
    criterion_id: `gate:${id}`,
    score: passed ? 1 : 0,
    passed,
    severity: 'hard',
    expected,
    observed: found[0] ?? expected,
    evidence: found,
  };
}

export function suiteGate(problems: Problem[]): Criterion {
  const found = problems.map(({ file, line, message }) => `${[file, line].filter(Boolean).join(':')}: ${message}`);
  return gate('suites-load', 'Every suite loads', found);
}

export function packageGate(findings: Finding[]): Criterion {
  const found = findings
    .filter(({ severity }) => severity === 'error')
    .map(({ file, line, code, message, fix, others }) => {
      const more = others ? ` \`skill-lab validate --all\` lists ${plural(others.length, 'other place')}.` : '';
      return `${file}:${line}: ${code}: ${message} ${fix}${more}`;
    });
  return gate('package-valid', 'The skills, agents and manifests under test validate', found);
}

export function targetGate(changed: string[]): Criterion {
  return gate(
    'target-unchanged',
    'The target is the same after the run as before it',
    changed.map((path) => `${path} changed during the run`),
  );
}

/** What a case gives the scorecard to list: against each gate that follows from the cases alone, and for a person. */
export function remarksOf(result: CaseResult): Record<'hardChecks' | 'escapes' | 'points', string[]> {
  const { graders, arms, review_points } = result;
  const hardChecks = graders
    .filter(({ name, hard }) => hard && arms.with.trials.some((trial) => missedAt(trial, name, 'best')))
    .map(({ name }) => `${name} failed`);
  return { hardChecks, escapes: trialsOf(result).flatMap(({ escapes }) => escapes), points: review_points };
}

export function withId({ id }: CaseResult, remark: string): string {
  return `${id}: ${remark}`;
}

export function caseGates(cases: CaseResult[]): Criterion[] {
  const found = (kind: 'hardChecks' | 'escapes'): string[] => [
    ...new Set(cases.flatMap((each) => remarksOf(each)[kind].map((remark) => withId(each, remark)))),
  ];
  return [
    gate('hard-checks', 'Every hard check passes', found('hardChecks')),
    gate('isolation', 'No trial writes outside its workspace or reads the suite', found('escapes')),
  ];
}

export function caseCriterion({ id, verdict, status, reason, threshold, arms }: CaseResult): Criterion {
  return {
    criterion_id: `case:${id}`,
    score: verdict ? arms.with.score : null,
    passed: verdict ? verdict === 'PASS' : null,
    severity: 'quality',
    expected: `A score of at least ${threshold}`,
    observed: reason ?? verdict ?? status,
    evidence: arms.with.trials.flatMap((trial) => (trial.id ? [`pool/trials/${trial.id}.json`] : [])),
  };
}
