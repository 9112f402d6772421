import { claudeVersion } from '../hosts/claude/version.ts';
import type { Manifest } from '../model/manifest.ts';
import { flagsToRepeat } from '../model/option-roles.ts';
import { type RunOptions, runOptionsSchema } from '../model/options.ts';
import type { Provenance } from '../model/scorecard.ts';
import type { RunContext } from '../engine/lab.ts';
import type { Runner } from '../engine/scheduler.ts';
import { caseFingerprint } from '../plan/trial-key.ts';
import { partsOf } from '../score/coverage.ts';
import { gitRevision } from '../system/git.ts';
import { hashValue } from '../system/hash.ts';
import { ownVersion } from '../system/install.ts';
import { displayPath } from '../system/paths.ts';
import type { Prepared } from './plan.ts';
import { readVariables } from '../plan/variables.ts';

export async function provenanceOf(
  { plan, options }: Prepared,
  context: RunContext,
  runner: Runner,
): Promise<Provenance> {
  const arms = plan.filter(({ blocked }) => !blocked).flatMap((planned) => planned.arms);
  const plugins = new Map(
    arms.flatMap(({ plugin, name }) => (plugin ? [[plugin, name === 'old' ? 'old' : 'with'] as const] : [])),
  );
  const targets = [...plugins].map(async ([plugin, arm]) => ({
    name: plugin.name,
    version: plugin.version,
    arm,
    snapshot: context.stagedOf(plugin).id,
    parts: partsOf(plugin),
    git_revision: (arm === 'old' && options.againstCommit) || (await gitRevision(plugin.root)),
  }));
  const wired = plan.some((planned) => planned.case.action.kind === 'wired-hook');
  return {
    skill_lab_version: ownVersion(),
    claude_version:
      runner.claudeVersion ?? (wired ? await claudeVersion(context.options.claude, context.scratch.newFolder()) : null),
    models: Object.fromEntries([...runner.models].sort()),
    payer: context.claude?.credentials.payer ?? null,
    targets: await Promise.all(targets),
  };
}

export function inputHash({ targets }: Provenance): string {
  return hashValue(targets.flatMap(({ arm, snapshot }) => (arm === 'with' ? [snapshot] : [])));
}

export function manifestOf(prepared: Prepared, runId: string, provenance: Provenance, startedAt: Date): Manifest {
  const { options } = prepared;
  return {
    format_version: 1,
    run_id: runId,
    workflow: prepared.workflow,
    skill_name: prepared.name,
    platform: `${process.platform}-${process.arch}`,
    plugin_version: provenance.skill_lab_version,
    input_hash: inputHash(provenance),
    eval_suite_hash: hashValue(prepared.unsharded.map(caseFingerprint)),
    case_ids: prepared.unsharded.map(({ id }) => id),
    started_at: startedAt.toISOString(),
    budgets: { max_iterations: 1 },
    checkpoints: [],
    slots: [],
    scripted: options.modelScript !== undefined,
    provenance,
    options: { ...options, env: readVariables(options.env).storable },
  };
}

/** The flags that another run needs in order to make, or reuse, the same trials. */
export function trialFlags(options: RunOptions, storeFlag: string | undefined): string[] {
  const storable = { ...options, env: readVariables(options.env).storable };
  return [
    ...flagsToRepeat(storable, runOptionsSchema.parse({}), displayPath),
    ...(storeFlag ? ['--store', storeFlag] : []),
  ];
}
