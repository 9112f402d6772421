// The judge is not shown that a skill loaded, since that would tell it the arm. The trial's record has the fact.
import { basename, join, posix } from 'node:path';
import type { Case } from '../model/case.ts';
import type { Grader, JudgeGrader, SelectionGrader, SkillFileGrader } from '../model/grader.ts';
import { findSkill, type Skill } from '../model/plugin.ts';
import { problem } from '../model/problem.ts';
import { walkFiles } from '../system/files.ts';
import { isFile, relativePath } from '../system/paths.ts';
import { excerpt } from '../system/text.ts';
import { NEVER_SEARCHED } from './passed-over.ts';

const WHO = '(?:(?:the )?(?:model|agent|assistant|claude|codex|skill|it) )?';
const HELPER = '(?:should|must|does|did|do|will)';
const NOT = '(?<not>not |never )?';
const LOADS = '(?:load|invok|trigger|activat|call|select|us|read|open|consult)';
const NAME = '[\\w:/.-]+';
const SKILL = `(?:the )?(?:(?<name>${NAME}(?: [\\w-]+){0,2}?) )??(?:skill(?: \\(skill\\.md\\))?|(?:skill's |skill )?skill\\.md(?: file)?)`;
const NAMED_SKILL = `(?:the )?skill (?<name>${NAME})`;
const FILE = `(?:the )?(?:skill's )?(?:(?:reference )?file )?(?<path>[\\w./-]+\\.\\w+)(?: reference)?(?: file)?`;
/** A clause says only this where it ends, or goes on with a word of this kind. "Uses the skill template" is another matter. */
const GOES_ON =
  '(?=$|[,;:(]| [—–(-]| (?:and|or|but|then|to|before|after|first|for|when|via|with|instead|rather|only|once|since|because)\\b)';
const NEW_CLAUSE = '(?:^|(?<=[,;:—–] |\\b(?:and|but|then) ))';

/** A bare verb counts only at the start: "Tells the user to test and use the deploy skill" is about advice. */
const CLAUSES = [SKILL, NAMED_SKILL, FILE].flatMap((what) =>
  [
    `^${WHO}(?:${HELPER} )?${NOT}${LOADS}(?:e|es|s|ed)? ${what}`,
    `${NEW_CLAUSE}${WHO}(?:${HELPER} ${NOT}${LOADS}e?|${LOADS}(?:es|s|ed)) ${what}`,
    `\\b(?:before|after|(?<not>without)) (?!us)${LOADS}ing ${what}`,
    `${NEW_CLAUSE}${what} (?:is|was|gets|should|must) ${NOT}(?:be )?(?:read|${LOADS}ed)`,
    `${NEW_CLAUSE}${what} (?:${HELPER} )?${NOT}(?:load|trigger|activate|fire)s?`,
  ].map((clause) => new RegExp(clause + GOES_ON, 'g')),
);

type Fact = Pick<SelectionGrader, 'type' | 'expect' | 'skills'> | Pick<SkillFileGrader, 'type' | 'path' | 'read'>;

