// The free sessions and runs by which a lab learns what a trial made today would meet.

import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import type { KeyedCase } from '../cache/keyed-case.ts';
import type { Observe } from '../cache/lookup.ts';
import type { StagedWorkspace, StartUp } from '../model/dependencies.ts';
import { type Isolation, type PlannedArm, type PlannedCase, usesModel } from '../model/experiment.ts';
import type { RunOptions } from '../model/options.ts';
import { type Problem, problem, UserError } from '../model/problem.ts';
import { cached } from '../system/cached.ts';
import { discardTree, writeAtomic } from '../system/files.ts';
import { hashOf } from '../system/hash.ts';
import { isFile, relativePath } from '../system/paths.ts';
import { plainEnvironment } from '../workspace/environment.ts';
import { recordOpens } from '../workspace/reads.ts';
import { frontOf } from '../workspace/snapshot-parts.ts';
import { describeStaged } from '../workspace/staged-workspace.ts';
import { fillWorkspace, newWorkspace } from '../workspace/workspace.ts';
import type { LabResources } from './resources.ts';
import { Throttle } from './throttle.ts';

interface Setting {
  isolation: Isolation;
  placement: Pick<RunOptions, 'timeoutSeconds' | 'workspaceRoot'>;
}

const NOT_RECORDED = problem(
  'READS_NOT_RECORDED',
  null,
  'Reads cannot be recorded here, so a trial that runs a command or a hook will run again after any edit to its plugin.',
  '',
);

export class Observations implements Observe {
  readonly #resources: LabResources;
  readonly #setting: Setting;
  /** A limit of its own, since a trial that has a session may be waiting for one of these. */
  readonly #limit: Throttle;
  readonly #startUps = new Map<string, Promise<StartUp | null>>();
  #hasFailed = false;

  constructor(resources: LabResources, setting: Setting, concurrency: number) {
    this.#resources = resources;
    this.#setting = setting;
    this.#limit = new Throttle(concurrency);
  }

  get warnings(): Problem[] {
    return this.#hasFailed ? [NOT_RECORDED] : [];
  }

  /** Tests the recorder and holds the preflights for the arms that lack a trial, so that the plan can tell of a failure. */
  async prepare(cases: KeyedCase[]): Promise<void> {
    const lacking = cases.flatMap(({ planned, arms, older }) =>
      arms
        .filter(({ arm, stored }) => arm.plugin && stored.ids.size < planned.settings.runs)
        .flatMap((keyed) => (usesModel(planned) && !older?.allowed ? { planned, keyed } : [])),
    );
    await Promise.all(
      lacking.flatMap(({ planned, keyed }) => [keyed.startUp(), this.recordsReads(planned, keyed.arm)]),
    );
  }

  /** Whether the recorder sees what an arm's code reads, as planted reads have shown. */
  async recordsReads(planned: PlannedCase, arm: PlannedArm): Promise<boolean> {
    const { connection, signal } = this.#resources;
    const passed = await connection.recordsReads(planned, arm, this.#setting.isolation);
    this.#hasFailed ||= !passed && !signal.aborted;
    return passed;
  }

  startUp(key: string, planned: PlannedCase, arm: PlannedArm, model: string): Promise<StartUp | null> {
    return cached(this.#startUps, key, () => this.#limit.run(() => this.#preflight(planned, arm, model)));
  }

  workspace({ case: { workspace: spec } }: PlannedCase): Promise<StagedWorkspace | null> {
    const { scratch, callerEnv, signal } = this.#resources;
    const { timeoutSeconds, workspaceRoot } = this.#setting.placement;
    return this.#limit.run(async () => {
      const workspace = newWorkspace(spec, { workspaceRoot, keepWorkspace: false }, scratch);
      try {
        const env = plainEnvironment(callerEnv, workspace.folder);
        await fillWorkspace(workspace, spec, scratch, { env, signal, timeoutSeconds });
        return await describeStaged(workspace);
      } catch (error) {
        // The trial that follows will say why.
        if (error instanceof UserError) return null;
        throw error;
      } finally {
        for (const folder of [workspace.folder, workspace.root]) discardTree(folder);
      }
    });
  }

  /** Each body is replaced by a marker. That shows which ones the host presents, and holds for any edit to the others. */
  async #preflight(planned: PlannedCase, arm: PlannedArm, model: string): Promise<StartUp | null> {
    const { connection, scratch, install, signal } = this.#resources;
    const { plugin } = arm;
    if (!plugin || signal.aborted) return null;
    const folder = scratch.newFolder();
    try {
      const [target, others] = [install(plugin, folder), arm.others.map((each) => install(each, folder))];
      const definitions = [...plugin.skills, ...plugin.agents].map(({ file }) => relativePath(plugin.root, file));
      for (const path of definitions.filter((each) => isFile(join(target.root, each)))) {
        const file = join(target.root, path);
        // A large file is shared with every trial's copy, so it is replaced and not written to.
        writeAtomic(file, Buffer.from(`${frontOf(readFileSync(file, 'utf8'))}\n${hashOf(path)}\n`));
      }
      using recording = recordOpens(target.root);
      const sent = await connection.presented({ planned, model, folder, copies: [target, ...others] });
      const opens = [...(recording.stop() ?? [])].flatMap(([path, { times }]) =>
        Number.isFinite(times) ? [[path, times]] : [],
      );
      this.#hasFailed ||= !signal.aborted && (sent === null || (opens.length === 0 && definitions.length > 0));
      if (sent === null) return null;
      return {
        hash: hashOf(sent.replaceAll(folder, '')),
        presented: definitions.filter((path) => sent.includes(hashOf(path))),
        // The host has opened some, so a recorder that saw none is not working.
        opens: opens.length > 0 ? Object.fromEntries(opens) : null,
      };
    } finally {
      discardTree(folder);
    }
  }
}
