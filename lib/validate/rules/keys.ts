import { join } from 'node:path';
import { toolName } from '../../model/tools.ts';
import { isRecord } from '../../system/documents.ts';
import { closest } from '../../system/text.ts';
import { booleanField, listField, readDefinition, textField } from '../../target/header.ts';
import { missingPrefix } from './server-prefix.ts';
import { type DefinitionFile, faultsAt, keyOf, placeOfKey } from './source.ts';
import { fault, type RuleViolation } from './table.ts';
import { isTool, meantTool } from './tools.ts';

export const PORTABLE_KEYS = ['name', 'description', 'license', 'compatibility', 'metadata', 'allowed-tools'];

const SKILL_KEYS = [
  ...PORTABLE_KEYS,
  ...'when_to_use argument-hint arguments disable-model-invocation user-invocable disallowed-tools model effort'.split(
    ' ',
  ),
  ...'context agent background hooks paths shell'.split(' '),
];
const AGENT_KEYS = [
  ...'name description when-to-use tools disallowedTools model maxTurns skills memory background effort'.split(' '),
  ...'isolation color initialPrompt permissionMode mcpServers hooks'.split(' '),
];

/** Claude Code loses nothing when these are ignored. */
const UNUSED_KEYS = ['name', 'license', 'compatibility', 'metadata', 'color'];
const BOOLEAN_DEFAULTS = new Map([
  ['disable-model-invocation', false],
  ['user-invocable', true],
]);
const RESTRICTING_KEYS = [...BOOLEAN_DEFAULTS.keys(), 'tools', 'disallowedTools', 'allowed-tools', 'model'];
const CHOICES = new Map([
  ['effort', ['low', 'medium', 'high', 'xhigh', 'max']],
  ['context', ['fork', 'inline']],
  ['shell', ['bash', 'powershell']],
  ['memory', ['user', 'project', 'local']],
  ['isolation', ['worktree']],
]);
const MODELS = ['sonnet', 'opus', 'haiku', 'fable', 'inherit', 'default', 'best', 'opusplan'];

export function checkSettings(source: DefinitionFile): RuleViolation[] {
  const known = source.role === 'agent' ? AGENT_KEYS : SKILL_KEYS;
  const own = Object.entries(source.fields).flatMap(([key, value]) =>
    known.includes(key) ? checkValue(source, key, value) : misspelling(source, key, known),
  );
  return [...own, ...indentedKeys(source, known)];
}

/** A setting that is indented becomes part of the description, or of `metadata`. */
function indentedKeys({ file, header, fields }: DefinitionFile, known: string[]): RuleViolation[] {
  let parent: string | undefined;
  return (header ?? '').split('\n').flatMap((line, index) => {
    parent = keyOf(line) ?? parent;
    const [, key = '', value = ''] = /^[ \t]+([\w-]+):[ \t]*(.*)/.exec(line) ?? [];
    if (!known.includes(key) || key in fields || !RESTRICTING_KEYS.includes(key)) return [];
    const usual = BOOLEAN_DEFAULTS.get(key);
    if (usual !== undefined ? booleanField(value, usual) === usual : parent !== 'description') return [];
    const message = `\`${key}\` is indented below \`${parent}\`, where Claude Code does not read it as a setting.`;
    return fault('KEY_IGNORED', { file, line: index + 2 }, message, 'Move it to the start of the line.', 'style');
  });
}

function misspelling(source: DefinitionFile, key: string, known: string[]): RuleViolation[] {
  const { fields, role } = source;
  const simple = (word: string): string => word.toLowerCase().replace(/[\s_-]/g, '');
  const letters = (word: string): string => [...simple(word)].sort().join('');
  const borrowed = role === 'agent' ? simple(key) === 'allowedtools' && 'tools' : key === 'tools' && 'allowed-tools';
  const meant = borrowed || (known.find((each) => letters(each) === letters(key)) ?? closest(key, known));
  if (!meant || meant in fields || meant === 'description') return [];
  // A short word one letter from a key, such as `mode` or `content`, is as likely a key of another tool's.
  const isSure = letters(key) === letters(meant) || (borrowed ? role === 'agent' : meant.length > 9);
  // So is a list with none of Claude Code's tools.
  if (!isSure && !(borrowed && listField(fields[key]).some((rule) => isTool(toolName(rule))))) return [];
  const usual = BOOLEAN_DEFAULTS.get(meant);
  const isLost = !UNUSED_KEYS.includes(meant) && (usual === undefined || booleanField(fields[key], usual) !== usual);
  const message = `Claude Code ignores \`${key}\`${meant === 'tools' ? ', so the agent gets every tool' : ''}.`;
  const fix = isSure ? `Write \`${meant}\`.` : `If you meant \`${meant}\`, write that.`;
  const impact = isSure && isLost ? 'broken' : 'style';
  return [{ ...fault('KEY_MISSPELT', placeOfKey(source, key), message, fix, impact), isIdle: !isLost }];
}

