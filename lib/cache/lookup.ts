import type { Account, Host } from '../hosts/host.ts';
import type { StagedWorkspace, StartUp } from '../model/dependencies.ts';
import type { Isolation, PlannedArm, PlannedCase } from '../model/experiment.ts';
import type { RunOptions } from '../model/options.ts';
import type { Plugin } from '../model/plugin.ts';
import type { Pool } from '../store/pool.ts';
import type { Listed } from '../workspace/stage.ts';
import type { Updates } from './updates.ts';

/** What it takes to look for stored trials. */
export interface Lookup {
  pool: Pool;
  isolation: Isolation;
  snapshotOf(plugin: Plugin): Listed;
  runId: string;
  host: Pick<Host, 'id'>;
  account: Pick<Account, 'endpoint' | 'modelSettings'>;
  reuse: RunOptions['reuse'];
  scripted: boolean;
  updates: Updates;
  /** The case that has each trial. Two with one key must not share any, since a comparison takes cases to be independent. */
  claims: Map<string, string>;
  /** The hashes of large folders, each taken once. */
  contents: Map<string, string>;
  /** Absent in a dry run, which starts nothing and writes nothing. */
  observe?: Observe;
}

/** What only a real run can tell. Neither asks a model. */
export interface Observe {
  /** Null where the host holds no preflight. Arms with equal keys share one. */
  startUp(key: string, planned: PlannedCase, arm: PlannedArm, model: string): Promise<StartUp | null>;
  /** Runs the set-up script in a new workspace. Null if it fails. */
  workspace(planned: PlannedCase): Promise<StagedWorkspace | null>;
}