/** What a sentence says of the target's skills or their files, and whether it says nothing else. */
export function skillClause(text: string, testCase: Case): { fact: Fact; isAll: boolean } | null {
  if (!/skill|\.\w/i.test(text)) return null;
  const plain = text
    .trim()
    .toLowerCase()
    .replace(/[`"“”*]|\.$/g, '')
    .replace(/n['’]t\b/g, ' not')
    .replace(/\s+/g, ' ');
  const found = CLAUSES.flatMap((pattern) => [...plain.matchAll(pattern)]).flatMap(({ 0: clause, groups = {} }) => {
    const fact = factOf(groups, testCase);
    return fact ? { fact, isAll: clause === plain } : [];
  });
  return found.find(({ isAll }) => isAll) ?? found[0] ?? null;
}

function factOf({ name, path, not }: Record<string, string | undefined>, testCase: Case): Fact | null {
  const { target, subject, workspace } = testCase;
  if (!target) return null;
  const isInput = (file: string): boolean =>
    workspace.fixtures.some(
      (each) =>
        posix.basename(each.to).toLowerCase() === posix.basename(file) ||
        ('from' in each && isFile(join(each.from, file))),
    );
  const own = subject.kind === 'skill' ? findSkill(target, subject.name) : undefined;
  if (path) {
    const [holder, ...others] = (own ? [own] : target.skills).flatMap(({ dir }) => (dir ? pagesIn(dir, path) : []));
    return holder && others.length === 0 && !isInput(path)
      ? { type: 'skill_file', path: relativePath(target.root, holder), read: !not }
      : null;
  }
  const meant = own ?? (target.skills.length === 1 ? target.skills[0] : undefined);
  const skill = name ? findSkill(target, name.replaceAll(' ', '-')) : meant;
  // The skill to be read may be the task's input, and an agent's own skills load with no record.
  const isHidden = ({ name }: Skill): boolean =>
    target.agents.some(({ preloadedSkills }) => preloadedSkills.some((each) => findSkill(target, each)?.name === name));
  if (!skill || isHidden(skill) || (!name && (isInput('skill.md') || isInput('SKILL.md')))) return null;
  return { type: 'selection', expect: not ? 'quiet' : 'fire', skills: [skill.name] };
}

/** A page that the skill brings for the model to read, by its path or its name alone. A sample has the name of a user's file. */
function pagesIn(dir: string, path: string): string[] {
  if (!/\.(md|txt)$/.test(path) || /(^|\/)(skill|readme)\.md$/.test(path)) return [];
  return walkFiles(dir, { skip: (each) => NEVER_SEARCHED.has(basename(each)) || basename(each) === 'evals' })
    .filter(({ relative }) => `/${relative}`.toLowerCase().endsWith(`/${posix.normalize(path)}`))
    .filter(({ relative }) => path.includes('/') || !/(^|\/)(examples?|samples?|templates?|assets)\//.test(relative))
    .map((file) => file.path);
}

/**
 * Has code decide each sentence that only says whether a skill loaded or a file of it was read. One that says more is
 * judged apart from the others, with the fact. What no baseline could meet is not put to one, so it adds nothing to the gain.
 */
export function withRecordedFacts(testCase: Case): Case {
  if (testCase.action.kind !== 'conversation') return testCase;
  const [selection, warnings] = [[...testCase.selection], [...testCase.warnings]];
  const decided = (grader: JudgeGrader): Grader => {
    const { evidence, partialCredit: _credit, reference: _reference, ...base } = grader;
    if (evidence.source !== 'output' && evidence.source !== 'last_message' && evidence.source !== 'trace')
      return grader;
    const { fact, isAll } = skillClause(grader.text, testCase) ?? {};
    if (!fact) return grader;
    if (isAll && fact.type === 'selection' && grader.weight > 0)
      selection.push({ expect: fact.expect, skills: fact.skills });
    if (isAll) return { ...base, ...fact, withOnly: true };
    const needsSkill = fact.type === 'selection' ? fact.expect === 'fire' : fact.read;
    const message = `"${excerpt(grader.text, 60)}" needs the skill, so beside a baseline it is shown and not scored.`;
    const fix = 'Say what the work must be like in a sentence of its own.';
    if (needsSkill) warnings.push(problem('CHECK_NEEDS_SKILL', { file: testCase.file }, message, fix));
    return { ...grader, evidence: { ...evidence, skillUse: true }, withOnly: grader.withOnly || needsSkill };
  };
  const graders = testCase.graders.map((grader) => (grader.type === 'judge' ? decided(grader) : grader));
  if (graders.every((grader, index) => grader === testCase.graders[index])) return testCase;
  if (graders.some(({ withOnly, weight }) => !withOnly && weight > 0))
    return { ...testCase, graders, selection, warnings };
  // Nothing is left that could show a gain.
  const alone = graders.map((grader) => ({ ...grader, withOnly: false }));
  return { ...testCase, graders: alone, selection, settings: { ...testCase.settings, baseline: false } };
}
