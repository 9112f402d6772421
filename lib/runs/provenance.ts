import { caseFingerprint } from '../cache/trial-key.ts';
import type { Lab } from '../engine/lab.ts';
import { JUDGE_VERSION } from '../grade/judge-prompt.ts';
import { ACTIONS } from '../model/actions.ts';
import { usesModel } from '../model/experiment.ts';
import { HOSTS, hostIdOf } from '../model/host.ts';
import type { Manifest } from '../model/manifest.ts';
import type { Provenance } from '../model/scorecard.ts';
import { partsOf } from '../score/coverage.ts';
import { gitRevision } from '../system/git.ts';
import { hashValue } from '../system/hash.ts';
import { ownVersion } from '../system/install.ts';
import type { Plan } from './plan.ts';

export async function provenanceOf({ experiment, options, host }: Plan, lab: Lab): Promise<Provenance> {
  const cases = experiment.cases.filter(({ blocked }) => !blocked);
  const arms = cases.flatMap((planned) => planned.arms).filter(({ plugin }) => !plugin?.lacks);
  const plugins = new Map(arms.flatMap(({ plugin, isBaseline }) => (plugin ? [[plugin, isBaseline] as const] : [])));
  const targets = [...plugins].map(async ([plugin, isOld]) => ({
    name: plugin.name,
    version: plugin.version,
    arm: isOld ? ('old' as const) : ('with' as const),
    snapshot: lab.staged(plugin).id,
    parts: partsOf(plugin),
    git_revision: (isOld && options.againstCommit) || (await gitRevision(plugin.root)),
  }));
  const { version, models } = await lab.hostAndModel(
    cases.some((each) => ACTIONS[each.case.action.kind].runsIn !== 'shell'),
  );
  return {
    skill_lab_version: ownVersion(),
    host: host.id,
    host_version: version,
    claude_version: HOSTS[hostIdOf(options)].fillsClaudeVersion ? version : null,
    judge_version: JUDGE_VERSION,
    models,
    payer: cases.some(usesModel) ? host.account().payer : null,
    targets: await Promise.all(targets),
  };
}

export function inputHash({ targets }: Provenance): string {
  return hashValue(targets.flatMap(({ arm, snapshot }) => (arm === 'with' ? [snapshot] : [])));
}

export function manifestOf(plan: Plan, runId: string, provenance: Provenance, startedAt: string): Manifest {
  const { options } = plan;
  return {
    format_version: 1,
    run_id: runId,
    workflow: plan.workflow,
    skill_name: plan.name,
    platform: `${process.platform}-${process.arch}`,
    plugin_version: provenance.skill_lab_version,
    input_hash: inputHash(provenance),
    eval_suite_hash: hashValue(plan.unsharded.map(caseFingerprint)),
    case_ids: plan.unsharded.map(({ id }) => id),
    started_at: startedAt,
    budgets: { max_iterations: 1 },
    checkpoints: [],
    slots: [],
    scripted: options.modelScript !== undefined,
    provenance,
    options: plan.storable,
  };
}
