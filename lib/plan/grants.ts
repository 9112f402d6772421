import type { Case, Conversation } from '../model/case.ts';
import type { RunOptions } from '../model/options.ts';
import { findAgent, findSkill } from '../model/plugin.ts';
import { covers, HARMLESS, toolName } from '../model/tools.ts';

/** The tools of a case. They are the same in every arm. */
export interface Grants {
  /** The tools that exist in the session. */
  offered: string[];
  /** Permission rules: a name, or a name with a pattern. */
  rules: string[];
  /** Declared by the case or its subject, and not granted. Each is offered and refused, to see whether it is needed. */
  withheld: { tool: string; flag: string }[];
}

export const NO_GRANTS: Grants = { offered: [], rules: [], withheld: [] };

/** The tools that the case, or the skill or agent under test, says it needs. */
export function declaredTools(of: Case, action: Conversation): string[] {
  const { target, subject } = of;
  const skill = target && subject.kind === 'skill' ? findSkill(target, subject.name) : undefined;
  const agent = target && subject.kind === 'agent' ? findAgent(target, subject.name) : undefined;
  // A probe runs no skill, and its tools must not depend on which one is expected.
  return action.kind === 'probe'
    ? action.tools.wanted
    : [...action.tools.wanted, ...(skill?.allowedTools ?? []), ...(agent?.tools ?? [])];
}

export function grantsFor(of: Case, action: Conversation, options: RunOptions, canRunBash: boolean): Grants {
  const declared = declaredTools(of, action);
  const removed = [...action.tools.removed, ...options.disallowTools];
  const kept = (rule: string): boolean => !removed.some((each) => !each.includes('(') && covers(each, toolName(rule)));
  const asked = [
    ...action.tools.granted,
    ...options.allowTools,
    ...declared.filter((rule) => HARMLESS.test(toolName(rule))),
    'AskUserQuestion',
  ];
  if (asked.includes('Write')) asked.push('Edit');
  const usable = (rule: string): boolean => canRunBash || toolName(rule) !== 'Bash';
  const rules = [...new Set(asked.filter(kept).filter(usable))].sort();
  const withheld = [...new Set([...declared, ...asked].filter(kept).map(toolName))]
    .filter((tool) => !rules.some((rule) => covers(rule, tool)))
    .map((tool) => ({
      tool,
      flag: asked.some((rule) => toolName(rule) === tool) ? '--no-sandbox' : `--allow-tools ${tool}`,
    }));
  const offered = [...new Set([...rules.map(toolName), ...withheld.map(({ tool }) => tool)])];
  return { offered: offered.filter((tool) => !tool.startsWith('mcp__')).sort(), rules, withheld };
}
