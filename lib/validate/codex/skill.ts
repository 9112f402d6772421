import { dirname } from 'node:path';
import { excerpt } from '../../system/text.ts';
import { booleanField } from '../../target/header.ts';
import { INLINE_SHELL } from '../../target/plugin.ts';
import { yamlCuts } from '../rules/description.ts';
import { type DefinitionFile, placeInBody, placeOfKey } from '../rules/source.ts';
import { fault, type RuleViolation } from '../rules/table.ts';
import type { CodexSkill } from './load.ts';
import { readSettings, SETTINGS_FILE } from './settings.ts';

const DESCRIPTION_LIMIT = 1024;
/** The settings by which Claude Code changes how a skill is found or run. */
const CLAUDE_KEYS = [
  ...['when_to_use', 'allowed-tools', 'disallowed-tools', 'model', 'effort', 'context', 'agent', 'hooks'],
  ...['paths', 'shell', 'arguments', 'argument-hint', 'user-invocable'],
];
/** What Claude Code replaces in a skill's body, each with what to write for Codex. */
const REPLACED: [pattern: RegExp, fix: string][] = [
  [/\$ARGUMENTS\b/, "Refer to the user's request in words."],
  [/\$\{CLAUDE_(SKILL_DIR|PLUGIN_ROOT)\}/, "Keep the file in the skill's folder, and give its path from there."],
  [/\$\{CLAUDE_(PLUGIN_DATA|PROJECT_DIR|SESSION_ID|EFFORT)\}/, 'Say what to use where it is not set.'],
  [new RegExp(INLINE_SHELL.source, 'm'), 'Tell the model to run the command.'],
];

/** What Codex cuts or ignores in a skill that it loads. The skill still runs, so nearly all are warnings. */
export function checkLoaded(skill: CodexSkill): RuleViolation[] {
  const { source } = skill;
  const { unlisted, faults } = readSettings(dirname(source.file));
  return [
    ...closedEarly(source),
    ...uninvocable(skill),
    ...yamlCuts(source, 'description').map(asWarning),
    ...listingCut(skill),
    ...(unlisted ? [] : stillListed(source)),
    ...ignoredKeys(source),
    ...unreplaced(source),
    ...faults,
  ];
}

function asWarning(each: RuleViolation): RuleViolation {
  return { ...each, impact: each.impact === 'broken' ? 'portability' : each.impact, errorUnder: 'never' };
}

function closedEarly({ file, text, header }: DefinitionFile): RuleViolation[] {
  const line = (header ?? '').split('\n').length + 2;
  if (!/^\s/.test(text.split('\n')[line - 1] ?? '') || !/^\s/.test(header?.split('\n').at(-1) ?? '')) return [];
  const message = 'Codex ends the frontmatter at this indented `---`, so the rest of it is cut off.';
  return [asWarning(fault('FRONTMATTER_CUT', { file, line }, message, 'Remove the line.'))];
}

function uninvocable({ name, source }: CodexSkill): RuleViolation[] {
  if (/^[\w:-]+$/.test(name)) return [];
  const message = `Codex lists the skill as "${name}", but typing \`$${name}\` does not invoke it.`;
  const fix = 'Give it a `name` of ASCII letters, digits and hyphens.';
  return [asWarning(fault('NAME_INVALID', placeOfKey(source, 'name'), message, fix))];
}

function listingCut({ description, source }: CodexSkill): RuleViolation[] {
  const { length } = [...description];
  if (length <= DESCRIPTION_LIMIT) return [];
  const message = `The description has ${length} characters. Where Codex shows descriptions, it cuts them at ${DESCRIPTION_LIMIT}.`;
  const fix = 'Shorten it, and put the triggers first.';
  return [fault('DESCRIPTION_CUT', placeOfKey(source, 'description'), message, fix, 'portability')];
}

function stillListed(source: DefinitionFile): RuleViolation[] {
  const key = 'disable-model-invocation';
  if (!booleanField(source.fields[key], false)) return [];
  const message = `Codex ignores \`${key}\`, so its model can start this skill unasked.`;
  const fix = `Add ${SETTINGS_FILE} to the skill, with \`policy: { allow_implicit_invocation: false }\`.`;
  return [fault('KEY_IGNORED', placeOfKey(source, key), message, fix, 'portability')];
}

function ignoredKeys(source: DefinitionFile): RuleViolation[] {
  const { fields } = source;
  const isDefault = (key: string): boolean => key === 'user-invocable' && booleanField(fields[key], true);
  const keys = Object.keys(fields).filter((key) => CLAUDE_KEYS.includes(key) && fields[key] && !isDefault(key));
  if (!keys[0]) return [];
  const message = `Codex ignores ${keys.map((key) => `\`${key}\``).join(', ')}.`;
  const fix = 'If the skill depends on that, say it in the instructions too.';
  return [fault('KEY_IGNORED', placeOfKey(source, keys[0]), message, fix, 'portability')];
}

function unreplaced(source: DefinitionFile): RuleViolation[] {
  return REPLACED.flatMap(([pattern, fix]) => {
    const match = pattern.exec(source.body);
    if (!match) return [];
    const place = placeInBody(source, match.index);
    return fault('TEXT_NOT_REPLACED', place, `Codex gives the model ${excerpt(match[0], 40)} as it is written.`, fix);
  });
}
