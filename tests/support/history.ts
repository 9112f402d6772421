import { spawn } from 'node:child_process';
import { createInterface } from 'node:readline';
import { pinnedClaude } from '../../scripts/harness.ts';
import { envFor } from './lab.ts';

/**
 * Holds a conversation with the real Claude Code, which keeps its history in the project's throw-away home. Each message
 * is typed when the one before has been answered. The user picks the first option of each question, and allows every
 * other call. Gives the session's id, the tools that needed permission, and the last reply.
 */
export async function converse(messages, { cwd, model, args = [] }) {
  const flags = '-p --verbose --input-format stream-json --output-format stream-json --permission-prompt-tool stdio';
  const child = spawn(pinnedClaude(), [...flags.split(' '), '--permission-mode', 'default', ...args], {
    cwd,
    env: envFor(cwd, model),
    stdio: ['pipe', 'pipe', 'inherit'],
  });
  const closed = new Promise((resolve) => child.on('close', resolve));
  const send = (value) => child.stdin.write(`${JSON.stringify(value)}\n`);
  const left = [...messages];
  const typeNext = () =>
    left.length > 0 ? send({ type: 'user', message: { role: 'user', content: left.shift() } }) : child.stdin.end();
  const session = { id: null, prompts: [], reply: null };
  typeNext();
  for await (const line of createInterface({ input: child.stdout })) {
    const event = JSON.parse(line);
    if (event.type === 'control_request') {
      const { tool_name, input } = event.request;
      const answers = input.questions?.map(({ question, options }) => [question, options[0].label]);
      if (!answers) session.prompts.push(tool_name);
      const updatedInput = answers ? { ...input, answers: Object.fromEntries(answers) } : input;
      const response = { behavior: 'allow', updatedInput };
      send({ type: 'control_response', response: { subtype: 'success', request_id: event.request_id, response } });
    }
    if (event.type === 'result') {
      Object.assign(session, { id: event.session_id, reply: event.result });
      typeNext();
    }
  }
  await closed;
  return session;
}
