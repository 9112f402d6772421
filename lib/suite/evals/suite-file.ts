import { basename, dirname, join } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import type { Case, Subject } from '../../model/case.ts';
import { findSkill, type Plugin } from '../../model/plugin.ts';
import { gathering, type Problem, problem, refuse } from '../../model/problem.ts';
import { repositoryRoot } from '../../system/git.ts';
import { isWithin } from '../../system/paths.ts';
import { closest, excerpt } from '../../system/text.ts';
import { readData } from '../data-file.ts';
import { Field, simpleKey } from '../field.ts';
import { idInSkill, type Loaded, type ReadContext, type SuitesBelow, skillHolding } from '../reader.ts';
import { targetWith } from '../skills-nearby.ts';
import { UnusedKeys } from '../unused-keys.ts';
import type { Entry } from './entries.ts';

/** A data file of cases, and where it stands. */
export interface JsonSuite {
  file: string;
  root: Field;
  target: Plugin | null;
  subject: Subject;
  /** The folder of the skill that the file is about, else the one that holds `evals/`. */
  home: string;
  /** Its name or folder says that it is about triggering or routing. */
  isProbeSet: boolean;
  suitesBelow: SuitesBelow;
  /** The repository that holds it; without one, its target. */
  repository(): string;
  /** The target, anywhere in the project, that has all these skills. */
  targetWith(...skills: string[]): Plugin | undefined;
}

export type Identity = Pick<Case, 'id' | 'name' | 'file' | 'target' | 'tags'>;

const MAX_PROBLEMS = 50;

export function readRoot(file: string): Field {
  return new Field(readData(file));
}

export function isInEvalsFolder(file: string): boolean {
  return basename(dirname(file)).toLowerCase() === 'evals';
}

/** The folder that holds the file, or its `evals/`. */
function folderAbove(file: string): string {
  return isInEvalsFolder(file) ? dirname(dirname(file)) : dirname(file);
}

/** The file's whole folder, if that is `evals/`; elsewhere the folder may hold the skill too. */
export function ownedByJsonSuite(file: string): string[] {
  return isInEvalsFolder(file) ? [dirname(file)] : [file, join(dirname(file), 'fixtures')];
}

/** The skill that a file says it tests, by name or by path. */
export function statedSkill(root: Field): string | null {
  const path = root
    .peek('skill_path')
    .label()
    ?.replace(/(^|[\\/])SKILL\.md$/, '');
  const keys = root.words.case.keys('skill').filter((key) => key !== simpleKey('skill_path'));
  return root.peek('skill_name', ...keys).label() ?? (path ? basename(path) : null);
}

export function openSuite(file: string, context: ReadContext, suitesBelow: SuitesBelow): JsonSuite {
  const root = readRoot(file);
  const above = folderAbove(file);
  const named = root.peek('skill_name', 'skill');
  const name = statedSkill(root);
  const nearby = (...skills: string[]): Plugin | undefined => targetWith(skills, file, context.targets);
  const around = context.target;
  const isPlaced = !name || (around && (findSkill(around, name) || name === around.name || skillHolding(file, around)));
  const target =
    (isPlaced ? around : (nearby(name) ?? around)) ?? context.targets.at(join(above, basename(name ?? '.')));
  const holder = skillHolding(file, target);
  // `skill` may hold a title or a path, so a wrong one is reported as unread and is no fault.
  const stated = named.label() === target?.name || named.key === 'skill' ? null : named;
  const skill =
    holder ??
    (target && stated?.label() ? skillNamed(target, stated) : undefined) ??
    (target?.skills.length === 1 ? target.skills[0] : target && findSkill(target, name ?? ''));
  const subject: Subject = skill
    ? { kind: 'skill', name: skill.name }
    : { kind: 'plugin', name: target?.name ?? named.label() ?? basename(above) };
  const isProbeSet = /trigger|routing|quer(y|ies)|activation|selection|eval_set/i.test(
    `${basename(dirname(file))}/${basename(file)}`.replace(`${skill?.name}/`, ''),
  );
  let top: string | undefined;
  const repository = (): string =>
    (top ??= repositoryRoot(dirname(file)) ?? (target && isWithin(target.root, file) ? target.root : above));
  const home = skill?.dir ?? above;
  return { file, root, target, subject, home, isProbeSet, suitesBelow, repository, targetWith: nearby };
}

