import { caseFingerprint } from '../../cache/trial-key.ts';
import type { Case } from '../../model/case.ts';
import type { CaseResult } from '../../model/case-result.ts';
import type { PlannedCase } from '../../model/experiment.ts';
import {
  type Edit,
  type Improvement,
  type ImproveRejection,
  type ImproveSettings,
  type ImproveState,
  improvementSchema,
  improveStateSchema,
  type Proposal,
} from '../../model/improvement.ts';
import { refuse } from '../../model/problem.ts';
import { rejection, type SearchOutcome } from '../../model/search.ts';
import { caseLabels } from '../../report/format.ts';
import type { CommandContext } from '../../runs/context.ts';
import type { Plan } from '../../runs/plan.ts';
import { hashOf, hashValue } from '../../system/hash.ts';
import { plural } from '../../system/text.ts';
import type { Workload } from '../forecast.ts';
import type { Search, SearchKind } from '../kind.ts';
import type { Subject } from '../load.ts';
import { groupRequests, planCases } from './cases.ts';
import { copiedCase } from './copies.ts';
import { type Document, documentsOf, sizeOf } from './documents.ts';
import { changesBetween, withEdits } from './edits.ts';
import { runsToRecheck } from './guards.ts';
import { readNotes } from './notes.ts';
import { proposalQuestion } from './proposal.ts';
import { splitCases, visibleCases } from './split.ts';
import { improveStrategy, NOTHING_FOUND, runsToConfirm } from './strategy.ts';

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
  changesFor(edits, { plugin, skill }, { files }) {
    const documents = documentsOf(plugin, skill, []).filter(({ path, text }) => files[path] === hashOf(text));
    const path = Object.keys(files).find((known) => !documents.some((each) => each.path === known));
    return path ? { kind: 'skill-changed', path, when: 'since' } : changesBetween(documents, offered(documents, edits));
  },
};

async function load(subject: Subject, settings: ImproveSettings, context: CommandContext): Promise<Search<Improve>> {
  const { plugin, skill } = subject;
  const { cases, plan } = await planCases(subject, context.cwd);
  const documents = documentsOf(plugin, skill, plan.isolation.suitePaths);
  if (documents[0]?.file !== skill.file) {
    const fix = 'Put the file itself there, saved as UTF-8.';
    refuse('IMPROVE_BLOCKED', { file: skill.file }, 'This file is a link, or is not UTF-8, so it is not edited.', fix);
  }
  const files = Object.fromEntries(documents.map(({ path, text }) => [path, hashOf(text)]));
  const { labels, rounds } = settings;
  return {
    plan,
    everyCase: plan.experiment,
    fingerprint: hashValue([files, cases.map((each) => [each.id, caseFingerprint(each)])]),
    newState: () => ({ files, notes: labels ? readNotes(labels, subject.cases, context.store) : [], split: null }),
    workload: workloadOf(plan, settings),
    unmeasured: { ...NOTHING_FOUND, cases: null, names: {}, size: null },
    begin(results, state, pool) {
      const current = groupRequests(results, cases);
      // Until a proposal has been made, no case has been seen, and a resumed search may know more.
      const split =
        (state.proposals.length > 0 && state.split) || splitCases(current, skill.name, plugin.skills.length === 1);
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
          mayAddRuns: plan.options.runs === undefined,
          names: Object.fromEntries(caseLabels(current)),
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

/** Which cases fail is not known yet, so it allows for every case in every round, and for half of them held out. */
function workloadOf(plan: Plan, { rounds, proposerModel }: ImproveSettings): Workload<Improve['forecast']> {
  const all = plan.experiment.cases.toSorted((a, b) => b.settings.runs - a.settings.runs);
  const withRuns = (cases: PlannedCase[], least: number): PlannedCase[] =>
    cases.map((each) => ({ ...each, settings: { ...each.settings, runs: Math.max(each.settings.runs, least) } }));
  const heldOut = all.slice(0, Math.ceil(all.length / 2));
  const mayAddRuns = plan.options.runs === undefined && all.length > 1;
  const recheck = all.length > 1 ? withRuns(all.slice(0, 1), runsToRecheck(1)) : [];
  const note =
    all.length > 1
      ? `That allows for one case a round that seems broken. Each further one adds ${2 * runsToRecheck(1)} or more trials.`
      : 'With one case none can be held out, so the verdict is at best inconclusive.';
  return {
    candidates: rounds,
    eachCandidate: [...all, ...recheck, ...recheck],
    confirmation: withRuns(heldOut, mayAddRuns ? runsToConfirm(heldOut.length) : 1),
    proposal: { model: proposerModel, input_tokens: 20_000, output_tokens: 3000 },
    notes: [note],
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
