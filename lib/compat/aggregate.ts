import * as z from 'zod';
import { type Problem, problem } from '../model/problem.ts';
import type { Criterion, Scorecard } from '../model/scorecard.ts';
import { buildScorecard } from '../score/scorecard.ts';
import { checked, type Document, isRecord, parseJson, valueAt } from '../system/documents.ts';
import { ownVersion } from '../system/install.ts';
import { readText } from '../system/text.ts';

const givenSchema = z.custom((value) => value != null, 'expected anything but null');
const criteriaSchema = z
  .array(
    z.looseObject({
      criterion_id: z.string().min(1),
      score: z.number().min(0).max(1),
      passed: z.boolean(),
      severity: z.string().regex(/^(hard|quality|info)$/i, 'expected hard, quality or info'),
      expected: givenSchema,
      observed: givenSchema,
      evidence: z.array(z.union([z.string(), z.looseObject({})], 'expected a string or an object')),
    }),
  )
  .min(1, 'expected at least one criterion');

export interface Criteria {
  run_id: unknown;
  skill_name: unknown;
  criteria: Criterion[];
  remaining_human_review_points: string[];
}

/** The input of `aggregate`, from what `validate --json` printed. */
export function criteriaFromReport(report: Document, runId: unknown, skillName: unknown): Criteria {
  const findings = checked(z.array(z.looseObject({})), report, ['findings']);
  return {
    run_id: runId,
    skill_name: skillName,
    criteria: criteriaOfFindings(findings),
    remaining_human_review_points: findings.length > 0 ? [FIX_FINDINGS_FIRST] : [],
  };
}

/** Totals criteria, or a validate report, into a scorecard that has no cases. The input's own fields pass through as given. */
export function aggregate(file: string): Pick<Scorecard, 'hard_gates_passed' | 'warnings'> & Record<string, unknown> {
  const document = parseJson(readText(file), file);
  const given: Record<string, unknown> = isRecord(document.value) ? document.value : {};
  const isReport = 'findings' in given && !('criteria' in given);
  const input: Record<string, unknown> = isReport
    ? { ...criteriaFromReport(document, given.run_id, given.skill_name) }
    : given;
  const criteria = isReport ? (input.criteria as Criterion[]) : readCriteria(document);
  const gatesHeld = criteria.every(({ severity, passed }) => severity !== 'hard' || passed);
  const score = criteria.reduce((total, each) => total + (each.score ?? 0), 0) / criteria.length;
  const own = {
    run_id: input.run_id ?? 'run-local',
    skill_name: input.skill_name ?? 'unknown',
    overall_score: score,
    hard_gates_passed: gatesHeld,
    criteria,
    best_checkpoint: input.best_checkpoint ?? null,
    stop_reason: gatesHeld ? (input.stop_reason ?? 'passed') : 'hard_gate_failed',
    remaining_human_review_points: input.remaining_human_review_points ?? [],
  };
  const { summary, recommended_next_action } = input;
  // Spread twice, so that the fields which callers have always had come first.
  return {
    ...own,
    ...emptyScorecard(),
    ...own,
    summary,
    recommended_next_action,
    warnings: isReport ? [] : doubts(criteria, gatesHeld && score === 0),
  };
}

function readCriteria(document: Document): Criterion[] {
  const base = Array.isArray(document.value) ? [] : ['criteria'];
  checked(criteriaSchema, document, base);
  const criteria = valueAt(document.value, base) as Criterion[];
  return criteria.map((each) => ({ ...each, severity: each.severity.toLowerCase() as Criterion['severity'] }));
}

/** Callers rely on the exit code and `stop_reason` following the gates alone, so these only warn. */
function doubts(criteria: Criterion[], passesWithNothing: boolean): Problem[] {
  const unproven = criteria
    .filter(({ passed, evidence }) => passed && evidence.length === 0)
    .map(({ criterion_id }) =>
      problem('PASS_WITHOUT_EVIDENCE', null, `${criterion_id} passed with no evidence.`, 'Check it by hand.'),
    );
  const zero = problem(
    'SCORE_ZERO',
    null,
    'No hard gate failed, but every criterion scored 0.',
    'Read overall_score too.',
  );
  return [...(passesWithNothing ? [zero] : []), ...unproven];
}

function emptyScorecard(): Scorecard {
  const card = buildScorecard({
    run_id: '',
    skill_name: '',
    scripted: false,
    stop: null,
    cost_usd: null,
    known_cost_usd: 0,
    started_at: new Date().toISOString(),
    duration_ms: 0,
    flags: [],
    shard: null,
    provenance: { skill_lab_version: ownVersion(), claude_version: null, models: {}, payer: null, targets: [] },
    cases: [],
    problems: [],
    warnings: [],
    gates: [],
  });
  return { ...card, complete: true };
}

const FIX_FINDINGS_FIRST = 'Fix the package findings first, then evaluate again.';

const EXPECTED = 'package validation passes';

/** A finding from any version's report. */
interface ReportedFinding {
  code?: unknown;
  severity?: unknown;
  message?: unknown;
}

/** One criterion for each finding; for a clean package, one that passes. */
function criteriaOfFindings(findings: ReportedFinding[]): Criterion[] {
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
