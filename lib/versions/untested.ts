// What a comparison of two versions cannot show of an edit.

import { isWork } from '../model/actions.ts';
import type { Case } from '../model/case.ts';
import type { Plugin, Server } from '../model/plugin.ts';
import { type Problem, problem } from '../model/problem.ts';
import type { Trial } from '../model/trial.ts';
import { acts, changedCode, type Edit, skillAt } from './edit.ts';

const PATH_IN_COMMAND = /PLUGIN_ROOT\}?"?\/(?:\.\/)?([^\s"']+)/g;

export function unraisedVersion(edit: Edit): Problem[] {
  const { now, old, paths } = edit;
  if (now.kind !== 'plugin' || !now.version || now.version !== old.version) return [];
  const message = `${now.name} was edited and its version is still ${now.version}, so installed copies will not update.`;
  return paths.some((path) => acts(edit, path))
    ? [problem('AGAINST_SAME_VERSION', null, message, 'Raise it in plugin.json.')]
    : [];
}

/** The edited MCP servers that a mock stands in for, and that no case starts. Each has the name that its host gives it. */
export function mockedEdits(edit: Edit, cases: Case[]): string[] {
  const { now, old, paths } = edit;
  const actions = cases.flatMap(({ target, action }) =>
    target === now && action.kind !== 'hook-call' && isWork(action.kind) ? action : [],
  );
  const filesOf = ({ command }: { command: string }): string[] =>
    [...command.matchAll(PATH_IN_COMMAND)].map(([, path = '']) => path);
  const isBeside = (path: string, part: { command: string }): boolean =>
    filesOf(part).some((file) => `${path}/`.startsWith(`${file.replace(/\/[^/]*$/, '')}/`));
  const isEdited = (server: Server): boolean => {
    if (old.servers.find(({ name }) => name === server.name)?.command !== server.command) return true;
    // Code that is no skill's, hook's or other server's may be imported by this one, or built into it.
    const isStray = (path: string): boolean =>
      !skillAt(now, path) &&
      !path.startsWith('.') &&
      ![...now.hooks, ...now.servers].some((part) => isBeside(path, part)) &&
      !path.startsWith('hooks/');
    const isOwn = (path: string): boolean => isBeside(path, server) || (filesOf(server).length > 0 && isStray(path));
    return paths.includes('.mcp.json') || changedCode(edit).some(isOwn);
  };
  return now.servers.flatMap((server) => {
    const id = `plugin:${now.name}:${server.name}`;
    const [mocked, real] = [true, false].map((isMocked) =>
      actions.filter(({ mocks }) => mocks.some(({ shadows }) => shadows === id) === isMocked),
    );
    return mocked?.length && !real?.some(({ realServers }) => realServers) && isEdited(server) ? id : [];
  });
}

export function mockWarning(server: string): Problem {
  const message = `A mock stands in for the MCP server ${server}, so its edit is not tested.`;
  return problem('AGAINST_MOCKED', null, message, 'Pass --mocks off to start the real one.');
}

/** What git ignores in the targets whose code was edited. Both arms have today's, which may be built from that code. */
export type StaleBuilds = ReadonlyMap<Plugin, string[]>;

/** Those of the builds that a trial used, or may have where its reads were not recorded. */
export function buildsUsed(
  { dependencies, opened }: Pick<Trial, 'dependencies' | 'opened'>,
  builds: string[],
): string[] {
  if (!dependencies || (dependencies.reads.kind === 'unknown' && dependencies.ran_code)) return builds;
  const { reads, start_up } = dependencies;
  const files = [...(reads.kind === 'recorded' ? reads.files : opened), ...(start_up.files ?? [])];
  return builds.filter((build) => files.some((file) => `${file}/`.startsWith(`${build}/`)));
}
