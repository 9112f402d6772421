import { readFileSync } from 'node:fs';
import { basename } from 'node:path';
import { openResources } from '../../engine/resources.ts';
import type { Case } from '../../model/case.ts';
import type { PlannedCase } from '../../model/experiment.ts';
import type { Skill } from '../../model/plugin.ts';
import { refuse } from '../../model/problem.ts';
import type { Scorecard } from '../../model/scorecard.ts';
import { rejection, type SearchOutcome } from '../../model/search.ts';
import { failure } from '../../model/trial.ts';
import {
  type TuneRejection,
  type TuneSettings,
  type Tuning,
  tuneStateSchema,
  tuningSchema,
} from '../../model/tuning.ts';
import { WITH } from '../../plan/arms.ts';
import { heldOutLimits, splitProbes, type TuneProbe } from '../../plan/probe-splits.ts';
import { distinct, probesFor, unsplit } from '../../plan/tune-probes.ts';
import type { CommandContext } from '../../runs/context.ts';
import type { Plan } from '../../runs/plan.ts';
import { labSetup } from '../../runs/run.ts';
import { hashValue } from '../../system/hash.ts';
import { currentRedactor } from '../../system/redactor.ts';
import type { FileChange } from '../apply.ts';
import { likelyCandidates, mostStaged, roundsToProve, staged, times, type Work } from '../forecast.ts';
import type { Search, SearchKind } from '../kind.ts';
import type { Subject } from '../load.ts';
import { Stopped } from '../loop.ts';
import { stopCause } from '../scores.ts';
import { oneLine, withDescription } from './edit.ts';
import { proposalQuestion } from './proposal.ts';
import { nothingFound, tuneStrategy } from './strategy.ts';

interface Tune {
  settings: TuneSettings;
  state: object;
  proposal: string;
  rejection: TuneRejection;
  edits: string;
  finding: Omit<Tuning, keyof SearchOutcome>;
  forecast: Pick<Tuning, 'probes'>;
}

/** Rewords the skill's description, so that it loads when it should. */
export const TUNE: SearchKind<Tune> = {
  name: 'tune',
  stateSchema: tuneStateSchema,
  outcomeSchema: tuningSchema,
  inputs: 'The description or the probes',
  load,
  // How to word a description is for the probes to settle, and one that is cut short is a reason to tune it.
  tolerates: ({ impact, code }) => impact !== 'broken' || code === 'DESCRIPTION_CUT',
  offerOf: ({ description }) => description,
  changesFor(description, { skill }, { settings, proposals }, { attempts }) {
    // A result is stored without its secrets, and the state with them.
    if (![...settings.candidates, ...proposals].includes(description)) return { kind: 'secret-missing' };
    const changes = changesTo(skill, readFileSync(skill.file), description);
    const isSame = currentRedactor().text(oneLine(skill.description ?? '')) === attempts[0]?.description;
    return isSame && changes.length > 0
      ? changes
      : { kind: 'skill-changed', path: basename(skill.file), when: 'since' };
  },
};

