import type { DryRun } from '../../model/dry-run.ts';
import type { RunOptions } from '../../model/options.ts';
import { type Problem, problem } from '../../model/problem.ts';
import type { RunFolder } from '../../store/store.ts';
import { temporaryFolders } from '../../workspace/scratch.ts';
import { type CommandContext, inStoreOf } from '../context.ts';
import { finishRun, planEvaluation } from '../evaluate.ts';
import { requireTrust } from '../trust.ts';
import { type Entry, withoutRepeats } from './entries.ts';
import { type DescribedEntry, jointPlan } from './joint-plan.ts';
import { measureInTurn, type PlannedEntry, startGroup } from './run.ts';
import { type FinishedGroup, finishedGroup, isComplete } from './stored.ts';

/** `describe` is the dry run of one model. Without starting a host, an alias can only be guessed at. */
export async function dryRunOnModels(
  given: Entry[],
  context: CommandContext,
  describe: (options: RunOptions, resume?: RunFolder) => Promise<DryRun>,
): Promise<DryRun> {
  const ids = given.map(({ options }) => options.model && context.hostFor(options).guessModel(options.model));
  const { entries, warnings } = withoutRepeats(given, ids);
  const described: DescribedEntry[] = [];
  for (const entry of entries) described.push({ ...entry, described: await describe(entry.options, entry.resume) });
  return jointPlan(described, warnings);
}

/**
 * Runs the suite on each model, as an ordinary run. All are started before any is paid for, so that there is one plan,
 * one copy in time of the target, and no host that turns out to be logged out halfway.
 */
export async function evaluateOnModels(
  entries: Entry[],
  caller: CommandContext,
  resume?: RunFolder,
  warnings: Problem[] = resume?.group().warnings ?? [],
): Promise<FinishedGroup> {
  if (resume && isComplete(resume)) return finishedGroup(resume);
  const context = inStoreOf(resume, caller);
  using folders = temporaryFolders();
  const planned = await planEach(entries, context, folders.newFolder);
  await requireTrust(
    { ...planned[0]?.plan.experiment, cases: planned.flatMap(({ plan }) => plan.experiment.cases) },
    context,
    planned.every(({ plan }) => plan.options.sandbox),
  );
  await using group = await startGroup(planned, context, resume);
  const ids = group.members.map(({ options, run }) => options.model && run.manifest.provenance.models[options.model]);
  const unique = withoutRepeats(entries, ids);
  if (!resume && unique.warnings.length > 0) {
    // The number of models is part of each plan, so they are made again.
    await group[Symbol.asyncDispose]();
    return await evaluateOnModels(unique.entries, caller, undefined, unique.warnings);
  }
  group.keep(warnings);
  context.listener.onPlan(jointPlan(group.members, [...warnings, ...resultFileWarning(planned)]));
  for (const { run, measurement } of await measureInTurn(group)) await finishRun(run, measurement);
  return await finishedGroup(group.folder);
}

async function planEach(entries: Entry[], context: CommandContext, newFolder: () => string): Promise<PlannedEntry[]> {
  const planned: PlannedEntry[] = [];
  for (const entry of entries) {
    // A ref that moves meanwhile must not give two models different old versions.
    const { againstCommit } = planned[0]?.plan.options ?? entry.options;
    planned.push({
      ...entry,
      plan: await planEvaluation({ ...entry.options, againstCommit }, context, true, newFolder),
    });
  }
  return planned;
}

function resultFileWarning(planned: PlannedEntry[]): Problem[] {
  const wouldWrite = planned.some(
    ({ plan }) =>
      plan.options.writeResult &&
      !plan.options.modelScript &&
      plan.experiment.cases.some((each) => each.case.resultFile),
  );
  const message = 'No result.md is written, since it has room for one model.';
  return wouldWrite
    ? [problem('RESULT_NOT_WRITTEN', null, message, 'Afterwards, `--model NAME` writes them from the stored trials.')]
    : [];
}
