import { dirname, join } from 'node:path';
import { isWork } from '../../model/actions.ts';
import { type Case, promptOf } from '../../model/case.ts';
import type { ImproveSettings } from '../../model/improvement.ts';
import type { RunOptions } from '../../model/options.ts';
import { findAgent, findSkill, type Plugin, type Skill } from '../../model/plugin.ts';
import { problem, refuse, UserError } from '../../model/problem.ts';
import { WITH } from '../../plan/arms.ts';
import { selectionRules } from '../../plan/prompts.ts';
import type { CommandContext } from '../../runs/context.ts';
import { makePlan, type Plan } from '../../runs/plan.ts';
import { checkSchemas } from '../../suite/check-schemas.ts';
import { filterCases } from '../../suite/filter.ts';
import { loadSuites } from '../../suite/load.ts';
import { displayPath, relativePath, shellQuote } from '../../system/paths.ts';
import { Targets } from '../../target/locate.ts';
import { locateSkill } from '../../target/locate-skill.ts';
import { definitionOf } from '../../target/plugin.ts';
import type { RuleViolation } from '../../validate/rules/table.ts';
import { checkTargets } from '../../validate/validate.ts';
import { type Document, documentsOf } from './documents.ts';

/** A search that is ready to start, or to be described. */
export interface Improvable {
  plugin: Plugin;
  skill: Skill;
  /** As the search began. */
  documents: Document[];
  /** Those that an edit of the skill bears on. */
  cases: Case[];
  /** All that the suites hold, which the author's notes may name. */
  everyCase: Case[];
  /** Its experiment is the current version on `cases`. */
  plan: Plan;
}

export async function loadImprovable(
  settings: ImproveSettings,
  options: RunOptions,
  context: CommandContext,
  mayStart: boolean,
): Promise<Improvable> {
  const targets = new Targets();
  const { plugin, skill } = locateSkill(settings.file, targets);
  const broken = faultsOf(plugin, plugin, skill).filter(({ impact }) => impact === 'broken');
  if (broken.length > 0) throw new UserError(...broken.map((each) => problem(each.code, each, each.message, each.fix)));

  const suites = await checkSchemas(loadSuites(options.paths, targets));
  // A case that did not load may be the one that would have rejected a candidate.
  if (suites.problems.length > 0) throw new UserError(...suites.problems);
  const own = suites.cases.filter((each) => each.target === plugin && bearsOn(each, plugin, skill));
  const cases = own.length > 0 ? filterCases(own, options) : [];
  const runnable = cases.filter(({ skip }) => !skip);
  const skipped = cases.flatMap(({ skip }) => skip ?? []);
  if (runnable.length === 0) {
    const folder = shellQuote(displayPath(skill.dir ?? skill.file, context.cwd));
    const message = `${skill.name} has no case that grades its work, so there is no failure to learn from.`;
    const fix = `Write some with \`skill-lab init ${folder}\`, or name a suite outside the plugin with --suite.`;
    throw new UserError(...skipped, problem('NO_TESTS', null, message, fix));
  }

  const request = { workflow: 'improve', name: skill.name, options, targets, mayStart, arms: [WITH] };
  const whole = await makePlan({ ...suites, cases: runnable }, { ...request, warnings: skipped }, context);
  // A case that this host cannot run is left out like a skipped one, unless no other remains.
  const lacking = whole.experiment.cases.filter(({ blocked }) => blocked?.hostLacks);
  const able = runnable.filter(({ id }) => !lacking.some((each) => each.case.id === id));
  const leftOut = lacking.map(({ case: { name }, blocked }) =>
    problem('HOST_LOADS_LESS', null, `${name} is left out. ${blocked?.reason}`, ''),
  );
  const plan =
    lacking.length > 0 && able.length > 0
      ? await makePlan({ ...suites, cases: able }, { ...request, warnings: [...skipped, ...leftOut] }, context)
      : whole;
  const blocked = plan.experiment.cases.find((each) => each.blocked)?.blocked;
  if (blocked) refuse('IMPROVE_BLOCKED', null, blocked.reason, '');
  const documents = documentsOf(plugin, skill, plan.isolation.suitePaths);
  if (documents[0]?.file !== skill.file) {
    const fix = 'Put the file itself there, saved as UTF-8.';
    refuse('IMPROVE_BLOCKED', { file: skill.file }, 'This file is a link, or is not UTF-8, so it is not edited.', fix);
  }
  return { plugin, skill, documents, cases: able, everyCase: suites.cases, plan };
}

/** A case of the skill, of the plugin as a whole, or of another part whose file names the skill. */
function bearsOn(testCase: Case, plugin: Plugin, skill: Skill): boolean {
  const { action, subject } = testCase;
  if (!isWork(action.kind)) return false;
  const names = selectionRules(testCase).flatMap(({ skills }) => skills);
  if (subject.kind === 'plugin' || names.includes(skill.name) || promptOf(testCase).includes(`:${skill.name}`))
    return true;
  const part = subject.kind === 'skill' ? findSkill(plugin, subject.name) : findAgent(plugin, subject.name);
  return (
    part === skill ||
    (part !== undefined &&
      definitionOf(part)
        .text.split(/[^\w-]+/)
        .includes(skill.name))
  );
}

/** What `validate` says of the skill's files in one version of its plugin. */
export function faultsOf(version: Plugin, plugin: Plugin, skill: Skill): RuleViolation[] {
  const file = join(version.root, relativePath(plugin.root, skill.file));
  const holds = (path: string): boolean => path === file || (skill.dir !== null && path === dirname(file));
  return checkTargets({ plugins: [version], holds }).flatMap(({ faults }) => faults);
}
