import assert from 'node:assert/strict';
import { spawn } from 'node:child_process';
import { createInterface } from 'node:readline';
import { pinnedClaude, ROOT } from '../../scripts/harness.ts';
import { envFor } from './lab.ts';

/**
 * Types one message into the real Claude Code, with this repository as its plugin and the default permission mode.
 * Each prompt that a user would have seen is recorded, and refused.
 */
export async function typeIn(message, { cwd, model }) {
  const flags = '-p --verbose --input-format stream-json --output-format stream-json --permission-prompt-tool stdio';
  const args = [...flags.split(' '), '--permission-mode', 'default', '--plugin-dir', ROOT];
  const child = spawn(pinnedClaude(), args, { cwd, env: envFor(cwd, model), stdio: ['pipe', 'pipe', 'inherit'] });
  const closed = new Promise((resolve) => child.on('close', resolve));
  const send = (value) => child.stdin.write(`${JSON.stringify(value)}\n`);
  const session = { prompts: [], result: null };
  send({ type: 'user', message: { role: 'user', content: message } });
  for await (const line of createInterface({ input: child.stdout })) {
    const event = JSON.parse(line);
    if (event.type === 'control_request') {
      session.prompts.push({ tool: event.request.tool_name, input: event.request.input });
      const refusal = { behavior: 'deny', message: 'No.' };
      const response = { subtype: 'success', request_id: event.request_id, response: refusal };
      send({ type: 'control_response', response });
    }
    if (event.type === 'result') {
      session.result ??= event;
      child.stdin.end();
    }
  }
  await closed;
  return session;
}

/** The command lines in the `sh` blocks of a skill's text. */
export function commandLines(text) {
  return [...text.matchAll(/^ *```sh\n([\s\S]*?)^ *```/gm)].flatMap(([, block]) =>
    block
      .split('\n')
      .map((line) => line.trim())
      .filter(Boolean),
  );
}

/**
 * Plays the model's side of a skill. `script` is a generator: it yields each reply, and gets back the tool's result.
 * Its `run(pattern, values)` makes a Bash call from the one command line that matches in the text that Claude Code
 * sent, with each `<placeholder>` filled in. `unused()` lists the command lines that were never run.
 */
export function actor(script) {
  const state = { text: '', used: new Set(), error: null, done: false };
  const run = (pattern, values = {}, input = {}) => {
    const lines = commandLines(state.text).filter((line) => pattern.test(line));
    assert.equal(new Set(lines).size, 1, `${pattern} matches: ${lines.join(', ')}`);
    state.used.add(lines[0]);
    const command = lines[0].replace(
      /<([\w-]+)>/g,
      (_, name) => values[name] ?? assert.fail(`No value for <${name}>.`),
    );
    return { tool: 'Bash', input: { command, ...input } };
  };
  const replies = script({ run, sent: () => state.text });
  return {
    respond(request) {
      if (state.error) return 'The script has failed.';
      state.text ||= request.text;
      try {
        const { value, done } = replies.next(request.toolResults.at(-1));
        state.done = done;
        return value ?? 'Done.';
      } catch (error) {
        state.error = error;
        return 'The script has failed.';
      }
    },
    /** Throws what the script threw, or if it did not reach its end. */
    check() {
      if (state.error) throw state.error;
      assert.ok(state.done, 'The session ended before the script did.');
    },
    failed: () => state.error !== null,
    unused: () => commandLines(state.text).filter((line) => !state.used.has(line)),
  };
}

export function readTool(file_path) {
  return { tool: 'Read', input: { file_path } };
}

/** The values in the `json` blocks of a text, which may have the Read tool's line numbers. */
export function jsonBlocks(text) {
  const plain = text.replace(/^ *\d+\t/gm, '');
  return [...plain.matchAll(/^```json\n([\s\S]*?)^```/gm)].map(([, block]) => JSON.parse(block));
}
