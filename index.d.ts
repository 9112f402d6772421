// Written by `npm run schemas`.

export interface CallOptions {
  /** The command's arguments. */
  paths?: string[];
  /** The folder in which the command is given. Default: this process's. */
  cwd?: string;
  /** The command's environment. Default: this process's. */
  env?: Record<string, string | undefined>;
  /** Stops a run, which keeps what has finished. */
  signal?: AbortSignal;
  onEvent?: (event: LabEvent) => void;
}

export type EvaluateOptions = EvaluateFlags & Omit<CallOptions, 'env'> & {
  /** An object is the command's environment. A list is the flag --env. */
  env?: CallOptions['env'] | string[];
  /** The flag --env, for a call whose `env` is its environment. */
  passEnv?: string[];
};

export function evaluate(options: EvaluateOptions & { dryRun: true }): Promise<DryRun>;
export function evaluate(options: EvaluateOptions & { dryRun?: false; models: string | string[] }): Promise<ModelsResult>;
export function evaluate(options?: EvaluateOptions & { dryRun?: false; models?: undefined }): Promise<Scorecard>;
export function evaluate(options: EvaluateOptions): Promise<Scorecard | ModelsResult | DryRun>;
export function validate(options?: ValidateFlags & CallOptions): Promise<Validation>;
/** `paths` are the earlier run and the later one. */
export function compare(options: CompareFlags & CallOptions & { paths: string[] }): Promise<RunComparison>;

/** Bad input, or anything else that the caller can fix. */
export class UserError extends Error {
  readonly problems: Problem[];
}

export type EvaluateFlags = {
  /** by name or id; repeatable */
  case?: Array<string> | string;
  /** by the slug of a case in evals.json; repeatable */
  scenario?: Array<string> | string;
  /** by tag */
  tag?: Array<string> | string;
  /** by the skill or agent under test; repeatable */
  skill?: Array<string> | string;
  /** those that your edit can reach, against the old version (default: where the branch began) */
  changed?: boolean;
  /** a stable share of the cases, for a CI matrix */
  shard?: string;
  /** keep a skill's cases in one shard, as --against does */
  shardBySkill?: boolean;
  /** run the target's old version too: at a git ref, or in a folder */
  against?: string;
  /** 0.1 demands a gain of 10 points, and -0.1 rules out a loss of more than 10, as both do for trim; `worse` fails either way */
  minDelta?: number;
  /** trials per case and arm (default: the case's own); with --against, the fewest */
  runs?: number;
  /** add trials, up to n, until the comparison is settled (with --against: 12) */
  maxRuns?: number;
  /** the agent program (default: claude) */
  host?: "claude" | "codex";
  /** run on each of these, side by side; codex:MODEL or claude:MODEL names a host */
  models?: Array<string> | string;
  /** the model under test */
  model?: string;
  /** the model that grades; codex:MODEL or claude:MODEL names its host */
  judgeModel?: string;
  /** the baseline: no plugin, or with `skill` the plugin less each case's skill */
  ablation?: "none" | "with-without" | "skill";
  /** votes of the judge on each criterion (default: 1, and more where trials disagree) */
  votes?: number;
  /** the most criteria in one call of the judge (default: 10) */
  criteriaPerCall?: number;
  /** the lowest score that passes (default: the format's own) */
  threshold?: number;
  /** which findings are errors: with claude-code, only what fails to load; portable adds the agentskills.io specification */
  profile?: "default" | "claude-code" | "portable";
  ignore?: Array<string | Record<string, string | Array<string>>> | string;
  /** run the trials of a broken skill or plugin too */
  keepGoing?: boolean;
  /** grant more tools, such as WebFetch */
  allowTools?: Array<string> | string;
  /** remove tools from every case */
  disallowTools?: Array<string> | string;
  /** let Bash reach a host; repeatable */
  allowDomain?: Array<string> | string;
  /** let Bash use Unix sockets, and on macOS the ports of this machine */
  allowSockets?: boolean;
  /** the task is meant to have no network, so grade a trial that was refused a host */
  offline?: boolean;
  sandbox?: boolean;
  /** run Bash unconfined, as you */
  noSandbox?: boolean;
  /** run the target's hooks, servers and scripts without asking, and remember that */
  trustPlugin?: boolean;
  /** how hard the model under test thinks (default: the case's own, or the host's) */
  effort?: string;
  /** set an option of the plugin's userConfig; repeatable */
  pluginOption?: Array<string> | string;
  /** load other plugins too, in every arm */
  alongside?: Array<string> | string;
  /** limit for each trial, and for each call of the judge */
  timeout?: number;
  /** the Claude Code program */
  claude?: string;
  /** the Codex program */
  codex?: string;
  /** rehearse for free against a scripted model */
  modelScript?: string;
  /** where trials and runs are kept (default: the project's .skill-lab) */
  store?: string;
  /** the cases' folder below the plugin (default: the manifest's, else evals) */
  evalDir?: string;
  /** run each case's scaffold_script (the default, once the plugin is trusted) */
  scaffold?: boolean;
  /** run the cases without their scaffold_script */
  noScaffold?: boolean;
  /** off starts the real MCP servers in place of mocks */
  mocks?: "record" | "off";
  /** start the MCP servers that have no mock */
  allowRealServers?: boolean;
  /** write aggregate-result.json there */
  outputDir?: string;
  /** check everything and print the plan; start nothing */
  dryRun?: boolean;
  /** with --dry-run: plan the cases that `init --from` would write for the skill */
  drafts?: string;
  /** trials at once (default: 4) */
  concurrency?: number;
  /** stop at this cost; the run can be resumed */
  maxCostUsd?: number;
  /** reuse no stored trial */
  fresh?: boolean;
  /** keep the cases that ran on an earlier patch release of the host */
  reuseAcrossUpdates?: boolean;
  /** grade stored trials only */
  regrade?: boolean;
  /** finish a run with the options it began with (default: the latest) */
  resume?: string | boolean;
  /** print the whole report: every case, list and routing table */
  verbose?: boolean;
  /** write a copy of the run's report.html */
  report?: string;
  /** write JUnit XML, in which an outage is an error and not a failure */
  junit?: string;
  /** write a summary for a CI job or a pull request */
  markdown?: string;
  /** write result.md beside each test.md (the default) */
  writeResult?: boolean;
  /** leave each result.md as it is */
  noWriteResult?: boolean;
  /** keep each trial's workspace */
  keepTemp?: boolean;
};

