import { normalize } from 'node:path';
import { type PlannedArm, type PlannedCase, pluginsOf } from '../../model/experiment.ts';
import { findSkill, leadingCommand, type Plugin, type Skill } from '../../model/plugin.ts';
import { closest, excerpt } from '../../system/text.ts';
import { fixtureFiles } from '../../workspace/workspace.ts';
import type { Init } from './events.ts';

/** Whether a plugin that is to lack one skill does, and has the others. Only those that can be typed are in the list. */
function lessOneFault({ name, skills, lacks }: Plugin, commands: string[]): string | null {
  if (!lacks) return null;
  const has = (skill: Skill): boolean => commands.includes(`${name}:${skill.name}`);
  if (has(lacks)) return `Claude Code still loads ${lacks.name}, so there is nothing to compare.`;
  const dropped = skills.find((each) => each.userInvocable && !has(each));
  return dropped ? `Claude Code did not load ${dropped.name}. Check it with \`skill-lab validate\`.` : null;
}

/** What is wrong with an arm, going by what Claude Code says it loaded. The preflight and every trial are checked alike. */
export function armFault(init: Init, { case: testCase }: PlannedCase, arm: PlannedArm): string | null {
  const loaded = new Set(init.plugins.filter(({ path }) => path !== 'builtin').map(({ name }) => name));
  const dropped = pluginsOf(arm).find(({ name }) => !loaded.has(name));
  if (dropped) {
    const why = init.plugin_errors.map(({ message }) => excerpt(message ?? '', 300)).join(' ');
    return `Claude Code did not load ${dropped.name}${why ? `: ${why}` : '.'} Check it with \`skill-lab validate\`.`;
  }
  if (!arm.plugin && testCase.target && loaded.has(testCase.target.name)) {
    return `The baseline holds ${testCase.target.name} too, so there is nothing to compare. Managed settings may be installing it.`;
  }
  const unfair = arm.plugin && lessOneFault(arm.plugin, init.slash_commands);
  if (unfair) return unfair;
  if (arm.agent && !init.agents.includes(arm.agent)) {
    return `Claude Code did not load the agent ${arm.agent}. Check its file with \`skill-lab validate\`.`;
  }
  const command = leadingCommand(arm.prompt)?.name;
  const isKnown = (name: string): boolean =>
    init.slash_commands.includes(name) || arm.others.some((other) => findSkill(other, name)) || isProjects(name);
  // The preflight has no fixtures.
  const isProjects = (name: string): boolean =>
    testCase.workspace.fixtures
      .flatMap(fixtureFiles)
      .some(({ to }) => [`.claude/commands/${name}.md`, `.claude/skills/${name}/SKILL.md`].includes(normalize(to)));
  if (command && !isKnown(command)) {
    const skill = arm.plugin && findSkill(arm.plugin, command);
    if (skill && !skill.userInvocable)
      return `/${command} has \`user-invocable: false\`, so it cannot be typed. Ask for it in plain words.`;
    const meant = closest(command, init.slash_commands);
    return `The prompt begins with /${command}, and there is no such command. ${meant ? `Did you mean /${meant}?` : 'Correct the name, or ask in plain words.'}`;
  }
  return null;
}
