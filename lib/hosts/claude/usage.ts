import { family } from '../../llm/prices.ts';
import { type PlannedArm, pluginsOf } from '../../model/experiment.ts';
import { findAgent, findSkill, leadingCommand, type Plugin } from '../../model/plugin.ts';
import { hookRuns, started, type Transcript, toolCalls } from '../../model/transcript.ts';
import type { AgentUse, SkillUse } from '../../model/trial.ts';
import { readDefinition } from '../../target/header.ts';
import type { Observer } from './observer.ts';

/** Whether one of an arm's messages types a skill whose header has `model`. Claude Code answers it on that model. */
export function namesModel(arm: PlannedArm): boolean {
  const typed = [arm.prompt, ...arm.turns].flatMap((message) => leadingCommand(message)?.name ?? []);
  const skills = typed.flatMap((name) => pluginsOf(arm).flatMap((plugin) => findSkill(plugin, name) ?? []));
  return skills.some(({ file }) => (readDefinition(file).fields.model ?? 'inherit') !== 'inherit');
}

/** The skills that a trial selected, in order. */
export function skillsUsed(observer: Observer, plugin: Plugin | null, builtIn: string[], model: string): SkillUse[] {
  const named = (invoked: string): Pick<SkillUse, 'name' | 'own'> => {
    const name = invoked.trim().replace(/^\//, '');
    // A built-in wins a clash over a bare name.
    const skill = plugin && !builtIn.includes(name) ? findSkill(plugin, name) : undefined;
    return { name: skill?.name ?? name, own: skill !== undefined };
  };
  const typed = observer.commands.map(
    ({ name, position, model: own }): SkillUse => ({
      ...named(name),
      via: 'slash',
      loaded: true,
      position,
      ...(own && family(own) !== family(model) && { model: own }),
    }),
  );
  const called = toolCalls(observer.transcript).flatMap((call, position): SkillUse[] =>
    call.name === 'Skill'
      ? [{ ...named(String(call.input.skill)), via: 'tool', loaded: call.outcome === 'ok', position }]
      : [],
  );
  return [...typed, ...called].sort((a, b) => a.position - b.position);
}

export function agentsUsed(observer: Observer, arm: PlannedArm): AgentUse[] {
  const calls = toolCalls(observer.transcript);
  const use = (invoked: string, via: AgentUse['via'], model: string | undefined): AgentUse => {
    const agent = arm.plugin ? findAgent(arm.plugin, invoked) : undefined;
    const tools = calls.filter((call) => call.agent === (via === 'main' ? null : invoked)).map(({ name }) => name);
    return {
      name: agent?.name ?? invoked,
      own: agent !== undefined,
      via,
      model: model ?? null,
      tools: [...new Set(tools)],
    };
  };
  const delegated = calls
    .filter(({ name, outcome }) => name === 'Agent' && outcome === 'ok')
    .map(({ input }) => String(input.subagent_type ?? 'general-purpose'));
  return [
    ...(arm.agent ? [use(arm.agent, 'main', observer.init?.model)] : []),
    ...[...new Set(delegated)].map((name) => use(name, 'delegated', observer.agentModels.get(name))),
  ];
}

export function hooksRun(transcript: Transcript): string[] {
  return [
    ...new Set(
      hookRuns(transcript)
        .filter(started)
        .map(({ name }) => name),
    ),
  ];
}
