import type { Lab } from '../../engine/lab.ts';
import type { Case } from '../../model/case.ts';
import { type CaseResult, trialsOf } from '../../model/case-result.ts';
import { type Arm, type Experiment, inCacheNamespace, type PlannedCase } from '../../model/experiment.ts';
import { type Proposal, type Rejection, rejection } from '../../model/improvement.ts';
import type { Plugin } from '../../model/plugin.ts';
import { WITH } from '../../plan/arms.ts';
import { caseResult } from '../../score/case-result.ts';
import { hashValue } from '../../system/hash.ts';
import { copiedCase } from './copies.ts';
import { changesBetween, withEdits } from './edits.ts';
import { faultsOf, type Improvable } from './load.ts';
import { whyUnknown } from './scores.ts';
import { type Candidate, Stopped } from './search.ts';

/** It is no baseline to the plan, which would then score a case's graders otherwise than in the other measurements. */
const CURRENT: Arm = { ...WITH, name: 'old' };

function requestOf({ action, workspace }: Case): string {
  const said = 'prompt' in action && [
    action.prompt.trim().toLowerCase(),
    action.turns,
    action.historyFile,
    action.mocks,
  ];
  return hashValue([said, workspace.fixtures, workspace.setup]);
}

/** Puts the current version and each candidate to the lab. */
export class ImproveTrials {
  readonly #improvable: Improvable;
  readonly #lab: Lab;
  readonly #runId: string;

  constructor(improvable: Improvable, lab: Lab, runId: string) {
    this.#improvable = improvable;
    this.#lab = lab;
    this.#runId = runId;
  }

  /** Two suites may hold one request, and then it is one task, like twins. */
  async current(): Promise<CaseResult[]> {
    const { plan, cases } = this.#improvable;
    const requests = new Map(cases.map((each) => [each.id, requestOf(each)]));
    const results = await this.#results(plan.experiment);
    return results.map((each) => ({ ...each, group: each.group ?? requests.get(each.id) ?? null }));
  }

  /** Makes the edits on a copy, unless code finds fault with them. */
  prepare({ edits }: Proposal): Candidate | Rejection {
    const { plugin, documents, cases, plan } = this.#improvable;
    const edited = withEdits(documents, edits);
    if ('reason' in edited) return edited;
    const files = Object.fromEntries(changesBetween(documents, edited).map(({ file, after }) => [file, after]));
    const version = this.#lab.edited(plugin, files);
    const objection = copiedCase(documents, edited, cases) ?? this.#newFault(version);
    if (objection) return objection;

    const arm: Arm = { ...WITH, loads: new Map([[plugin, version]]) };
    const experimentOf = (ids: string[], arms: Arm[]): Experiment =>
      plan.replan(
        cases.filter(({ id }) => ids.includes(id)),
        arms,
      );
    return {
      id: hashValue(edited),
      // The trials that choose a winner flatter it, so they are kept from every evaluation.
      measure: (ids, purpose) =>
        this.#results(
          purpose === 'training' ? inCacheNamespace(experimentOf(ids, [arm]), purpose) : experimentOf(ids, [arm]),
        ),
      // The run's id keeps them from other searches, and lets this one find them again when it is resumed.
      compare: (ids, purpose, leastRuns) =>
        this.#results(
          inCacheNamespace(experimentOf(ids, [arm, CURRENT]), `${purpose} ${this.#runId}`),
          ({ settings }) => Math.max(settings.runs, leastRuns),
        ),
    };
  }

  /** A warning counts too: all that `validate` can find in a skill's body, such as a dead link, is one. */
  #newFault(version: Plugin): Rejection | null {
    const { plugin, skill } = this.#improvable;
    // A copy lacks the suites and whatever is beside the plugin, so it is compared with another copy.
    const known = faultsOf(this.#lab.edited(plugin, {}), plugin, skill);
    const fault = faultsOf(version, plugin, skill).find(
      ({ code, message }) => !known.some((each) => each.code === code && each.message === message),
    );
    return fault ? rejection('invalid', `It fails \`validate\` (${fault.code}). ${fault.message}`) : null;
  }

  async #results(experiment: Experiment, runsFor?: (planned: PlannedCase) => number): Promise<CaseResult[]> {
    const { cases, stop } = await this.#lab.measure(experiment, runsFor);
    const results = cases.map((each) => caseResult(each, ''));
    const blocked = cases.find((each) => each.blocked)?.blocked;
    if (blocked) throw new Stopped({ message: blocked.reason, from_api: false });
    if (stop && results.flatMap(trialsOf).some(({ score }) => score === null)) throw new Stopped(whyUnknown(results));
    return results;
  }
}
