import {
  type CallPattern,
  type ToolOrderGrader,
  type ToolUsedGrader,
  type Verdict,
  verdictOf,
} from '../model/grader.ts';
import { type ToolCall, toolCalls } from '../model/transcript.ts';
import { withinRegexLimit } from '../system/regex.ts';
import { plural } from '../system/text.ts';
import type { Evidence } from './evidence.ts';

function matching(calls: ToolCall[], { tool, inputMatch }: CallPattern): ToolCall[] {
  const named = calls.filter(({ name }) => name === tool || tool === '*');
  if (inputMatch === null) return named;
  return withinRegexLimit(() => named.filter(({ input }) => new RegExp(inputMatch).test(JSON.stringify(input))));
}

export async function gradeToolUsed(grader: ToolUsedGrader, evidence: Evidence): Promise<Verdict> {
  const { tool, min, max, outcome } = grader;
  const attempts = matching(toolCalls(await evidence.transcript()), grader);
  const count = attempts.filter((call) => outcome === null || call.outcome === outcome).length;
  const found = plural(attempts.length, `matching ${tool} call`) + (outcome ? `, ${count} of them ${outcome}` : '');
  const wanted = max === null ? `at least ${min}` : min === max ? String(min) : `${min} to ${max}`;
  return verdictOf(count >= min && count <= (max ?? Infinity), `Found ${found}, and expected ${wanted}.`);
}

export async function gradeToolOrder({ before, after }: ToolOrderGrader, evidence: Evidence): Promise<Verdict> {
  const calls = toolCalls(await evidence.transcript());
  const [[first], [second]] = [matching(calls, before), matching(calls, after)];
  if (!first || !second) return verdictOf(false, `There was no matching ${(first ? after : before).tool} call.`);
  const [a, b] = [calls.indexOf(first) + 1, calls.indexOf(second) + 1];
  return verdictOf(a < b, `${before.tool} was call ${a}, and ${after.tool} was call ${b}.`);
}
