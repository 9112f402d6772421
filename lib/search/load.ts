import { dirname, join } from 'node:path';
import type { Case } from '../model/case.ts';
import { hostIdOf } from '../model/host.ts';
import type { RunOptions } from '../model/options.ts';
import type { Plugin } from '../model/plugin.ts';
import { type Problem, problem, UserError } from '../model/problem.ts';
import { WITH } from '../plan/arms.ts';
import type { CommandContext } from '../runs/context.ts';
import { makePlan, type Plan } from '../runs/plan.ts';
import { checkSchemas } from '../suite/check-schemas.ts';
import { filterCases } from '../suite/filter.ts';
import { loadSuites } from '../suite/load.ts';
import { relativePath } from '../system/paths.ts';
import { Targets } from '../target/locate.ts';
import { type LocatedSkill, locateSkill } from '../target/locate-skill.ts';
import type { RuleViolation } from '../validate/rules/table.ts';
import { checkTargets } from '../validate/validate.ts';

/** The skill to be edited, with its suites. */
export interface Subject extends LocatedSkill {
  /** All that the suites hold, for any target. */
  cases: Case[];
  /** Those that `pick` takes from the plugin's cases, less what the flags leave out. */
  select(pick: (cases: Case[]) => Case[]): Case[];
  /** Plans the current version on these cases. */
  plan(cases: Case[], warnings?: Problem[]): Promise<Plan>;
  /** What `validate` says of the skill's files in one version of its plugin, by the rules of the trials' host. */
  violationsIn(version: Plugin): RuleViolation[];
}

export async function loadSubject(
  kind: { name: string; tolerates(violation: RuleViolation): boolean },
  { file, options, mayStart }: { file: string; options: RunOptions; mayStart: boolean },
  context: CommandContext,
): Promise<Subject> {
  const targets = new Targets();
  const { plugin, skill } = locateSkill(file, targets);
  const violationsIn = (version: Plugin): RuleViolation[] => {
    const copy = join(version.root, relativePath(plugin.root, skill.file));
    const holds = (path: string): boolean => path === copy || (skill.dir !== null && path === dirname(copy));
    return checkTargets({ plugins: [version], holds }, undefined, hostIdOf(options))
      .flatMap(({ faults }) => faults)
      .filter((each) => !kind.tolerates(each));
  };
  const broken = violationsIn(plugin).filter(({ impact }) => impact === 'broken');
  if (broken.length > 0) throw new UserError(...broken.map((each) => problem(each.code, each, each.message, each.fix)));

  const suites = await checkSchemas(loadSuites(options.paths, targets));
  // A case that did not load may be the one that would have rejected a candidate.
  if (suites.problems.length > 0) throw new UserError(...suites.problems);
  const request = { workflow: kind.name, name: skill.name, options, targets, mayStart, arms: [WITH] };
  return {
    plugin,
    skill,
    cases: suites.cases,
    select(pick) {
      const picked = pick(suites.cases.filter(({ target }) => target === plugin));
      return picked.length > 0 ? filterCases(picked, options) : [];
    },
    plan: (cases, warnings) => makePlan({ ...suites, cases }, { ...request, warnings }, context),
    violationsIn,
  };
}
