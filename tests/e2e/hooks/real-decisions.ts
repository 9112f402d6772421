// Finds out what the real Claude Code does with a hook's exit code and output. One session tries many, one to a turn.
import { existsSync, mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { scriptedCredentials } from '../../../lib/hosts/claude/credentials.ts';
import { runSession } from '../../../lib/hosts/claude/session.ts';
import { startScriptedModel } from '../../../lib/llm/scripted-model.ts';
import { isolatedEnv, pinnedClaude } from '../../../scripts/harness.ts';
import { temporaryFolder, write } from '../../support/project.ts';

/** Answers once with what the files beside it say, and then keeps quiet, so that a blocked stop can end. */
const HOOK =
  'cd "$CLAUDE_PROJECT_DIR/.."; [ -f exit ] || exit 0; read code < exit; rm exit; cat stdout; echo why >&2; exit $code';

const writes = (cwd, turn) => ({ tool: 'Write', input: { file_path: join(cwd, `${turn}.txt`), content: 'x' } });
const delegates = () => ({
  tool: 'Agent',
  input: { description: 'Help', prompt: 'CHILD', subagent_type: 'general-purpose', run_in_background: false },
});
const feedback = ({ sent }) => (/PostToolUse\S* hook blocking error/.test(sent) ? 'deny' : 'none');

/** For each event: the call that brings it about, and how its decision shows in what happened during the turn. */
const EVENTS = {
  PreToolUse: {
    call: writes,
    decision: ({ asked, written }) => (asked ? (asked === 'hook' ? 'ask' : 'none') : written ? 'allow' : 'deny'),
  },
  PermissionRequest: {
    call: writes,
    // A host that answers would race with the hook. With none, a request that no hook decides is refused.
    flags: { permissionMode: 'default' },
    decision: ({ written, call }) => (written ? 'allow' : /haven't granted/.test(call.output) ? 'none' : 'deny'),
  },
  PostToolUse: { call: writes, decision: feedback },
  PostToolUseFailure: {
    call: (cwd) => ({ tool: 'Read', input: { file_path: join(cwd, 'missing') } }),
    decision: feedback,
  },
  UserPromptSubmit: { decision: ({ requests }) => (requests === 0 ? 'deny' : 'none') },
  Stop: { decision: ({ requests }) => (requests > 1 ? 'deny' : 'none') },
  SubagentStop: { call: delegates, decision: ({ childRequests }) => (childRequests > 1 ? 'deny' : 'none') },
  SessionStart: { decision: ({ requests }) => (requests === 0 ? 'deny' : 'none') },
};

/** The decision that Claude Code took on each `{ exit, stdout }`. */
export async function realDecisions(event, outputs) {
  const { call, decision, flags } = EVENTS[event];
  const folder = temporaryFolder();
  const cwd = join(folder, 'work');
  mkdirSync(cwd);
  write(folder, {
    'plugin/.claude-plugin/plugin.json': { name: 'decisions' },
    'plugin/hooks/hooks.json': { hooks: { [event]: [{ hooks: [{ type: 'command', command: HOOK }] }] } },
  });
  const turns = [];
  const model = await startScriptedModel((request) => {
    const turn = turns.at(-1);
    if (request.prompt.includes('CHILD')) return `Reply ${++turn.childRequests}.`;
    turn.sent = request.text.slice(request.text.lastIndexOf(`Turn ${turns.length}.`));
    return ++turn.requests === 1 && call ? call(cwd, turns.length) : 'Done.';
  });
  // Each turn starts afresh, which keeps the requests small, and is what brings SessionStart about.
  const messages = outputs
    .flatMap(({ exit, stdout }, index) => [
      () => {
        if (event === 'SessionStart') write(folder, { exit: `${exit}\n`, stdout });
        return '/clear';
      },
      () => {
        if (event !== 'SessionStart') write(folder, { exit: `${exit}\n`, stdout });
        turns.push({ requests: 0, childRequests: 0, sent: '', asked: null });
        return `Turn ${index + 1}.`;
      },
    ])
    .slice(event === 'SessionStart' ? 0 : 1);
  const answer = ({ subtype, input, decision_reason_type }) => {
    if (subtype !== 'can_use_tool') return {};
    turns.at(-1).asked = decision_reason_type ?? 'as usual';
    return { behavior: 'allow', updatedInput: input };
  };
  try {
    const { observer } = await runSession(
      { command: pinnedClaude(), credentials: scriptedCredentials(model.url, {}), callerEnv: isolatedEnv(folder) },
      {
        cwd,
        folder,
        model: 'sonnet',
        prompt: event === 'SessionStart' ? '/clear' : messages.shift()(),
        nextMessage: () => messages.shift()?.() ?? null,
        tools: ['Read', 'Write', 'Agent'],
        pluginDirs: [join(folder, 'plugin')],
        env: { PATH: isolatedEnv(folder).PATH },
        flags,
        guard: flags ? undefined : { answer, needsServers: () => false },
        timeoutMs: 600_000,
      },
    );
    const calls = observer.transcript.filter(({ kind }) => kind === 'tool');
    return turns.map((turn, index) => {
      const seen = { ...turn, call: calls[index], written: existsSync(join(cwd, `${index + 1}.txt`)) };
      return decision(seen);
    });
  } finally {
    await model.close();
  }
}