export type ValidateFlags = {
  /** the agent program (default: claude) */
  host?: "claude" | "codex";
  /** the model under test */
  model?: string;
  /** which findings are errors: with claude-code, only what fails to load; portable adds the agentskills.io specification */
  profile?: "default" | "claude-code" | "portable";
  ignore?: Array<string | Record<string, string | Array<string>>> | string;
};

export type CompareFlags = {
  /** 0.1 demands a gain of 10 points, and -0.1 rules out a loss of more than 10, as both do for trim; `worse` fails either way */
  minDelta?: number;
  /** where trials and runs are kept (default: the project's .skill-lab) */
  store?: string;
};

export type Scorecard = {
  format_version: 1;
  run_id: string;
  skill_name: string;
  scripted: boolean;
  complete: boolean;
  stop_reason: "passed" | "below_threshold" | "hard_gate_failed" | "untested" | "usage_limit" | "login_failed" | "repeated_errors" | "budget_exhausted" | "manual_stop" | "error";
  stop: {
    reason: "usage_limit" | "login_failed" | "repeated_errors" | "budget_exhausted" | "manual_stop" | "error";
    message: string;
    needed_usd?: number;
  } | null;
  overall_score: number | null;
  hard_gates_passed: boolean;
  criteria: Array<Criterion>;
  best_checkpoint: {
    id: string;
    path: string;
    score: number;
  } | null;
  remaining_human_review_points: Array<string>;
  cost_usd: number | null;
  known_cost_usd: number;
  unpriced_tokens?: number;
  started_at: string;
  duration_ms: number;
  request?: {
    command: string;
    options: Record<string, unknown>;
    project_file?: {
      path: string;
      used: Array<string>;
      overridden: Array<string>;
    };
  };
  flags: Array<string>;
  scope?: {
    paths: Array<string>;
    filters: Array<string>;
    comparison: Array<string>;
    amount: Array<string>;
    searches: Array<{
      target: string;
      skill: string;
      tune?: Array<string>;
      improve?: Array<string>;
    }>;
  };
  shard: {
    index: number;
    count: number;
  } | null;
  provenance: {
    skill_lab_version: string;
    host?: string;
    host_version?: string | null;
    claude_version: string | null;
    judge_version?: number;
    models: Record<string, string>;
    payer: string | null;
    targets: Array<{
      name: string;
      version: string | null;
      arm: "with" | "old";
      git_revision: string | null;
      snapshot: string;
      parts: {
        skills: Array<string>;
        agents: Array<string>;
        hooks: Array<string>;
      };
    }>;
  };
  totals: {
    cases: number;
    passed: number;
    partial: number;
    failed: number;
    errors: number;
    min: number | null;
    max: number | null;
    mean: number | null;
    median: number | null;
    range?: Interval;
    trials: number;
    reused: number;
  };
  aggregates: {
    casesTotal: number;
    casesPassed: number;
    overallScore: number | null;
    overallPassRate: number | null;
    meanDelta?: number;
  };
  cases: Array<Case>;
  not_run?: Array<string>;
  untested: Array<{
    skills: Array<string>;
    agents: Array<string>;
    hooks: Array<string>;
    target: string;
  }>;
  suite_quality?: {
    assertions: number;
    pass_without: Array<{
      case: string;
      grader: string;
      text: string;
    }>;
    never_pass: Array<{
      case: string;
      grader: string;
      text: string;
    }>;
    unread_files: Array<{
      target: string;
      path: string;
      certain: boolean;
    }>;
  };
  routing: Routing | null;
  comparison: Comparison | null;
  decision: {
    min_delta: number | null;
    max_runs: number | null;
    looks: number;
    models?: number;
    thresholds: boolean;
    staging?: {
      edited: Array<{
        target: string;
        name: string;
        has_case: boolean;
      }>;
      shards: number;
    };
  };
  review?: {
    skill: string;
    opinions: Array<{
      criterion_id: string;
      score: number;
      passed: boolean;
      severity: "hard" | "quality" | "info";
      expected: string;
      observed: string;
      evidence: Array<{
        type: "file" | "command" | "quote" | "absence" | "reasoned";
        reference: string;
        summary: string;
        quote?: string;
      }>;
      likely_cause: string | null;
      minimal_fix: string | null;
      retest_method: string | null;
      check?: {
        expect: string;
        case: string | null;
        prompt: string | null;
        files: Array<{
          path: string;
          content: string;
        }>;
        file: string | null;
      } | null;
      unverified: string | null;
    }>;
    review_points: Array<string>;
    recommended_next_action: string | null;
    asked?: {
      model: string;
      key: string;
      cost_usd: number | null;
      reused: boolean;
    };
  };
  problems: Array<Problem>;
  warnings: Array<Problem>;
};

