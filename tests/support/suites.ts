import { join } from 'node:path';
import { loadSuites } from '../../lib/suite/load.ts';
import { Targets } from '../../lib/target/locate.ts';
import { demoPlugin, project } from './project.ts';

/** Loads the suites at a path, in this process. */
export function loadAt(...path) {
  return loadSuites([join(...path)], new Targets());
}

/** Loads the plugin `demo`, with one suite file in the `evals/` of its skill. */
export function loadGreet(suite, files = {}, name = 'evals.json') {
  const root = project(demoPlugin({ [`skills/greet/evals/${name}`]: suite, ...files }));
  return { root, ...loadAt(root) };
}

export function stagedPaths(each) {
  return each.workspace.fixtures.map(({ to }) => to);
}
