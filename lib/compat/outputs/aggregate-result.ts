import type { Case } from '../../model/case.ts';
import type { ArmResult, CaseResult, TrialResult } from '../../model/case-result.ts';
import type { CallPattern, Grader, Source } from '../../model/grader.ts';
import { abortIn, type MockCall, type MockServer } from '../../model/mock.ts';
import type { RunOptions } from '../../model/options.ts';
import type { Scorecard, Stop } from '../../model/scorecard.ts';
import { caseAggregates } from '../../score/aggregates.ts';
import { reaches, sumOrUnknown } from '../../stats/summary.ts';

/** What the document tells that a scorecard does not hold. */
export interface AggregateInput {
  options: RunOptions;
  root: string;
  /** By id. `dir` is relative to `root`. */
  cases: Map<string, { case: Case; dir: string; source: 'prose' | 'case_yaml' | 'mixed' }>;
  storedOf(trialId: string): { tracePath: string; mockCalls: MockCall[] };
}

const PARTIAL_REASONS: Partial<Record<Stop['reason'], string>> = {
  budget_exhausted: 'cost_ceiling',
  manual_stop: 'interrupted',
  login_failed: 'auth_failed',
};

/** A run as `claude plugin eval` writes it, for the scripts that read that. Where it writes 0 for an outage, this has null. */
export function aggregateResult(card: Scorecard, input: AggregateInput): object {
  const { options } = input;
  const cases = card.cases.map((result) => caseEntry(result, input));
  const targets = new Set([...input.cases.values()].flatMap((each) => each.case.target ?? []));
  const partial = !card.complete || card.problems.length > 0;
  return {
    schemaVersion: 1,
    claudeVersion: card.provenance.claude_version,
    startedAt: card.started_at,
    durationSeconds: Math.round(card.duration_ms / 1000),
    costUsd: card.cost_usd,
    partial,
    partialReason: partial ? ((card.stop && PARTIAL_REASONS[card.stop.reason]) ?? 'unmeasured') : undefined,
    scripted: card.scripted,
    suite: {
      root: input.root,
      ablation: card.cases.some(({ arms }) => arms.without)
        ? (card.request?.options.ablation ?? 'with-without')
        : 'none',
      threshold: options.threshold ?? card.cases[0]?.threshold ?? 1,
      concurrency: options.concurrency,
      modelOverride: options.model,
      judgeModel: options.judgeModel,
      caseFilter: options.cases.at(-1),
      tagFilters: options.tags.length > 0 ? options.tags : undefined,
      plugins: [...targets].map(({ name, version, root }) => ({ name, version, path: root })),
    },
    cases,
    aggregates: card.aggregates,
  };
}

function caseEntry(result: CaseResult, input: AggregateInput) {
  const { case: testCase, dir, source } = input.cases.get(result.id) ?? {};
  const action = testCase?.action.kind === 'hook-call' ? undefined : testCase?.action;
  const { with: aided, without } = result.arms;
  const runs = (arm: ArmResult, mocks: MockServer[]): object[] =>
    arm.trials.map((trial) => runEntry(trial, testCase?.graders ?? [], Boolean(without), mocks, input));
  const mocks = action?.mocks ?? [];
  return {
    name: result.name,
    dir,
    source,
    promptMarkdown: action?.prompt ?? aided.prompt,
    model: result.model ?? undefined,
    runsPerCase: testCase?.settings.runs,
    timeoutSeconds: testCase?.settings.timeoutSeconds,
    maxTurns: action?.maxTurns,
    advisories: testCase?.warnings.length ? testCase.warnings.map(({ message }) => message) : undefined,
    graders: testCase?.graders.map(graderEntry),
    arms: {
      with: runs(aided, mocks),
      without:
        without &&
        runs(
          without,
          mocks.filter(({ shadows }) => !shadows),
        ),
    },
    aggregates: caseAggregates(result),
  };
}

function runEntry(
  trial: TrialResult,
  graders: Grader[],
  twoArms: boolean,
  mocks: MockServer[],
  input: AggregateInput,
): object {
  const { tracePath = '', mockCalls = [] } = trial.id ? input.storedOf(trial.id) : {};
  const abort = abortIn(mockCalls);
  return {
    score: trial.score,
    passed: trial.score === null ? null : reaches(trial.score, 1),
    turns: trial.turns,
    costUsd: sumOrUnknown([trial.cost_usd, trial.judge_cost_usd]),
    judgeCostUsd: trial.judge_cost_usd,
    durationSeconds: trial.duration_ms === null ? null : Math.round(trial.duration_ms / 1000),
    startedAt: trial.started_at,
    error: trial.failure?.message ?? (trial.ending === 'turn-cap' ? 'It reached max_turns.' : null),
    tracePath,
    skippedPaidGraders: false,
    reused: trial.reused,
    aborted: abort && { server: abort.server, tool: abort.tool, reason: abort.output },
    mocks: mocks.length > 0 ? mocksEntry(mocks, mockCalls) : undefined,
    graders: (abort ? [] : trial.verdicts).map(({ grader: name, result, explanation, credit, votes }) => {
      const grader = graders.find((each) => each.name === name);
      const cast = votes ?? (grader?.type === 'judge' && result !== 'error' ? [result] : undefined);
      return {
        name,
        passed: result === 'error' || result === 'skipped' ? null : result === 'pass',
        weight: grader?.weight,
        explanation,
        withOnly: twoArms && grader?.withOnly,
        scored: credit !== null,
        judgeVotes: cast?.map((vote) => (vote === 'error' ? null : vote === 'pass')),
      };
    }),
  };
}

function mocksEntry(mocks: MockServer[], calls: MockCall[]): object {
  const count = (test: (call: MockCall) => boolean): number => calls.filter(test).length;
  return {
    servers: mocks.map(({ name, shadows, tools }) => ({
      server: name,
      kind: shadows ? 'shadow' : 'standalone',
      tools: tools.map((tool) => ({ tool: tool.name, responder: tool.responder.kind })),
    })),
    calls: {
      total: calls.length,
      errors: count(({ verdict }) => verdict === 'tool_error'),
      costUsd: sumOrUnknown(calls.map((call) => call.cost_usd)),
      replay: { hits: count(({ by }) => by === 'replay'), misses: count(({ by }) => by === 'agent') },
    },
  };
}

function graderEntry(grader: Grader): object {
  const { name, type, weight, text } = grader;
  if (type !== 'judge') return { name, type, weight, config: configOf(grader) };
  const config = { criteria: text, focus: sourceEntry(grader.evidence) };
  return { name, type: grader.reference === null ? 'llm' : 'baseline', weight, graderMarkdown: text, config };
}

function sourceEntry(source: Source): Source | string {
  return source.source === 'file' ? source : source.source;
}

function configOf(grader: Grader): object {
  const call = ({ tool, inputMatch }: CallPattern): object => ({ tool, input_match: inputMatch ?? undefined });
  switch (grader.type) {
    case 'regex': {
      const { target, pattern, flags, match } = grader;
      return {
        target: sourceEntry(target),
        pattern,
        flags,
        match: typeof match === 'number' ? `count:${match}` : match,
      };
    }
    case 'tool_used':
      return { ...call(grader), min: grader.min, max: grader.max ?? undefined };
    case 'tool_order':
      return { before: call(grader.before), after: call(grader.after) };
    case 'file_exists':
      return { path: grader.path, exists: grader.exists };
    default:
      return {};
  }
}