export type DryRun = {
  cases: Array<{
    id: string;
    name: string;
    label?: string;
    format: string;
    prompt: string;
    graders: Array<Grader>;
    trials: number;
    target: string | null;
    arms: Array<string>;
    model: string | null;
    effort?: string;
    judge_model: string | null;
    threshold: number;
    skipped: string | null;
  }>;
  not_run?: Array<string>;
  problems: Array<Problem>;
  warnings: Array<Problem>;
  findings: Array<Finding>;
  forecast: {
    trials: number;
    reused: number;
    to_check: number;
    judge_calls: number;
    cost_usd: number | null;
    least_cost_usd: number | null;
    duration_ms: number | null;
    rerun_reasons: Array<{
      reason: string;
      reason_tag?: {
        kind: "key-changed";
        part: "harness" | "model" | "effort" | "endpoint" | "aliases" | "prompt" | "fixture" | "setup" | "mocks" | "tools" | "others" | "isolation" | "options" | "version" | "other";
        name?: string;
        from?: string;
        to?: string;
      } | {
        kind: "file-changed";
        path: string;
      } | {
        kind: "listing-changed";
        path: string;
      } | {
        kind: "reads-unknown";
        path: string;
      } | {
        kind: "packages-changed";
      } | {
        kind: "workspace-changed";
        path: string;
        varies: boolean;
      } | {
        kind: "trial-damaged";
      } | {
        kind: "trial-expired";
        days: number;
      } | {
        kind: "trial-escaped";
      } | {
        kind: "trial-too-slow";
        seconds: number;
      };
      trials: number;
    }>;
    older_cases: number;
    across_updates?: {
      trials: number;
      saving_usd: number | null;
    };
    basis: string;
  };
  models?: Array<{
    name: string;
    host: "claude" | "codex";
    forecast: {
      trials: number;
      reused: number;
      to_check: number;
      judge_calls: number;
      cost_usd: number | null;
      least_cost_usd: number | null;
      duration_ms: number | null;
      rerun_reasons: Array<{
        reason: string;
        reason_tag?: {
          kind: "key-changed";
          part: "harness" | "model" | "effort" | "endpoint" | "aliases" | "prompt" | "fixture" | "setup" | "mocks" | "tools" | "others" | "isolation" | "options" | "version" | "other";
          name?: string;
          from?: string;
          to?: string;
        } | {
          kind: "file-changed";
          path: string;
        } | {
          kind: "listing-changed";
          path: string;
        } | {
          kind: "reads-unknown";
          path: string;
        } | {
          kind: "packages-changed";
        } | {
          kind: "workspace-changed";
          path: string;
          varies: boolean;
        } | {
          kind: "trial-damaged";
        } | {
          kind: "trial-expired";
          days: number;
        } | {
          kind: "trial-escaped";
        } | {
          kind: "trial-too-slow";
          seconds: number;
        };
        trials: number;
      }>;
      older_cases: number;
      across_updates?: {
        trials: number;
        saving_usd: number | null;
      };
      basis: string;
    };
    skipped: Array<{
      id: string;
      reason: string;
    }>;
  }>;
  judge?: {
    host: "claude" | "codex";
    models: Array<string>;
  };
  sensitivity: {
    detectable_delta: number | null;
    max_runs: number | null;
    most_added_trials: number;
  } | null;
  scripted: boolean;
  project_file?: {
    path: string;
    used: Array<string>;
    overridden: Array<string>;
  };
  payer: string | null;
  judge_payer?: string;
  secret_variables?: Array<string>;
  uncommitted?: Array<string>;
  own_code: Array<{
    folder: string;
    trusted: boolean;
    commands: Array<string>;
    untrusted?: Array<string>;
  }>;
};

