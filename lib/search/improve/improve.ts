import { caseFingerprint } from '../../cache/trial-key.ts';
import type { CaseResult } from '../../model/case-result.ts';
import type { Improvement, ImprovePlan, ImproveSettings, ImproveState, Split } from '../../model/improvement.ts';
import type { SearchOutcome } from '../../model/search.ts';
import { caseLabels } from '../../report/format.ts';
import { type CommandContext, inStoreOf } from '../../runs/context.ts';
import type { OpenRun } from '../../runs/run.ts';
import { requireTrust } from '../../runs/trust.ts';
import { hashOf, hashValue } from '../../system/hash.ts';
import { plural } from '../../system/text.ts';
import { askForProposal } from '../proposer.ts';
import { type Announce, runSearch, type Searched, type SearchRequest, stopCause } from '../run.ts';
import { applyStored, offered } from './apply.ts';
import { sizeOf } from './documents.ts';
import { type Improvable, loadImprovable } from './load.ts';
import { readNotes } from './notes.ts';
import { forecastSearch } from './plan.ts';
import { proposalQuestion } from './proposal.ts';
import { NOTHING_FOUND, Stopped, search } from './search.ts';
import { splitCases, visibleCases } from './split.ts';
import { improveState, storedImprovement } from './stored.ts';
import { ImproveTrials } from './trials.ts';

type ImproveRequest = SearchRequest<ImproveSettings>;
type Finding = Omit<Improvement, keyof SearchOutcome>;

export async function forecastImprovement(request: ImproveRequest, caller: CommandContext): Promise<ImprovePlan> {
  const context = inStoreOf(request.resume, caller);
  const improvable = await loadImprovable(request.settings, request.options, context, false);
  startingState(improvable, request, context);
  return forecastSearch(improvable, request.settings, context);
}

export async function improve(
  request: ImproveRequest,
  caller: CommandContext,
  announce: Announce<ImprovePlan>,
): Promise<Improvement> {
  const { settings, options, resume, apply } = request;
  const context = inStoreOf(resume, caller);
  // A verdict is final. Searching again could retry a lost trial, and so apply another diff than the one that was shown.
  const earlier = resume && storedImprovement(resume);
  if (resume && earlier?.verdict)
    return apply && earlier.edits ? applyStored(earlier, resume, options, context) : earlier;

  const improvable = await loadImprovable(settings, options, context, true);
  const state = startingState(improvable, request, context);
  const { skill, plan } = improvable;
  await requireTrust(plan.experiment, context, options.sandbox);
  const forecast = await forecastSearch(improvable, settings, context);
  return runSearch<Finding>(
    {
      skill,
      plan,
      forecast,
      announce: (warnings) => announce(forecast, warnings),
      keepState: (run) => improveState.write(run, state),
      run: (open) => searchIn(open, improvable, state),
      notes: () => notesOn(state, improvable),
    },
    request,
    context,
  );
}

function startingState(
  improvable: Improvable,
  { settings, resume }: ImproveRequest,
  { store }: CommandContext,
): ImproveState {
  const { documents, cases, everyCase } = improvable;
  const files = Object.fromEntries(documents.map(({ path, text }) => [path, hashOf(text)]));
  const fingerprint = hashValue([files, cases.map((each) => [each.id, caseFingerprint(each)])]);
  if (resume) return improveState.resumed(resume, fingerprint);
  const notes = settings.labels ? readNotes(settings.labels, everyCase, store) : [];
  return { settings, fingerprint, files, notes, split: null, proposals: [] };
}

async function searchIn(open: OpenRun, improvable: Improvable, state: ImproveState): Promise<Searched<Finding>> {
  const { lab, folder } = open;
  const { plugin, skill, documents, plan } = improvable;
  const { settings, proposals } = state;
  const trials = new ImproveTrials(improvable, lab, folder.id);
  let current: CaseResult[];
  try {
    current = await trials.current();
  } catch (error) {
    if (!(error instanceof Stopped)) throw error;
    return { finding: { ...NOTHING_FOUND, cases: null, names: {}, size: null }, changes: [], cause: error.why };
  }
  // Until a proposal has been made, no case has been seen, and a resumed search may know more.
  const split: Split =
    (proposals.length > 0 && state.split) || splitCases(current, skill.name, plugin.skills.length === 1);
  state.split = split;
  const visible = visibleCases(current, split);
  const notes = state.notes.filter((note) => split.train.includes(note.case));
  const training = current.filter(({ id }) => split.train.includes(id));

  const { finding, cause } = await search({
    split,
    current,
    rounds: settings.rounds,
    mayAddRuns: plan.options.runs === undefined,
    prepare: (proposal) => trials.prepare(proposal),
    async propose(round, earlier) {
      const known = proposals[round];
      if (known !== undefined) return known;
      const lessons = earlier.map(({ attempt, results }) => ({
        attempt,
        results: results.filter(({ id }) => visible.has(id)),
      }));
      const input = { skill: skill.name, documents, training, notes, lessons, pool: folder.pool() };
      const reply = await askForProposal(lab, settings.proposerModel, await proposalQuestion(input));
      if ('failure' in reply) throw new Stopped(stopCause(reply.failure));
      const proposal = 'proposal' in reply ? reply.proposal : reply.malformed;
      proposals[round] = proposal;
      improveState.write(folder, state);
      return proposal;
    },
  });
  if (finding.edits)
    improveState.write(folder, { ...state, offer: { edits: finding.edits, hash: hashValue(finding.edits) } });
  const { edited, changes } = offered(documents, finding.edits);
  const size = finding.edits && { before: sizeOf(documents), after: sizeOf(edited) };
  return {
    finding: { ...finding, cases: split, names: Object.fromEntries(caseLabels(current)), size },
    changes,
    cause,
  };
}

function notesOn({ split, notes }: ImproveState, { cases }: Improvable): string[] {
  if (!split || split.train.length === 0) return [];
  const unread = notes.filter((note) => !split.train.includes(note.case)).length;
  const reserved = cases.find((each) => each.split === 'held-out' && split.train.includes(each.id));
  return [
    unread > 0 &&
      `The proposer did not see ${unread} of your ${plural(notes.length, 'note')}, since it sees only the training cases.`,
    reserved && `${reserved.name} is marked held-out, but was learnt from, since no other case fails.`,
  ].filter((note) => typeof note === 'string');
}
