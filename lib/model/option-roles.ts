import type { RunOptions } from './options.ts';

export interface OptionRole {
  /**
   * `cases` picks the cases. `trials` is part of a trial's key, and `verdicts` shapes how one is graded or gated.
   * `amount` says how much is measured. `limit` may be given anew to `--resume`. `place` says where and how a run works.
   */
  shapes: 'cases' | 'trials' | 'verdicts' | 'amount' | 'limit' | 'place';
  /** The flag with which another run repeats it. One that begins `--no-` stands for false. */
  flag?: string;
  /** Its value belongs to one machine, so the shards of a run may differ in it. */
  local?: 'path' | 'value';
}

/** What each option bears on. Repeating a run, resuming it and merging its shards all go by this one table. */
export const OPTION_ROLES: Record<keyof RunOptions, OptionRole> = {
  paths: { shapes: 'cases', local: 'path' },
  cases: { shapes: 'cases' },
  scenarios: { shapes: 'cases' },
  tags: { shapes: 'cases' },
  skills: { shapes: 'cases' },
  shard: { shapes: 'cases', local: 'value' },
  evalDir: { shapes: 'cases', flag: '--eval-dir' },

  host: { shapes: 'trials', flag: '--host' },
  model: { shapes: 'trials', flag: '--model' },
  effort: { shapes: 'trials', flag: '--effort' },
  pluginOptions: { shapes: 'trials', flag: '--plugin-option' },
  allowSockets: { shapes: 'trials', flag: '--allow-sockets' },
  allowTools: { shapes: 'trials', flag: '--allow-tools' },
  disallowTools: { shapes: 'trials', flag: '--disallow-tools' },
  allowDomains: { shapes: 'trials', flag: '--allow-domain' },
  env: { shapes: 'trials', flag: '--env', local: 'value' },
  sandbox: { shapes: 'trials', flag: '--no-sandbox' },
  alongside: { shapes: 'trials', flag: '--alongside', local: 'path' },
  scaffold: { shapes: 'trials', flag: '--no-scaffold' },
  mocks: { shapes: 'trials', flag: '--mocks' },
  allowRealServers: { shapes: 'trials', flag: '--allow-real-servers' },
  modelScript: { shapes: 'trials', flag: '--model-script', local: 'path' },
  marketplaceSources: { shapes: 'trials' },
  isolateConfig: { shapes: 'trials' },
  projectDir: { shapes: 'trials', local: 'path' },

  judgeModel: { shapes: 'verdicts', flag: '--judge-model' },
  offline: { shapes: 'verdicts', flag: '--offline' },
  judgePrompt: { shapes: 'verdicts' },
  votes: { shapes: 'verdicts', flag: '--votes' },
  threshold: { shapes: 'verdicts', flag: '--threshold' },
  ablation: { shapes: 'verdicts', flag: '--ablation' },
  profile: { shapes: 'verdicts', flag: '--profile' },
  keepGoing: { shapes: 'verdicts', flag: '--keep-going' },

  models: { shapes: 'amount' },
  runs: { shapes: 'amount' },
  maxRuns: { shapes: 'amount' },
  minDelta: { shapes: 'amount' },
  against: { shapes: 'amount', local: 'value' },
  againstCommit: { shapes: 'amount', local: 'value' },

  timeoutSeconds: { shapes: 'limit', flag: '--timeout' },
  concurrency: { shapes: 'limit', local: 'value' },
  maxCostUsd: { shapes: 'limit', local: 'value' },
  reuseAcrossUpdates: { shapes: 'limit', flag: '--reuse-across-updates', local: 'value' },
  claude: { shapes: 'limit', flag: '--claude', local: 'path' },
  codex: { shapes: 'limit', flag: '--codex', local: 'path' },

  reuse: { shapes: 'place', local: 'value' },
  outputDir: { shapes: 'place', local: 'path' },
  workspaceRoot: { shapes: 'place', local: 'path' },
  keepWorkspace: { shapes: 'place', local: 'value' },
  writeResult: { shapes: 'place', local: 'value' },
};

/** The options whose role passes a test. */
export function optionsWhere(options: Partial<RunOptions>, holds: (role: OptionRole) => boolean): Partial<RunOptions> {
  const entries = Object.entries(options).filter(([name, value]) => {
    const role = OPTION_ROLES[name as keyof RunOptions];
    return value !== undefined && role !== undefined && holds(role);
  });
  return Object.fromEntries(entries);
}

/** The flags that another run needs in order to make the same trials and grade them alike. */
export function flagsToRepeat(options: RunOptions, defaults: RunOptions, showPath: (path: string) => string): string[] {
  return Object.entries(OPTION_ROLES).flatMap(([name, { flag, local }]) => {
    const [value, usual] = [options, defaults].map((each) => each[name as keyof RunOptions]);
    if (!flag || value === undefined || value === usual) return [];
    if (typeof value === 'boolean') return [flag];
    return [value].flat().flatMap((each) => [flag, local === 'path' ? showPath(String(each)) : String(each)]);
  });
}
