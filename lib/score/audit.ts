import type { AuditCriterion, Audited, AuditScorecard } from '../model/audit.ts';
import { mean, sum } from '../stats/summary.ts';

const CREDIT: Partial<Record<AuditCriterion['status'], number>> = { met: 1, partly: 0.5, missing: 0 };
const COMPLETE_FROM = 10 / 12;
const STUB_BELOW = 6 / 12;

type Scored = AuditScorecard['subjects'][number];

/** Loading is a gate, so it earns no point. A criterion that does not apply counts neither for nor against. */
function scored(audited: Audited): Scored {
  const { criteria, kind } = audited;
  const missing = criteria.filter(({ status }) => status === 'missing');
  const broken = missing.some(({ severity }) => severity === 'hard');
  const credits = criteria.flatMap(({ severity, status }) => (severity === 'hard' ? [] : (CREDIT[status] ?? [])));
  if (credits.length === 0 || criteria.some(({ status }) => status === 'open'))
    return { ...audited, points: null, out_of: null, rating: broken ? 'broken' : null };
  const share = sum(credits) / credits.length;
  const tooShort = kind === 'skill' && missing.some(({ criterion_id }) => criterion_id === 'length');
  const whole = share >= COMPLETE_FROM && missing.length === 0;
  const rating = broken ? 'broken' : share < STUB_BELOW || tooShort ? 'stub' : whole ? 'complete' : 'needs-work';
  return { ...audited, points: sum(credits), out_of: credits.length, rating };
}

function rankedActions(subjects: Audited[]): AuditScorecard['actions'] {
  return subjects
    .flatMap((subject) =>
      subject.criteria.flatMap(
        ({ status, priority, criterion_id, evidence: [at], observed, fix, judgeable, decided_by }) => {
          if (status !== 'missing' && status !== 'partly') return [];
          const place = { file: at?.file ?? subject.file, line: at?.line ?? null };
          const unconfirmed = judgeable && decided_by === 'code';
          const action = { subject: subject.id, criterion_id, status, unconfirmed, ...place, observed, fix };
          return [{ action, rank: priority + (CREDIT[status] ?? 0) }];
        },
      ),
    )
    .sort((a, b) => a.rank - b.rank)
    .map(({ action }) => action);
}

export function auditScorecard(id: string, preset: AuditScorecard['preset'], audited: Audited[]): AuditScorecard {
  const subjects = audited.map(scored);
  const complete = audited.every(({ criteria }) => criteria.every(({ status }) => status !== 'open'));
  const shares = subjects.flatMap(({ points, out_of }) => (points !== null && out_of ? [points / out_of] : []));
  return {
    format_version: 1,
    audit_id: id,
    preset,
    complete,
    hard_gates_passed: subjects.every(({ rating }) => rating !== 'broken'),
    overall_score: complete ? mean(shares) : null,
    subjects,
    actions: rankedActions(audited),
  };
}
