import type { Lab } from '../../engine/lab.ts';
import type { Experiment } from '../../model/experiment.ts';
import { anyFired, type Failure, failure } from '../../model/trial.ts';
import type { TuneSettings } from '../../model/tuning.ts';
import { WITH } from '../../plan/arms.ts';
import type { TuneProbe } from '../../plan/probe-splits.ts';
import { askForProposal } from '../proposer.ts';
import { oneLine, withDescription } from './edit.ts';
import type { Tunable } from './load.ts';
import { proposalQuestion } from './proposal.ts';
import type { FiringRate, PastAttempt } from './search.ts';

/** What a search spends: an experiment for each description, and proposals on the run's account. */
export class TuneTrials {
  /** Why the last measurement or proposal gave nothing. */
  failure: Failure | null = null;
  readonly #tunable: Tunable;
  readonly #lab: Lab;
  /** By description, every probe as it is put to that version. */
  readonly #experiments = new Map<string, Experiment>();

  constructor(tunable: Tunable, lab: Lab) {
    this.#tunable = tunable;
    this.#lab = lab;
    this.#experiments.set(tunable.current, tunable.everyProbe);
  }

  async measure(description: string, probes: TuneProbe[]): Promise<FiringRate[] | null> {
    const { cases: all } = this.#experimentOf(description);
    const { cases } = await this.#lab.measure({
      cases: probes.flatMap(({ id }) => all.filter((each) => each.case.id === id)),
    });
    const failures = cases.flatMap(({ blocked, arms }) =>
      blocked ? [failure('not-loaded', blocked.reason)] : (arms[0]?.trials.flatMap((each) => each.failure ?? []) ?? []),
    );
    this.failure = failures.find(({ kind }) => kind !== 'not-run') ?? failures[0] ?? null;
    if (this.failure) return null;
    return probes.map((probe, index) => {
      const trials = cases[index]?.arms[0]?.trials ?? [];
      const fired = trials.filter(({ trial }) => anyFired(trial?.skills ?? [], [this.#tunable.skill.name], true));
      return { ...probe, fired: fired.length / trials.length };
    });
  }

  async propose(lessons: PastAttempt[], { proposerModel, maxChars }: TuneSettings): Promise<string | null> {
    const { plugin, skill } = this.#tunable;
    const reply = await askForProposal(
      this.#lab,
      proposerModel,
      proposalQuestion({ plugin, skill, lessons, maxChars }),
    );
    if ('proposal' in reply) return oneLine(reply.proposal.description);
    this.failure = 'failure' in reply ? reply.failure : failure('judge', 'The model did not reply with a description.');
    return null;
  }

  /** A candidate holds the same bytes as the target will after `--apply`, so `evaluate` then reuses its trials. */
  #experimentOf(description: string): Experiment {
    const known = this.#experiments.get(description);
    if (known) return known;
    const { plugin, skill, content, plan, everyProbe } = this.#tunable;
    const edited = withDescription(content, description);
    if (!edited) throw new Error('An unusable description reached a trial.');
    const loads = new Map([[plugin, this.#lab.edited(plugin, { [skill.file]: edited })]]);
    const experiment = plan.replan(
      everyProbe.cases.map((each) => each.case),
      [{ ...WITH, name: 'candidate', loads }],
    );
    this.#experiments.set(description, experiment);
    return experiment;
  }
}
