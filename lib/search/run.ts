import type { RunOptions } from '../model/options.ts';
import type { Skill } from '../model/plugin.ts';
import type { Problem } from '../model/problem.ts';
import type { Scorecard } from '../model/scorecard.ts';
import type { Cause, SearchOutcome, SearchPlan, SearchSettings, SearchVerdict } from '../model/search.ts';
import { describeFailure, type Failure } from '../model/trial.ts';
import { resumeCommand } from '../report/resume.ts';
import type { CommandContext, Listener } from '../runs/context.ts';
import { writeOutputs } from '../runs/outputs.ts';
import type { Plan } from '../runs/plan.ts';
import { type OpenRun, scoreRun, startRun } from '../runs/run.ts';
import type { RunFolder } from '../store/store.ts';
import { displayPath } from '../system/paths.ts';
import { applyChanges, diffOf, type FileChange } from './change.ts';

export interface SearchRequest<Settings extends SearchSettings> {
  settings: Settings;
  options: RunOptions;
  apply: boolean;
  resume?: RunFolder;
}

/** Called once, in place of the listener's own `onPlan`. */
export type Announce<Forecast> = (forecast: Forecast, warnings: Problem[]) => void;

export interface Searched<Finding> {
  finding: Finding;
  /** The change on offer; empty if there is none. */
  changes: FileChange[];
  /** Why there is no verdict, where the run itself has not stopped. */
  cause: Cause | null;
}

/** A search that is ready to start. */
export interface Search<Finding> {
  skill: Skill;
  /** Its experiment is the current version, which gives the run its scorecard. */
  plan: Plan;
  forecast: SearchPlan;
  announce(warnings: Problem[]): void;
  keepState(run: RunFolder): void;
  run(open: OpenRun): Promise<Searched<Finding>>;
  notes(finding: Finding, card: Scorecard): string[];
}

export function stopCause(failure: Failure): Cause {
  return { message: describeFailure(failure), from_api: failure.from_api };
}

/** Makes a run of a search, applies what it found if asked to, and leaves the result in the run's folder. */
export async function runSearch<Finding extends { verdict: SearchVerdict }>(
  search: Search<Finding>,
  { apply, resume }: SearchRequest<SearchSettings>,
  context: CommandContext,
): Promise<Finding & SearchOutcome> {
  const { skill, plan, forecast } = search;
  const { cwd } = context;
  const listener: Listener = { ...context.listener, onPlan: ({ warnings }) => search.announce(warnings) };
  await using open = await startRun(plan, { ...context, listener }, resume);
  const { lab, folder } = open;
  search.keepState(folder);
  const { finding, changes, cause } = await search.run(open);
  // The search has measured the current version, so this makes no trial.
  const { scorecard } = await writeOutputs(plan, scoreRun(open, await lab.measure(plan.experiment)), folder, cwd);

  const { reason, message } = lab.stop ?? { reason: 'error' as const, message: cause?.message ?? '' };
  const needed =
    lab.stop?.needed_usd !== undefined && forecast.cost_usd !== null
      ? { needed_usd: Math.ceil(scorecard.known_cost_usd + forecast.cost_usd) }
      : {};
  const stop = finding.verdict ? null : { reason, message, from_api: cause?.from_api ?? false, ...needed };
  const obstacle = apply && changes.length > 0 ? applyChanges(changes, scorecard.scripted, cwd) : undefined;
  const outcome: Finding & SearchOutcome = {
    format_version: 1,
    run_id: folder.id,
    skill: skill.name,
    file: displayPath(skill.file, cwd),
    scripted: scorecard.scripted,
    ...finding,
    diff: diffOf(changes, cwd),
    applied: obstacle === null,
    stop,
    resume_command: resumeCommand({ ...scorecard, stop }, plan.workflow),
    notes: [...(obstacle ? [obstacle] : []), ...search.notes(finding, scorecard)],
    cost_usd: scorecard.cost_usd,
  };
  return folder.write(`${plan.workflow}.json`, outcome);
}
