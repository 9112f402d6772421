import type { ArmResult, CaseResult, TrialResult } from '../../lib/model/case-result.ts';
import { known, mean } from '../../lib/stats/summary.ts';

/** Case results made from bare scores, as the engine would hand them to the comparison. */

export function trialOf(id: string, score: number | null, fields: Partial<TrialResult> = {}): TrialResult {
  return {
    id,
    repeat: 0,
    score,
    verified_score: score,
    failure: null,
    reused: false,
    fired: null,
    ending: 'completed',
    question: null,
    empty: false,
    skills: [],
    agents: [],
    answers: [],
    denials: [],
    escapes: [],
    verdicts: [],
    started_at: null,
    duration_ms: null,
    turns: null,
    tokens: null,
    cost_usd: null,
    judge_cost_usd: null,
    ...fields,
  };
}

export function armOf(trials: TrialResult[]): ArmResult {
  const scores = known(trials.map(({ score }) => score));
  return {
    score: mean(scores),
    interval: null,
    pass_k: null,
    measured: scores.length,
    errors: trials.length - scores.length,
    reused: 0,
    fired: trials.filter(({ fired }) => fired).length,
    prompt: '',
    rerun_reason: null,
    trials,
  };
}

export function caseOf(id: string, arms: CaseResult['arms'], fields: Partial<CaseResult> = {}): CaseResult {
  return {
    id,
    name: id,
    format: 'simulated',
    file: id,
    fingerprint: id,
    target: 'demo',
    subject: { kind: 'skill', name: 'greet' },
    action: 'conversation',
    tags: [],
    language: null,
    split: null,
    group: null,
    selection: [],
    model: null,
    judge_model: null,
    threshold: 0,
    status: 'measured',
    verdict: 'PASS',
    reason: null,
    graders: [],
    arms,
    delta: null,
    no_gain: false,
    previous: null,
    review_points: [],
    exercised: { skills: [], agents: [], hooks: [] },
    ...fields,
  };
}
