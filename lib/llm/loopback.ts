import { createServer, type IncomingMessage, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { messageOf } from '../model/problem.ts';

/** Serves a scripted model on a free port. Each request gets an id. */
export async function serveOnLoopback(
  refuse: (response: ServerResponse, error: { status: number; message: string }) => void,
  serve: (incoming: IncomingMessage, response: ServerResponse, id: string) => Promise<void>,
): Promise<{ url: string; close(): Promise<void> }> {
  let count = 0;
  const server = createServer((incoming, response) => {
    // A 400 is not retried for long, so a fault in the script shows at once.
    serve(incoming, response, `scripted_${++count}`).catch((error) =>
      refuse(response, { status: 400, message: `The model script failed: ${messageOf(error)}` }),
    );
  });
  await new Promise<void>((resolve) => server.listen(0, '127.0.0.1', resolve));
  return {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}`,
    close: () =>
      new Promise((resolve) => {
        server.close(() => resolve());
        server.closeAllConnections();
      }),
  };
}
