import type { CaseResult, TrialResult } from '../model/case-result.ts';
import { firstOfEach, groupBy } from '../stats/summary.ts';
import { firstOf } from './format.ts';

export type ArmName = keyof CaseResult['arms'];

/** A case that an item is about, so that a page can link to it. */
export interface Mention {
  id: string;
  name: string;
  /** The first trial that shows it, where one does. `id` is null if that trial never started. */
  trial?: { arm: ArmName; repeat: number; id: string | null };
}

export interface Item {
  /** The whole item. Of many cases it names the first few. */
  text: string;
  /** Every case that it is about. */
  about?: Mention[];
  /** Where `text` is the cases' names and then what is said of them, that second part. */
  said?: string;
  details?: string[];
  /** What to do about it, and the command that does it. */
  advice?: string;
  command?: string;
}

/** A list of things that need the author's attention. Every kind of report shows the same lists. */
export interface Attention {
  title: string;
  items: Item[];
  /** What a short report shows in their place; empty for nothing. Absent, it shows the first few. */
  short?: Item[];
}

export type Mentioner = (result: CaseResult, at?: PlacedTrial) => Mention;

export interface PlacedTrial {
  arm: ArmName;
  trial: TrialResult;
}

/** Something that is said of a case, and the trial that shows it. */
export type Remark = string | { said: string; at?: PlacedTrial };

const NAMES_SHOWN = 4;

export function mentioner(names: Map<string, string>): Mentioner {
  return ({ id }, at) => ({
    id,
    name: names.get(id) ?? id,
    ...(at ? { trial: { arm: at.arm, repeat: at.trial.repeat, id: at.trial.id } } : {}),
  });
}

export function placedTrials({ arms }: CaseResult): PlacedTrial[] {
  return Object.entries(arms).flatMap(
    ([arm, each]) => each?.trials.map((trial) => ({ arm: arm as ArmName, trial })) ?? [],
  );
}

export function namesIn(about: Mention[]): string {
  return firstOf(
    about.map(({ name }) => name),
    about.length > NAMES_SHOWN ? NAMES_SHOWN - 1 : NAMES_SHOWN,
  );
}

/** One item about several cases. Of a case's mentions the first is kept. */
export function itemAbout(mentions: Mention[], said?: string): Item {
  const about = firstOfEach(mentions, ({ id }) => id);
  return said ? { text: `${namesIn(about)}: ${said}`, about, said } : { text: namesIn(about), about };
}

/** Joins the cases of which the same thing is said. */
export function grouped(cases: CaseResult[], mention: Mentioner, say: (each: CaseResult) => Remark[]): Item[] {
  const remarks = cases.flatMap((each) =>
    say(each).map((remark) =>
      typeof remark === 'string'
        ? { said: remark, about: mention(each) }
        : { said: remark.said, about: mention(each, remark.at) },
    ),
  );
  return groupBy(remarks, ({ said }) => said).map((same) =>
    itemAbout(
      same.map(({ about }) => about),
      same[0].said,
    ),
  );
}

/** For a short report: the cases of these items by name alone. */
export function namesOnly(items: Item[]): Item[] {
  return items.length > 0 ? [itemAbout(items.flatMap(({ about = [] }) => about))] : [];
}

/** A command that is the next step is printed there alone. */
export function withoutCommand(list: Attention, command: string | null): Attention {
  const items = list.items.map((item) => (item.command === command ? { ...item, command: undefined } : item));
  return { ...list, items };
}
