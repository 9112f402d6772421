import { caseFingerprint } from '../../cache/trial-key.ts';
import { caseNames } from '../../model/case-name.ts';
import type { CaseResult } from '../../model/case-result.ts';
import { rejection, type SearchOutcome } from '../../model/search.ts';
import {
  type CheckRef,
  type Part,
  type Trimming,
  type TrimPlan,
  type TrimSettings,
  type TrimState,
  trimmingSchema,
  trimStateSchema,
} from '../../model/trimming.ts';
import type { CommandContext } from '../../runs/context.ts';
import type { Plan } from '../../runs/plan.ts';
import { sum } from '../../stats/summary.ts';
import { hashValue } from '../../system/hash.ts';
import { relativePath } from '../../system/paths.ts';
import { estimatedTokens, plural } from '../../system/text.ts';
import { parseDefinition } from '../../target/header.ts';
import { mostStaged, times, type Workload } from '../forecast.ts';
import { planCases } from '../improve/cases.ts';
import { type Document, editableDocuments, hashesOf, unchangedDocuments } from '../improve/documents.ts';
import { changesBetween } from '../improve/edits.ts';
import { loadedSkill } from '../improve/split.ts';
import type { Search, SearchKind } from '../kind.ts';
import type { Subject } from '../load.ts';
import { Stopped } from '../loop.ts';
import { whyUnknown } from '../scores.ts';
import { linksQuestion, verifyLinks } from './links.ts';
import { RUNS } from './observe.ts';
import { holdsShell, partsOf, withoutParts } from './parts.ts';
import { proofLooks } from './proof.ts';
import { type Decided, type LinkedPart, mostRounds, trimStrategy } from './strategy.ts';

interface Trim {
  settings: TrimSettings;
  state: Pick<TrimState, 'files' | 'links'>;
  /** Like the edits, the indexes of the parts to take out. */
  proposal: number[];
  rejection: 'invalid';
  edits: number[];
  finding: Omit<Trimming, keyof SearchOutcome>;
  forecast: Pick<TrimPlan, 'cases' | 'parts' | 'size'>;
}

/** Takes out the parts of the skill's Markdown that its cases can do without. */
export const TRIM: SearchKind<Trim> = {
  name: 'trim',
  stateSchema: trimStateSchema,
  outcomeSchema: trimmingSchema,
  inputs: "The skill's text or its cases",
  load,
  tolerates: () => false,
  offerOf: ({ verdict, parts }) =>
    verdict === 'shorter' ? parts.flatMap((each, at) => (each.removed ? at : [])) : null,
  changesFor(indexes, skill, { files }, { parts }) {
    const documents = unchangedDocuments(skill, files);
    return 'kind' in documents ? documents : changesBetween(documents, without(documents, parts, indexes));
  },
};

function without(documents: Document[], parts: Part[], indexes: number[]): Document[] {
  const going = indexes.flatMap((index) => parts[index] ?? []);
  return documents.map((each) => withoutParts(each, going));
}

function tokensOf(documents: Document[]): number {
  return sum(documents.map(({ text }) => estimatedTokens(parseDefinition(text).body)));
}

