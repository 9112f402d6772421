import type { Fixture } from '../model/case.ts';
import type { Grader, GraderBase, JudgeGrader, RegexGrader, Source, ToolUsedGrader } from '../model/grader.ts';
import { messageOf, refuse } from '../model/problem.ts';
import { shellQuote } from '../system/paths.ts';
import { withinRegexLimit } from '../system/regex.ts';
import { excerpt } from '../system/text.ts';
import type { Field } from './field.ts';
import { fromPython } from './python-regex.ts';

// The graders that several formats ask for in their own words. Each still needs a name from its case.

/** Where a check by code looks, unless it names a file: all that the model said. */
export const REPLY: Source = { source: 'output' };

/** Claude Code's tools, by the names that other hosts give them. */
const TOOL_NAMES: Record<string, string[]> = {
  Read: ['read', 'view', 'read_file'],
  Write: ['write', 'create', 'write_file', 'create_file'],
  Edit: ['edit', 'edit_file'],
  Bash: ['bash', 'shell'],
  Grep: ['grep'],
  Glob: ['glob'],
  Skill: ['skill'],
  Agent: ['agent', 'task'],
  WebFetch: ['webfetch', 'web_fetch'],
  WebSearch: ['websearch', 'web_search'],
  AskUserQuestion: ['askuserquestion', 'ask_user'],
};

export function graderBase(text: string, name = ''): GraderBase {
  return { name, text, weight: 1, hard: false, withOnly: false };
}

export function yesOrNo(name: string, text: string, evidence: Source, reference: string | null = null): JudgeGrader {
  return { type: 'judge', ...graderBase(text, name), partialCredit: 0, evidence, reference };
}

export function literal(text: string): string {
  return text.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&').replace(/\r?\n/g, '\\r?\\n');
}

/** Space around the text does not count, nor does one code fence around all of it. */
export function whole(text: string): string {
  const exact = literal(text.trim());
  return `^\\s*(?:${exact}|\`\`\`[\\w-]*\\r?\\n\\s*${exact}\\s*\`\`\`)\\s*$`;
}

export interface Search {
  /** Whether it must be found, or must not. */
  wanted: boolean;
  target?: Source;
  flags?: string;
}

function searchFor(words: string, pattern: string, { wanted, target = REPLY, flags = '' }: Search): RegexGrader {
  const text = `${excerpt(words, 220)}${target.source === 'file' ? ` (${target.path})` : ''}`;
  return { type: 'regex', ...graderBase(text), target, pattern, flags, match: wanted ? 'contains' : 'not_contains' };
}

/** Any one of the texts counts. Letter case does not, unless `flags` is given. */
export function textCheck(texts: string[], search: Search): RegexGrader {
  const words = `${search.wanted ? 'Contains' : 'Does not contain'} ${texts.map((each) => JSON.stringify(each)).join(' or ')}`;
  return searchFor(words, texts.map(literal).join('|'), { flags: 'i', ...search });
}

export function equalsCheck(text: string, search: Search): RegexGrader {
  return searchFor(`${search.wanted ? 'Is exactly' : 'Is not'} ${JSON.stringify(text)}`, whole(text), search);
}

/** The runners of these suites are written in Python, Go and JavaScript, and a pattern may be in the syntax of any. */
export function patternCheck(field: Field, search: Search): RegexGrader {
  const written =
    field.text() === null ? field.reject('a pattern', 'Write one, or remove the check.') : String(field.value);
  const [, source = written, inline = ''] = /^\/(.+)\/([imsu]+)$/s.exec(written) ?? [];
  try {
    const compiled = /\(\?([aimsx]+\)|P[<=])|\\[AZzp]/.test(source)
      ? fromPython(source)
      : { pattern: source, flags: '' };
    const flags = [...new Set(compiled.flags + inline + (search.flags ?? ''))].join('');
    withinRegexLimit(() => new RegExp(compiled.pattern, flags).test(''));
    const words = `${search.wanted ? 'Matches' : 'Does not match'} ${written}`;
    return searchFor(words, compiled.pattern, { ...search, flags });
  } catch (error) {
    const message = `The pattern ${excerpt(written, 60)} cannot be searched for: ${messageOf(error).replace(/^.*: /s, '')}.`;
    return refuse('REGEX_INVALID', field.place, message, 'Correct it.');
  }
}

/** `file_exists` knows only new files, so a file that the trial began with is looked for in another way. */
export function fileCheck(path: string, wanted: boolean, fixtures: Fixture[]): Grader {
  const base = graderBase(`${path} ${wanted ? 'exists' : 'does not exist'}`);
  if (!fixtures.some(({ to }) => to === path)) {
    return { type: 'file_exists', ...base, path: path.replace(/^\.\//, '').replace(/\/$/, '/**'), exists: wanted };
  }
  if (wanted) return { ...searchFor('', '^', { wanted, target: { source: 'file', path } }), ...base };
  return { type: 'command', ...base, run: `test ! -e ${shellQuote(path)}`, timeoutSeconds: 30, builtIn: true };
}

export function toolCheck(field: Field, wanted: boolean): ToolUsedGrader {
  const name = field.text() ?? '';
  const known = Object.entries(TOOL_NAMES).find(([, names]) => names.includes(name.toLowerCase()))?.[0];
  const tool = known ?? (name.startsWith('mcp__') ? name : null);
  if (!tool) {
    const message = `A check names the tool ${excerpt(name, 40)}, which Claude Code does not have.`;
    const fix = `Name one of ${Object.keys(TOOL_NAMES).join(', ')}, or mcp__SERVER__TOOL.`;
    refuse('TOOL_UNKNOWN', field.place, message, fix);
  }
  const counted = countCalls(`${wanted ? 'Calls' : 'Does not call'} ${tool}`, tool, wanted ? null : 0);
  return { ...counted, withOnly: tool === 'Skill' };
}

/** At least one call, or else at most `max`. */
export function countCalls(text: string, tool: string, max: number | null = null): ToolUsedGrader {
  return {
    type: 'tool_used',
    ...graderBase(text),
    tool,
    inputMatch: null,
    min: max === null ? 1 : 0,
    max,
    outcome: null,
  };
}

/** A check that only the skill can meet is not scored beside a baseline, unless nothing else would be. */
export function scoredAlone(graders: Grader[]): Grader[] {
  return graders.every(({ withOnly }) => withOnly) ? graders.map((each) => ({ ...each, withOnly: false })) : graders;
}
