import type { Finding, Impact, Profile } from '../../model/finding.ts';
import type { Place } from '../../model/problem.ts';
import { type Document, type KeyPath, placeIn } from '../../system/documents.ts';

/**
 * When a finding that is not `broken` fails validation. `default`: unless the profile is `claude-code`.
 * `portable`: under that profile, and no other reports it. `never`: it is a warning.
 */
export type ErrorUnder = 'always' | 'default' | 'portable' | 'never';

/** Every code, with its usual impact. One file's findings are listed in this order. */
export const RULES = {
  NOTHING_CHECKED: ['portability', 'always', 'There was nothing to check'],
  MISSING_SKILL_MD: ['broken', 'default', 'A skill folder has no SKILL.md'],
  SKILL_NOT_LOADED: ['broken', 'never', 'A skill stands where the host does not look'],
  PART_NOT_LOADED: ['portability', 'never', 'Agents, hooks and commands do not reach Codex'],
  PART_MISPLACED: ['broken', 'never', 'A part of a plugin is in a file or folder that Claude Code does not read'],
  PLUGIN_EMPTY: ['style', 'never', 'Claude Code loads nothing from a plugin'],
  FILE_UNREADABLE: ['broken', 'default', 'A file cannot be read'],
  FILE_ENCODING: ['portability', 'never', 'A file is not plain UTF-8'],
  FRONTMATTER_MISSING: ['broken', 'default', 'The host sees no frontmatter'],
  FRONTMATTER_UNCLOSED: ['broken', 'default', 'The frontmatter is never closed'],
  FRONTMATTER_CUT: ['broken', 'default', 'Three dashes end the frontmatter early'],
  FRONTMATTER_INVALID: ['broken', 'default', 'The frontmatter does not parse, so every field is dropped'],
  FRONTMATTER_NOT_YAML: ['portability', 'portable', 'Only Claude Code repairs this YAML'],
  NAME_MISSING: ['portability', 'default', 'There is no name'],
  NAME_INVALID: ['portability', 'default', 'The name is not lower-case words joined by hyphens'],
  NAME_DIR_MISMATCH: ['portability', 'default', "The name differs from the folder's"],
  NAME_COLLISION: ['broken', 'default', 'Two parts of a plugin have one name'],
  DESCRIPTION_MISSING: ['broken', 'default', 'There is no usable description'],
  DESCRIPTION_LENGTH: ['portability', 'default', 'The description is over 1,024 characters'],
  DESCRIPTION_CUT: ['broken', 'never', 'Part of the description never reaches the model'],
  FORBIDDEN_PLACEHOLDER: ['style', 'never', 'A placeholder such as TODO is left'],
  KEY_MISSPELT: ['broken', 'never', 'A misspelt key is ignored'],
  KEY_DUPLICATE: ['style', 'never', 'A key is given twice'],
  KEY_IGNORED: ['broken', 'never', 'A setting has no effect where it stands'],
  KEY_NOT_PORTABLE: ['portability', 'portable', 'A key is outside the Agent Skills specification'],
  VALUE_IGNORED: ['broken', 'never', 'A setting has a value that Claude Code does not know'],
  VALUE_NOT_PORTABLE: ['portability', 'portable', 'A value is outside the Agent Skills specification'],
  SETTINGS_IGNORED: ['portability', 'never', "Codex ignores a skill's agents/openai.yaml"],
  TEXT_NOT_REPLACED: ['portability', 'never', 'Codex leaves a variable or an inline command as it is written'],
  TOOL_UNKNOWN: ['broken', 'never', 'Claude Code has no such tool'],
  MODEL_UNKNOWN: ['broken', 'never', 'Claude Code has no such model'],
  SERVER_PREFIX_MISSING: ['broken', 'never', "A tool of the plugin's MCP server is named without the plugin's prefix"],
  SKILL_UNREACHABLE: ['broken', 'never', 'Neither the model nor the user can load a skill'],
  SKILL_NOT_PRELOADED: ['broken', 'never', 'An agent does not get a skill that it lists'],
  AGENT_UNKNOWN: ['broken', 'never', 'A skill is forked into an agent that does not exist'],
  SHELL_SCRIPT_FAILS: ['portability', 'never', "A skill's inline command cannot find its script"],
  SHELL_NOT_ALLOWED: ['portability', 'never', "A skill's inline command is not among its allowed tools"],
  BODY_EMPTY: ['style', 'never', 'There are no instructions'],
  ARGUMENT_REPLACES_TEXT: ['portability', 'never', 'An argument takes the place of a `$1` that is meant as it stands'],
  LINK_MISSING: ['portability', 'never', 'A link leads to a missing file'],
  FILE_NOT_INSTALLED: ['portability', 'never', 'A file that a plugin needs is outside it, or is ignored by git'],
  AGENT_STRAY: ['style', 'never', 'A document in agents/ is loaded as an agent'],
  HOOKS_MISPLACED: ['broken', 'never', 'hooks.json stands where Claude Code does not look'],
  HOOKS_INVALID: ['broken', 'never', 'A hooks file does not load'],
  HOOK_INVALID: ['broken', 'never', 'A hook is malformed'],
  HOOK_EVENT_UNKNOWN: ['broken', 'never', 'Claude Code has no such hook event'],
  HOOK_MATCHER_INVALID: ['broken', 'never', "A hook's matcher cannot match"],
  HOOK_CONDITION_INVALID: ['broken', 'never', "A hook's `if` cannot match"],
  HOOK_TIMEOUT_LONG: ['portability', 'never', "A hook's timeout is written in milliseconds, and read as seconds"],
  HOOK_VARIABLE_UNSET: ['broken', 'never', "A variable in a hook's command is not set, or not expanded"],
  HOOK_VARIABLE_UNQUOTED: ['portability', 'never', "A hook's command fails where a path has a space"],
  HOOK_SCRIPT_MISSING: ['broken', 'never', "A hook's script does not exist"],
  HOOK_SCRIPT_RELATIVE: ['broken', 'never', "A hook's script is named relative to the user's folder"],
  HOOK_SCRIPT_NOT_PORTABLE: ['portability', 'never', "A hook's script has a path that only some machines have"],
  HOOK_SCRIPT_NOT_EXECUTABLE: ['broken', 'never', "A hook's script is not executable"],
  HOOK_SCRIPT_NO_INTERPRETER: ['broken', 'never', "A hook's script has no #! line"],
  HOOK_SCRIPT_CRLF: ['broken', 'never', "A hook's script has Windows line ends"],
  MANIFEST_INVALID: ['broken', 'never', 'Claude Code refuses plugin.json'],
  PLUGIN_NAME_RESERVED: ['portability', 'default', "`claude plugin validate` refuses the plugin's name"],
  MANIFEST_PATH_MISSING: ['broken', 'never', 'A path in plugin.json leads nowhere, or out of the plugin'],
  MANIFEST_HIDES_FOLDER: ['broken', 'never', 'A list in plugin.json replaces the default folder'],
  MANIFEST_FIELD_IGNORED: ['portability', 'never', 'A field of plugin.json has the wrong type'],
  SERVERS_INVALID: ['broken', 'never', 'A file of MCP or language servers does not load'],
  SERVER_INVALID: ['broken', 'never', 'An MCP server is malformed'],
  SERVER_CANNOT_START: ['broken', 'never', "An MCP server's program cannot be started"],
  MARKETPLACE_CONFLICT: ['broken', 'never', "A marketplace's entry disagrees with the plugin's manifest"],
  MARKETPLACE_INVALID: ['broken', 'never', 'marketplace.json is malformed'],
  MARKETPLACE_SOURCE_MISSING: ['broken', 'never', "A marketplace's entry leads nowhere"],
  LISTING_OVER_BUDGET: ['portability', 'never', 'The descriptions do not all fit the listing'],
} as const satisfies Record<string, readonly [Impact, ErrorUnder, string]>;

