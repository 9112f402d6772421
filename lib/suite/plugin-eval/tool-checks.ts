import type { Conversation } from '../../model/case.ts';
import type { Grader } from '../../model/grader.ts';
import { mockToolName } from '../../model/mock.ts';
import type { RunOptions } from '../../model/options.ts';
import { findSkill, leadingCommand, type Plugin } from '../../model/plugin.ts';
import type { Place } from '../../model/problem.ts';
import { covers, HARMLESS, needsTrust, toolName } from '../../model/tools.ts';
import { shellQuote } from '../../system/paths.ts';
import { closest } from '../../system/text.ts';
import { wrongToolName } from '../tool-names.ts';
import type { Faults } from './faults.ts';
import { callsOf, sourceKey, sourceOf } from './grader-checks.ts';
import type { Entry } from './grader-files.ts';
import { isSkillGrader, skillsMatching } from './selection.ts';

const BUILT_IN =
  'Read Glob Grep Skill Agent Write Edit Bash WebFetch WebSearch NotebookEdit TodoWrite AskUserQuestion'.split(' ');

/** What a case's trials will have. Its tools and graders are checked against that. */
interface Trial {
  action: Conversation;
  target: Plugin | null;
  flags: RunOptions | undefined;
  faults: Faults;
}

/** Why a trial could not use a tool, with the fix. */
function obstacle({ action, flags }: Trial, tool: string): [string, string] | undefined {
  const { tools, mocks, realServers } = action;
  const { allowTools = [], disallowTools = [] } = flags ?? {};
  const among = (rules: string[]): boolean => rules.some((rule) => covers(rule, tool));
  if (among([...tools.removed, ...disallowTools].filter((rule) => !rule.includes('('))))
    return ['is disallowed', 'Stop disallowing it.'];
  const mocked = mocks.flatMap((server) => server.tools.map(({ name }) => mockToolName(server, name)));
  if (mocked.some((name) => covers(tool, name))) return undefined;
  const meant = closest(tool, [...BUILT_IN, ...mocked]);
  if (meant && meant !== tool) return ['is not a tool', `Write ${meant}.`];
  if (tool.startsWith('mcp__') && !realServers)
    return ['has no mock', `Add one under mocks/, or pass --allow-real-servers.`];
  // Whether the plugin is trusted is for the plan to say.
  const isListable = HARMLESS.test(tool) || needsTrust(tool) || tool.startsWith('mcp__');
  const has = [...tools.granted, ...allowTools, 'AskUserQuestion', ...(isListable ? tools.wanted : [])];
  if (among(has) || (tool === 'Edit' && has.includes('Write'))) return undefined;
  return ['is not granted', isListable ? 'Add it to `allowed_tools`.' : `Pass --allow-tools ${shellQuote(tool)}.`];
}

export function checkWanted(trial: Trial, placeOf: (index: number) => Place): void {
  trial.action.tools.wanted.forEach((rule, index) => {
    const [why, fix = ''] = obstacle(trial, toolName(rule)) ?? [];
    if (why) trial.faults.warn('TOOL_NOT_GRANTED', placeOf(index), `The case asks for ${rule}, which ${why}.`, fix);
  });
}

export function checkTools(trial: Trial, grader: Grader, { placeOf, written }: Entry): void {
  const { action, target, faults } = trial;
  const forbids = grader.type === 'tool_used' && grader.min === 0;
  const setting = { action, target, companions: [] };
  const misnamed = wrongToolName(grader, setting, () => placeOf(grader.type === 'regex' ? 'pattern' : 'tool'));
  if (misnamed) {
    faults.problems.push(misnamed);
    return;
  }
  for (const { call, key } of callsOf(grader)) {
    const [tool, place] = [call.tool, placeOf(...key, 'tool')];
    const meant = closest(toolName(tool.trim()), BUILT_IN) ?? tool;
    const [why, fix = ''] = obstacle(trial, tool) ?? [];
    if (meant !== tool || /[*(|]/.test(tool)) {
      const message = `${grader.name} can never ${forbids ? 'fail' : 'pass'}: no call is named ${tool}.`;
      const fix = `Write ${meant === tool ? "one tool's exact name" : meant}, and match its input with \`input_match\`.`;
      faults.stop(forbids ? 'GRADER_NEVER_FAILS' : 'GRADER_NEVER_PASSES', place, message, fix);
    } else if (why && !(grader.type === 'tool_used' && grader.outcome === 'denied'))
      faults.warn('TOOL_NOT_GRANTED', place, `${grader.name} looks for calls of ${tool}, which ${why}.`, fix);
  }
  const readsMocks = sourceOf(grader)?.source === 'mock_calls';
  if (readsMocks && action.mocks.length === 0) {
    const message = `${grader.name} can never pass: it reads mock_calls, and no mock is active.`;
    const fix = 'Add mocks/<server>/<tool>.md, and run without `--mocks off`.';
    faults.stop('GRADER_NEVER_PASSES', placeOf(sourceKey(grader)), message, fix);
  } else if (readsMocks && written.arm === 'both' && action.mocks.every(({ shadows }) => shadows)) {
    const message = `${grader.name} always fails in the baseline, which has no mock, and so inflates the gain.`;
    faults.warn('GRADER_UNFAIR', placeOf('arm'), message, 'Remove `arm: both`.');
  }
  if (grader.type === 'file_exists' && grader.exists && !canWrite(trial)) {
    const message = `${grader.name} looks for a new file, and no tool that writes is granted.`;
    faults.warn('TOOL_NOT_GRANTED', placeOf('path'), message, 'Add Write to `allowed_tools`.');
  }
  checkSkill(trial, grader, placeOf);
}

function canWrite(trial: Trial): boolean {
  return Boolean(trial.target?.hooks.length) || ['Write', 'Edit', 'Bash'].some((tool) => !obstacle(trial, tool));
}

function checkSkill({ action, target, faults }: Trial, grader: Grader, placeOf: Entry['placeOf']): void {
  if (!target?.skills.length || !isSkillGrader(grader)) return;
  const skills = skillsMatching(grader, target);
  const typed = findSkill(target, leadingCommand(action.prompt)?.name ?? '')?.name;
  if (skills.length === 0 && !grader.inputMatch?.includes('args')) {
    const message = `/${grader.inputMatch}/ matches the name of no skill of ${target.name}.`;
    const fix = `Its skills are: ${target.skills.map(({ name }) => name).join(', ')}.`;
    faults.warn('SKILL_UNMATCHED', placeOf('input_match'), message, fix);
  } else if (grader.min > 0 && skills.length === 1 && skills[0] === typed) {
    const message = `${grader.name} waits for a Skill call, and a prompt that begins with /${typed} makes none.`;
    faults.warn('SKILL_UNMATCHED', placeOf('tool'), message, 'Remove the grader, or ask in plain words.');
  }
}
