import assert from 'node:assert/strict';
import { execFile } from 'node:child_process';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { promisify } from 'node:util';
import { pinnedClaude, ROOT } from '../../scripts/harness.ts';
import { envFor } from './lab.ts';
import { temporaryFolder, write } from './project.ts';

const LIMIT_MS = 300_000;
const PERMISSION = /Do you want to (proceed|create|make this edit|overwrite|allow)/;

/**
 * Opens the pinned Claude Code in a terminal, as a user who has used it in this folder before: with this repository as
 * its plugin and the default permission mode. The terminal is a tmux server of the test's own, and ends with it.
 */
export async function openTerminal(t, { cwd, model, args = [] }) {
  const env = { ...envFor(cwd, model), DISABLE_AUTOUPDATER: '1' };
  write(env.HOME, {
    '.claude.json': {
      hasCompletedOnboarding: true,
      customApiKeyResponses: { approved: [env.ANTHROPIC_API_KEY.slice(-20)], rejected: [] },
      projects: { [cwd]: { hasTrustDialogAccepted: true } },
    },
  });
  const socket = join(temporaryFolder(), 'tmux');
  const tmux = async (...args) =>
    (await promisify(execFile)('tmux', ['-u', '-f', '/dev/null', '-S', socket, ...args], { cwd, env })).stdout;
  const claude = [pinnedClaude(), '--permission-mode', 'default', '--plugin-dir', ROOT, ...args];
  await tmux('new-session', '-d', '-x', '160', '-y', '200', ...claude);
  const pid = Number(await tmux('display-message', '-p', '#{pane_pid}'));
  t.after(async () => {
    // Claude Code writes to its home as it closes, which would race the removal of the folder.
    process.kill(pid, 'SIGKILL');
    await tmux('kill-server').catch(() => {});
  });

  /** Waits until the screen matches. A permission prompt fails the test, since nobody answers it. */
  const see = async (pattern) => {
    for (const start = Date.now(); ; await sleep(200)) {
      const screen = await tmux('capture-pane', '-p', '-J');
      assert.doesNotMatch(screen, PERMISSION);
      if (pattern.test(screen)) return screen;
      assert.ok(Date.now() - start < LIMIT_MS, `The screen never showed ${pattern}:\n${screen.trim()}`);
    }
  };
  const enter = () => tmux('send-keys', 'Enter');
  await see(/for shortcuts|manual mode/);
  return {
    see,
    enter,
    async type(message) {
      await tmux('send-keys', '-l', message);
      // Typed in one go with the text, Enter would be taken as part of a paste.
      await see(new RegExp(`❯\\s${message.replace(/[^\w ]/g, '\\$&')}`));
      await enter();
    },
  };
}
