// Stand-ins for what users' machines have: gateways, stored logins, managed policies and other installs of Claude Code.
import { execFileSync } from 'node:child_process';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { pinnedClaude } from '../../scripts/harness.ts';
import { read, temporaryFolder, write } from './project.ts';

export const NO_KEY = { ANTHROPIC_API_KEY: undefined };

/** Listens on loopback until the test ends, and gives the URL. */
export async function listen(t, server) {
  await new Promise((resolve) => server.listen(0, '127.0.0.1', resolve));
  t.after(() => {
    server.close();
    server.closeAllConnections?.();
  });
  return `http://127.0.0.1:${server.address().port}`;
}

/**
 * Stands in front of a scripted model, as a gateway or a proxy, and keeps its requests. `check(request)` may change the
 * body, or give the status with which to reject it.
 */
export async function gateway(t, model, check = () => {}, responseHeaders = {}) {
  const requests = [];
  const server = createServer(async (incoming, response) => {
    if (incoming.method !== 'POST') return response.writeHead(404).end();
    const request = { url: incoming.url, headers: incoming.headers, body: JSON.parse(await text(incoming)) };
    requests.push(request);
    request.rejected = check(request);
    if (request.rejected) return response.writeHead(request.rejected).end('Rejected by the gateway.');
    const reply = await fetch(`${model.url}/v1/messages`, { method: 'POST', body: JSON.stringify(request.body) });
    const headers = { 'content-type': reply.headers.get('content-type'), ...responseHeaders };
    response.writeHead(reply.status, headers).end(await reply.text());
  });
  return { url: await listen(t, server), requests };
}

/** The check of a gateway that was set up for Claude Code's requests and no others. */
export function strict({ headers, body }) {
  if (!headers['x-api-key']) return 401;
  return body.output_config?.format || body.model.includes('[') ? 400 : undefined;
}

/** A self-signed certificate for a name such as `IP:127.0.0.1`. */
export function certificateFor(name) {
  const cwd = temporaryFolder();
  const args = `req -x509 -newkey rsa:2048 -nodes -days 1 -keyout key -out cert -subj /CN=test -addext subjectAltName=${name}`;
  execFileSync('openssl', args.split(' '), { cwd, stdio: 'ignore' });
  return { key: read(cwd, 'key'), cert: read(cwd, 'cert'), file: join(cwd, 'cert') };
}

/** The files of a home with a made-up subscription login. */
export function storedLogin(expiresAt = Date.now() + 864e5) {
  const login = { accessToken: 'dummy-access-0', refreshToken: 'dummy-refresh-0', expiresAt };
  const plan = { scopes: ['user:inference'], subscriptionType: 'max' };
  return { '.claude/.credentials.json': { claudeAiOauth: { ...login, ...plan } } };
}

/** A program that runs these lines of shell, in which `$CLAUDE` is the pinned Claude Code, and then starts that. */
export function claudeAfter(lines) {
  const script = `#!/bin/sh\nCLAUDE="${pinnedClaude()}"\n${lines}\nexec "$CLAUDE" "$@"\n`;
  return join(write(temporaryFolder(), { claude: script }), 'claude');
}

/** Claude Code with a managed settings file, in an /etc that only it sees. Linux only. */
export function claudeUnder(policy) {
  const folder = write(temporaryFolder(), { 'claude-code/managed-settings.json': policy });
  return claudeAfter(`exec unshare -Urm sh -c 'mount --bind "${folder}" /etc && exec "$0" "$@"' "$CLAUDE" "$@"`);
}

/** Lines for `claudeAfter` that keep Claude Code from making namespaces, as some security profiles do. Linux only. */
export const NO_NAMESPACES = `exec unshare -Ur sh -c 'echo 0 > /proc/sys/user/max_user_namespaces; exec "$0" "$@"' "$CLAUDE" "$@"`;

/** Lines for `claudeAfter` that have it report another version. */
export function reporting(version) {
  const edit = `s/"claude_code_version":"[^"]*"/"claude_code_version":"${version}"/`;
  return `"$CLAUDE" "$@" | while IFS= read -r line; do printf '%s\\n' "$line" | sed '${edit}'; done; exit`;
}

/** As on macOS, where the Keychain is found through HOME, the login is out of reach from any other home. */
export function keychainIn(home) {
  return `[ "$1" = auth ] && [ "$HOME" != "${home}" ] && exit 1`;
}
