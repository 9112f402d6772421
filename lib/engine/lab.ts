import type { Claude } from '../hosts/claude/environment.ts';
import type { RunOptions } from '../model/options.ts';
import type { Plugin } from '../model/plugin.ts';
import type { TrialRecord } from '../model/trial.ts';
import type { Pool } from '../store/pool.ts';
import type { Redactor } from '../system/redactor.ts';
import type { PlannedArm, PlannedCase } from '../plan/experiment.ts';
import type { Scratch } from '../workspace/scratch.ts';
import type { Staged } from '../workspace/stage.ts';

/** What every trial of a run shares. */
export interface RunContext {
  runId: string;
  options: RunOptions;
  /** Null where the run has only direct hook tests. */
  claude: Claude | null;
  pool: Pool;
  scratch: Scratch;
  /** The variables given with `--env`. */
  env: Record<string, string>;
  /** Hides the secrets among those variables, and the host's credentials. */
  redactor: Redactor;
  /** Hides the host's credentials alone. */
  credentialRedactor: Redactor;
  /** The suites and the store: reading one of these fails a hard gate. */
  suitePaths: string[];
  /** All that Bash must not see, which includes the targets' originals. */
  hidden: string[];
  /** A cache of installed dependencies, of which each trial gets a copy. */
  pluginCache: string | null;
  stagedOf(plugin: Plugin): Staged;
  signal: AbortSignal;
}

/** One trial to be made. */
export interface Job {
  planned: PlannedCase;
  arm: PlannedArm;
  repeat: number;
  /** The full id. */
  model: string;
  /** The full id of the model that answers for agent mocks. */
  judgeModel: string;
  onRateLimit(): void;
}

/** What performing a case's action finds out. The rest of the record is the same for every action. */
export type Performed = Partial<Omit<TrialRecord, 'format_version' | 'run_id' | 'repeat' | 'files' | 'snapshot'>>;

export function claudeOf({ claude }: RunContext): Claude {
  if (!claude) throw new Error('A trial needs Claude Code, and the run was started without it.');
  return claude;
}