async function load(subject: Subject, given: TrimSettings, context: CommandContext): Promise<Search<Trim>> {
  // It names a loss, however it is signed. To demand a gain of a shorter skill would pay for a proof that must fail.
  const settings = { ...given, minDelta: 0 - Math.abs(given.minDelta) };
  const { cases, plan } = await planCases(subject, context.cwd);
  const documents = editableDocuments('TRIM_BLOCKED', subject, plan.isolation.suitePaths);
  const [files, parts, before] = [hashesOf(documents), documents.flatMap(partsOf), tokensOf(documents)];
  const findingOf = (decided: Decided, current: CaseResult[]): Trim['finding'] => ({
    ...decided,
    size: { before, after: tokensOf(documents.map((each) => withoutParts(each, decided.parts.filter(isRemoved)))) },
    min_delta: settings.minDelta,
    models: [...new Set(current.flatMap(({ model }) => model ?? []))],
    names: Object.fromEntries(caseNames(current)),
    files: Object.fromEntries(documents.map(({ path, text }) => [path, text])),
  });
  const blank = { status: 'undecided', reason: null, evidence: null, removed: false } as const;
  const undecided = parts.map((part) => ({ ...part, ...blank, cases: [], checks: [] }));
  return {
    plan,
    everyCase: plan.experiment,
    fingerprint: hashValue([files, cases.map((each) => [each.id, caseFingerprint(each)])]),
    newState: () => ({ files, links: null }),
    workload: workloadOf(plan, settings, { cases: cases.length, parts, size: { before } }, documents),
    unmeasured: findingOf({ verdict: null, reason: null, proof: null, parts: undecided }, []),
    async begin(current, state, { ask, more }) {
      const lost = current.filter(({ arms }) => arms.with.measured === 0);
      if (lost.length > 0) throw new Stopped(whyUnknown(lost));
      if (!state.links) {
        const reply = await ask(linksQuestion(documents, current));
        if (typeof reply === 'string')
          throw new Stopped({ message: `The links are malformed: ${reply}.`, from_api: false });
        state.links = verifyLinks(reply, parts, documents, current);
      }
      const { checks } = state.links;
      const linked = documents.flatMap((document) =>
        parts.flatMap((part, at) =>
          part.file === document.path ? link(part, checks[at] ?? [], document, subject, current) : [],
        ),
      );
      return trimStrategy({ ...settings, parts: linked, current, more, findingOf: (each) => findingOf(each, current) });
    },
    edit(indexes) {
      const edited = without(documents, parts, indexes);
      // In a file with none, a rule that comes to stand first would open one.
      const headers = (all: Document[]): string => hashValue(all.map(({ text }) => parseDefinition(text).header));
      return headers(edited) === headers(documents) ? changesBetween(documents, edited) : rejection('invalid');
    },
    changesFor: (indexes) => changesBetween(documents, without(documents, parts, indexes)),
    notes: ({ links }) =>
      links?.dropped ? [`Dropped ${plural(links.dropped, 'link')} whose quote, case or check was not found.`] : [],
  };
}

const isRemoved = ({ removed }: { removed: boolean }): boolean => removed;

/** A case covers only what its trials had before them. Without that rule, a file that nobody opens would all be redundant. */
function link(
  part: Part,
  claimed: CheckRef[],
  document: Document,
  subject: Subject,
  current: CaseResult[],
): LinkedPart {
  const { plugin, skill } = subject;
  const caseOf = (check: CheckRef): CaseResult[] => current.filter(({ id }) => id === check.case);
  const isHard = (check: CheckRef): boolean =>
    caseOf(check).some(({ graders }) => graders.some(({ name, hard }) => hard && name === check.check));
  const wasShown = ({ arms, skill_files }: CaseResult): boolean =>
    document.file === skill.file
      ? 2 * arms.with.trials.filter((trial) => loadedSkill(trial, skill.name)).length >= arms.with.measured
      : (skill_files?.read.includes(relativePath(plugin.root, document.file)) ?? false);
  const checks = claimed.filter((check) => isHard(check) || caseOf(check).some(wasShown));
  const uncovered = checks.length > 0 ? null : claimed.length > 0 ? 'not-read' : 'no-check';
  const reason = holdsShell(part, document) ? 'inline-shell' : checks.some(isHard) ? 'hard-check' : uncovered;
  return { ...part, checks, reason };
}

/** The links are not known yet. At most every case covers every part, and is followed to its limit. Simulation gives three trials a part. */
function workloadOf(plan: Plan, settings: TrimSettings, details: Trim['forecast'], documents: Document[]) {
  const { cases } = plan.experiment;
  const [looks, parts] = [proofLooks(cases.length, settings.minDelta), details.parts.length];
  const rounds = mostRounds(parts, settings.rounds);
  const work = (candidates: number, search: number, proof: (planned: (typeof cases)[number]) => number) => ({
    candidates,
    questions: 1,
    trials: times(cases, (each) => search + 2 * proof(each) - Math.min(proof(each), each.settings.runs)),
  });
  const input_tokens = 1000 * cases.length + sum(documents.map(({ text }) => estimatedTokens(text)));
  return {
    most: work(rounds, (Math.min(rounds, parts) + 2) * RUNS.most, (each) => Math.max(mostStaged(each), ...looks)),
    likely: () => work(rounds, 1 + (3 * parts) / cases.length, () => looks[1] ?? looks[0] ?? 0),
    proposal: { model: settings.proposerModel, input_tokens, output_tokens: 1000 + 120 * parts },
    notes: [],
    details,
  } satisfies Workload<Trim['forecast']>;
}
