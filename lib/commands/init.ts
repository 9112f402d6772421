import { lstatSync } from 'node:fs';
import { join } from 'node:path';
import { type Problem, problem } from '../model/problem.ts';
import { groupBy } from '../stats/summary.ts';
import type { Drafts } from '../suite/drafts.ts';
import { evalDirOf } from '../suite/plugin-eval/layout.ts';
import { draftedCases, draftedProbes, type StarterCase, type StarterPrompts, starterCases } from '../suite/starter.ts';
import { walkFiles, writeJson, writeNewFile } from '../system/files.ts';
import { ignoringRule } from '../system/git-status.ts';
import { isDirectory } from '../system/paths.ts';
import type { Env } from '../system/process.ts';
import { locateSkill } from '../target/locate-skill.ts';
import { withSplits } from './check-drafts.ts';

export interface Initialised {
  skill: string;
  /** The folder to evaluate: the plugin's, or a loose skill's own. */
  root: string;
  cases: {
    kind: StarterCase['kind'];
    dir: string;
    /** False where the folder was already there, and has been left alone. */
    written: boolean;
  }[];
  probes?: { file: string; written: boolean };
}

/** The author's own prompts for the starter cases, or drafts to write in their place, which `checkDrafts` has passed. */
export type SuiteContent = StarterPrompts & { drafts?: Drafts };

/** Writes a first suite for a skill, given by its path or by its name in the current folder. It replaces nothing. */
export function initSuite(given: string, { drafts, ...prompts }: SuiteContent = {}): Initialised {
  const { plugin, skill } = locateSkill(given);
  // `claude plugin eval` looks in one folder of a plugin. A project's `.claude` is no plugin, so there the skill holds it.
  const root = plugin.kind === 'project' ? (skill.dir ?? plugin.root) : plugin.root;
  const wanted = drafts ? draftedCases(plugin, skill, drafts.cases) : starterCases(plugin, skill, prompts);
  const cases = wanted.map((each) => writeCase(evalDirOf(root), each));
  if (!drafts?.probes.length) return { skill: skill.name, root, cases };
  const file = join(skill.dir ?? root, 'evals', `${skill.dir ? '' : `${skill.name}-`}trigger-evals.json`);
  const written = !lstatSync(file, { throwIfNoEntry: false });
  const splits = new Map(withSplits(drafts.probes, skill).map(({ id, split }) => [id, split]));
  const probes = drafts.probes.map((each) => ({ ...each, split: splits.get(each.id) }));
  if (written) writeJson(file, draftedProbes(skill, probes));
  return { skill: skill.name, root, cases, probes: { file, written } };
}

export function pathsOf({ cases, probes }: Initialised): { written: string[]; kept: string[] } {
  const all = [...cases, ...(probes ? [{ ...probes, dir: probes.file }] : [])];
  const paths = (wanted: boolean): string[] => all.flatMap(({ dir, written }) => (written === wanted ? dir : []));
  return { written: paths(true), kept: paths(false) };
}

function writeCase(folder: string, { kind, name, files }: StarterCase): Initialised['cases'][number] {
  const dir = join(folder, name);
  const written = !lstatSync(dir, { throwIfNoEntry: false });
  for (const [path, content] of Object.entries(written ? files : {})) writeNewFile(join(dir, path), content);
  return { kind, dir, written };
}

/** New tests that git ignores would never reach a colleague or CI. One warning for each rule that hides some. */
export async function ignoreWarnings(paths: string[], env: Env): Promise<Problem[]> {
  const filesAt = (path: string): string[] => (isDirectory(path) ? walkFiles(path).map((each) => each.path) : [path]);
  const rules = await Promise.all(paths.map((path) => ignoringRule(filesAt(path), env)));
  return groupBy(
    rules.flatMap((rule) => rule ?? []),
    ({ file, line }) => `${file}:${line}`,
  ).map(([{ pattern, ...place }]) =>
    problem(
      'TESTS_IGNORED',
      place,
      `The rule "${pattern}" makes git ignore files that were just written, so they will not be committed.`,
      'Change the rule, or add the files with `git add -f`.',
    ),
  );
}