async function load(subject: Subject, settings: TuneSettings, context: CommandContext): Promise<Search<Tune>> {
  const { plugin, skill } = subject;
  const { candidates, maxChars, proposerModel } = settings;
  const content = readFileSync(skill.file);
  checkTunable(skill, content, settings);
  const description = oneLine(skill.description ?? '');
  const selected = subject.select((all) => probesFor(all, skill));
  const cases = distinct(selected, skill);
  const probes = splitProbes(
    cases.flatMap((each) => unsplit(each, skill)),
    skill.name,
  );
  const heldOut = probes.filter(({ split }) => split === 'held-out');
  const isHeldOut = ({ id }: Case): boolean => heldOut.some((probe) => probe.id === id);
  const plan = await subject.plan(cases.filter((each) => !isHeldOut(each)));
  const confirmation = [...plan.replan(cases.filter(isHeldOut), [WITH]).cases];
  const unmeasured = nothingFound(probes);
  const isByAuthor = candidates.length > 0;
  const rounds = candidates.length || settings.rounds;
  const work = (count: number, proof: PlannedCase[]): Work => ({
    candidates: count,
    trials: [...times(plan.experiment.cases, (each) => count * each.settings.runs), ...proof],
  });
  return {
    plan,
    everyCase: { cases: [...plan.experiment.cases, ...confirmation] },
    fingerprint: hashValue([description, probes]),
    newState: () => ({}),
    workload: {
      most: work(
        rounds,
        times(confirmation, (each) => 2 * mostStaged(each)),
      ),
      likely(known) {
        const isRight = ({ id, split }: TuneProbe): boolean =>
          split !== 'train' || known.some((each) => each.id === id && each.arms.with.score === 1);
        if (!isByAuthor && probes.every(isRight)) return work(0, []);
        // Only the probes that change add to a proof, and about half of them are taken to.
        const proof = staged(confirmation, plan, roundsToProve(Math.ceil(confirmation.length / 2)));
        return work(isByAuthor ? rounds : likelyCandidates(rounds), proof);
      },
      proposal: isByAuthor ? null : { model: proposerModel, input_tokens: 2000, output_tokens: 500 },
      notes: heldOutLimits(probes),
      details: { probes: unmeasured.probes },
    },
    checkHost: () => refuseUnlistedDescriptions(plan, context),
    unmeasured,
    begin(current) {
      const strategy = tuneStrategy({ skill: skill.name, description, probes, current, rounds, isByAuthor });
      return {
        ...strategy,
        async propose(earlier, ask) {
          const given = candidates[earlier.length];
          if (given !== undefined) return given;
          const reply = await ask(proposalQuestion({ plugin, skill, lessons: strategy.lessons(earlier), maxChars }));
          if (typeof reply !== 'string') return oneLine(reply.description);
          throw new Stopped(stopCause(failure('judge', 'The model did not reply with a description.')));
        },
      };
    },
    edit(proposal) {
      if (proposal === description) return rejection('repeated');
      if ([...proposal].length > maxChars) return rejection('too-long');
      const changes = changesTo(skill, content, proposal);
      return changes.length > 0 ? changes : rejection('unusable');
    },
    changesFor: (offered) => changesTo(skill, content, offered),
    notes: (_, card) => listingNotes(card, skill.name),
  };
}

/** Empty if the description would not load. */
function changesTo({ file }: Skill, before: Buffer, description: string): FileChange[] {
  const after = withDescription(before, description);
  return after ? [{ file, before, after }] : [];
}

function checkTunable(skill: Skill, content: Buffer, { candidates, maxChars }: TuneSettings): void {
  const place = { file: skill.file };
  if (skill.hidden) {
    const message = `${skill.name} has \`disable-model-invocation\`, so no description can make the model choose it.`;
    refuse('TUNE_HIDDEN', place, message, 'Remove that setting first.');
  }
  if (!skill.description || !withDescription(content, 'Another description.')) {
    const message = 'Claude Code cannot read a whole description from this frontmatter, so there is nothing to tune.';
    refuse('TUNE_FRONTMATTER', place, message, 'Fix it first: `skill-lab validate` says how.');
  }
  for (const candidate of candidates) {
    const { length } = [...candidate];
    const tooLong = `A --candidate has ${length} characters, and the limit is ${maxChars}.`;
    if (length > maxChars) refuse('USAGE', null, tooLong, 'Shorten it, or raise --max-chars.');
    if (!withDescription(content, candidate))
      refuse('USAGE', null, 'A --candidate is empty, or holds "---", which would end the frontmatter.', 'Reword it.');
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

/** No description can do better than another where the model is shown none. One free session tells. */
async function refuseUnlistedDescriptions(plan: Plan, context: CommandContext): Promise<void> {
  const [planned] = plan.experiment.cases;
  const arm = planned?.arms[0];
  if (!plan.host.mayOmitDescriptions || !planned || !arm) return;
  await using resources = await openResources(labSetup(plan, context));
  const { model } = await resources.connection.identify(planned.settings.model);
  const descriptions = Object.values(
    (await resources.connection.listing({ planned, arm, model, isolation: plan.isolation })) ?? {},
  );
  if (descriptions.length === 0 || descriptions.some(Boolean)) return;
  const message = `Codex shows ${model} only the names of skills, so no description can change its choice.`;
  refuse('TUNE_NAMES_ONLY', null, message, 'Tune it on Claude Code, or try another name with `skill-lab evaluate`.');
}
