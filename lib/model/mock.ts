import * as z from 'zod';

/** What one field of a call's input must be. Any other value ends the trial. */
export type Expectation =
  | { kind: 'type'; type: string }
  | { kind: 'one-of'; values: string[] }
  | { kind: 'pattern'; pattern: string; flags: string };

export const mockAnswerSchema = z.object({ output: z.string(), verdict: z.enum(['ok', 'tool_error', 'abort']) });
export type MockAnswer = z.infer<typeof mockAnswerSchema>;

export interface MockTool {
  name: string;
  description: string | null;
  inputSchema: Record<string, unknown> | null;
  /** By dotted path. */
  expect: Record<string, Expectation>;
  /** A template: a fixed mock's answer, or what an agent mock's model is told about the server. */
  body: string;
  /** The files that the template can insert, by their path from the server's folder. */
  files: Record<string, string>;
  responder:
    | { kind: 'fixed'; error: boolean }
    | { kind: 'agent'; abortWhen: string | null; replays: (MockAnswer & { input: unknown })[] };
}

/** A stand-in for an MCP server. It holds its files' content and no path, since it is part of a trial's key. */
export interface MockServer {
  /** The name of its folder. */
  name: string;
  /** The name that Claude Code puts into the names of its tools. */
  id: string;
  /** The target's own server that it replaces, in the arms that load the target. Null for one that every arm has. */
  shadows: string | null;
  tools: MockTool[];
}

/** A call as the mock got and answered it, whatever a hook then made of the answer. */
export const mockCallSchema = mockAnswerSchema.extend({
  server: z.string(),
  tool: z.string(),
  input: z.record(z.string(), z.unknown()),
  by: z.enum(['fixed', 'agent', 'replay']),
  cost_usd: z.number().nullable(),
});
export type MockCall = z.infer<typeof mockCallSchema>;

/** `{{input.a.b}}`, or `{{file:fixtures/{input.id}.json}}`. */
export const PLACEHOLDER = /\{\{ *(?:input\.([\w.-]+)|file: *((?:[^{}\s]|\{input\.[\w.-]+\}| (?! *\}\}))+)) *\}\}/g;
export const PATH_PLACEHOLDER = /\{input\.([\w.-]+)\}/g;

export function mockToolName(server: Pick<MockServer, 'id'>, tool: string): string {
  return `mcp__${server.id}__${tool}`;
}

export function hasAgentMock(servers: MockServer[]): boolean {
  return servers.some(({ tools }) => tools.some(({ responder }) => responder.kind === 'agent'));
}

/** The call at which a mock ended the trial. */
export function abortIn(calls: MockCall[] | undefined): MockCall | undefined {
  return calls?.find(({ verdict }) => verdict === 'abort');
}