export type ModelsResult = {
  format_version: 1;
  run_id: string;
  skill_name: string;
  scripted: boolean;
  started_at: string;
  judge_host: "claude" | "codex";
  models: Array<{
    name: string;
    host: "claude" | "codex";
    run_id: string;
    scorecard: Scorecard;
  }>;
  warnings: Array<Problem>;
  complete: boolean;
  cost_usd: number | null;
  known_cost_usd: number;
  duration_ms: number;
  skills: Array<{
    label: string;
    target: string | null;
    subject: {
      kind: "skill" | "agent" | "hook" | "plugin";
      name: string;
    };
    probes: boolean;
    cases: Array<string>;
    cells: Array<{
      model: string;
      verdict: "PASS" | "PARTIAL" | "FAIL" | null;
      passed: number;
      unmeasured: number;
      effect: "helps" | "hurts" | "not-needed" | "never-loaded" | "better" | "worse" | "unchanged" | "inconclusive" | null;
      score: number | null;
      baseline_score: number | null;
      delta: number | null;
      interval: Interval | null;
      cost_usd: number | null;
      tokens: number | null;
    }>;
    passing: Array<string>;
    cheapest: string | null;
  }>;
};

export type Validation = {
  skill_dir: string;
  skill_name: string;
  passed: boolean;
  error_count: number;
  findings: Array<Finding>;
  warning_count: number;
  ignored_count?: number;
  profile: "default" | "claude-code" | "portable";
  checked: {
    marketplaces: number;
    plugins: number;
    skills: number;
    agents: number;
    hooks: number;
    cases: number;
  };
};

