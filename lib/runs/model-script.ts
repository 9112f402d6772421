import { pathToFileURL } from 'node:url';
import * as z from 'zod';
import { type JudgeMessage, readJudgeRequest } from '../grade/judge-prompt.ts';
import type { Respond, ScriptedReply } from '../llm/scripted-model.ts';
import type { ModelRequest } from '../llm/scripted-request.ts';
import { messageOf, refuse } from '../model/problem.ts';
import { checked, parseJson, parseYaml } from '../system/documents.ts';
import { excerpt, readText } from '../system/text.ts';

const text = z.string().optional();

const stepSchema = z.strictObject({
  say: z.union([z.string(), z.array(z.string())]).optional(),
  stop: z.enum(['refusal', 'max_tokens']).optional(),
  tool: text,
  input: z.record(z.string(), z.unknown()).optional(),
  json: z.unknown().optional(),
  error: z
    .strictObject({ status: z.number().int(), message: text, headers: z.record(z.string(), z.string()).optional() })
    .optional(),
});
const agentRuleSchema = z.strictObject({ prompt: text, sees: text, listed: text, steps: z.array(stepSchema).min(1) });
const judgeRuleSchema = z.strictObject({
  criterion: text,
  task: text,
  evidence: text,
  result: z
    .string()
    .toUpperCase()
    .pipe(z.enum(['PASS', 'PARTIAL', 'FAIL'])),
  quotes: z.array(z.string()).optional(),
  explanation: text,
  reasoning: text,
});

export const modelScriptSchema = z.strictObject({
  agent: z.array(agentRuleSchema).min(1),
  judge: z.array(judgeRuleSchema).default([]),
});
export type ModelScript = z.infer<typeof modelScriptSchema>;

const KEYS = [modelScriptSchema, stepSchema, agentRuleSchema, judgeRuleSchema].flatMap(({ shape }) =>
  Object.keys(shape),
);

export function isScriptModule(file: string): boolean {
  return /\.[cm]?js$/.test(file);
}

/** Reads a script of rules, which runs no code. */
export function readModelScript(file: string): ModelScript {
  const source = readText(file);
  return checked(
    modelScriptSchema,
    file.endsWith('.json') ? parseJson(source, file) : parseYaml(source, file),
    [],
    KEYS,
  );
}

/** A YAML or JSON file of rules, or a JavaScript module whose default export answers each request. */
export async function loadModelScript(file: string): Promise<Respond> {
  if (!isScriptModule(file)) return respondBy(readModelScript(file));
  const fix = 'Its default export must be a function from a request to a reply.';
  const module: { default?: unknown } = await import(pathToFileURL(file).href).catch((error) =>
    refuse('SCRIPT_INVALID', { file }, `The model script does not load: ${messageOf(error)}.`, fix),
  );
  if (typeof module.default !== 'function')
    refuse('SCRIPT_INVALID', { file }, 'The model script exports no function.', fix);
  return module.default as Respond;
}

export function respondBy(script: ModelScript): Respond {
  return (request) => {
    const judged = request.schema && readJudgeRequest(request.prompt);
    return judged ? judgeReply(script, judged) : agentReply(script, request);
  };
}

const holds = (whole: string, part: string | undefined): boolean => part === undefined || whole.includes(part);

function agentReply(script: ModelScript, request: ModelRequest): ScriptedReply {
  const isListed = (skill: string | undefined): boolean =>
    skill === undefined || Object.keys(request.skills).some((name) => name === skill || name.endsWith(`:${skill}`));
  const rule = script.agent.find(
    (each) => holds(request.prompt, each.prompt) && holds(request.text, each.sees) && isListed(each.listed),
  );
  if (!rule) throw new Error(`no rule under \`agent\` matches the prompt "${excerpt(request.prompt, 80)}"`);
  const step = rule.steps[request.step];
  if (!step) throw new Error(`the rule for "${excerpt(request.prompt, 60)}" has no step ${request.step + 1}`);
  // The steps stand in one order, so a subagent must end before the next is asked for.
  const inOrder = step.tool === 'Agent' ? { ...step, input: { run_in_background: false, ...step.input } } : step;
  return JSON.parse(
    JSON.stringify(inOrder).replaceAll('{cwd}', () => JSON.stringify(request.cwd).slice(1, -1)),
  ) as ScriptedReply;
}

function judgeReply(script: ModelScript, request: JudgeMessage): ScriptedReply {
  const criteria = request.criteria.map(({ id, text: criterion }) => {
    const rule = script.judge.find(
      (each) =>
        holds(criterion, each.criterion) && holds(request.task, each.task) && holds(request.evidence, each.evidence),
    );
    if (!rule) throw new Error(`no rule under \`judge\` matches the criterion "${excerpt(criterion, 80)}"`);
    const quotes = rule.quotes ?? (rule.evidence ? [rule.evidence] : []);
    return {
      id,
      explanation: rule.explanation ?? rule.reasoning ?? 'A scripted verdict.',
      basis: quotes.length > 0 ? 'quote' : 'absence',
      quotes,
      result: rule.result,
    };
  });
  return { json: { criteria, notes: '' } };
}
