import { caseFingerprint } from '../../cache/trial-key.ts';
import type { Case } from '../../model/case.ts';
import { caseNames } from '../../model/case-name.ts';
import type { CaseResult } from '../../model/case-result.ts';
import {
  type Edit,
  type Improvement,
  type ImproveRejection,
  type ImproveSettings,
  type ImproveState,
  improvementSchema,
  improveStateSchema,
  type Proposal,
  type Split,
} from '../../model/improvement.ts';
import { rejection, type SearchOutcome } from '../../model/search.ts';
import type { CommandContext } from '../../runs/context.ts';
import type { Plan } from '../../runs/plan.ts';
import { hashValue } from '../../system/hash.ts';
import { plural } from '../../system/text.ts';
import { likelyCandidates, mostStaged, roundsToProve, staged, times, type Workload } from '../forecast.ts';
import type { Search, SearchKind } from '../kind.ts';
import type { Subject } from '../load.ts';
import { groupRequests, planCases } from './cases.ts';
import { copiedCase } from './copies.ts';
import { type Document, editableDocuments, hashesOf, sizeOf, unchangedDocuments } from './documents.ts';
import { changesBetween, withEdits } from './edits.ts';
import { readNotes } from './notes.ts';
import { proposalQuestion } from './proposal.ts';
import { splitCases, visibleCases } from './split.ts';
import { FIRST_PROOF_RUNS, improveStrategy, NOTHING_FOUND } from './strategy.ts';

/** A forecast takes it that half of the passing cases need a second look. */
const LIKELY_GUARD_ROUNDS = 1.5;

interface Improve {
  settings: ImproveSettings;
  state: Pick<ImproveState, 'files' | 'notes' | 'split'>;
  proposal: Proposal | string;
  rejection: ImproveRejection['reason'];
  edits: Edit[];
  finding: Omit<Improvement, keyof SearchOutcome>;
  forecast: { cases: number };
}

/** Edits the skill's Markdown, so that failing cases pass. */
export const IMPROVE: SearchKind<Improve> = {
  name: 'improve',
  stateSchema: improveStateSchema,
  outcomeSchema: improvementSchema,
  inputs: "The skill's text or its cases",
  load,
  // All that `validate` can find in a skill's body, such as a dead link, is a warning.
  tolerates: () => false,
  offerOf: ({ edits }) => edits,
  changesFor(edits, skill, { files }) {
    const documents = unchangedDocuments(skill, files);
    return 'kind' in documents ? documents : changesBetween(documents, offered(documents, edits));
  },
};

async function load(subject: Subject, settings: ImproveSettings, context: CommandContext): Promise<Search<Improve>> {
  const { plugin, skill } = subject;
  const { cases, plan } = await planCases(subject, context.cwd);
  const documents = editableDocuments('IMPROVE_BLOCKED', subject, plan.isolation.suitePaths);
  const files = hashesOf(documents);
  const { labels, rounds } = settings;
  const splitOf = (results: CaseResult[]): Split =>
    splitCases(groupRequests(results, cases), skill.name, plugin.skills.length === 1);
  return {
    plan,
    everyCase: plan.experiment,
    fingerprint: hashValue([files, cases.map((each) => [each.id, caseFingerprint(each)])]),
    newState: () => ({ files, notes: labels ? readNotes(labels, subject.cases, context.store) : [], split: null }),
    workload: workloadOf(plan, settings, sizeOf(documents), splitOf),
    unmeasured: { ...NOTHING_FOUND, cases: null, names: {}, size: null },
    begin(results, state, { pool }) {
      const current = groupRequests(results, cases);
      // Until a proposal has been made, no case has been seen, and a resumed search may know more.
      const split = (state.proposals.length > 0 && state.split) || splitOf(results);
      state.split = split;
      const visible = visibleCases(current, split);
      const isVisible = ({ id }: CaseResult): boolean => visible.has(id);
      const notes = state.notes.filter((note) => split.train.includes(note.case));
      const training = current.filter(({ id }) => split.train.includes(id));
      return {
        ...improveStrategy({
          split,
          current,
          rounds,
          names: Object.fromEntries(caseNames(current)),
          sizeWith: (edits) => ({ before: sizeOf(documents), after: sizeOf(offered(documents, edits)) }),
        }),
        async propose(earlier, ask) {
          const lessons = earlier.map((each) => ({ ...each, results: each.results.filter(isVisible) }));
          return ask(await proposalQuestion({ skill: skill.name, documents, training, notes, lessons, pool }));
        },
      };
    },
    edit(proposal) {
      if (typeof proposal === 'string') return rejection('malformed', `The proposal is malformed: ${proposal}.`);
      const edited = withEdits(documents, proposal.edits);
      if ('reason' in edited) return edited;
      return copiedCase(documents, edited, cases) ?? changesBetween(documents, edited);
    },
    changesFor: (edits) => changesBetween(documents, offered(documents, edits)),
    notes: (state) => notesOn(state, cases),
  };
}

function offered(documents: Document[], edits: Edit[]): Document[] {
  const edited = withEdits(documents, edits);
  if ('reason' in edited) throw new Error(`Rejected edits were on offer. ${edited.message}`);
  return edited;
}

function workloadOf(
  plan: Plan,
  { rounds, proposerModel }: ImproveSettings,
  size: number,
  splitOf: (results: CaseResult[]) => Split,
): Workload<Improve['forecast']> {
  const all = plan.experiment.cases;
  // Each candidate may be compared on any case but an only one, and the current version's trials serve them all.
  const comparisons = all.length > 1 ? rounds + 1 : 2;
  return {
    most: {
      candidates: rounds,
      trials: times(all, (each) => rounds * each.settings.runs + comparisons * mostStaged(each)),
    },
    likely(known) {
      const split = splitOf(known);
      // Of the cases that no run has measured, half are taken to fail.
      const unmeasured = all.filter((each) => !known.some(({ id }) => id === each.case.id));
      const [train = [], heldOut = []] = [split.train, split.held_out].map((ids, side) => [
        ...all.filter((each) => ids.includes(each.case.id)),
        ...unmeasured.filter((_, index) => index % 4 === side),
      ]);
      if (train.length === 0) return { candidates: 0, trials: [] };
      const candidates = likelyCandidates(rounds);
      const proof = heldOut.length > 0 ? heldOut : train;
      const trials = [
        times(train, ({ settings }) => candidates * settings.runs),
        staged(
          all.filter((each) => !train.includes(each) && !heldOut.includes(each)),
          plan,
          LIKELY_GUARD_ROUNDS,
        ),
        staged(proof, plan, Math.max(FIRST_PROOF_RUNS, roundsToProve(proof.length))),
      ];
      return { candidates, trials: trials.flat() };
    },
    proposal: { model: proposerModel, input_tokens: Math.round(size / 4) + 4000, output_tokens: 1000 },
    notes: [
      all.length > 1
        ? 'The most is reached only if every candidate leaves every case in doubt.'
        : 'With one case none can be held out, so the verdict is at best inconclusive.',
    ],
    details: { cases: all.length },
  };
}

function notesOn({ split, notes }: Improve['state'], cases: Case[]): string[] {
  if (!split || split.train.length === 0) return [];
  const unread = notes.filter((note) => !split.train.includes(note.case)).length;
  const reserved = cases.find((each) => each.split === 'held-out' && split.train.includes(each.id));
  return [
    unread > 0 &&
      `The proposer did not see ${unread} of your ${plural(notes.length, 'note')}, since it sees only the training cases.`,
    reserved && `${reserved.name} is marked held-out, but was learnt from, since no other case fails.`,
  ].filter((note) => typeof note === 'string');
}