export function skillNamed(target: Plugin, field: Field): Plugin['skills'][number] {
  const name = field.text() ?? '';
  const skill = findSkill(target, name) ?? findSkill(target, name.toLowerCase());
  if (skill) return skill;
  const names = target.skills.map((each) => each.name);
  const meant = closest(name, names);
  const fix = meant ? `Write "${meant}".` : `Name one of: ${excerpt(names.join(', '), 300) || '(it has none)'}.`;
  return refuse('SKILL_UNKNOWN', field.place, `${target.name} has no skill "${excerpt(name, 60)}".`, fix);
}

/** Reads each case apart, so that a faulty one does not hide the others. Then it accounts for the file's own keys. */
export function readCases(
  suite: JsonSuite,
  entries: Entry[],
  readCase: (entry: Entry, index: number) => Case | Case[],
): Loaded {
  const { file, root, isProbeSet } = suite;
  if (entries.length === 0) {
    const list = root.peek(...root.words.case.keys('evals'));
    const [message, fix] = [
      'The file has no list of cases.',
      'Give a list of cases, each with a `prompt`, under `evals` or `cases`.',
    ];
    if (isProbeSet) refuse('SUITE_EMPTY', { file, line: 1 }, message, fix);
    // A file that waits for its first case has no fault.
    if ([root, list].some(({ value, blank }) => Array.isArray(value) && blank)) return { cases: [], problems: [] };
    refuse('CASES_MISSING', list.place, message, fix);
  }
  const cases: Case[] = [];
  const problems: Problem[] = [];
  for (const [index, entry] of entries.entries()) {
    const found: Problem[] = [];
    gathering(found, () => {
      const isRequest = typeof entry.field.value === 'string' && (entry.expect !== null || entry.skill !== null);
      if (!isRequest && entry.field.keys().length === 0)
        entry.field.reject('a case', 'Write it as `{"prompt": "…", "assertions": […]}`.');
      cases.push(...[readCase(entry, index)].flat());
    });
    // A fault of the whole file is met in each of its cases.
    problems.push(...found.filter((each) => !isDeepStrictEqual(each, problems.at(-1))));
    if (problems.length >= MAX_PROBLEMS) {
      const message = `After ${problems.length} faults, the rest of the file was not read.`;
      problems.push(problem('TOO_MANY_FAULTS', entry.field.place, message, 'Fix these first.'));
      return { cases, problems };
    }
  }
  const stated = root.peek('skill').label() ?? '';
  if (simpleKey(stated).includes(simpleKey(suite.subject.name)) || (suite.target && findSkill(suite.target, stated)))
    root.get('skill');
  for (const key of ['skill_name', 'skill_path']) root.get(key);
  const unusedKeys = new UnusedKeys();
  unusedKeys.ignoreAll(root.unread(new Set(entries.map(({ field }) => field.value))));
  return { cases, problems, warnings: unusedKeys.warnings };
}

/** Names the cases of one file. A repeated name gets a number, and a warning. */
export function identities(suite: JsonSuite): (entry: Field, index: number, unusedKeys: UnusedKeys) => Identity {
  const { file, target, root } = suite;
  const path = idInSkill(file, target);
  const taken = new Map<string, number>();
  return (entry, index, unusedKeys) => {
    const unnamed = entry.value === root.value ? basename(file).replace(/\.\w+$/, '') : String(index + 1);
    const label = ['slug', 'name', 'id'].map((key) => entry.get(key).label()).find(Boolean) ?? unnamed;
    const serial = (taken.get(label) ?? 0) + 1;
    taken.set(label, serial);
    if (serial > 1) {
      const message = `An earlier case is called "${excerpt(label, 60)}" too, so this one's name ends in ~${serial}.`;
      unusedKeys.warn('CASE_NAME_REPEATED', entry.place, message, 'Give it a name of its own.');
    }
    const name = serial === 1 ? label : `${label}~${serial}`;
    const tags = ['tags', 'category'].flatMap((key) => entry.get(key).labels());
    return { id: `${path}#${name}`, name, file, target, tags };
  };
}

export function promptMissing(entry: Field): never {
  const stated = entry.peek('prompt', 'task');
  if (stated.value !== undefined) stated.reject('text', 'Write the message to send as one string, in double quotes.');
  const meant = entry.keys().find((key) => closest(key, ['prompt', 'query', 'input']));
  const fix = meant ? `Rename \`${excerpt(meant, 30)}\` to \`prompt\`.` : 'Add `"prompt"`, with the message to send.';
  return refuse('PROMPT_MISSING', entry.place, `${entry.name} has no prompt.`, fix);
}
