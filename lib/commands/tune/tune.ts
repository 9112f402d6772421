import { readFileSync } from 'node:fs';
import { relative, resolve } from 'node:path';
import { createTwoFilesPatch, FILE_HEADERS_ONLY } from 'diff';
import type { RunOptions } from '../../model/options.ts';
import type { Problem } from '../../model/problem.ts';
import { messageOf, refuse } from '../../model/problem.ts';
import type { Scorecard } from '../../model/scorecard.ts';
import type { Failure } from '../../model/trial.ts';
import { describeFailure } from '../../model/trial.ts';
import {
  type SearchResult,
  type TunePlan,
  type TuneSettings,
  type TuneState,
  type Tuning,
  tuneStateSchema,
} from '../../model/tuning.ts';
import { resumeCommand } from '../../report/resume.ts';
import type { RunFolder } from '../../store/store.ts';
import { tryReadJson, writeAtomic } from '../../system/files.ts';
import { hashValue } from '../../system/hash.ts';
import { displayPath } from '../../system/paths.ts';
import type { CommandContext, Listener } from '../context.ts';
import { inStoreOf } from '../context.ts';
import { writeOutputs } from '../outputs.ts';
import type { OpenRun } from '../run.ts';
import { scoreRun, startRun } from '../run.ts';
import { requireTrust } from '../trust.ts';
import { withDescription } from './edit.ts';
import { loadTunable, type Tunable } from './load.ts';
import { forecastSearch } from './plan.ts';
import { search } from './search.ts';
import { TuneTrials } from './trials.ts';

const STATE_FILE = 'tune-state.json';

export interface TuneRequest {
  settings: TuneSettings;
  options: RunOptions;
  apply: boolean;
  resume?: RunFolder;
}

export function stateOf(run: RunFolder): TuneState {
  const file = run.path(STATE_FILE);
  const state =
    tuneStateSchema.safeParse(tryReadJson(file)).data ??
    refuse('STORE_DAMAGED', { file }, 'This file is missing or damaged.', 'Tune again without --resume.');
  return { ...state, settings: { ...state.settings, file: resolve(run.dir, state.settings.file) } };
}

/** The skill's path is kept relative to the run, so that resuming in a copy of the project never edits the original. */
function keepState(run: RunFolder, state: TuneState): void {
  run.write(STATE_FILE, { ...state, settings: { ...state.settings, file: relative(run.dir, state.settings.file) } });
}

/** `onPlan` is called once, in place of the listener's own. */
export async function tune(
  request: TuneRequest,
  caller: CommandContext,
  onPlan: (plan: TunePlan, warnings: Problem[]) => void,
): Promise<Tuning> {
  const { settings, options, resume } = request;
  const context = inStoreOf(resume, caller);
  const tunable = await loadTunable(settings, options, context, true);
  const { skill } = tunable;
  const state = startingState(tunable, request);
  await requireTrust(tunable.everyProbe, context);

  const plan = await forecastSearch(tunable, settings, context);
  const listener: Listener = { ...context.listener, onPlan: ({ warnings }) => onPlan(plan, warnings) };
  await using open = await startRun(tunable.plan, { ...context, listener }, resume);
  const searched = await searchIn(open, tunable, state);
  // The run's scorecard is that of the current description, which the search has measured.
  const card = scoreRun(open, await open.lab.measure(tunable.plan.experiment));
  const { scorecard, run } = await writeOutputs(tunable.plan, card, open.folder, context.cwd);

  const { description } = searched.finding;
  const edited = description === null ? null : withDescription(tunable.content, description);
  const obstacle = edited && request.apply ? apply(tunable, edited, scorecard.scripted) : undefined;
  const file = displayPath(skill.file, context.cwd);
  const isCapped = searched.stop?.reason === 'budget_exhausted' && plan.cost_usd !== null;
  const needed = isCapped ? { needed_usd: Math.ceil(scorecard.known_cost_usd + (plan.cost_usd ?? 0)) } : {};
  const stop = searched.stop && { ...searched.stop, ...needed };
  const [before, after] = [tunable.content.toString(), edited?.toString()];
  const tuning: Tuning = {
    format_version: 1,
    run_id: run.id,
    skill: skill.name,
    file,
    scripted: scorecard.scripted,
    probes: plan.probes,
    ...searched.finding,
    diff: after
      ? createTwoFilesPatch(file, file, before, after, undefined, undefined, {
          context: 2,
          headerOptions: FILE_HEADERS_ONLY,
        })
      : null,
    applied: obstacle === null,
    stop,
    resume_command: resumeCommand({ ...scorecard, stop }, 'tune'),
    notes: [...(obstacle ? [obstacle] : []), ...listingNotes(scorecard, skill.name)],
    cost_usd: scorecard.cost_usd,
  };
  run.write('tune.json', tuning);
  return tuning;
}

function startingState({ current, probes }: Tunable, { settings, resume }: TuneRequest): TuneState {
  const fingerprint = hashValue([current, probes]);
  const state = resume ? stateOf(resume) : { settings, fingerprint, proposals: [] };
  // The splits would be dealt anew, and a probe that a proposal was made from could end up held out.
  if (state.fingerprint !== fingerprint) {
    const message = 'The description or the probes have changed since that run began.';
    refuse('TUNE_CHANGED', null, message, 'Tune again without --resume. Trials that still stand are reused.');
  }
  return state;
}

type Searched = { finding: SearchResult; stop: Tuning['stop'] };

async function searchIn(open: OpenRun, tunable: Tunable, state: TuneState): Promise<Searched> {
  const { settings, proposals } = state;
  const trials = new TuneTrials(tunable, open.lab);
  keepState(open.folder, state);
  const finding = await search({
    ...settings,
    current: tunable.current,
    probes: tunable.probes,
    objection: (description) =>
      [...description].length > settings.maxChars
        ? 'too-long'
        : withDescription(tunable.content, description)
          ? null
          : 'unusable',
    measure: (description, probes) => trials.measure(description, probes),
    async propose(round, lessons) {
      const proposal = proposals[round] ?? (await trials.propose(lessons, settings));
      if (proposal !== null) proposals[round] = proposal;
      keepState(open.folder, state);
      return proposal;
    },
  });
  return { finding, stop: finding.verdict ? null : stopOf(open, trials.failure) };
}

function stopOf({ lab }: OpenRun, cause: Failure | null): Tuning['stop'] {
  const stop = lab.stop ?? { reason: 'error', message: cause ? describeFailure(cause) : '' };
  return { reason: stop.reason, message: stop.message, from_api: cause?.from_api ?? false };
}

/** Null once the file is written; otherwise why it was not. */
function apply({ skill: { file }, content }: Tunable, edited: Buffer, scripted: boolean): string | null {
  if (scripted) return 'Nothing was applied, because a rehearsal says nothing about a real model.';
  try {
    if (!readFileSync(file).equals(content)) return 'Nothing was applied, because the file changed during the search.';
    writeAtomic(file, edited);
    return null;
  } catch (error) {
    return `Nothing was applied: ${messageOf(error)}`;
  }
}

function listingNotes({ cases }: Scorecard, skill: string): string[] {
  const state = cases.find(({ subject, listed }) => subject.name === skill && listed)?.listed?.state;
  if (state === 'dropped')
    return [
      'The current description was dropped from the listing, which was full. Rewording helps only if it then fits.',
    ];
  return state === 'absent' ? ['The skill was not listed to the model at all. Run `skill-lab validate`.'] : [];
}
