// `evaluate`, from a request to its result. The command line and the library both call this.

import type { DryRun } from '../model/dry-run.ts';
import type { RunOptions } from '../model/options.ts';
import { refuse } from '../model/problem.ts';
import { changed, type Request, toRunOptions } from '../model/request.ts';
import type { CommandContext } from '../runs/context.ts';
import { dryRun, evaluate } from '../runs/evaluate.ts';
import { type Entry, entriesOf } from '../runs/models/entries.ts';
import { dryRunOnModels, evaluateOnModels } from '../runs/models/evaluate.ts';
import { type FinishedGroup, isComplete } from '../runs/models/stored.ts';
import type { FinishedRun } from '../runs/outputs.ts';
import { targetPath } from '../runs/request.ts';
import { findResumable, resumedOptions } from '../runs/resume.ts';
import type { RunFolder, Store } from '../store/store.ts';

export interface Evaluation {
  resumed?: RunFolder;
  plan(context: CommandContext): Promise<DryRun>;
  run(context: CommandContext): Promise<FinishedRun | FinishedGroup>;
}

export function evaluationOf(request: Request, store: Store): Evaluation {
  const { resume, drafts, paths } = request.options;
  if (drafts !== undefined && !request.options.dryRun) {
    const fix = 'To run them, write them with `skill-lab init SKILL --from FILE`.';
    refuse('USAGE', null, '--drafts is for --dry-run.', fix);
  }
  const resumed = resume ? findResumable(store, resume === true ? 'latest' : resume) : undefined;
  const targets = paths?.length ? paths : resumed ? undefined : ['.'];
  const subject = subjectOf(changed(request, { paths: targets?.map(targetPath) }), resumed);
  return {
    resumed,
    plan(context) {
      const describe = async (options: RunOptions, run?: RunFolder): Promise<DryRun> =>
        drafts === undefined
          ? dryRun(options, context, run)
          : (await import('./plan-drafts.ts')).planDrafts(drafts, options, context);
      return Array.isArray(subject) ? dryRunOnModels(subject, context, describe) : describe(subject, resumed);
    },
    run: (context) =>
      Array.isArray(subject) ? evaluateOnModels(subject, context, resumed) : evaluate(subject, context, resumed),
  };
}

/** The options of a run, or for several models those of each. */
function subjectOf(request: Request, resumed: RunFolder | undefined): RunOptions | Entry[] {
  if (!resumed) {
    const options = toRunOptions(request);
    return options.models ? entriesOf(options) : options;
  }
  const isFinished = isComplete(resumed);
  if (!resumed.isGroup()) return resumedOptions(resumed, request, { isFinished });
  return resumed.group().models.map(({ name, run_id }) => {
    const resume = resumed.store().findRun(run_id);
    return { name, resume, options: resumedOptions(resume, request, { isFinished, group: resumed.group() }) };
  });
}
