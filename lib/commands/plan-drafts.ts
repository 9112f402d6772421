import type { DryRun } from '../model/dry-run.ts';
import type { RunOptions } from '../model/options.ts';
import { type Problem, refuse } from '../model/problem.ts';
import type { CommandContext } from '../runs/context.ts';
import { dryRun } from '../runs/evaluate.ts';
import { readDrafts } from '../suite/drafts.ts';
import { isWithin } from '../system/paths.ts';
import { temporaryFolders } from '../workspace/scratch.ts';
import { checkDrafts, previewDrafts } from './check-drafts.ts';

/** A skill's plan as it will be once the drafts are written, so that one question can cover them and their cost. */
export async function planDrafts(file: string, options: RunOptions, context: CommandContext): Promise<DryRun> {
  const [skill, ...others] = options.paths;
  if (skill === undefined || others.length > 0)
    refuse('USAGE', null, '--drafts is for one skill.', "Give that skill's folder alone.");
  const drafts = readDrafts(file);
  if (drafts.cases.length === 0)
    refuse('USAGE', { file }, 'These drafts hold only probes, which --drafts does not plan.', 'Write them, then plan.');
  await checkDrafts(skill, drafts);
  using folders = temporaryFolders();
  const folder = folders.newFolder();
  previewDrafts(skill, drafts, folder);
  const plan = await dryRun({ ...options, paths: [skill, folder] }, context);
  // The temporary copies are gone by the time that anyone reads of them.
  const inDrafts = (each: Problem): Problem =>
    each.file && isWithin(folder, each.file) ? { ...each, file, line: null } : each;
  return {
    ...plan,
    problems: plan.problems.map(inDrafts),
    warnings: plan.warnings.map(inDrafts),
  };
}
