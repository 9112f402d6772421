import { existsSync } from 'node:fs';
import { dirname, extname, join, resolve } from 'node:path';
import { repositoryRoot } from '../../system/git.ts';
import { ancestors, isDirectory, isWithin } from '../../system/paths.ts';
import { hasManifest } from '../../target/plugin.ts';
import type { Install } from './install.ts';
import { type DefinitionFile, FENCE, placeInBody, withoutCode } from './source.ts';
import { fault, type RuleViolation } from './table.ts';

const MOST_REPORTED = 100;
const LINK = /\]\((?:<([^<>\n]+)>|([^\s()]+))(?: +"[^"\n]*")?\)/g;
const VARIABLE_PATH = /\$\{CLAUDE_(SKILL_DIR|PLUGIN_ROOT)\}"?(\/[^\s"'`),;:|\\]*)/g;
/** The folders that the Agent Skills specification gives a skill. */
const OWN_FILE = /`(?:\.\/)?((?:references?|scripts|assets)\/[\w./-]+\.\w+)`/g;
const NOT_A_FILE = /^([a-z][\w+.-]*:|[#/~]|www\.)|[{}<>[\]$*…]|\.\.\./i;
/** Code that is there to be run. Any other language shows a sample of some file. */
const COMMANDS = /^\s*[`~]+\s*(!|(ba|z)?sh|shell|console|powershell)?\s*\n/;
/** Words by which a line shows that its path is made up, or is yet to be written. */
const SAMPLE = /\b(examples?:|for example|e\.g\.|such as|creates?|generates?|writes?|saves?)(?!\w)|path\/to\b/i;
/** Words by which a line, or the one that leads into its block, allows for a file's absence. */
const OPTIONAL = /\b(if [\w -]{0,40}(exists?|present|available)|optional)\b/i;
const LEAD_IN = /^(.*):\n\n?(?:.+\n)*.*$(?![\s\S])/m;
const SENDS_THERE = /\b(read|see|load|follow|consult|refer to|run)\b[\s:*]*$/i;

interface Reference {
  shown: string;
  offset: number;
  path: string;
  /** Given where it has been looked up already. */
  exists?: boolean;
}

/** Files that the body sends the model to. Each must exist, and must reach those who install the plugin. */
export function checkLinks(source: DefinitionFile, install?: Install): RuleViolation[] {
  const { body } = source;
  const references = [...links(source), ...variablePaths(source), ...(install ? ownFiles(source) : [])];
  const firsts = new Map(references.reverse().map((each) => [each.path, each]));
  return [...firsts.values()]
    .reverse()
    .flatMap(({ shown, offset, path, exists = existsSync(path) }) => {
      const place = () => placeInBody(source, offset);
      if (exists) return install?.check(path, place) ?? [];
      const line = body.slice(body.lastIndexOf('\n', offset) + 1).split('\n', 1)[0] ?? '';
      const leadIn = LEAD_IN.exec(body.slice(Math.max(0, offset - 1000), offset))?.[1] ?? '';
      if (SAMPLE.test(line) || OPTIONAL.test(`${leadIn}\n${line}`) || install?.isIgnored(path)) return [];
      return fault('LINK_MISSING', place(), `There is no file at \`${shown}\`.`, 'Add the file, or correct the path.');
    })
    .slice(0, MOST_REPORTED);
}

function links({ file, body }: DefinitionFile): Reference[] {
  // Blanking the code costs more than all else here, and most links lead somewhere.
  let prose: string | undefined;
  return [...(body.includes('](') ? body.matchAll(LINK) : [])].flatMap((match) => {
    const shown = (match[1] ?? match[2] ?? '').replace(/[#?].*/, '');
    // A bare word such as `url` is a template's placeholder.
    if (NOT_A_FILE.test(shown) || !/[./]/.test(shown)) return [];
    const written = resolve(dirname(file), shown);
    const exists = existsSync(written);
    if (exists && !shown.includes('..')) return { shown, offset: match.index, path: written, exists };
    prose ??= withoutCode(body);
    const path = exists ? written : resolve(dirname(file), decoded(shown));
    // Without an extension it is a page of some site.
    return prose[match.index] === ']' && (exists || extname(shown)) ? { shown, offset: match.index, path } : [];
  });
}

function variablePaths({ file, body, owner }: DefinitionFile): Reference[] {
  if (!body.includes('${CLAUDE_')) return [];
  const text = body.replace(FENCE, (code) => (COMMANDS.test(code) ? code : ' '.repeat(code.length)));
  return [...text.matchAll(VARIABLE_PATH)].flatMap(({ 0: whole, 1: variable, 2: below = '', index }) => {
    if (
      NOT_A_FILE.test(below.slice(1)) ||
      /\/[A-Z_]+\.(py|sh|js)$/.test(below) ||
      (variable === 'PLUGIN_ROOT' && owner.kind !== 'plugin')
    )
      return [];
    const path = join(variable === 'SKILL_DIR' ? dirname(file) : owner.root, below.replace(/(?<!\.)\.$/, ''));
    // What lies around a skill that no manifest packs depends on where it is installed.
    if (variable === 'SKILL_DIR' && below.startsWith('/..') && owner.kind !== 'project' && !hasManifest(owner.root))
      return [];
    // A skill with a manifest of its own is also installed as a plugin by itself.
    if (hasManifest(dirname(file)) && existsSync(join(dirname(file), below))) return [];
    // A skill that teaches how to write a plugin shows the paths of the reader's.
    if (variable === 'PLUGIN_ROOT' && !existsSync(path) && /\.claude-plugin\b|hooks\.json/.test(body)) return [];
    return { shown: whole.replace(/\.$/, ''), offset: index, path };
  });
}

/** A path in backticks may be the user's. It is the skill's own if the skill has that folder, and sends the model there. */
function ownFiles({ file, body, role, owner }: DefinitionFile): Reference[] {
  if (role !== 'skill' || !/references?\/|scripts\/|assets\//.test(body)) return [];
  const dir = dirname(file);
  const text = body.replace(FENCE, (code) => ' '.repeat(code.length));
  return [...text.matchAll(OWN_FILE)].flatMap(({ 1: shown = '', index: offset }) => {
    const path = join(dir, shown);
    if (existsSync(path)) return { shown, offset, path };
    const before = text.slice(text.lastIndexOf('\n', offset) + 1, offset);
    const paragraph = text.slice(Math.max(0, text.lastIndexOf('\n\n', offset)), offset);
    const isListed = /^\s*([-*|]|\d+\.)\s*\**$/.test(before) && !SAMPLE.test(paragraph) && !OPTIONAL.test(paragraph);
    const isOwn = isDirectory(join(dir, shown.split('/')[0] ?? '')) && (isListed || SENDS_THERE.test(before));
    const top = repositoryRoot(dir) ?? owner.root;
    const others = [
      ...ancestors(dir).filter((each) => isWithin(top, each)),
      ...owner.skills.flatMap((each) => each.dir ?? []),
    ];
    return isOwn && !others.some((each) => existsSync(join(each, shown))) ? { shown, offset, path } : [];
  });
}

function decoded(link: string): string {
  try {
    return decodeURIComponent(link);
  } catch {
    return link;
  }
}
