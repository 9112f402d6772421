import { isHookTest, isWork } from '../model/actions.ts';
import { type Case, type Conversation, promptOf, type SelectionRule } from '../model/case.ts';
import type { PlannedArm } from '../model/experiment.ts';
import { findAgent, findSkill, leadingCommand, type Plugin, type Skill } from '../model/plugin.ts';

/** What is said to a version of the target, or to none. An arm is never given a command or an agent that it lacks. */
export function requestTo(
  plugin: Plugin | null,
  target: Plugin,
  testCase: Case,
  action: Conversation,
): Pick<PlannedArm, 'prompt' | 'turns' | 'agent'> {
  const isUnaided = !plugin || plugin.lacks;
  const said = (text: string): string =>
    isUnaided && !plugin?.skills.some((each) => each === typedSkill(target, text)) ? plainWords(target, text) : text;
  // Where today's version lacks the agent, that is a fault for the host to report.
  const hasAgent = plugin && action.agent && (plugin === target || findAgent(plugin, action.agent));
  const rest = { turns: action.turns.map(said), agent: hasAgent ? `${plugin.name}:${action.agent}` : null };
  const [command, skill] = [leadingCommand(action.prompt), typedSkill(target, action.prompt)];
  // A sibling's command is still there, and works only at the start of the prompt.
  if (!plugin || (plugin.lacks && (!skill || skill === plugin.lacks)))
    return { ...rest, prompt: [action.baselinePrompt, said(action.prompt)].filter(Boolean).join('\n\n') };
  if (!command || !skill) return { ...rest, prompt: promptWith(plugin, testCase, action) };
  const own = findSkill(plugin, skill.name) ?? findSkill(plugin, command.name);
  return { ...rest, prompt: own ? `/${plugin.name}:${own.name}${command.rest}` : plainWords(target, action.prompt) };
}

/**
 * The prompt for an arm that loads `plugin`. A command of the plugin's gets its prefix, since a built-in of the same
 * name would win without it, and a skill that is hidden from the model is invoked by its command.
 */
function promptWith(plugin: Plugin, testCase: Case, action: Conversation): string {
  const command = leadingCommand(action.prompt);
  const named = command && findSkill(plugin, command.name);
  if (command) return named ? `/${plugin.name}:${named.name}${command.rest}` : action.prompt;
  const subject = testCase.subject.kind === 'skill' ? findSkill(plugin, testCase.subject.name) : undefined;
  const mustStayQuiet = testCase.selection.some(({ expect }) => expect === 'quiet');
  const invoke = subject?.hidden && subject.userInvocable && isWork(action.kind) && !mustStayQuiet;
  return invoke ? `/${plugin.name}:${subject.name} ${action.prompt}` : action.prompt;
}

function typedSkill(target: Plugin, text: string): Skill | undefined {
  const command = leadingCommand(text);
  return command ? findSkill(target, command.name) : undefined;
}

function plainWords(target: Plugin, prompt: string): string {
  const command = leadingCommand(prompt);
  const skill = command && findSkill(target, command.name);
  if (!command || !skill) return prompt;
  const words = skill.name.replace(/[-_:]+/g, ' ');
  return words.charAt(0).toUpperCase() + words.slice(1) + command.rest;
}

/** The case's own rules, and that a skill named by a leading slash command must fire. */
export function selectionRules(testCase: Case): SelectionRule[] {
  // A hook may be there to block the command.
  const command = isHookTest(testCase.action.kind) ? null : leadingCommand(promptOf(testCase));
  const skill = command && testCase.target && findSkill(testCase.target, command.name);
  const stated = testCase.selection.some(
    ({ expect, skills }) => expect === 'fire' && skill && skills.includes(skill.name),
  );
  return skill && !stated ? [...testCase.selection, { expect: 'fire', skills: [skill.name] }] : testCase.selection;
}
