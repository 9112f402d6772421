import { isWork } from '../../model/actions.ts';
import { type Case, promptOf } from '../../model/case.ts';
import type { CaseResult } from '../../model/case-result.ts';
import { findAgent, findSkill, type Plugin, type Skill } from '../../model/plugin.ts';
import { problem, UserError } from '../../model/problem.ts';
import { selectionRules } from '../../plan/prompts.ts';
import type { Plan } from '../../runs/plan.ts';
import { hashValue } from '../../system/hash.ts';
import { displayPath, shellQuote } from '../../system/paths.ts';
import { definitionOf } from '../../target/plugin.ts';
import type { Subject } from '../load.ts';

/** The cases that an edit of the skill's instructions bears on, and their plan. */
export async function planCases(subject: Subject, cwd: string): Promise<{ cases: Case[]; plan: Plan }> {
  const { plugin, skill } = subject;
  const selected = subject.select((cases) => cases.filter((each) => bearsOn(each, plugin, skill)));
  const runnable = selected.filter(({ skip }) => !skip);
  const skipped = selected.flatMap(({ skip }) => skip ?? []);
  if (runnable.length === 0) {
    const folder = shellQuote(displayPath(skill.dir ?? skill.file, cwd));
    const message = `${skill.name} has no case that grades its work, so no edit of it can be tested.`;
    const fix = `Write some with \`skill-lab init ${folder}\`, or name a suite outside the plugin with --suite.`;
    throw new UserError(...skipped, problem('NO_TESTS', null, message, fix));
  }
  const whole = await subject.plan(runnable, skipped);
  // A case that this host cannot run is left out like a skipped one, unless no other remains.
  const lacking = whole.experiment.cases.filter(({ blocked }) => blocked?.hostLacks);
  const cases = runnable.filter(({ id }) => !lacking.some((each) => each.case.id === id));
  if (lacking.length === 0 || cases.length === 0) return { cases: runnable, plan: whole };
  const leftOut = lacking.map(({ case: { name }, blocked }) =>
    problem('HOST_LOADS_LESS', null, `${name} is left out. ${blocked?.reason}`, ''),
  );
  return { cases, plan: await subject.plan(cases, [...skipped, ...leftOut]) };
}

/** A case of the skill, of the plugin as a whole, or of another part whose file names the skill. */
function bearsOn(testCase: Case, plugin: Plugin, skill: Skill): boolean {
  const { action, subject } = testCase;
  if (!isWork(action.kind)) return false;
  const names = selectionRules(testCase).flatMap(({ skills }) => skills);
  if (subject.kind === 'plugin' || names.includes(skill.name) || promptOf(testCase).includes(`:${skill.name}`))
    return true;
  const part = subject.kind === 'skill' ? findSkill(plugin, subject.name) : findAgent(plugin, subject.name);
  const words = part ? definitionOf(part).text.split(/[^\w-]+/) : [];
  return part === skill || words.includes(skill.name);
}

/** Two suites may hold one request, and then it is one task, like twins. */
export function groupRequests(results: CaseResult[], cases: Case[]): CaseResult[] {
  const requests = new Map(cases.map((each) => [each.id, requestOf(each)]));
  return results.map((each) => ({ ...each, group: each.group ?? requests.get(each.id) ?? null }));
}

function requestOf({ action, workspace }: Case): string {
  const said = 'prompt' in action && [
    action.prompt.trim().toLowerCase(),
    action.turns,
    action.historyFile,
    action.mocks,
  ];
  return hashValue([said, workspace.fixtures, workspace.setup]);
}
