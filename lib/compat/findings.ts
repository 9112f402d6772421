import type { Criterion } from '../model/scorecard.ts';

export const FIX_FINDINGS_FIRST = 'Fix the package findings first, then evaluate again.';

const EXPECTED = 'package validation passes';

/** A finding from any version's report. */
export interface ReportedFinding {
  code?: unknown;
  severity?: unknown;
  message?: unknown;
}

/** One criterion for each finding; for a clean package, one that passes. */
export function criteriaOfFindings(findings: ReportedFinding[]): Criterion[] {
  if (findings.length === 0) {
    const passed = { score: 1, passed: true, expected: EXPECTED, observed: 'no findings' };
    return [{ criterion_id: 'PACKAGE_VALID', ...passed, evidence: ['PACKAGE_VALID'], severity: 'hard' }];
  }
  return findings.map(({ code, severity, message }) => {
    const id = String(code || 'FINDING');
    return {
      criterion_id: id,
      score: 0,
      passed: false,
      expected: EXPECTED,
      observed: message ?? id,
      evidence: [id],
      severity: severity === 'error' ? 'hard' : severity === 'warning' ? 'quality' : 'info',
    };
  });
}
