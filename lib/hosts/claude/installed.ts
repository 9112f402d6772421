import { join } from 'node:path';
import * as z from 'zod';
import type { Caller } from '../../model/caller.ts';
import { refuse } from '../../model/problem.ts';
import { tryReadJson } from '../../system/files.ts';
import { isDirectory, isWithin } from '../../system/paths.ts';
import { configDirOf } from './credentials.ts';

const installSchema = z.object({ installPath: z.string(), projectPath: z.string().optional() });
const listSchema = z.object({ plugins: z.record(z.string(), z.union([z.array(installSchema), installSchema])) });

/** The folder of a plugin that Claude Code has installed, by `name` or `name@marketplace`. */
export function installedPlugin(wanted: string, caller: Caller): string | undefined {
  const [, name, marketplace] = /^(\w[\w.-]*)(?:@([\w.-]+))?$/.exec(wanted) ?? [];
  if (!name) return undefined;
  const config = configDirOf(caller.env);
  const listed = listSchema.safeParse(tryReadJson(join(config, 'plugins', 'installed_plugins.json'))).data?.plugins;
  const found = Object.entries({ [`${name}@skills-dir`]: { installPath: join(config, 'skills', name) }, ...listed })
    .filter(([id]) => (marketplace ? id === wanted : id.startsWith(`${name}@`)))
    .flatMap(([id, installs]) => {
      const all: z.infer<typeof installSchema>[] = [installs]
        .flat()
        .filter(({ installPath }) => isDirectory(installPath));
      const here = all.find(({ projectPath }) => projectPath && isWithin(projectPath, caller.cwd));
      const install = here ?? all.find(({ projectPath }) => !projectPath) ?? all[0];
      return install ? [{ id, path: install.installPath }] : [];
    });
  if (found.length > 1) {
    const fix = `Write one of: ${found.map(({ id }) => id).join(', ')}.`;
    refuse('PLUGIN_AMBIGUOUS', null, `Several installed plugins are named ${name}.`, fix);
  }
  return found[0]?.path;
}
