import * as z from 'zod';
import { tryParseJson } from '../../system/attempt.ts';
import { linesOf } from '../../system/lines.ts';
import { type Exit, type ProcessOptions, startProcess } from '../../system/process.ts';

const messageSchema = z.object({
  id: z.union([z.string(), z.number()]).optional(),
  method: z.string().optional(),
  params: z.unknown().optional(),
  result: z.unknown().optional(),
  error: z.object({ message: z.string() }).optional(),
});

/** Codex refused a request, gave an answer of another shape, or ended before it answered. */
export class ServerError extends Error {}

export interface Listener {
  onNotice(method: string, params: unknown): void;
  /** Gives the answer to a request of Codex's. */
  onRequest(method: string, params: unknown): unknown;
}

/** A running `codex app-server`, which speaks JSON-RPC with one message on each line. */
export interface AppServer {
  request<T>(method: string, params: unknown, answer: z.ZodType<T>): Promise<T>;
  /** Sends a request whose answer does not matter. */
  tell(method: string, params: unknown): void;
  notify(method: string): void;
  /** Lets it finish, and ends it if it lingers. */
  close(): void;
  exited: Promise<Exit>;
}

const LINGER_MS = 3000;

export function startAppServer(command: string, options: ProcessOptions, listener: Listener): AppServer {
  const child = startProcess(command, ['app-server'], options);
  const send = (message: unknown): void => child.write(`${JSON.stringify(message)}\n`);
  const waiting = new Map<unknown, (message: z.infer<typeof messageSchema>) => void>();
  let count = 0;

  const read = async (): Promise<void> => {
    for await (const line of linesOf(child.stdout)) {
      // A wrapper script may print lines of its own.
      const message = messageSchema.safeParse(tryParseJson(line)).data ?? {};
      const { id, method, params } = message;
      if (method === undefined) waiting.get(id)?.(message);
      else if (id === undefined) listener.onNotice(method, params);
      else send({ id, result: listener.onRequest(method, params) });
    }
  };
  const exited = read().then(() => child.exited, child.abandon);
  const gone = Promise.allSettled([exited]).then(() => ({ error: { message: '' } }));

  return {
    async request(method, params, answer) {
      const id = `request-${++count}`;
      const answered = new Promise<z.infer<typeof messageSchema>>((resolve) => waiting.set(id, resolve));
      send({ id, method, params });
      const reply = await Promise.race([answered, gone]);
      if (reply.error) throw new ServerError(reply.error.message);
      const parsed = answer.safeParse('result' in reply && reply.result);
      if (!parsed.success) throw new ServerError(`its answer to ${method} has a form that Skill Lab does not know`);
      return parsed.data;
    },
    tell: (method, params) => send({ id: `told-${++count}`, method, params }),
    notify: (method) => send({ method }),
    close() {
      child.closeInput();
      const timer = setTimeout(child.stop, LINGER_MS);
      void gone.then(() => clearTimeout(timer));
    },
    exited,
  };
}