export type RunComparison = {
  format_version: 1;
  old_run: string;
  new_run: string;
  scripted: boolean;
  decision: {
    min_delta: number | null;
    max_runs: number | null;
    looks: number;
    models?: number;
    thresholds: boolean;
    staging?: {
      edited: Array<{
        target: string;
        name: string;
        has_case: boolean;
      }>;
      shards: number;
    };
  };
  comparison: Comparison;
  only_in_old: Array<string>;
  only_in_new: Array<string>;
  changed: Array<string>;
  broken_hooks: Array<string>;
  warnings: Array<Problem>;
};

export type LabEvent = {
  type: "plan";
  plan: DryRun;
} | {
  type: "started";
  label: string;
  done: number;
  total: number;
  known_cost_usd: number;
} | {
  type: "retrying";
  label: string;
  done: number;
  total: number;
  known_cost_usd: number;
  message: string;
} | {
  type: "finished";
  label: string;
  done: number;
  total: number;
  known_cost_usd: number;
  case_id: string;
  arm: string;
  score: number | null;
  reused: boolean;
};

export type Arm = {
  score: number | null;
  interval: Interval | null;
  range?: Interval;
  pass_k: {
    k: number;
    chance: number;
  } | null;
  measured: number;
  errors: number;
  timeouts?: number;
  retries?: number;
  reused: number;
  fired: number;
  prompt: string;
  lacks?: string;
  rerun_reason: string | null;
  rerun_reason_tag?: {
    kind: "key-changed";
    part: "harness" | "model" | "effort" | "endpoint" | "aliases" | "prompt" | "fixture" | "setup" | "mocks" | "tools" | "others" | "isolation" | "options" | "version" | "other";
    name?: string;
    from?: string;
    to?: string;
  } | {
    kind: "file-changed";
    path: string;
  } | {
    kind: "listing-changed";
    path: string;
  } | {
    kind: "reads-unknown";
    path: string;
  } | {
    kind: "packages-changed";
  } | {
    kind: "workspace-changed";
    path: string;
    varies: boolean;
  } | {
    kind: "trial-damaged";
  } | {
    kind: "trial-expired";
    days: number;
  } | {
    kind: "trial-escaped";
  } | {
    kind: "trial-too-slow";
    seconds: number;
  };
  trials: Array<Trial>;
};

