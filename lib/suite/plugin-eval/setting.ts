import { resolve } from 'node:path';
import { type WorkspaceSpec, workspaceSpec } from '../../model/case.ts';
import { findAgent, type Plugin } from '../../model/plugin.ts';
import { type Place, refuse } from '../../model/problem.ts';
import { isRecord, tryParseJson } from '../../system/documents.ts';
import { realPath } from '../../system/paths.ts';
import { closest, readText } from '../../system/text.ts';
import type { ReadContext } from '../reader.ts';
import type { Faults } from './faults.ts';
import type { CaseFiles } from './fields.ts';
import { pathInCase } from './graders.ts';

/** The plugins that the case loads, its target first. */
export function pluginsOf(dir: string, { fields, placeOf }: CaseFiles, context: ReadContext, faults: Faults): Plugin[] {
  const named = (fields.plugins ?? []).flatMap((path, index) => {
    const plugin = path.includes('\0') ? null : context.targets.at(realPath(resolve(dir, path)));
    const fix = "Give the path of a plugin's folder, from the case's folder.";
    if (!plugin) faults.stop('PLUGIN_MISSING', placeOf('plugins', index), `There is no plugin at ${path}.`, fix);
    return plugin ?? [];
  });
  const { target } = context;
  return [...new Set(target && (named.length === 0 || named.includes(target)) ? [target, ...named] : named)];
}

export function workspaceOf(
  dir: string,
  { fields, placeOf }: CaseFiles,
  scaffold: boolean,
  faults: Faults,
): WorkspaceSpec {
  const { scaffold_script: script, add_dirs: folders = [], files } = fields;
  const place = placeOf('scaffold_script');
  // Beside `files`, the script only does the same for `claude plugin eval`.
  const file = script && !files && faults.attempt(() => pathInCase(dir, script, place));
  if (file && !scaffold)
    faults.warn('SCAFFOLD_SKIPPED', place, `The case runs without ${script}.`, 'Drop --no-scaffold to run it.');
  const inputs = (path: string, at: Place): string[] => {
    const folder = faults.attempt(() => pathInCase(dir, path, at, 'folder'));
    if (['.', 'graders', 'mocks'].some((each) => folder === resolve(dir, each)))
      faults.stop(
        'PATH_REVEALS',
        at,
        `${path} would show the trial how it is graded.`,
        'Give a folder of inputs only.',
      );
    return folder ? [folder] : [];
  };
  return workspaceSpec({
    cwd: 'work',
    git: 'above',
    fixtures: files ? inputs(files, placeOf('files')).map((from) => ({ from, to: '.' })) : [],
    setup: file && scaffold ? { file } : null,
    readable: folders.flatMap((path, index) => inputs(path, placeOf('add_dirs', index))),
  });
}

export function historyOf(dir: string, { fields, placeOf }: CaseFiles): string | null {
  if (!fields.history_file) return null;
  const file = pathInCase(dir, fields.history_file, placeOf('history_file'));
  const isSessionRecord = (record: unknown): boolean =>
    isRecord(record) && ['type', 'uuid', 'message'].every((key) => key in record);
  if (readText(file).split('\n').map(tryParseJson).some(isSessionRecord)) return file;
  const message = 'This is not a Claude Code session: no line is a JSON record with `type`, `uuid` and `message`.';
  return refuse('HISTORY_INVALID', { file, line: 1 }, message, 'Copy a session from ~/.claude/projects/.');
}

export function envOf({ fields, placeOf }: CaseFiles, faults: Faults): Record<string, string> {
  for (const name of Object.keys(fields.env ?? {}).filter((each) => !/^EVAL_[A-Z0-9_]*$/.test(each))) {
    const fix = 'Begin its name with EVAL_ and write it in capitals, or pass it with --env.';
    faults.stop('ENV_NAME', placeOf('env', name), `A case may not set ${name}.`, fix);
  }
  return fields.env ?? {};
}

export function agentOf({ fields, placeOf }: CaseFiles, target: Plugin | null): string | null {
  if (!fields.agent || !target) return fields.agent ?? null;
  const names = target.agents.map(({ name }) => name);
  const meant = closest(fields.agent, names);
  const fix = meant
    ? `Write \`${meant}\`.`
    : names.length > 0
      ? `Choose from: ${names.join(', ')}.`
      : 'Add it under agents/.';
  return (
    findAgent(target, fields.agent)?.name ??
    refuse('AGENT_MISSING', placeOf('agent'), `${target.name} has no agent ${fields.agent}.`, fix)
  );
}
