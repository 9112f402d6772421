import { dirname, join } from 'node:path';
import type { MockServer } from '../../model/mock.ts';
import type { Plugin } from '../../model/plugin.ts';
import { serverId } from '../../model/tools.ts';
import { ancestors, isDirectory, isWithin } from '../../system/paths.ts';
import { closest } from '../../system/text.ts';
import type { Targets } from '../../target/locate.ts';
import { MANIFEST } from '../../target/plugin.ts';
import { caseId, type ReadContext } from '../reader.ts';
import { Faults } from './faults.ts';
import type { CaseFiles } from './fields.ts';
import { declaredEvalDir, staysInside, suiteFolder } from './layout.ts';
import { readMocks } from './mocks.ts';
import { readTwins } from './twins.ts';

const known = new WeakMap<Targets, Map<string, { value: unknown; faults: Faults }>>();

/** Reads what the cases of a suite share once for each load. They all get the same faults, which are thus reported once. */
function once<T>(key: string[], { targets }: ReadContext, faults: Faults, read: (faults: Faults) => T): T {
  const results = known.get(targets) ?? new Map<string, { value: unknown; faults: Faults }>();
  const own = new Faults();
  const result = results.get(key.join('\0')) ?? { value: read(own), faults: own };
  known.set(targets, results.set(key.join('\0'), result));
  faults.problems.push(...result.faults.problems);
  faults.warnings.push(...result.faults.warnings);
  return result.value as T;
}

/** A case that stands in no eval directory shares with its siblings, unless it is itself the target. */
function suiteOf(dir: string, { options, target }: ReadContext): string {
  const parent = target && dirname(dir) !== target.root && dir !== target.root ? dirname(dir) : dir;
  return suiteFolder(dir, options?.evalDir) ?? parent;
}

export function mocksOf(dir: string, plugins: Plugin[], context: ReadContext, faults: Faults): MockServer[] {
  if (context.options?.mocks === 'off') return [];
  const suite = suiteOf(dir, context);
  const folders = ancestors(dir)
    .filter((folder) => isWithin(suite, folder))
    .map((folder) => join(folder, 'mocks'))
    .filter(isDirectory)
    .reverse();
  const key = ['mocks', ...folders, ...plugins.map(({ root }) => root)];
  const mocks = once(key, context, faults, (own) => readMocks(folders, plugins, own));
  for (const plugin of context.options?.allowRealServers ? [] : plugins) {
    for (const { kind, name } of plugin.servers) {
      if (kind !== 'mcp' || mocks.some(({ shadows }) => shadows === `plugin:${plugin.name}:${name}`)) continue;
      const message = `The MCP server ${name} has no mock, so it does not start and its tools are absent.`;
      const fix = `Add mocks/${serverId(name)}/<tool>.md to the suite, or pass --allow-real-servers.`;
      once(['server', plugin.root, name], context, faults, (own) =>
        own.warn('SERVER_NOT_STARTED', { file: plugin.root }, message, fix),
      );
    }
  }
  return mocks;
}

export function groupOf(
  dir: string,
  { fields, placeOf }: CaseFiles,
  context: ReadContext,
  faults: Faults,
): string | null {
  const suite = suiteOf(dir, context);
  const { groups, unmatched, names } = once(['twins', suite], context, faults, () => readTwins(suite));
  if (unmatched.has(dir)) {
    const meant = closest(fields.twin ?? '', names);
    const fix = meant && meant !== fields.twin ? `Write \`${meant}\`.` : 'Give the name of another case in this suite.';
    faults.stop('TWIN_MISSING', placeOf('twin'), `There is no other case ${fields.twin}.`, fix);
  }
  const first = groups.get(dir);
  return first ? caseId(first, context.target) : null;
}

export function checkManifest(context: ReadContext, faults: Faults): void {
  const root = context.target?.root;
  if (!root) return;
  once(['manifest', root], context, faults, (own) => {
    const declared = declaredEvalDir(root);
    if (declared === undefined || (typeof declared === 'string' && staysInside(declared))) return;
    const message = '`experimental.evals` is not a folder below the plugin, so evals/ is used.';
    own.warn('EVAL_DIR_INVALID', { file: join(root, MANIFEST) }, message, 'Give a relative path without `..`.');
  });
}
