// What a kind of search must give. Everything else is in `run.ts` and `loop.ts`.

import type * as z from 'zod';
import type { CaseResult } from '../model/case-result.ts';
import type { Experiment } from '../model/experiment.ts';
import type { NotApplied } from '../model/reason.ts';
import type { Scorecard } from '../model/scorecard.ts';
import type { Rejection, SearchOutcome, SearchSettings, SearchState } from '../model/search.ts';
import type { CommandContext } from '../runs/context.ts';
import type { Plan } from '../runs/plan.ts';
import type { Pool } from '../store/pool.ts';
import type { LocatedSkill } from '../target/locate-skill.ts';
import type { RuleViolation } from '../validate/rules/table.ts';
import type { FileChange } from './apply.ts';
import type { Workload } from './forecast.ts';
import type { Subject } from './load.ts';
import type { Attempt, Strategy, Trials } from './loop.ts';
import type { Proposer } from './proposer.ts';

export interface KindTypes {
  settings: SearchSettings;
  /** What it keeps for `--resume`, beyond what every search does. */
  state: object;
  proposal: unknown;
  /** Its own reasons to reject a candidate. */
  rejection: string;
  /** The change on offer. */
  edits: unknown;
  /** Its own fields of the result, and of the forecast. */
  finding: { verdict: string | null };
  forecast: object;
}

export type KindState<T extends KindTypes> = SearchState<T['settings'], T['proposal'], T['edits']> & T['state'];
export type KindOutcome<T extends KindTypes> = SearchOutcome & T['finding'];

export interface SearchKind<T extends KindTypes> {
  /** The command. */
  name: string;
  stateSchema: z.ZodType<KindState<T>>;
  outcomeSchema: z.ZodType<KindOutcome<T>>;
  /** Names what the fingerprint covers. */
  inputs: string;
  load(subject: Subject, settings: T['settings'], context: CommandContext): Promise<Search<T>>;
  /** The findings of `validate` that neither stop the search nor reject a candidate. */
  tolerates(violation: RuleViolation): boolean;
  /** Null unless fresh trials proved it, since `--apply` writes whatever is on offer. */
  offerOf(finding: T['finding']): T['edits'] | null;
  /** Makes the edits on offer to the files as they are now, unless those have changed since the search. */
  changesFor(
    edits: T['edits'],
    skill: LocatedSkill,
    state: KindState<T>,
    finding: T['finding'],
  ): FileChange[] | NotApplied;
}

/** A search that is ready to start, or to be described. */
export interface Search<T extends KindTypes> {
  /** Its experiment is the current version on the cases that are measured first. That gives the run its scorecard. */
  plan: Plan;
  /** The current version on every case that the search may run. */
  everyCase: Experiment;
  fingerprint: string;
  newState(): T['state'];
  workload: Workload<T['forecast']>;
  /** Refuses, at no cost, a host on which the search could find nothing. */
  checkHost?(): Promise<void>;
  /** The finding if the current version cannot be measured. */
  unmeasured: T['finding'];
  /** May add to the state, which is then stored. `more` gives further trials of the current version. */
  begin(
    current: CaseResult[],
    state: KindState<T>,
    means: { pool: Pool; ask: Proposer; more: Trials },
  ): Steps<T> | Promise<Steps<T>>;
  edit(proposal: T['proposal']): FileChange[] | Rejection<T['rejection']>;
  /** The edits on offer, made to the files as the search found them. */
  changesFor(edits: T['edits']): FileChange[];
  notes(state: KindState<T>, card: Scorecard): string[];
}

export interface Steps<T extends KindTypes> extends Strategy<T['proposal'], T['rejection'], T['finding']> {
  /** It need not ask a model. */
  propose(earlier: Attempt<T['proposal'], T['rejection']>[], ask: Proposer): Promise<T['proposal']>;
}
