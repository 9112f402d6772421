import type { Scorecard } from '../model/scorecard.ts';
import type { SuiteQuality } from '../model/suite-quality.ts';
import { excerpt, plural } from '../system/text.ts';
import type { Attention } from './attention.ts';

const ASSERTIONS_SHOWN = 2;
const FILES_SHOWN = 4;

function firstOf(names: string[], count: number): string {
  return names.slice(0, count).join(', ') + (names.length > count ? ` and ${names.length - count} more` : '');
}

/** At most one line for each finding. The scorecard has the whole lists. */
export function suiteQualityList({ suite_quality: quality, cases, stop }: Scorecard): Attention[] {
  if (!quality || stop) return [];
  const byId = new Map(cases.map((each) => [each.id, each]));
  const line = (found: SuiteQuality['never_pass'], finding: string, advice: string): string[] => {
    const names = found.map(
      (each) => `"${excerpt(each.text, 50)}" (${excerpt(byId.get(each.case)?.name ?? each.case, 40)})`,
    );
    const share = `${found.length} of ${plural(quality.assertions, 'assertion')}`;
    return found.length > 0 ? [`${share} ${finding}: ${firstOf(names, ASSERTIONS_SHOWN)}. ${advice}`] : [];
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
  const lines = [
    ...line(saysMore ? quality.pass_without : [], 'passed without the target too', 'Ask for what only it does.'),
    ...line(standsOut ? quality.never_pass : [], 'passed in no trial', 'Check that what is asked is possible.'),
    ...(files.length === 0
      ? []
      : quality.unread_files.every(({ certain }) => certain)
        ? [`No trial read ${unread}.`]
        : [`No trial was seen to read ${unread}, though a command or hook may have.`]),
  ];
  return lines.length > 0 ? [{ title: 'The suite itself', items: lines.map((text) => ({ text })) }] : [];
}
