import { existsSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { type DefinitionFile, lineAt } from './source.ts';
import { fault, type RuleViolation } from './table.ts';

const MOST_REPORTED = 100;
const LINK = /\]\((?:<([^<>\n]+)>|([^\s()]+))(?: +"[^"\n]*")?\)/g;
const VARIABLE_PATH = /\$\{CLAUDE_(SKILL_DIR|PLUGIN_ROOT)\}"?(\/[^\s"'`),;:|\\]*)/g;
const NOT_A_FILE = /^([a-z][\w+.-]*:|[#/~]|www\.)|[{}<>[\]$*…]|\.\.\./i;

/** Files that the body sends the model to, by a Markdown link or one of Claude Code's variables. */
export function checkLinks(source: DefinitionFile): RuleViolation[] {
  const { file, text, body, owner } = source;
  const missing = new Map<string, number>();
  const look = (shown: string, offset: number, ...paths: string[]): void => {
    if (missing.size < MOST_REPORTED && !missing.has(shown) && !paths.some(existsSync)) missing.set(shown, offset);
  };
  for (const match of body.includes('](') ? withoutCode(body).matchAll(LINK) : []) {
    const link = (match[1] ?? match[2] ?? '').replace(/[#?].*/, '');
    // A bare word such as `url` is a template's placeholder.
    if (NOT_A_FILE.test(link) || !/[./]/.test(link)) continue;
    look(link, match.index, resolve(dirname(file), link), resolve(dirname(file), decoded(link)));
  }
  for (const match of body.includes('${CLAUDE_') ? body.matchAll(VARIABLE_PATH) : []) {
    const [whole, variable, path = ''] = match;
    if (NOT_A_FILE.test(path.slice(1)) || (variable === 'PLUGIN_ROOT' && owner.kind !== 'plugin')) continue;
    const base = variable === 'SKILL_DIR' ? dirname(file) : owner.root;
    look(whole.replace(/\.$/, ''), match.index, join(base, path.replace(/\.$/, '')));
  }
  return [...missing].map(([link, offset]) => {
    const place = { file, line: lineAt(text, text.length - body.length + offset) };
    return fault('LINK_MISSING', place, `There is no file at \`${link}\`.`, 'Add the file, or correct the path.');
  });
}

/** Blanks fenced and inline code, and keeps every offset. */
function withoutCode(body: string): string {
  const code = /^[ \t]*(`{3,}|~{3,})[^\n`]*\n[\s\S]*?(?:^[ \t]*\1[`~]*[ \t]*$|(?![\s\S]))|``[^\n]+?``|`[^`\n]+`/gm;
  return body.replace(code, (text) => ' '.repeat(text.length));
}

function decoded(link: string): string {
  try {
    return decodeURIComponent(link);
  } catch {
    return link;
  }
}
