import { basename, dirname, join } from 'node:path';
import * as z from 'zod';
import type { Case, Conversation, Subject } from '../../model/case.ts';
import { findSkill, type Plugin } from '../../model/plugin.ts';
import { type Problem, problem, refuse, UserError } from '../../model/problem.ts';
import { isRecord, parseJson } from '../../system/documents.ts';
import { isWithin } from '../../system/paths.ts';
import { closest, excerpt, readText } from '../../system/text.ts';
import { caseId, type Loaded, type ReadContext, type SuitesBelow } from '../reader.ts';
import { Field } from './field.ts';

/** What `evals.json` and `output-evals.json` have in common: a list of cases in a JSON file, about one skill. */
export interface JsonSuite {
  file: string;
  root: Field;
  target: Plugin | null;
  subject: Subject;
  /** The folder of the skill that the file is about, else the one that holds `evals/`. */
  home: string;
  suitesBelow: SuitesBelow;
}

export type Identity = Pick<Case, 'id' | 'name' | 'file' | 'target' | 'tags'>;

const MAX_PROBLEMS = 50;

export function readRoot(file: string): Field {
  return new Field(parseJson(readText(file), file));
}

export function caseList(root: Field): Field {
  return Array.isArray(root.value) ? root : root.get('evals', 'test_cases', 'cases');
}

export function isInEvalsFolder(file: string): boolean {
  return basename(dirname(file)).toLowerCase() === 'evals';
}

/** The folder that holds the file, or its `evals/`. */
export function folderAbove(file: string): string {
  return isInEvalsFolder(file) ? dirname(dirname(file)) : dirname(file);
}

/** The file's whole folder, if that is `evals/`; elsewhere the folder may hold the skill too. */
export function ownedByJsonSuite(file: string): string[] {
  return isInEvalsFolder(file) ? [dirname(file)] : [file, join(dirname(file), 'fixtures')];
}

export function openSuite(file: string, context: ReadContext, suitesBelow: SuitesBelow): JsonSuite {
  const root = readRoot(file);
  const above = folderAbove(file);
  const named = root.get('skill_name');
  const target = context.target ?? context.targets.at(join(above, basename(named.label() ?? '.')));
  const holder = target?.skills.find(({ dir }) => dir && isWithin(dir, file));
  const stated = named.label() === target?.name ? null : named;
  const skill =
    holder ??
    (target && stated?.label() ? skillNamed(target, stated) : undefined) ??
    (target?.skills.length === 1 ? target.skills[0] : target && findSkill(target, named.label() ?? ''));
  const subject: Subject = skill
    ? { kind: 'skill', name: skill.name }
    : { kind: 'plugin', name: target?.name ?? named.label() ?? basename(above) };
  return { file, root, target, subject, home: skill?.dir ?? above, suitesBelow };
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

/** Reads each case apart, so that a faulty one does not hide the others. */
export function readCases(suite: JsonSuite, readCase: (entry: Field, identity: Identity) => Case): Loaded {
  const list = caseList(suite.root);
  if (!Array.isArray(list.value) || list.blank) {
    const fix = 'Give a list of cases, each with a `prompt`, under `evals` or `cases`.';
    refuse('CASES_MISSING', list.place, 'The file has no list of cases.', fix);
  }
  const cases: Case[] = [];
  const problems: Problem[] = [];
  const taken = new Map<string, number>();
  for (const [index, entry] of list.items().entries()) {
    try {
      if (!isRecord(entry.value)) entry.reject('a case', 'Write it as `{"prompt": "…", "assertions": […]}`.');
      const label = ['slug', 'name', 'id'].map((key) => entry.get(key).label()).find(Boolean) ?? String(index + 1);
      const serial = (taken.get(label) ?? 0) + 1;
      taken.set(label, serial);
      const loaded = readCase(entry, identityOf(suite, entry, serial === 1 ? label : `${label}~${serial}`));
      if (serial > 1) {
        const message = `An earlier case is called "${excerpt(label, 60)}" too, so this one's name ends in ~${serial}.`;
        loaded.warnings.push(problem('CASE_NAME_REPEATED', entry.place, message, 'Give it a name of its own.'));
      }
      cases.push(loaded);
    } catch (error) {
      if (!(error instanceof UserError)) throw error;
      problems.push(...error.problems);
    }
    if (problems.length >= MAX_PROBLEMS) {
      const message = `After ${problems.length} faults, the rest of the file was not read.`;
      return { cases, problems: [...problems, problem('TOO_MANY_FAULTS', entry.place, message, 'Mend these first.')] };
    }
  }
  return { cases, problems };
}

function identityOf({ file, target }: JsonSuite, entry: Field, name: string): Identity {
  // Every loose skill has its suite at the same path, so there the id begins with the skill's name.
  const path = `${target?.kind === 'skill' ? `${target.name}/` : ''}${caseId(file, target)}`;
  const tags = ['tags', 'category'].flatMap((key) => entry.get(key).items()).flatMap((each) => each.label() ?? []);
  return { id: `${path}#${name}`, name, file, target, tags };
}

export function promptIn(entry: Field): string {
  const prompt = entry.get('prompt', 'task').text();
  if (prompt) return prompt;
  const meant = entry.keys().find((key) => key !== 'prompt' && closest(key, ['prompt', 'query', 'input']));
  const fix = meant ? `Rename \`${excerpt(meant, 30)}\` to \`prompt\`.` : 'Add `"prompt"`, with the message to send.';
  return refuse('PROMPT_MISSING', entry.place, `${entry.name} has no prompt.`, fix);
}

/** These may stand on the case, or under `skill_lab` as they do in `case.yaml`. */
export function dialogueIn(entry: Field): Pick<Conversation, 'turns' | 'answers'> {
  const field = (key: string): Field => (entry.get(key).blank ? entry.get('skill_lab').get(key) : entry.get(key));
  const answers = field('answers');
  return { turns: field('turns').texts(), answers: answers.blank ? {} : answers.as(z.record(z.string(), z.string())) };
}
