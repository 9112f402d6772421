import { execFileSync } from 'node:child_process';
import { existsSync, mkdirSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { parse } from 'yaml';
import * as z from 'zod';
import { ROOT } from '../harness.ts';

const words = z.array(z.string());

/** A small plugin with one slip, or with one thing that only looks like a slip. See tests/variants/README.md. */
const variantSchema = z.strictObject({
  note: z.string(),
  probe: z.enum(['listed', 'skill', 'slash', 'fork', 'hook', 'skill-hook', 'agent', 'agent-hook', 'server']),
  from: z.enum(['plugin', 'marketplace', 'git', 'project']).default('plugin'),
  /** What the skill is called with. */
  args: z.string().optional(),
  /** The tool that the model calls last, in place of Glob. */
  call: z.strictObject({ tool: z.string(), input: z.record(z.string(), z.unknown()) }).optional(),
  /** What must, and must not, be in the last request of the session, or of the agent. */
  sent: words.default([]),
  unsent: words.default([]),
  /** The user's own settings.json. */
  settings: z.record(z.string(), z.unknown()).default({}),
  verdict: z.enum(['works', 'broken']),
  /** The codes that name the cause. */
  errors: words.default([]),
  warnings: words.default([]),
  files: z.record(z.string(), z.unknown()).default({}),
});

export type Variant = z.infer<typeof variantSchema> & { id: string };

export const SETS = ['rules', 'unseen'];

function readData(name: string): unknown {
  return parse(readFileSync(join(ROOT, 'tests', 'variants', `${name}.yaml`), 'utf8'));
}

export function readVariants(set: string): Variant[] {
  const variants = z.record(z.string(), variantSchema).parse(readData(set));
  const parts = z.record(z.string(), z.unknown()).parse(readData('parts'));
  return Object.entries(variants).map(([id, variant]) => {
    const base = variant.from === 'project' ? {} : { '.claude-plugin/plugin.json': { name: 'kit' } };
    const files = Object.entries({ ...base, ...variant.files }).flatMap(([path, content]) =>
      content === null ? [] : [[path, typeof content === 'string' ? (parts[content] ?? content) : content]],
    );
    return { ...variant, id, files: Object.fromEntries(files) };
  });
}

/**
 * An object becomes JSON, and `-> path` a link. Every file is executable, so that a missing bit is never a second fault.
 * In a repository the plugin is the folder `kit`, and the paths of its files start there.
 */
export function writeVariant({ files, from }: Variant, folder: string): string {
  const root = from === 'git' ? join(folder, 'kit') : folder;
  for (const [path, content] of Object.entries(files)) {
    mkdirSync(dirname(join(root, path)), { recursive: true });
    const text = typeof content === 'string' ? content : JSON.stringify(content, null, 2);
    if (!text.startsWith('-> ')) writeFileSync(join(root, path), text, { mode: 0o755 });
    else if (!existsSync(join(root, path))) symlinkSync(text.slice(3), join(root, path));
  }
  if (from === 'git') execFileSync('git', ['init', '--quiet', folder], { env: { PATH: process.env.PATH } });
  return root;
}
