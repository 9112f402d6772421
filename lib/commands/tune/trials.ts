import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Plugin } from '../../model/plugin.ts';
import { anyFired, type Failure, failure } from '../../model/trial.ts';
import type { TuneSettings } from '../../model/tuning.ts';
import type { CaseRun } from '../../engine/scheduler.ts';
import { install } from '../../workspace/stage.ts';
import { relativePath } from '../../system/paths.ts';
import { readPlugin } from '../../target/plugin.ts';
import type { OpenRun } from '../run.ts';
import { oneLine, withDescription } from './edit.ts';
import type { Tunable } from './load.ts';
import { proposalQuestion, proposalSchema } from './proposal.ts';
import type { Lesson, Measured } from './search.ts';
import type { TuneProbe } from './splits.ts';

const ASKS_PER_PROPOSAL = 2;

/** What a search spends: trials through the run's own runner, and proposals on the run's account. */
export class TuneTrials {
  /** Why the last measurement or proposal gave nothing. */
  failure: Failure | null = null;
  readonly #tunable: Tunable;
  readonly #open: OpenRun;
  readonly #copies = new Map<string, Plugin>();

  constructor(tunable: Tunable, open: OpenRun) {
    this.#tunable = tunable;
    this.#open = open;
  }

  async measure(description: string, probes: TuneProbe[]): Promise<Measured[] | null> {
    const runs = await Promise.all(probes.map(({ id }) => this.#runOf(id, description)));
    await this.#open.runner.fill(runs);
    const failures = runs.flatMap(({ blocked, arms }) =>
      blocked ? [failure('not-loaded', blocked.reason)] : (arms[0]?.trials.flatMap((each) => each.failure ?? []) ?? []),
    );
    this.failure = failures.find(({ kind }) => kind !== 'not-run') ?? failures[0] ?? null;
    if (this.failure) return null;
    return probes.map((probe, index) => {
      const trials = runs[index]?.arms[0]?.trials ?? [];
      const fired = trials.filter(({ trial }) => anyFired(trial?.skills ?? [], [this.#tunable.skill.name], true));
      return { ...probe, fired: fired.length / trials.length };
    });
  }

  async propose(lessons: Lesson[], { proposerModel, maxChars }: TuneSettings): Promise<string | null> {
    const { runner } = this.#open;
    const { plugin, skill } = this.#tunable;
    const question = proposalQuestion({ plugin, skill, lessons, maxChars, model: await runner.pin(proposerModel) });
    for (let asked = 0; asked < ASKS_PER_PROPOSAL && runner.brake.mayStart(); asked++) {
      const answer = await runner.grading.ask(question);
      const proposal = proposalSchema.safeParse(answer.value).data;
      if (proposal) return oneLine(proposal.description);
      this.failure = answer.failure ?? failure('judge', 'The model did not reply with a description.');
    }
    return null;
  }

  async #runOf(id: string, description: string): Promise<CaseRun> {
    const { current, planned } = this.#tunable;
    const { cases, runner } = this.#open;
    const probe = planned.get(id);
    if (!probe) throw new Error(`The probe ${id} was not planned.`);
    if (description === current) return cases.find((run) => run.planned === probe) ?? runner.open(probe);
    const plugin = this.#copyWith(description);
    return runner.open({ ...probe, arms: probe.arms.map((arm) => ({ ...arm, plugin })) });
  }

  /** It holds the same bytes as the target will after `--apply`, so `evaluate` then reuses its trials. */
  #copyWith(description: string): Plugin {
    const known = this.#copies.get(description);
    if (known) return known;
    const { plugin, skill, content } = this.#tunable;
    const { stagedOf, scratch } = this.#open.context;
    const edited = withDescription(content, description);
    if (!edited) throw new Error('An unusable description reached a trial.');
    const { root } = install(stagedOf(plugin), scratch.newFolder());
    writeFileSync(join(root, relativePath(plugin.root, skill.file)), edited);
    const copy = { ...readPlugin(root, plugin.kind), name: plugin.name };
    this.#copies.set(description, copy);
    return copy;
  }
}
