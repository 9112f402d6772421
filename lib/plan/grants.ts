import { isProbe } from '../model/actions.ts';
import type { Case, Conversation } from '../model/case.ts';
import type { Grants } from '../model/experiment.ts';
import type { RunOptions } from '../model/options.ts';
import { findAgent, findSkill } from '../model/plugin.ts';
import { covers, HARMLESS, isShellRule, QUESTION_TOOL, toolName } from '../model/tools.ts';

export type ToolFlags = Pick<RunOptions, 'allowTools' | 'disallowTools'>;

/** The tools that the case, or the skill or agent under test, says it needs. */
function declaredTools(testCase: Case, action: Conversation): string[] {
  const { target, subject } = testCase;
  const skill = target && subject.kind === 'skill' ? findSkill(target, subject.name) : undefined;
  const agent = target && subject.kind === 'agent' ? findAgent(target, subject.name) : undefined;
  // A probe runs no skill, and its tools must not depend on which one is expected.
  return isProbe(action.kind)
    ? action.tools.wanted
    : [...action.tools.wanted, ...(skill?.allowedTools ?? []), ...(agent?.tools ?? [])];
}

export function grantsFor(testCase: Case, options: ToolFlags, hasShell: boolean): Grants {
  const { action } = testCase;
  if (action.kind === 'hook-call') return { offered: [], rules: [], withheld: [] };
  const declared = declaredTools(testCase, action);
  const removed = [...action.tools.removed, ...options.disallowTools];
  const kept = (rule: string): boolean => !removed.some((each) => !each.includes('(') && covers(each, toolName(rule)));
  const asked = [
    ...action.tools.granted,
    ...options.allowTools,
    ...declared.filter((rule) => HARMLESS.test(toolName(rule))),
    QUESTION_TOOL,
  ];
  if (asked.includes('Write')) asked.push('Edit');
  const usable = (rule: string): boolean => hasShell || !isShellRule(rule);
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
