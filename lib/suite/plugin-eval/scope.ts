import { basename, join } from 'node:path';
import { isDirectory, isWithin, realPath } from '../../system/paths.ts';
import { patternTest } from '../filter.ts';
import { caseId, type ReadContext } from '../reader.ts';
import type { CaseFiles } from './fields.ts';
import { evalDirOf, suiteFolder } from './layout.ts';

/** A plugin's cases are those in its eval directory, or a skill's own. Others run only when the path given leads to them. */
export function isAskedFor(dir: string, { target, options }: ReadContext): boolean {
  if (!target || !options || !isWithin(target.root, dir) || dir === target.root) return true;
  const { evalDir, paths } = options;
  const chosen = evalDirOf(target.root, evalDir);
  if (isWithin(chosen, dir) || (!evalDir && !isDirectory(chosen))) return true;
  const suite = suiteFolder(dir);
  if (!evalDir && target.skills.some((skill) => skill.dir && suite === join(skill.dir, 'evals'))) return true;
  const given = paths.map(realPath);
  return given.some((path) => !isWithin(path, target.root) && isWithin(path, dir));
}

/** A broken case that `--case` or `--tag` leaves out does not fail the run. */
export function isFilteredOut(dir: string, { fields, whole }: CaseFiles, { options, target }: ReadContext): boolean {
  const lacks = (patterns: string[] | undefined, values: string[]): boolean =>
    Boolean(patterns?.length) && !patterns?.some((pattern) => values.some(patternTest(pattern)));
  const tagsKnown = whole && !('tags' in fields && !fields.tags);
  const name = fields.name ?? basename(dir);
  // A report may put the plugin or the skill before the name, and a broken case's skill is not known.
  const isNamed = options?.cases.some((given) => given.endsWith(`/${name}`) || given.endsWith(` ${name}`));
  return (
    (!isNamed && lacks(options?.cases, [name, caseId(dir, target)])) ||
    (tagsKnown && lacks(options?.tags, fields.tags ?? []))
  );
}
