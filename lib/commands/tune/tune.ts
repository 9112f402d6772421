import { readFileSync } from 'node:fs';
import { relative, resolve } from 'node:path';
import { createTwoFilesPatch, FILE_HEADERS_ONLY } from 'diff';
import type { DryRun } from '../../model/dry-run.ts';
import type { RunOptions } from '../../model/options.ts';
import { messageOf, refuse } from '../../model/problem.ts';
import type { Scorecard } from '../../model/scorecard.ts';
import type { Failure } from '../../model/trial.ts';
import {
  type Finding,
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
import { type EvaluateHost, requireTrust } from '../evaluate.ts';
import { execute, type OpenRun } from '../run.ts';
import { withDescription } from './edit.ts';
import { loadTunable, type Tunable } from './load.ts';
import { planOf } from './plan.ts';
import { search } from './search.ts';
import { TuneTrials } from './trials.ts';

const STATE_FILE = 'tune-state.json';

export interface TuneHost extends EvaluateHost {
  /** Called once, in place of `onPlan`. */
  onTunePlan(plan: TunePlan, warnings: DryRun['warnings']): void;
}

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

export async function tune(request: TuneRequest, host: TuneHost): Promise<Tuning> {
  const { settings, options, resume } = request;
  const tunable = await loadTunable(settings, options, false);
  const { skill, prepared } = tunable;
  const state = startingState(tunable, request);
  await requireTrust({ ...prepared, plan: [...tunable.planned.values()] }, host);

  const plan = planOf(tunable, settings, host.store);
  const searches: Searched[] = [];
  const { scorecard, run } = await execute(
    prepared,
    { ...host, onPlan: ({ warnings }) => host.onTunePlan(plan, warnings) },
    { resume, measure: async (open) => void searches.push(await searchIn(open, tunable, state)) },
  );
  const [searched] = searches;
  if (!searched) throw new Error('The run ended without its search.');

  const { description } = searched.finding;
  const edited = description === null ? null : withDescription(tunable.content, description);
  const obstacle = edited && request.apply ? apply(tunable, edited, scorecard.scripted) : undefined;
  const file = displayPath(skill.file);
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

type Searched = { finding: Finding; stop: Tuning['stop'] };

async function searchIn(open: OpenRun, tunable: Tunable, state: TuneState): Promise<Searched> {
  const { settings, proposals } = state;
  const trials = new TuneTrials(tunable, open);
  keepState(open.run, state);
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
      keepState(open.run, state);
      return proposal;
    },
  });
  return { finding, stop: finding.verdict ? null : stopOf(open, trials.failure) };
}

function stopOf({ runner }: OpenRun, cause: Failure | null): Tuning['stop'] {
  const request = cause?.request_id ? ` (request ${cause.request_id})` : '';
  const stop = runner.brake.stop ?? { reason: 'error', message: `${cause?.message ?? ''}${request}` };
  return { ...stop, from_api: cause?.from_api ?? false };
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
