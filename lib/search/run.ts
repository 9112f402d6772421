import { HEADROOM } from '../engine/lab.ts';
import type { RunOptions } from '../model/options.ts';
import { type Problem, refuse } from '../model/problem.ts';
import type { SearchPlan, SearchSettings } from '../model/search.ts';
import { readVariables, stillKnown } from '../plan/variables.ts';
import { resumeCommand } from '../report/commands.ts';
import { grantAdvice } from '../report/next-step.ts';
import { type CommandContext, inStoreOf, type Listener } from '../runs/context.ts';
import { writeOutputs } from '../runs/outputs.ts';
import { type OpenRun, scoreRun, startRun } from '../runs/run.ts';
import { requireTrust } from '../runs/trust.ts';
import { COMPARED_CASES, type RunFolder } from '../store/store.ts';
import { hashValue } from '../system/hash.ts';
import { displayPath } from '../system/paths.ts';
import { locateSkill } from '../target/locate-skill.ts';
import { apply, diffOf } from './apply.ts';
import { forecastWorkload } from './forecast.ts';
import type { KindOutcome, KindState, KindTypes, Search, SearchKind } from './kind.ts';
import { loadSubject, type Subject } from './load.ts';
import { type Conclusion, Stopped, searchLoop } from './loop.ts';
import { proposerOn } from './proposer.ts';
import { whyUnknown } from './scores.ts';
import { readOutcome, readState, resumeState, writeState } from './state.ts';
import { candidateFor, currentTrials, resultsOf } from './trials.ts';

export interface SearchRequest<Settings extends SearchSettings> {
  settings: Settings;
  options: RunOptions;
  apply: boolean;
  resume?: RunFolder;
}

/** Called once, in place of the listener's own `onPlan`. */
export type Announce<Forecast> = (forecast: Forecast, warnings: Problem[]) => void;

interface Loaded<T extends KindTypes> {
  kind: SearchKind<T>;
  subject: Subject;
  search: Search<T>;
  state: KindState<T>;
}

async function load<T extends KindTypes>(
  kind: SearchKind<T>,
  { settings, options, resume }: SearchRequest<T['settings']>,
  context: CommandContext,
  mayStart: boolean,
): Promise<Loaded<T>> {
  const subject = await loadSubject(kind, { file: settings.file, options, mayStart }, context);
  const search = await kind.load(subject, settings, context);
  const blocked = search.everyCase.cases.find((each) => each.blocked)?.blocked;
  if (blocked) refuse(`${kind.name.toUpperCase()}_BLOCKED`, null, blocked.reason, '');
  const { fingerprint } = search;
  const state = resume
    ? resumeState(kind, resume, fingerprint)
    : { settings, fingerprint, ...search.newState(), proposals: [] };
  return { kind, subject, search, state };
}

export async function forecastSearch<T extends KindTypes>(
  kind: SearchKind<T>,
  request: SearchRequest<T['settings']>,
  caller: CommandContext,
): Promise<SearchPlan & T['forecast']> {
  const context = inStoreOf(request.resume, caller);
  const { subject, search } = await load(kind, request, context, false);
  return forecastWorkload(subject.skill.name, search, context);
}