export type Case = {
  id: string;
  name: string;
  title?: string;
  format: string;
  file: string;
  fingerprint: string;
  target: string | null;
  subject: {
    kind: "skill" | "agent" | "hook" | "plugin";
    name: string;
  };
  action: "conversation" | "probe" | "hook-call" | "wired-hook";
  tags: Array<string>;
  language: string | null;
  split: string | null;
  group: string | null;
  selection: Array<{
    expect: "fire" | "quiet";
    skills: Array<string>;
    held: boolean | null;
  }>;
  delegate_to?: string;
  model: string | null;
  effort?: string | null;
  effort_asked?: string;
  judge_model: string | null;
  claude_version?: string;
  host_lacks?: true;
  threshold: number;
  status: "measured" | "infra-error" | "api-error" | "missing-plugin" | "needs-input" | "skipped";
  verdict: "PASS" | "PARTIAL" | "FAIL" | null;
  reason: string | null;
  reason_tag?: {
    kind: "tool-denied";
    tool: string;
  } | {
    kind: "domain-denied";
    domain: string;
  } | {
    kind: "socket-denied";
  } | {
    kind: "shell-denied";
  } | {
    kind: "network-denied";
  } | {
    kind: "local-server-denied";
  } | {
    kind: "file-denied";
    path: string;
  } | {
    kind: "sandbox-failed";
    host: string;
    detail: string;
  } | {
    kind: "policy-denied";
    tools: Array<string>;
    removed: boolean;
  } | {
    kind: "server-down";
    server: string;
    detail: string;
  } | {
    kind: "project-widens";
    file: string;
    keys: Array<string>;
  } | {
    kind: "project-nested";
    path: string;
  } | {
    kind: "hard-check-failed";
    grader: string;
  } | {
    kind: "must-fire";
    skills: Array<string>;
  } | {
    kind: "must-not-fire";
    skills: Array<string>;
  } | {
    kind: "must-delegate";
    agent: string;
    times: number;
    trials: number;
  } | {
    kind: "no-output";
  } | {
    kind: "unverified-pass";
  } | {
    kind: "keys-unmapped";
    keys: Array<string>;
  } | {
    kind: "key-changed";
    part: "harness" | "model" | "effort" | "endpoint" | "aliases" | "prompt" | "fixture" | "setup" | "mocks" | "tools" | "others" | "isolation" | "options" | "version" | "other";
    name?: string;
    from?: string;
    to?: string;
  } | {
    kind: "file-changed";
    path: string;
  } | {
    kind: "listing-changed";
    path: string;
  } | {
    kind: "reads-unknown";
    path: string;
  } | {
    kind: "packages-changed";
  } | {
    kind: "workspace-changed";
    path: string;
    varies: boolean;
  } | {
    kind: "trial-damaged";
  } | {
    kind: "trial-expired";
    days: number;
  } | {
    kind: "trial-escaped";
  } | {
    kind: "trial-too-slow";
    seconds: number;
  };
  graders: Array<Grader>;
  arms: {
    with: Arm;
    without?: Arm;
    old?: Arm;
    alone?: Arm;
  };
  listed?: {
    state: "whole" | "cut" | "dropped" | "absent" | "hidden";
    text: string | null;
  } | null;
  delta: number | null;
  no_gain: boolean;
  previous_unlike?: string;
  previous: {
    run_id: string;
    verdict: "PASS" | "PARTIAL" | "FAIL";
    score: number;
  } | null;
  review_points: Array<string>;
  exercised: {
    skills: Array<string>;
    agents: Array<string>;
    hooks: Array<string>;
  };
  skill_files?: {
    read: Array<string>;
    unread: Array<string>;
    certain: boolean;
  };
};

export type Comparison = {
  baseline: "without" | "old";
  keeps_plugin?: true;
  delta: number | null;
  range?: Interval;
  interval: Interval | null;
  verdict: "better" | "worse" | "inconclusive" | "unchanged" | null;
  p_value: number | null;
  confidence: number;
  paired: number;
  shared: number;
  complete: boolean;
  too_few_trials: boolean;
  runs_needed: number | null;
  min_delta: "met" | "straddled" | "below" | null;
  tasks: Tasks | null;
  score: {
    with: number | null;
    baseline: number | null;
  };
  cost_usd: {
    with: number | null;
    baseline: number | null;
  };
  cold_cost_usd?: {
    with: number | null;
    baseline: number | null;
  };
  tokens: {
    with: number | null;
    baseline: number | null;
  };
  duration_ms: {
    with: number | null;
    baseline: number | null;
  };
  gate: "passed" | "undecided" | "failed" | null;
  skills: Array<{
    delta: number | null;
    range?: Interval;
    interval: Interval | null;
    verdict: "better" | "worse" | "inconclusive" | "unchanged" | null;
    p_value: number | null;
    confidence: number;
    paired: number;
    shared: number;
    complete: boolean;
    too_few_trials: boolean;
    runs_needed: number | null;
    min_delta: "met" | "straddled" | "below" | null;
    tasks: Tasks | null;
    score: {
      with: number | null;
      baseline: number | null;
    };
    cost_usd: {
      with: number | null;
      baseline: number | null;
    };
    cold_cost_usd?: {
      with: number | null;
      baseline: number | null;
    };
    tokens: {
      with: number | null;
      baseline: number | null;
    };
    duration_ms: {
      with: number | null;
      baseline: number | null;
    };
    target: string | null;
    subject: {
      kind: "skill" | "agent" | "hook" | "plugin";
      name: string;
    };
    probes: boolean;
    cases: Array<string>;
    graders: Array<{
      name: string;
      type: string;
      text: string;
      cases: Array<string>;
      with: number | null;
      baseline: number | null;
      contribution: number;
    }>;
    firing: {
      fired: {
        trials: number;
        score: number | null;
      };
      not_fired: {
        trials: number;
        score: number | null;
      };
    } | null;
    findings: Array<"never-fired" | "mend-description" | "format-only">;
  }>;
  refused?: {
    with: number;
    baseline: number;
  };
  worse?: Array<string>;
  losses?: Array<{
    state: "proven" | "suspected" | "unknown";
    cases: Array<string>;
    trials: number;
    with: number | null;
    baseline: number | null;
  }>;
  untested_edits?: Array<{
    target: string;
    name: string;
  }>;
  fixed?: Array<string>;
  broke?: Array<string>;
  crossings?: {
    unchanged: number;
    unknown: number;
    p_value: number;
    beyond_chance: boolean;
  };
  worse_cases: Array<{
    id: string;
    with: number;
    baseline: number;
    delta: number;
    interval: Interval;
    verdict: "better" | "worse" | "inconclusive" | "unchanged";
  }>;
  unpaired: Array<{
    id: string;
    reason: string;
  }>;
};

