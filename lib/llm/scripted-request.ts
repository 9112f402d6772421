import { isRecord } from '../system/documents.ts';

export interface RequestBody {
  model: string;
  stream?: boolean;
  system?: unknown;
  messages: { role: string; content: unknown }[];
  tools?: { name: string; input_schema?: unknown }[];
  output_config?: { format?: { schema?: unknown } };
}

/** A Messages API request, with the parts that a script usually asks about. */
export interface ModelRequest {
  body: RequestBody;
  headers: Record<string, string | string[] | undefined>;
  /** The schema that the reply must fit. The judge's requests have one; a trial's do not. */
  schema: Record<string, unknown> | null;
  /** All that the model is shown, the system prompt and tool results included. */
  text: string;
  /** What the user typed, over all turns. */
  prompt: string;
  /** How many replies the model has already given in this conversation. */
  step: number;
  /** The trial's working directory. */
  cwd: string;
  /** The skills listed to the model, each with its description. */
  skills: Record<string, string>;
  toolResults: string[];
}

function textsOf(content: unknown): string[] {
  if (typeof content === 'string') return [content];
  if (!Array.isArray(content)) return [];
  return content.filter(isRecord).flatMap((block) => textsOf(block.text ?? block.content));
}

function listing(text: string): Record<string, string> {
  const list = /skills are available for use with the Skill tool:\n\n((?:- .*\n?)+)/.exec(text)?.[1] ?? '';
  const entries = [...list.matchAll(/^- (\S+?)(?: \(.*?\))?(?:: (.*))?$/gm)];
  return Object.fromEntries(entries.map(([, name, description]) => [name, description ?? '']));
}

export function describeRequest(body: RequestBody, headers: ModelRequest['headers']): ModelRequest {
  const fromUser = body.messages.filter(({ role }) => role === 'user');
  const blocks = fromUser
    .flatMap(({ content }): unknown[] => (typeof content === 'string' ? [{ text: content }] : [content].flat()))
    .filter(isRecord);
  const text = [body.system, ...body.messages.map(({ content }) => content)].flatMap(textsOf).join('\n');
  const schema =
    body.output_config?.format?.schema ?? body.tools?.find(({ name }) => name === 'StructuredOutput')?.input_schema;
  const typed = blocks
    .flatMap((block) => textsOf(block.text))
    .filter((each) => !/^(<system-reminder>|Base directory for this skill)/.test(each));
  return {
    body,
    headers,
    schema: isRecord(schema) ? schema : null,
    text,
    prompt: typed.join('\n'),
    step: body.messages.filter(({ role }) => role === 'assistant').length,
    cwd: /Primary working directory: (.+)/.exec(text)?.[1] ?? '',
    skills: listing(text),
    toolResults: blocks
      .filter((block) => block.type === 'tool_result')
      .map((block) => textsOf(block.content).join('\n')),
  };
}
