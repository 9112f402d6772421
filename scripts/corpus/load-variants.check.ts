import assert from 'node:assert/strict';
import { mkdirSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { listingOf } from '../../lib/target/listing.ts';
import { readPlugin } from '../../lib/target/plugin.ts';
import { validate } from '../../lib/validate/validate.ts';
import type { CorpusCheck } from './main.ts';

type Files = Record<string, { text?: string; base64?: string; link?: string; executable?: boolean }>;

interface Variant {
  id: string;
  verdict: 'works' | 'broken' | 'grey';
  effect?: string | null;
  seen?: string;
  listing?: string | null;
  files: Files;
}

/** The cause of each broken variant, labelled by a model from the variant's note. */
const CAUSES: Record<string, string> = {
  FILE_ENCODING: 's-utf16',
  FRONTMATTER_MISSING: 's-leading-blank s-leading-comment s-no-frontmatter s-empty-file s-js a-leading-blank',
  FRONTMATTER_UNCLOSED: 's-unclosed',
  FRONTMATTER_CUT: 's-dashes-in-desc',
  FRONTMATTER_INVALID:
    's-colon-wrapped s-wrapped-noindent s-quote-start s-inner-quotes s-folded-hint s-no-space s-disable-bad-yaml a-examples',
  DESCRIPTION_CUT: 's-hash s-desc-3000',
  DESCRIPTION_MISSING: 's-no-desc s-empty-desc s-desc-list s-misspelt-desc s-capital-keys a-no-desc',
  MISSING_SKILL_MD: 's-lower-file',
  SKILL_NOT_LOADED: 's-flat-file s-nested s-symlink-dangling',
  KEY_MISSPELT: 's-tools-misspelt s-disable-misspelt a-allowed-tools',
  TOOL_UNKNOWN: 'a-tools-lower',
  MODEL_UNKNOWN: 'a-bad-model',
  HOOKS_INVALID: 'h-bom h-trailing-comma h-no-wrapper',
  HOOKS_MISPLACED: 'h-wrong-place',
  HOOK_EVENT_UNKNOWN: 'h-bad-event',
  HOOK_INVALID: 'h-flat-handler h-no-type h-timeout-string',
  HOOK_MATCHER_INVALID: 'h-matcher-lower h-matcher-rule h-matcher-bad-regex',
  HOOK_SCRIPT_MISSING: 'h-script-missing',
  HOOK_SCRIPT_NOT_EXECUTABLE: 'h-script-noexec',
  HOOK_SCRIPT_CRLF: 'h-script-crlf',
  HOOK_SCRIPT_RELATIVE: 'h-script-relative',
  MANIFEST_INVALID: 'm-no-name m-trailing-comma m-path-no-dot',
};

/** The same for the second file. One cause is only a warning, since a user's own settings can allow the command. */
const LATER_CAUSES: Record<string, string> = {
  PART_MISPLACED: 's-inside-claude-plugin s-singular-folder',
  MISSING_SKILL_MD: 's-md-txt',
  FRONTMATTER_MISSING: 's-fenced',
  FRONTMATTER_INVALID: 's-nbsp s-apostrophe s-backslash',
  SHELL_NOT_ALLOWED: 's-inline-shell-prose',
  SKILL_UNREACHABLE: 's-both-hidden',
  HOOK_INVALID: 's-frontmatter-hook-flat h-matcher-array',
  VALUE_IGNORED: 'a-tools-map',
  TOOL_UNKNOWN: 'a-tools-semicolon',
  KEY_MISSPELT: 'a-kebab-disallowed',
  HOOK_VARIABLE_UNSET: 'h-single-quoted-root h-wrong-variable',
  HOOK_MATCHER_INVALID: 'h-matcher-glob',
  HOOK_CONDITION_INVALID: 'h-if-on-prompt',
  HOOKS_MISPLACED: 'h-singular-file',
  HOOK_SCRIPT_NO_INTERPRETER: 'h-no-shebang-py',
  MANIFEST_INVALID: 'm-space-name m-version-number m-agents-folder m-deps-object m-userconfig-no-title',
  MANIFEST_PATH_MISSING: 'm-skills-file',
  MANIFEST_HIDES_FOLDER: 'm-agents-replaces',
  SERVER_INVALID: 'c-servers-key c-args-string',
  SERVER_CANNOT_START: 'c-relative',
  MARKETPLACE_INVALID: 'k-no-dot k-owner-string k-name-spaces k-source-type',
  MARKETPLACE_CONFLICT: 'k-strict-false-conflict',
};
const WARNED = ['SHELL_NOT_ALLOWED'];

/** Small plugins, each with what Claude Code was seen to do with it. */
export const check: CorpusCheck = async (corpus, folder) => {
  const first = await checkFile(join(corpus, '..', 'load-variants.json'), CAUSES, join(folder, 'first'));
  const second = await checkFile(join(corpus, '..', 'load-variants-2.json'), LATER_CAUSES, join(folder, 'second'));
  const count = (wanted: string): number => [...first, ...second].filter(({ verdict }) => verdict === wanted).length;
  return `${count('broken')} broken variants, each found for its cause alone, ${WARNED.length} of them by a warning; none of ${count('works')} that work or ${count('grey')} blemished is called broken`;
};

async function checkFile(file: string, causes: Record<string, string>, folder: string): Promise<Variant[]> {
  const { beside = {}, variants }: { beside?: Files; variants: Variant[] } = JSON.parse(readFileSync(file, 'utf8'));
  writeFiles(folder, beside);
  const wrong: string[] = [];
  for (const { id, verdict, effect, seen, listing, files } of variants) {
    const root = join(folder, id);
    writeFiles(root, files);
    const { findings } = await validate([root]);
    const found = findings.filter(({ impact, code }) => impact === 'broken' || WARNED.includes(code));
    const cause = Object.keys(causes).find((code) => causes[code]?.split(' ').includes(id));
    assert.equal(cause !== undefined, verdict === 'broken', id);
    const codes = found.map(({ code }) => code).join();
    if (codes !== (cause ?? '')) wrong.push(`${id}: expected ${cause ?? 'nothing'}, and found ${codes || 'nothing'}`);
    const refused = found.some(({ message }) => message.includes('refuses the whole plugin'));
    if (refused !== (effect === 'plugin-refused' || /Failed to load plugin/.test(seen ?? '')))
      wrong.push(`${id}: refusal predicted wrongly`);
    const predicted = listingOf(readPlugin(root, 'plugin'))[0]?.line.slice(2) ?? null;
    // The second file records what was seen in place of the listing.
    if (id.startsWith('s-') && !seen && predicted !== (listing ?? null))
      wrong.push(`${id}: listed as ${listing}, and predicted as ${predicted}`);
  }
  assert.deepEqual(wrong, []);
  return variants;
}

function writeFiles(root: string, files: Files): void {
  for (const [path, { text, base64, link, executable }] of Object.entries(files)) {
    const file = join(root, path);
    mkdirSync(dirname(file), { recursive: true });
    if (link) symlinkSync(link, file);
    else
      writeFileSync(file, base64 ? Buffer.from(base64, 'base64') : (text ?? ''), { mode: executable ? 0o755 : 0o644 });
  }
}