export type Criterion = {
  criterion_id: string;
  score: number | null;
  passed: boolean | null;
  severity: "hard" | "quality" | "info";
  expected: unknown;
  observed: unknown;
  evidence: Array<unknown>;
};

export type Finding = {
  severity: "error" | "warning";
  code: string;
  message: string;
  impact: "broken" | "portability" | "style";
  file: string;
  line: number;
  fix: string;
  others?: Array<{
    file: string;
    line: number;
    message: string;
    fix?: string;
  }>;
};

export type Grader = {
  name: string;
  type: string;
  text: string;
  weight: number;
  hard: boolean;
};

export type Interval = [number, number];

export type Problem = {
  code: string;
  file: string | null;
  line: number | null;
  message: string;
  fix: string;
  command?: string;
};

export type Routing = {
  probes: number;
  passed: number;
  failed: number;
  unmeasured: number;
  names_only?: true;
  overall: {
    rate: number | null;
    interval: [number, number] | null;
    probes: number;
  };
  crowding: {
    alone: {
      rate: number | null;
      interval: [number, number] | null;
      probes: number;
    };
    crowded: {
      rate: number | null;
      interval: [number, number] | null;
      probes: number;
    };
  } | null;
  skills: Array<{
    target: string | null;
    skill: string;
    recall: {
      rate: number | null;
      interval: [number, number] | null;
      probes: number;
    };
    precision: {
      rate: number | null;
      interval: [number, number] | null;
      probes: number;
    };
    alone: {
      recall: {
        rate: number | null;
        interval: [number, number] | null;
        probes: number;
      };
      precision: {
        rate: number | null;
        interval: [number, number] | null;
        probes: number;
      };
    } | null;
  }>;
  confusion: Array<{
    target: string | null;
    expect: "fire" | "quiet";
    skill: string | null;
    chosen: string | null;
    own: boolean;
    trials: number;
  }>;
  by_language: Array<{
    rate: number | null;
    interval: [number, number] | null;
    probes: number;
    name: string;
  }>;
  by_tag: Array<{
    rate: number | null;
    interval: [number, number] | null;
    probes: number;
    name: string;
  }>;
  by_split: Array<{
    rate: number | null;
    interval: [number, number] | null;
    probes: number;
    name: string;
  }>;
  twins: Array<{
    group: string;
    passed: Array<{
      target: string | null;
      expect: "fire" | "quiet";
      skill: string | null;
      id: string;
      prompt: string;
      language: string | null;
    }>;
    failed: Array<{
      target: string | null;
      expect: "fire" | "quiet";
      skill: string | null;
      id: string;
      prompt: string;
      language: string | null;
    }>;
  }>;
  misses: Array<{
    target: string | null;
    expect: "fire" | "quiet";
    skill: string | null;
    id: string;
    prompt: string;
    language: string | null;
    passed: boolean;
    measured: number;
    causes: Array<{
      cause: "not-listed" | "hidden" | "description-dropped" | "description-cut" | "sibling-won" | "bundled-won" | "other-plugin-won" | "asked-first" | "answered-alone" | "turn-cap" | "false-match";
      chosen: string | null;
      trials: number;
    }>;
  }>;
  late: Array<{
    target: string | null;
    expect: "fire" | "quiet";
    skill: string | null;
    id: string;
    prompt: string;
    language: string | null;
    position: number;
    after: Array<string>;
  }>;
};

