import type { Scorecard } from '../model/scorecard.ts';
import type { SuiteQuality } from '../model/suite-quality.ts';
import { groupBy } from '../stats/summary.ts';
import { excerpt, plural } from '../system/text.ts';
import { firstLines, firstOf } from './format.ts';
import type { Attention, Item } from './items.ts';

const ASSERTIONS_SHOWN = 20;
const CASES_SHOWN = 3;
const FILES_SHOWN = 4;

/** At most one item for each finding. The scorecard has the whole lists. A skill that never loaded proves nothing of its cases. */
export function suiteQualityList(card: Scorecard, names: Map<string, string>, unloaded: Set<string>): Attention[] {
  const { suite_quality: quality, cases, stop } = card;
  if (!quality || stop) return [];
  const byId = new Map(cases.map((each) => [each.id, each]));
  const counted: string[] = [];
  const line = (all: SuiteQuality['never_pass'], finding: string, brief: string, advice: string): Item[] => {
    const found = all.filter((each) => !unloaded.has(each.case));
    if (found.length === 0) return [];
    const about = found.map((each) => ({ id: each.case, name: names.get(each.case) ?? each.case }));
    const checks = groupBy(found, ({ text }) => text).map((same) => {
      const where = same.map((each) => names.get(each.case) ?? each.case);
      return `"${excerpt(same[0].text, 100)}" (${firstOf(where, CASES_SHOWN)})`;
    });
    const share = `${found.length} of ${plural(quality.assertions, 'assertion')}`;
    counted.push(`${counted.length > 0 ? found.length : share} ${brief}`);
    return [{ text: `${share} ${finding}. ${advice}`, about, details: firstLines(checks, ASSERTIONS_SHOWN) }];
  };
  // Other lists name a case with no gain at all, and one that failed whole in its only trial.
  const saysMore = quality.pass_without.some((each) => !byId.get(each.case)?.no_gain);
  const standsOut = quality.never_pass.some((each) => {
    const arm = byId.get(each.case)?.arms.with;
    return arm && (arm.measured > 1 || arm.score !== 0);
  });
  const several = new Set(cases.map(({ target }) => target)).size > 1;
  const files = quality.unread_files.map(({ target, path }) => (several ? `${target}:${path}` : path));
  const unread = firstOf(files, FILES_SHOWN);
  const certain = quality.unread_files.every((each) => each.certain);
  const neverRead = certain
    ? `No trial read ${unread}.`
    : `No trial was seen to read ${unread}, though a command or hook may have.`;
  const items = [
    ...line(
      saysMore ? quality.pass_without : [],
      'passed without the target too',
      'pass without it too',
      'Ask for what only it does.',
    ),
    ...line(
      standsOut ? quality.never_pass : [],
      'passed in no trial',
      'never passed',
      'Check that what is asked is possible.',
    ),
    ...(files.length > 0 ? [{ text: neverRead }] : []),
  ];
  const brief = [counted.length > 0 && `${counted.join(', and ')}.`, files.length > 0 && certain && neverRead]
    .filter(Boolean)
    .join(' ');
  const short = brief ? [{ text: brief }] : [];
  return items.length > 0 ? [{ title: 'The suite itself', items, short }] : [];
}
