import { InMemoryTransport } from '@modelcontextprotocol/sdk/inMemory.js';
import { Server } from '@modelcontextprotocol/sdk/server/index.js';
import {
  CallToolRequestSchema,
  ErrorCode,
  isJSONRPCRequest,
  type JSONRPCMessage,
  ListToolsRequestSchema,
  McpError,
} from '@modelcontextprotocol/sdk/types.js';
import type { MockServer } from '../../model/mock.ts';
import type { Responder } from './responder.ts';

/** It gives the reply to an MCP message. */
export type HostedServer = (message: unknown) => Promise<unknown>;

/**
 * An MCP server in our own process, which Claude Code reaches over the session's control channel. So it has no file,
 * port or command line from which a trial could learn its answers.
 */
export async function serve(mock: MockServer, responder: Responder): Promise<HostedServer> {
  const server = new Server({ name: mock.name, version: '1.0.0' }, { capabilities: { tools: {} } });
  server.setRequestHandler(ListToolsRequestSchema, () => ({
    tools: mock.tools.map(({ name, description, inputSchema }) => ({
      name,
      description: description ?? undefined,
      inputSchema: { ...(inputSchema ?? { additionalProperties: true }), type: 'object' as const },
    })),
  }));
  server.setRequestHandler(CallToolRequestSchema, async ({ params }) => {
    const tool = mock.tools.find(({ name }) => name === params.name);
    if (!tool) throw new McpError(ErrorCode.InvalidParams, `There is no tool ${params.name}.`);
    const { output, verdict } = await responder.answer(mock, tool, params.arguments ?? {});
    return { content: [{ type: 'text', text: output }], isError: verdict !== 'ok' };
  });

  const [near, far] = InMemoryTransport.createLinkedPair();
  const waiting = new Map<unknown, (reply: JSONRPCMessage) => void>();
  near.onmessage = (reply) => {
    if ('id' in reply) waiting.get(reply.id)?.(reply);
  };
  await server.connect(far);
  return async (message) => {
    // The control channel wants a reply even to a notification.
    const reply = isJSONRPCRequest(message)
      ? new Promise((resolve) => waiting.set(message.id, resolve))
      : { jsonrpc: '2.0', id: 0, result: {} };
    await near.send(message as JSONRPCMessage);
    return reply;
  };
}