export type Tasks = {
  n: number;
  delta: number;
  interval: Interval;
  p_value: number;
  verdict: "better" | "worse" | "inconclusive" | "unchanged";
  cases_needed: number | null;
};

export type Trial = {
  id: string | null;
  repeat: number;
  score: number | null;
  verified_score: number | null;
  failure: {
    kind: "api" | "rate-limit" | "usage-limit" | "login" | "timeout" | "crash" | "setup" | "model-changed" | "not-loaded" | "withheld" | "judge" | "not-run";
    message: string;
    from_api: boolean;
    request_id: string | null;
    outage?: boolean;
  } | null;
  hampered?: string;
  hampered_tag?: {
    kind: "sandbox-failed";
    host: string;
    detail: string;
  } | {
    kind: "policy-denied";
    tools: Array<string>;
    removed: boolean;
  } | {
    kind: "server-down";
    server: string;
    detail: string;
  } | {
    kind: "project-widens";
    file: string;
    keys: Array<string>;
  } | {
    kind: "project-nested";
    path: string;
  };
  restrictions?: Array<{
    kind: "tool-denied";
    tool: string;
  } | {
    kind: "domain-denied";
    domain: string;
  } | {
    kind: "socket-denied";
  } | {
    kind: "shell-denied";
  } | {
    kind: "network-denied";
  } | {
    kind: "local-server-denied";
  } | {
    kind: "file-denied";
    path: string;
  }>;
  earlier_attempts?: Array<{
    kind: "api" | "rate-limit" | "usage-limit" | "login" | "timeout" | "crash" | "setup" | "model-changed" | "not-loaded" | "withheld" | "judge" | "not-run";
    message: string;
    from_api: boolean;
    request_id: string | null;
    outage?: boolean;
  }>;
  hook_faults?: Array<string>;
  reused: boolean;
  fired: boolean | null;
  ending: "completed" | "turn-cap" | "question" | "stopped" | null;
  question: string | null;
  answers: Array<{
    question: string;
    answer: string;
  }>;
  empty: boolean;
  skills: Array<{
    name: string;
    own: boolean;
    via: "tool" | "slash";
    loaded: boolean;
    position: number;
    model?: string;
  }>;
  names_only?: true;
  agents: Array<{
    name: string;
    own: boolean;
    via: "main" | "delegated";
    model: string | null;
    tools: Array<string>;
  }>;
  denials: Array<{
    tool: string;
    detail: string;
    by: "permissions" | "sandbox" | "hook";
    file?: boolean;
    kind?: "tool" | "missing-tool" | "host" | "network" | "socket" | "local-server" | "guarded-file" | "outside";
  }>;
  escapes: Array<string>;
  verdicts: Array<{
    result: "pass" | "partial" | "fail" | "skipped" | "error";
    explanation: string;
    quotes?: Array<string>;
    unverified?: boolean;
    absence?: boolean;
    cuts?: Array<string>;
    votes?: Array<"pass" | "partial" | "fail" | "skipped" | "error">;
    notes?: string;
    request_id?: string;
    grader: string;
    credit: number | null;
  }>;
  started_at: string | null;
  duration_ms: number | null;
  turns: number | null;
  tokens: number | null;
  cost_usd: number | null;
  cold_cost_usd?: number | null;
  judge_cost_usd: number | null;
};
