import { installedPlugin } from '../hosts/claude/installed.ts';
import type { RunOptions } from '../model/options.ts';
import { fromRunOptions, mapPaths, optionsWhere, type Request, toFlags } from '../model/request.ts';
import type { Scope, Scorecard } from '../model/scorecard.ts';
import { defaultStore } from '../store/store.ts';
import { wholeCase } from '../suite/plugin-eval/layout.ts';
import { currentCaller } from '../system/caller.ts';
import { absolute, displayPath, statOf } from '../system/paths.ts';

/** What to evaluate: a path, where either file of a case stands for the case, or else an installed plugin's name. */
export function targetPath(value: string): string {
  return statOf(value) ? wholeCase(absolute(value)) : (installedPlugin(value, currentCaller()) ?? absolute(value));
}

/** Undefined for the store that a command finds by itself. */
export function storeOption(root: string, cwd = currentCaller().cwd): string | undefined {
  return root === defaultStore(cwd) ? undefined : displayPath(root, cwd);
}

/** A run's request as reports print it. `run` must hold no secret. */
export function shownRequest(command: string, run: RunOptions, store: string, cwd: string): Request {
  const { options, project_file: file } = fromRunOptions(command, run);
  const show = (path: string): string => displayPath(path, cwd);
  return {
    command,
    // One model's run is repeated with --model.
    options: {
      ...mapPaths(options, show),
      paths: run.paths.map(show),
      store: storeOption(store, cwd),
      models: undefined,
    },
    project_file: file && { ...file, path: show(file.path) },
  };
}

/** What a scorecard says of its request: the request itself, and its words in the fields that programs read. */
export function askedFields(
  request: Request,
  searches: Scope['searches'],
): Pick<Scorecard, 'request' | 'flags' | 'scope'> {
  const { paths = [], case: cases, scenario, tag, skill, ...others } = request.options;
  const { against, minDelta, runs, maxRuns, store, concurrency: _, maxCostUsd: __, ...rest } = others;
  const repeated = optionsWhere(rest, ({ shapes, once }) => !once && shapes !== 'amount' && shapes !== 'place');
  return {
    request,
    flags: [...toFlags(repeated), ...toFlags({ store })],
    scope: {
      paths,
      filters: toFlags({ case: cases, scenario, tag, skill }),
      comparison: toFlags({ against, minDelta }),
      amount: toFlags({ runs, maxRuns }),
      searches,
    },
  };
}
