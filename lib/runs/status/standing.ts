// Whether stored results still stand for today's files. It starts no host and none of the target's code.

import { dirname } from 'node:path';
import type { KeyedCase } from '../../cache/keyed-case.ts';
import type { Observed } from '../../cache/status.ts';
import { caseFingerprint } from '../../cache/trial-key.ts';
import { JUDGE_VERSION } from '../../grade/judge-prompt.ts';
import type { Case } from '../../model/case.ts';
import type { RunOptions } from '../../model/options.ts';
import { UserError } from '../../model/problem.ts';
import { describeRerun } from '../../model/rerun-reason.ts';
import { measuredTrials } from '../../score/case-result.ts';
import { unlikenesses } from '../../score/comparable.ts';
import type { Suites } from '../../suite/load.ts';
import { isResultFolder } from '../../suite/passed-over.ts';
import { walkFiles } from '../../system/files.ts';
import { displayPath, statOf } from '../../system/paths.ts';
import type { Targets } from '../../target/locate.ts';
import type { CommandContext } from '../context.ts';
import { storedCases } from '../describe.ts';
import { makePlan } from '../plan.ts';
import type { LastResult } from './last-results.ts';

/** Why a case has no result that is known to stand. */
export interface Doubt {
  reason: string;
  /** It may well stand. */
  unverified?: true;
}

const UNVERIFIED = {
  startUp: 'only the host can tell whether a new file or key matters',
  workspace: 'only a run of the set-up script can tell whether it leaves the same files',
};

/** By id, the doubts about the cases of `suites`, were they evaluated with these options. One that cannot run raises none. */
export async function doubtsAbout(
  suites: Suites,
  results: Map<string, LastResult>,
  request: { options: RunOptions; targets: Targets },
  context: CommandContext,
): Promise<Map<string, Doubt | null>> {
  try {
    const plan = await makePlan(suites, { ...request, workflow: 'evaluate', mayStart: false }, context);
    const { cases } = await storedCases(plan, context.store);
    return new Map(cases.map((each) => [each.planned.case.id, doubtAbout(each, results.get(each.planned.case.id))]));
  } catch (error) {
    // Such as a secret of that run's which is not set today.
    if (!(error instanceof UserError)) throw error;
    const reason = `its run cannot be repeated as it was: ${error.problems[0]?.message.replace(/\.$/, '')}`;
    return new Map(suites.cases.map(({ id }) => [id, { reason }]));
  }
}

function doubtAbout(keyed: KeyedCase, last: LastResult | undefined): Doubt | null {
  const { planned, model, judgeModel } = keyed;
  if (!last) return planned.blocked?.hostLacks ? null : { reason: `the case ${planned.case.name} has no result` };
  if (planned.blocked) return { reason: planned.blocked.reason.replace(/\.$/, '') };
  const { run, result } = last;
  const fingerprint = caseFingerprint(planned.case);
  if (fingerprint !== result.fingerprint || planned.settings.threshold !== result.threshold)
    return { reason: `the case ${result.name} changed` };
  const [unlike] = unlikenesses(last, {
    run: { ...run, provenance: { ...run.provenance, judge_version: JUDGE_VERSION } },
    result: { ...result, model, judge_model: judgeModel },
  });
  if (unlike) return unlike;
  // It is the result's own trials that must stand. The store may hold others: more repeats, or those of a search.
  let needed: keyof Observed | undefined;
  for (const { arm, stored, lookUp } of (keyed.older?.allowed ? keyed.older.testCase : keyed).arms) {
    const trials = measuredTrials(result.arms[arm.name as keyof typeof result.arms]);
    const runs = Math.max(0, ...trials.map(({ repeat }) => repeat + 1));
    const { ids, unverified, needs } = runs > planned.settings.runs ? lookUp(runs) : stored;
    const gone = trials.find(({ id, repeat }) => id !== (ids.get(repeat) ?? unverified.get(repeat)));
    if (gone) {
      const own = gone.id ? stored.statusOf?.(gone.id) : undefined;
      const [reason] = own?.is === 'miss' ? [own.reason] : stored.lost.values();
      return { reason: reason ? describeRerun(reason) : "its trials are not those of today's files and set-up" };
    }
    if (trials.some(({ repeat }) => unverified.has(repeat))) [needed] = needs;
  }
  const script = editedScript(planned.case, Date.parse(run.started_at));
  if (script) return { reason: `${displayPath(script)}, which a check may run, was saved since` };
  return needed ? { reason: UNVERIFIED[needed], unverified: true } : null;
}

/** A command grader may run any file beside its case, and no hash of those is stored. */
function editedScript({ graders, file, resultFile }: Case, sinceMs: number): string | undefined {
  if (!graders.some((each) => each.type === 'command' && each.run.includes('CASE_DIR'))) return undefined;
  const skip = (path: string, name: string): boolean =>
    path === resultFile || name.startsWith('.') || isResultFolder(path);
  return walkFiles(dirname(file), { skip, onUnreadable() {} }).find(
    ({ path }) => (statOf(path)?.mtimeMs ?? 0) > sinceMs,
  )?.path;
}
