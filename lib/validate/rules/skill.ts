import { existsSync } from 'node:fs';
import { basename, join } from 'node:path';
import type { Plugin, Skill } from '../../model/plugin.ts';
import { isRecord } from '../../system/documents.ts';
import { ENTRY_LIMIT, listingEntry } from '../../target/listing.ts';
import { definitionOf } from '../../target/plugin.ts';
import { placeholders, replacedArguments } from './body.ts';
import { missingDescription, yamlCuts } from './description.ts';
import { blemishes, unseenFrontmatter } from './frontmatter.ts';
import { checkFrontmatterHooks } from './hooks.ts';
import { checkInlineShell } from './inline-shell.ts';
import type { Install } from './install.ts';
import { checkSettings, PORTABLE_KEYS } from './keys.ts';
import { checkLinks } from './links.ts';
import { checkForkAgent } from './references.ts';
import { type DefinitionFile, faultsAt, placeOfKey } from './source.ts';
import { fault, inRuleOrder, type RuleViolation } from './table.ts';

const NAME_LIMIT = 64;
const DESCRIPTION_LIMIT = 1024;
const COMPATIBILITY_LIMIT = 500;
const MOST_KEYS = 100;

/** `skill-lab-validate` gives no install, and keeps the rules of the tool that it stands in for. */
export function checkSkill(plugin: Plugin, skill: Skill, install?: Install): RuleViolation[] {
  const { dir, file } = skill;
  const source: DefinitionFile = { ...definitionOf(skill), file, role: dir ? 'skill' : 'command', owner: plugin };
  const unseen = unseenFrontmatter(source);
  const text = [
    ...(dir ? placeholders(source, !install) : []),
    ...(install ? replacedArguments(source) : []),
    ...checkLinks(source, install),
  ];
  if (unseen) return [unseen, ...text];
  return inRuleOrder([
    ...blemishes(source),
    ...(dir ? checkName(source, skill, dir, install !== undefined) : []),
    ...(dir ? [...checkDescription(source, skill), ...checkPortable(source)] : []),
    ...yamlCuts(source, 'description'),
    ...yamlCuts(source, 'when_to_use'),
    ...listingCut(source, plugin, skill),
    ...checkSettings(source),
    ...unreachable(source, skill),
    ...checkForkAgent(source),
    ...checkFrontmatterHooks(source),
    ...checkInlineShell(source, skill),
    ...text,
  ]);
}

function checkName(source: DefinitionFile, { alias }: Skill, dir: string, canIgnore: boolean): RuleViolation[] {
  const folder = basename(dir);
  const place = placeOfKey(source, 'name');
  if (!alias) return [fault('NAME_MISSING', place, 'There is no name.', `Add \`name: ${folder}\`.`)];
  const faults: RuleViolation[] = [];
  if (alias.length > NAME_LIMIT || !/^[a-z0-9]+(-[a-z0-9]+)*$/.test(alias)) {
    const message = `The name "${alias}" is not 1 to ${NAME_LIMIT} lower-case letters, digits and single inner hyphens.`;
    const fix = 'Rename the skill and its folder, as in `release-notes`.';
    faults.push(fault('NAME_INVALID', place, message, fix));
  }
  // Whoever clones a repository or installs a plugin chooses its folder's name.
  const isRoot = (): boolean => ['.git', '.claude-plugin'].some((marker) => existsSync(join(dir, marker)));
  if (alias.normalize() !== folder.normalize() && !isRoot()) {
    const message = `The name "${alias}" differs from the folder's name, "${folder}".`;
    const silence = canIgnore ? ' If it is meant, put `ignore: [NAME_DIR_MISMATCH]` in skill-lab.yaml.' : '';
    // An invalid name fails under the same profiles, and one new name mends both.
    const isIdle = faults.length > 0;
    faults.push({ ...fault('NAME_DIR_MISMATCH', place, message + silence, 'Make the two the same.'), isIdle });
  }
  return faults;
}

function checkDescription(source: DefinitionFile, { description, hidden, whenToUse }: Skill): RuleViolation[] {
  if (description === null) {
    if (hidden)
      return [missingDescription(source, 'Only its slash command loads it, so no model misses it.', 'portability')];
    if (!whenToUse && source.owner.kind !== 'project') {
      return [missingDescription(source, 'The model is never told of this skill.', 'broken')];
    }
    const wasWritten = Object.keys(source.fields).some((key) => /^desc/i.test(key) && source.fields[key]);
    return [missingDescription(source, 'Its first line of text stands in.', wasWritten ? 'broken' : 'portability')];
  }
  const length = description.length > DESCRIPTION_LIMIT ? [...description].length : 0;
  if (length <= DESCRIPTION_LIMIT) return [];
  const message = `The description has ${length} characters, and the limit is ${DESCRIPTION_LIMIT}.`;
  return [fault('DESCRIPTION_LENGTH', placeOfKey(source, 'description'), message, 'Move the detail into the body.')];
}

function unreachable(source: DefinitionFile, skill: Skill): RuleViolation[] {
  if (!skill.hidden || skill.userInvocable) return [];
  // Some plugins keep a reference this way, which their other parts read as a file.
  const others = [...source.owner.skills, ...source.owner.agents].filter(({ file }) => file !== skill.file);
  if (others.some((each) => definitionOf(each).body.includes(`${skill.name}/`))) return [];
  const message =
    '`disable-model-invocation: true` hides it from the model and `user-invocable: false` from the user, so nobody can load it.';
  return [fault('SKILL_UNREACHABLE', placeOfKey(source, 'user-invocable'), message, 'Remove one of the two.')];
}

function listingCut(source: DefinitionFile, plugin: Plugin, skill: Skill): RuleViolation[] {
  const entry = listingEntry(plugin, skill);
  if (!entry?.cut) return [];
  const what = skill.whenToUse ? 'description and `when_to_use`' : 'description';
  const message = `The listing cuts the ${what} at ${ENTRY_LIMIT} characters, so the model never sees the last ${entry.cut}.`;
  return [faultsAt(source)('DESCRIPTION_CUT', 'description', message, 'Shorten it, and put the triggers first.')];
}

/** The agentskills.io specification, beyond the name and the description. */
function checkPortable(source: DefinitionFile): RuleViolation[] {
  const [entries, at] = [Object.entries(source.fields).slice(0, MOST_KEYS), faultsAt(source)];
  return entries.flatMap(([key, value]) => {
    if (!PORTABLE_KEYS.includes(key)) {
      const message = `\`${key}\` is not in the Agent Skills specification, so an upload to claude.ai or the API is refused.`;
      return at('KEY_NOT_PORTABLE', key, message, 'Remove it, or move it under `metadata`.');
    }
    const [shape, fits] = portableShape(key, value);
    return fits
      ? []
      : at('VALUE_NOT_PORTABLE', key, `The specification wants ${shape} for \`${key}\`.`, 'Write it so.');
  });
}

function portableShape(key: string, value: unknown): [shape: string, fits: boolean] {
  const isText = (each: unknown): each is string => typeof each === 'string';
  if (key === 'metadata') return ['a map of strings', isRecord(value) && Object.values(value).every(isText)];
  if (key === 'allowed-tools') return ['one space-separated string', isText(value) && !/,(?![^(]*\))/.test(value)];
  if (key !== 'compatibility') return ['a string', value === null || isText(value)];
  const fits = isText(value) && value !== '' && [...value].length <= COMPATIBILITY_LIMIT;
  return [`1 to ${COMPATIBILITY_LIMIT} characters`, fits];
}
