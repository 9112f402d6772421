// Which stored results speak for a skill.

import { type Case, idPrefix, ownId } from '../../model/case.ts';
import type { CaseResult } from '../../model/case-result.ts';
import type { Manifest } from '../../model/manifest.ts';
import type { Options } from '../../model/option-table.ts';
import type { Agent, Plugin, Skill } from '../../model/plugin.ts';
import { fromRunOptions, optionsWhere } from '../../model/request.ts';
import type { Scorecard } from '../../model/scorecard.ts';
import { measuredTrials } from '../../score/case-result.ts';
import { caseIdentity } from '../../score/comparable.ts';
import type { Store } from '../../store/store.ts';

export interface LastResult {
  run: Scorecard;
  result: CaseResult;
  /** Where its run only reused trials, how much that run asked for. An earlier one that asked otherwise may have more. */
  reusedIn?: string;
}

/** The results that some cases have under one set of flags, the newest first. */
interface Results {
  /** As they were typed for the newest. */
  flags: Options;
  byCase: Map<Case, LastResult>;
}

/** A skill or agent, with its cases and their last results. */
export interface Tested {
  plugin: Plugin;
  /** Absent for the cases of a plugin that name no skill or agent. */
  part?: Skill | Agent;
  cases: Case[];
  last?: Results;
}

/**
 * For each list of cases, their last results. A mean over two models would describe neither, so all are from runs that
 * were set up alike: in the way that measured the most of them, and of those the latest.
 */
export function lastResults(lists: Case[][], store: Store): (Results | undefined)[] {
  const all = lists.map((cases) => ({ cases, bySetUp: new Map<string, Results>() }));
  for (const folder of store.runs()) {
    const manifest = folder.tryManifest();
    if (manifest?.workflow !== 'evaluate' || manifest.scripted) continue;
    const flags = typedFlags(manifest);
    const setUp = JSON.stringify([
      optionsWhere(flags, ({ shapes }, name) => name !== 'ablation' && ['trials', 'verdicts'].includes(shapes)),
      manifest.options.model,
      manifest.options.ablation === 'skill',
    ]);
    const amount = JSON.stringify([manifest.options.runs, manifest.options.ablation, !manifest.options.against]);
    // A scorecard can be large, so it is read only if it may have a result that is still wanted.
    const ids = new Set(manifest.case_ids);
    const open = all.filter(({ cases, bySetUp }) => {
      const isWhole = [...bySetUp.values()].some(({ byCase }) => byCase.size === cases.length);
      return cases.some((each) => {
        const later = bySetUp.get(setUp)?.byCase.get(each);
        const isWanted = later ? (later.reusedIn ?? amount) !== amount : !isWhole;
        return isWanted && (ids.size === 0 || idsOf(each).some((id) => ids.has(id)));
      });
    });
    const run = open.length > 0 && folder.tryScorecard();
    if (!run) continue;
    const measured = new Map(run.cases.filter(({ verdict }) => verdict).map((each) => [caseIdentity(each), each]));
    for (const { cases, bySetUp } of open) {
      const { byCase } = bySetUp.get(setUp) ?? { byCase: new Map<Case, LastResult>() };
      for (const each of cases) {
        const result = measured.get(caseIdentity({ ...each, target: each.target?.name ?? null }));
        const later = byCase.get(each);
        if (!result) continue;
        if (later && !isFuller(result, later.result)) later.reusedIn = undefined;
        else byCase.set(each, { run, result, reusedIn: result.arms.with.reused > 0 ? amount : undefined });
      }
      if (byCase.size > 0) bySetUp.set(setUp, { flags: bySetUp.get(setUp)?.flags ?? flags, byCase });
    }
  }
  return all.map(({ bySetUp }) => [...bySetUp.values()].sort((a, b) => b.byCase.size - a.byCase.size)[0]);
}

/** The flags that say how a run measured, and not which cases or against what. The project file is read anew. */
function typedFlags({ options }: Manifest): Options {
  const leftOut = ['against', 'minDelta', 'maxRuns', 'models', 'maxCostUsd', ...(options.projectFile?.used ?? [])];
  return optionsWhere(
    fromRunOptions('evaluate', options).options,
    ({ shapes, once }, name) => !once && !leftOut.includes(name) && (shapes !== 'cases' || name === 'evalDir'),
  );
}

/** Its id in a run of its target alone, and in a run of several. */
function idsOf({ id, target, format }: Case): string[] {
  const own = ownId(id, target?.name ?? null, format);
  return [own, idPrefix(target?.name ?? null, format) + own];
}

/** Whether the later result only showed some of the earlier one's trials again, as a look at one case or `--against` does. */
function isFuller(earlier: CaseResult, later: CaseResult): boolean {
  const scored = ({ arms }: CaseResult): string[] =>
    [arms.with, arms.without].flatMap(measuredTrials).map(({ id, score }) => `${id} ${score}`);
  const [had, has] = [scored(earlier), scored(later)];
  return (
    earlier.fingerprint === later.fingerprint && had.length > has.length && has.every((each) => had.includes(each))
  );
}
