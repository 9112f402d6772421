// Codex starts hooks and MCP servers as programs. Ours are a few lines that pipe to a socket in the session's own
// folder, which its shell cannot see. So the guard and the mocks run in this process, as they do for Claude Code.
import { once } from 'node:events';
import { createServer, type Socket } from 'node:net';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import type { HostedServer } from '../../llm/mocks/serve.ts';
import { isRecord } from '../../system/documents.ts';
import { linesOf } from '../../system/lines.ts';
import { shellQuote } from '../../system/paths.ts';

const PIPE = 'process.stdin.pipe(require("net").connect(process.argv[1])).pipe(process.stdout)';
/** A hook waits only for us, and the trial has a time limit of its own. */
const HOOK_SECONDS = 3600;

export interface Bridge extends Disposable {
  /** Keys of config.toml. */
  config: Record<string, unknown>;
}

export async function openBridge(
  folder: string,
  onHook: (input: unknown) => Promise<unknown>,
  hosted: Map<string, HostedServer>,
): Promise<Bridge> {
  const closers: (() => void)[] = [];
  /** Gives the arguments with which Node reaches the handler. */
  const listen = async (name: string, handle: (socket: Socket) => Promise<void>): Promise<string[]> => {
    const server = createServer({ allowHalfOpen: true }, (socket) => {
      closers.push(() => socket.destroy());
      socket.on('error', () => {});
      handle(socket).catch(() => socket.destroy());
    });
    closers.push(() => server.close());
    await once(server.listen(join(folder, name)), 'listening');
    return ['-e', PIPE, join(folder, name)];
  };

  const guard = await listen('guard', async (socket) => {
    const input = await text(socket.iterator({ destroyOnReturn: false }));
    socket.end(JSON.stringify(await onHook(JSON.parse(input))));
  });
  const command = [process.execPath, ...guard].map(shellQuote).join(' ');
  const hook = [{ hooks: [{ type: 'command', command, timeout: HOOK_SECONDS }] }];
  const servers = [...hosted].map(async ([id, serve], index) => {
    const args = await listen(`mock-${index}`, async (socket) => {
      for await (const line of linesOf(socket)) {
        const message: unknown = JSON.parse(line);
        void serve(message).then(
          (reply) => isRecord(message) && 'id' in message && socket.write(`${JSON.stringify(reply)}\n`),
        );
      }
    });
    const settings = { required: true, default_tools_approval_mode: 'approve', tool_timeout_sec: HOOK_SECONDS };
    return [id, { command: process.execPath, args, ...settings }];
  });
  return {
    config: {
      hooks: { PreToolUse: hook, PostToolUse: hook },
      mcp_servers: Object.fromEntries(await Promise.all(servers)),
    },
    [Symbol.dispose]() {
      for (const close of closers) close();
    },
  };
}