function checkValue(source: DefinitionFile, key: string, value: unknown): RuleViolation[] {
  if (value === null) return [];
  const at = faultsAt(source);
  if (key === 'model') return checkModel(source, textField(value) ?? '');
  if (/tools$/i.test(key) && isRecord(value)) {
    const message = `\`${key}\` is a map, and Claude Code reads only a list${key === 'tools' ? ', so the agent gets no tools' : ''}.`;
    const impact = key === 'allowed-tools' || Object.keys(value).length === 0 ? 'portability' : 'broken';
    return [at('VALUE_IGNORED', key, message, `Write a list, as in \`${key}: Read, Grep\`.`, impact)];
  }
  if (/tools$/i.test(key)) {
    const rules = listField(value);
    const withheld = key === 'tools' ? withheldTools(source, rules) : [];
    return [...checkTools(source, key, rules), ...withheld, ...missingPrefix(source.owner, rules.join(' '), at, key)];
  }
  const ignored = (fix: string, isSure: boolean): RuleViolation[] => {
    const message = `\`${key}\` is ${JSON.stringify(value).slice(0, 40)}, which Claude Code does not know.`;
    return [fault('VALUE_IGNORED', placeOfKey(source, key), message, fix, isSure ? 'broken' : 'portability')];
  };
  if (BOOLEAN_DEFAULTS.has(key) && booleanField(value, true) !== booleanField(value, false)) {
    return ignored('Write `true` or `false`.', true);
  }
  const choices = CHOICES.get(key);
  if (!choices || typeof value !== 'string' || choices.includes(value.toLowerCase())) return [];
  // A value like none that we know may just be newer than we are.
  const meant = closest(value, choices);
  // Without a fork the skill runs in the conversation, which is what any other word for a context says.
  if (key === 'context' && meant !== 'fork' && !/^f|agent|isolat/i.test(value)) return [];
  return ignored(meant ? `Write \`${meant}\`.` : `Choose from: ${choices.join(', ')}.`, meant !== undefined);
}

function checkModel(source: DefinitionFile, model: string): RuleViolation[] {
  const alias = model.toLowerCase().replace(/\[1m]$/, '');
  if (!alias || MODELS.includes(alias) || /claude-|^arn:/.test(alias)) return [];
  const meant = closest(alias, MODELS) ?? MODELS.slice(0, 4).find((each) => alias.includes(each));
  const message = `\`${model}\` is no alias or id of a Claude model, and is sent to the API as typed.`;
  const fix = meant
    ? `Write \`${meant}\`.`
    : 'Use sonnet, opus, haiku, inherit or a full id, unless your gateway knows this one.';
  return [fault('MODEL_UNKNOWN', placeOfKey(source, 'model'), message, fix, meant ? 'broken' : 'portability')];
}

function checkTools(source: DefinitionFile, key: string, rules: string[]): RuleViolation[] {
  const names = rules.map(toolName);
  const unknown = [...new Set(names.filter((name) => !isTool(name)))];
  if (unknown.length === 0) return [];
  const meant = unknown.flatMap((name) => meantTool(name) ?? []);
  // A skill's list with none of Claude Code's names was written for another host.
  if (key === 'allowed-tools' && meant.length === 0 && !names.some(isTool)) return [];
  const noneLeft = key === 'tools' && !names.some(isTool);
  const consequence = noneLeft ? ', so the agent refuses to launch' : '';
  const message = `\`${key}\` lists what Claude Code does not know as a tool${consequence}: ${unknown.slice(0, 8).join(', ')}.`;
  const fix =
    meant.length > 0
      ? `Write ${meant.join(', ')}: names are case-sensitive.`
      : 'Name tools as Claude Code does, such as Read or mcp__server__tool.';
  // A skill's list only spares the user a prompt. An agent's decides what it can do.
  const isLost = noneLeft || (meant.length > 0 && key !== 'allowed-tools');
  return [fault('TOOL_UNKNOWN', placeOfKey(source, key), message, fix, isLost ? 'broken' : 'portability')];
}

/** An agent that is started with `--agent`, or by the `agent` setting, is no subagent. */
function mayBeMainThread({ text, fields, owner }: DefinitionFile): boolean {
  const beside = ['README.md', 'settings.json'].map((name) => readDefinition(join(owner.root, name)).text);
  const started = [text, ...beside].join('\n').matchAll(/(?:--agent[ =]|"agent": *")(?:[\w-]+:)?([\w-]+)/g);
  return 'initialPrompt' in fields || text.includes('--agent') || [...started].some(([, name]) => name === fields.name);
}

/** Tools with real names that an agent still does not get. */
function withheldTools(source: DefinitionFile, names: string[]): RuleViolation[] {
  const warn = (message: string, fix: string): RuleViolation[] => [
    fault('TOOL_UNKNOWN', placeOfKey(source, 'tools'), message, fix, 'portability'),
  ];
  if (names.includes('MultiEdit') && !names.includes('Edit'))
    return warn('Claude Code has dropped MultiEdit, so the agent cannot edit a file.', 'Write Edit.');
  if (!names.includes('AskUserQuestion') || mayBeMainThread(source)) return [];
  const fix = 'Have it return its questions in its reply.';
  return warn('A subagent does not get AskUserQuestion, even where its tools list it.', fix);
}
