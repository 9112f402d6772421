import { join } from 'node:path';
import { runOptionsSchema } from '../../../lib/model/options.ts';
import { loadSuites } from '../../../lib/suite/load.ts';
import { Targets } from '../../../lib/target/locate.ts';
import { regex } from '../../support/plugin-eval.ts';
import { demoPlugin, project } from '../../support/project.ts';

export const OK = { graders: { ok: regex('ok') } };

export function loadFrom(root, flags = {}, path = '.') {
  const options = runOptionsSchema.parse({ ...flags, paths: [join(root, path)] });
  const loaded = loadSuites(options.paths, new Targets(), options);
  return {
    root,
    ...loaded,
    ids: loaded.cases.map(({ id }) => id),
    named: Object.fromEntries(loaded.cases.map((each) => [each.name, each])),
  };
}

export function load(files, flags, manifest) {
  return loadFrom(project(demoPlugin(files, manifest)), flags);
}
