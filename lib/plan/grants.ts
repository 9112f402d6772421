import type { Case } from '../model/case.ts';
import type { Grants } from '../model/experiment.ts';
import type { RunOptions } from '../model/options.ts';
import { type Problem, problem } from '../model/problem.ts';
import { covers, declaredTools, HARMLESS, isShellRule, needsTrust, QUESTION_TOOL, toolName } from '../model/tools.ts';

export type ToolFlags = Pick<RunOptions, 'allowTools' | 'disallowTools'>;

export interface GrantContext {
  hasShell: boolean;
  isTrusted(testCase: Case): boolean;
}

export function grantsFor(testCase: Case, options: ToolFlags, { hasShell, isTrusted }: GrantContext): Grants {
  const { action } = testCase;
  if (action.kind === 'hook-call') return { usual: false, offered: [], rules: [], lacksSandbox: false };
  const { set, granted, wanted } = action.tools;
  const declared = declaredTools(testCase, action);
  const removed = [...action.tools.removed, ...options.disallowTools];
  const kept = (rule: string): boolean => !removed.some((each) => !each.includes('(') && covers(each, toolName(rule)));
  const asked = [
    ...granted,
    ...options.allowTools,
    ...declared.filter((rule) => HARMLESS.test(toolName(rule))),
    // A server that starts has been trusted.
    ...wanted.filter((rule) => (needsTrust(rule) ? isTrusted(testCase) : rule.startsWith('mcp__'))),
    QUESTION_TOOL,
  ].filter(kept);
  if (asked.includes('Write') && kept('Edit')) asked.push('Edit');
  const rules = [...new Set(asked.filter((rule) => hasShell || !isShellRule(rule)))].sort();
  // What is declared and not granted is offered all the same, so that a need for it shows.
  const offered = [...asked, ...(set === 'listed' ? wanted : declared).filter(kept)].map(toolName);
  return {
    usual: set === 'usual',
    offered: [...new Set(offered)].filter((tool) => !tool.startsWith('mcp__')).sort(),
    rules,
    lacksSandbox: !hasShell && asked.some(isShellRule),
  };
}

/** Says that a case lists a tool which it would get if its plugin were trusted. */
export function untrustedTools(testCase: Case, options: ToolFlags, context: GrantContext): Problem[] {
  if (testCase.action.kind === 'hook-call' || !testCase.action.tools.wanted.some(needsTrust)) return [];
  const has = grantsFor(testCase, options, context).rules.map(toolName);
  const ifTrusted = grantsFor(testCase, options, { ...context, isTrusted: () => true }).rules.map(toolName);
  const lacking = [...new Set(ifTrusted)].filter((tool) => !has.includes(tool));
  if (lacking.length === 0) return [];
  const message = `The case lists ${lacking.join(', ')}, which it gets only in a plugin that you trust.`;
  return [problem('TOOL_NOT_GRANTED', { file: testCase.file }, message, 'Pass --trust-plugin once.')];
}
