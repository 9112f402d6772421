import { normalize } from 'node:path';
import { type PlannedArm, type PlannedCase, pluginsOf } from '../../model/experiment.ts';
import { findSkill, leadingCommand, type Plugin, type Skill } from '../../model/plugin.ts';
import { refuse } from '../../model/problem.ts';
import { closest, excerpt } from '../../system/text.ts';
import { fixtureFiles } from '../../workspace/workspace.ts';
import type { Claude } from './environment.ts';
import type { InForce, Init } from './events.ts';
import { claudeVersion, refuseOldClaude } from './program.ts';
import { runSession, type SessionSpec } from './session.ts';

export interface Preflight extends InForce {
  init: Init;
}

/** Starts Claude Code as a trial would, to learn what it loads. `/usage` is a local command, so no request is made. */
export async function preflight(
  claude: Claude,
  spec: Pick<SessionSpec, 'folder' | 'model' | 'pluginDirs' | 'signal'>,
): Promise<Preflight> {
  const { observer, exit, fault, policy, effort } = await runSession(claude, {
    ...spec,
    prompt: '/usage',
    tools: ['Skill', 'Agent'],
    settings: { disableAllHooks: true },
    timeoutMs: 120_000,
  });
  const { init } = observer;
  // An old release may fail on one of our flags, before it has said which it is.
  const version = init?.claude_code_version ?? (await claudeVersion(claude.command, claude.callerEnv, spec.folder));
  const file = claude.installed?.path ?? claude.command;
  refuseOldClaude(version, file);
  if (init) return { init, policy, effort };
  if (fault) refuse('MANAGED_POLICY', null, fault.message, '');
  const said = excerpt(exit.stderr.slice(-600), 300) || (exit.cause ?? `exit code ${exit.code}`);
  const fix = 'Run `skill-lab doctor`, or `claude update`.';
  return refuse('CLAUDE_BROKEN', { file }, `Claude Code did not start a session: ${said}`, fix);
}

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
