import type { Scorecard } from '../../model/scorecard.ts';
import { NOT_APPLIED } from '../../model/search.ts';
import {
  type SearchResult,
  type TunePlan,
  type TuneSettings,
  type TuneState,
  type Tuning,
  tuneStateSchema,
  tuningSchema,
} from '../../model/tuning.ts';
import { type CommandContext, inStoreOf } from '../../runs/context.ts';
import type { OpenRun } from '../../runs/run.ts';
import { requireTrust } from '../../runs/trust.ts';
import type { RunFolder } from '../../store/store.ts';
import { tryReadJson } from '../../system/files.ts';
import { hashValue } from '../../system/hash.ts';
import { applyChanges, type FileChange } from '../change.ts';
import { type Announce, runSearch, type Searched, type SearchRequest, stopCause } from '../run.ts';
import { stateFile } from '../state.ts';
import { withDescription } from './edit.ts';
import { loadTunable, type Tunable } from './load.ts';
import { forecastSearch } from './plan.ts';
import { search } from './search.ts';
import { TuneTrials } from './trials.ts';
import { refuseUnlistedDescriptions } from './unlisted.ts';

export const tuneState = stateFile('tune', tuneStateSchema, 'The description or the probes');

type TuneRequest = SearchRequest<TuneSettings>;

export async function forecastTuning({ settings, options }: TuneRequest, context: CommandContext): Promise<TunePlan> {
  return forecastSearch(await loadTunable(settings, options, context, false), settings, context);
}

export async function tune(
  request: TuneRequest,
  caller: CommandContext,
  announce: Announce<TunePlan>,
): Promise<Tuning> {
  const { settings, options, resume } = request;
  const context = inStoreOf(resume, caller);
  const tunable = await loadTunable(settings, options, context, true);
  const { skill, plan } = tunable;
  const fingerprint = hashValue([tunable.current, tunable.probes]);
  const state = resume ? tuneState.resumed(resume, fingerprint) : { settings, fingerprint, proposals: [] };
  const found = resume && finishedTuning(resume, state);
  if (found) return request.apply ? applyFound(found, tunable, resume, context.cwd) : found;
  await requireTrust(tunable.everyProbe, context);
  await refuseUnlistedDescriptions(plan, context);
  const forecast = await forecastSearch(tunable, settings, context);
  return runSearch(
    {
      skill,
      plan,
      forecast,
      announce: (warnings) => announce(forecast, warnings),
      keepState: (run) => tuneState.write(run, state),
      async run(open) {
        const searched = await searchIn(open, tunable, state);
        return { ...searched, finding: { probes: forecast.probes, ...searched.finding } };
      },
      notes: (_, card) => listingNotes(card, skill.name),
    },
    request,
    context,
  );
}

/** A verdict is final, since searching again would pay for each trial that cannot be reused. */
function finishedTuning(run: RunFolder, { settings, proposals }: TuneState): Tuning | undefined {
  const found = tuningSchema.safeParse(tryReadJson(run.path('tune.json'))).data;
  // A description from which a secret was taken is whole only in the state, so the search must find it again.
  return found?.verdict && [null, ...settings.candidates, ...proposals].includes(found.description) ? found : undefined;
}

function applyFound(found: Tuning, tunable: Tunable, run: RunFolder, cwd: string): Tuning {
  const changes = changesTo(found.description, tunable);
  const obstacle = changes.length > 0 ? applyChanges(changes, found.scripted, cwd) : undefined;
  const notes = [...(obstacle ? [obstacle] : []), ...found.notes.filter((note) => !note.startsWith(NOT_APPLIED))];
  return run.write('tune.json', { ...found, applied: obstacle === null, notes });
}

function changesTo(description: string | null, { skill, content }: Tunable): FileChange[] {
  const after = description === null ? null : withDescription(content, description);
  return after ? [{ file: skill.file, before: content, after }] : [];
}

async function searchIn({ lab, folder }: OpenRun, tunable: Tunable, state: TuneState): Promise<Searched<SearchResult>> {
  const { settings, proposals } = state;
  const { content } = tunable;
  const trials = new TuneTrials(tunable, lab);
  const finding = await search({
    ...settings,
    current: tunable.current,
    probes: tunable.probes,
    objection: (description) =>
      [...description].length > settings.maxChars
        ? 'too-long'
        : withDescription(content, description)
          ? null
          : 'unusable',
    measure: (description, probes) => trials.measure(description, probes),
    async propose(round, lessons) {
      const proposal = proposals[round] ?? (await trials.propose(lessons, settings));
      if (proposal !== null) proposals[round] = proposal;
      tuneState.write(folder, state);
      return proposal;
    },
  });
  return {
    finding,
    changes: changesTo(finding.description, tunable),
    cause: trials.failure && stopCause(trials.failure),
  };
}

function listingNotes({ cases }: Scorecard, skill: string): string[] {
  const state = cases.find(({ subject, listed }) => subject.name === skill && listed)?.listed?.state;
  if (state === 'dropped')
    return [
      'The current description was dropped from the listing, which was full. Rewording helps only if it then fits.',
    ];
  return state === 'absent' ? ['The skill was not listed to the model at all. Run `skill-lab validate`.'] : [];
}