export type Code = keyof typeof RULES;

/** A finding before a profile has given it a severity. */
export interface RuleViolation extends Omit<Finding, 'severity'> {
  errorUnder: ErrorUnder;
  /** Claude Code loads nothing of the plugin because of it. */
  refusesPlugin?: boolean;
  /** Mending it changes nothing, or another finding says it. Only `skill-lab-validate` reports it. */
  isIdle?: boolean;
}

export function fault(code: Code, place: Place, message: string, fix: string, impact?: Impact): RuleViolation {
  const [usual, errorUnder] = RULES[code];
  return { code, message, impact: impact ?? usual, file: place.file, line: place.line ?? 1, fix, errorUnder };
}

/** Makes faults at the keys of one document. Finding a line parses the file again, so it is done only for a fault. */
export type FaultAt = (code: Code, key: PropertyKey, message: string, fix: string, impact?: Impact) => RuleViolation;

export function faultsIn(document: Document, ...base: KeyPath): FaultAt {
  return (code, key, ...rest) => fault(code, placeIn(document, ...base, key), ...rest);
}

/** Adds what the fault costs to its message. */
export function costing(each: RuleViolation, loss: string): RuleViolation {
  return { ...each, message: `${each.message} ${loss}` };
}

export function refusing(each: RuleViolation): RuleViolation {
  return { ...costing(each, 'Claude Code refuses the whole plugin.'), refusesPlugin: true };
}

const ORDER = Object.keys(RULES);

export function inRuleOrder(faults: RuleViolation[]): RuleViolation[] {
  return faults.sort((a, b) => ORDER.indexOf(a.code) - ORDER.indexOf(b.code));
}

/** Null where the profile does not report it. */
export function underProfile(each: RuleViolation, profile: Profile): Finding | null {
  const { code, message, impact, file, line, fix, errorUnder, others } = each;
  if (errorUnder === 'portable' && profile !== 'portable') return null;
  const isError =
    impact === 'broken' || errorUnder === 'always' || (errorUnder !== 'never' && profile !== 'claude-code');
  const isOnlyForOthers = isError && impact !== 'broken' && profile === 'default' && code.startsWith('NAME_');
  const note = isOnlyForOthers ? ' Claude Code accepts this, and `--profile claude-code` makes it a warning.' : '';
  const severity = isError ? 'error' : 'warning';
  return { severity, code, message: message + note, impact, file, line, fix, ...(others && { others }) };
}