/** Makes a run of a search, applies what it found if asked to, and leaves the result in the run's folder. */
export async function runSearch<T extends KindTypes>(
  kind: SearchKind<T>,
  request: SearchRequest<T['settings']>,
  caller: CommandContext,
  announce: Announce<SearchPlan & T['forecast']>,
): Promise<KindOutcome<T>> {
  const { options, resume } = request;
  const context = inStoreOf(resume, caller);
  const { cwd } = context;
  // A verdict is final. Searching again could retry a lost trial, and so apply another diff than the one that was shown.
  const earlier = resume && readOutcome(kind, resume);
  if (resume && earlier?.verdict)
    return withPage(request.apply ? applyStored(kind, earlier, resume, options, context) : earlier, resume);

  const loaded = await load(kind, request, context, true);
  const { subject, search, state } = loaded;
  const { plan } = search;
  await requireTrust(search.everyCase, context, options.sandbox);
  await search.checkHost?.();
  const forecast = await forecastWorkload(subject.skill.name, search, context);
  const listener: Listener = { ...context.listener, onPlan: ({ warnings }) => announce(forecast, warnings) };
  await using open = await startRun(plan, { ...context, listener }, resume);
  const { lab, folder } = open;
  writeState(kind, folder, state);
  const { finding, cause, compared } = await searchIn(open, loaded);
  if (compared) folder.write(COMPARED_CASES, compared);
  const edits = kind.offerOf(finding);
  if (edits !== null) writeState(kind, folder, { ...state, offer: { edits, hash: hashValue(edits) } });
  const changes = edits === null ? [] : search.changesFor(edits);
  // The search has measured the current version, so this makes no trial.
  const { scorecard } = await writeOutputs(plan, scoreRun(open, await lab.measure(plan.experiment)), folder, cwd);

  const { reason, message } = lab.stop ?? { reason: 'error' as const, message: cause?.message ?? '' };
  const needed =
    lab.stop?.needed_usd !== undefined && forecast.likely_cost_usd !== null
      ? {
          needed_usd: Math.ceil(
            Math.max(lab.stop.needed_usd, scorecard.known_cost_usd + HEADROOM * forecast.likely_cost_usd),
          ),
        }
      : {};
  const { refused = [] } = cause ?? whyUnknown(scorecard.cases.filter(({ verdict }) => verdict === null));
  const { grant, keep } = grantAdvice(scorecard, refused);
  const stop = finding.verdict ? null : { reason, message, from_api: cause?.from_api ?? false, ...needed };
  const outcome: KindOutcome<T> = {
    format_version: 1,
    run_id: folder.id,
    skill: subject.skill.name,
    file: displayPath(subject.skill.file, cwd),
    scripted: scorecard.scripted,
    ...finding,
    diff: diffOf(changes, cwd),
    applied: false,
    not_applied_tag: null,
    stop,
    resume_command: resumeCommand({ ...scorecard, stop }, plan.workflow, stop ? grant : {}),
    notes: [...search.notes(state, scorecard), ...keep],
    cost_usd: scorecard.cost_usd,
  };
  const final = request.apply && edits !== null ? apply(outcome, changes, cwd) : outcome;
  return withPage(folder.write(`${kind.name}.json`, final), folder);
}

/** The run's page is made from what is stored, so it is written again once the outcome is. */
async function withPage<Outcome>(outcome: Outcome, run: RunFolder): Promise<Outcome> {
  const card = run.tryScorecard();
  if (card) await (await import('../runs/html-report.ts')).writeHtmlReport(card, run);
  return outcome;
}

async function searchIn<T extends KindTypes>(open: OpenRun, loaded: Loaded<T>): Promise<Conclusion<T['finding']>> {
  const { lab, folder } = open;
  const { kind, search, state } = loaded;
  try {
    const ask = proposerOn(lab, state.settings.proposerModel);
    const means = { pool: folder.pool(), ask, more: currentTrials(search.everyCase, lab) };
    const steps = await search.begin(resultsOf(await lab.measure(search.plan.experiment)), state, means);
    writeState(kind, folder, state);
    return await searchLoop(steps, {
      async propose(earlier) {
        if (steps.isDerived) return steps.propose(earlier, ask);
        const stored = state.proposals[earlier.length];
        if (stored !== undefined) return stored;
        const proposal = await steps.propose(earlier, ask);
        state.proposals.push(proposal);
        writeState(kind, folder, state);
        return proposal;
      },
      prepare(proposal) {
        const changes = search.edit(proposal);
        return 'reason' in changes ? changes : candidateFor(changes, loaded, open);
      },
    });
  } catch (error) {
    if (error instanceof Stopped) return { finding: search.unmeasured, cause: error.why };
    throw error;
  }
}

/** Writes what a finished search found. It needs no host and no suite, so the cases may have changed since. */
function applyStored<T extends KindTypes>(
  kind: SearchKind<T>,
  found: KindOutcome<T>,
  run: RunFolder,
  options: RunOptions,
  { cwd, env }: CommandContext,
): KindOutcome<T> {
  const shown = kind.offerOf(found);
  if (shown === null) return found;
  readVariables(stillKnown(options.env, env), env);
  const state = readState(kind, run);
  const { offer, settings } = state;
  const changes =
    offer && hashValue(offer.edits) !== offer.hash
      ? { kind: 'secret-missing' as const }
      : kind.changesFor(offer?.edits ?? shown, locateSkill(settings.file), state, found);
  const outcome = apply(found, changes, cwd);
  return outcome.applied ? run.write(`${kind.name}.json`, outcome) : outcome;
}
