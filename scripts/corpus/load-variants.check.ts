import assert from 'node:assert/strict';
import { mkdirSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { listingOf } from '../../lib/target/listing.ts';
import { readPlugin } from '../../lib/target/plugin.ts';
import { validate } from '../../lib/workflow/validate.ts';
import type { CorpusCheck } from './main.ts';

type Files = Record<string, { text?: string; base64?: string; link?: string; executable?: boolean }>;

interface Variant {
  id: string;
  verdict: 'works' | 'broken' | 'grey';
  effect: string | null;
  listing: string | null;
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

/** Small plugins, each with what Claude Code was seen to do with it. */
export const check: CorpusCheck = async (corpus, folder) => {
  const { beside, variants }: { beside: Files; variants: Variant[] } = JSON.parse(
    readFileSync(join(corpus, '..', 'load-variants.json'), 'utf8'),
  );
  writeFiles(folder, beside);
  const wrong: string[] = [];
  for (const { id, verdict, effect, listing, files } of variants) {
    const root = join(folder, id);
    writeFiles(root, files);
    const broken = (await validate([root])).findings.filter(({ impact }) => impact === 'broken');
    const cause = Object.keys(CAUSES).find((code) => CAUSES[code]?.split(' ').includes(id));
    assert.equal(cause !== undefined, verdict === 'broken', id);
    const codes = broken.map(({ code }) => code).join();
    if (codes !== (cause ?? '')) wrong.push(`${id}: expected ${cause ?? 'nothing'}, and found ${codes || 'nothing'}`);
    const refused = broken.some(({ message }) => message.includes('refuses the whole plugin'));
    if (refused !== (effect === 'plugin-refused')) wrong.push(`${id}: refusal predicted wrongly`);
    const predicted = listingOf(readPlugin(root, 'plugin'))[0]?.line.slice(2) ?? null;
    if (id.startsWith('s-') && predicted !== (listing ?? null))
      wrong.push(`${id}: listed as ${listing}, and predicted as ${predicted}`);
  }
  assert.deepEqual(wrong, []);
  const count = (wanted: string): number => variants.filter(({ verdict }) => verdict === wanted).length;
  return `${count('broken')} broken variants, each found for its cause alone; none of ${count('works')} that work or ${count('grey')} blemished is called broken`;
};

function writeFiles(root: string, files: Files): void {
  for (const [path, { text, base64, link, executable }] of Object.entries(files)) {
    const file = join(root, path);
    mkdirSync(dirname(file), { recursive: true });
    if (link) symlinkSync(link, file);
    else
      writeFileSync(file, base64 ? Buffer.from(base64, 'base64') : (text ?? ''), { mode: executable ? 0o755 : 0o644 });
  }
}
