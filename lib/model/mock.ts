/** What one field of a call's input must be. Any other value ends the trial. */
export type Expectation =
  | { kind: 'type'; type: 'string' | 'number' | 'boolean' | 'array' | 'object' }
  | { kind: 'one-of'; values: (string | number | boolean | null)[] }
  | { kind: 'pattern'; pattern: string; flags: string };

export interface MockAnswer {
  output: string;
  verdict: 'ok' | 'tool_error' | 'abort';
}

export interface MockTool {
  name: string;
  description: string | null;
  inputSchema: Record<string, unknown> | null;
  /** By dotted path. */
  expect: Record<string, Expectation>;
  /** A fixed mock's template, or what an agent mock's model is told about the server. */
  body: string;
  responder:
    | { kind: 'fixed'; error: boolean; fixtures: Record<string, string> }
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

export function mockToolName(server: MockServer, tool: Pick<MockTool, 'name'>): string {
  return `mcp__${server.id}__${tool.name}`;
}

export function mockedTools(servers: MockServer[]): string[] {
  return servers.flatMap((server) => server.tools.map((tool) => mockToolName(server, tool)));
}
