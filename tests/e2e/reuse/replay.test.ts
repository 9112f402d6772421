import assert from 'node:assert/strict';
import { test } from 'node:test';
import { setTimeout as sleep } from 'node:timers/promises';
import { laterClaude } from '../../../scripts/harness.ts';
import { ahoyCase, counted } from '../../support/cases.ts';
import { evaluate, lab } from '../../support/lab.ts';
import { scriptedModel, steps } from '../../support/model.ts';
import { call, entry } from '../../support/probes.ts';
import { demoPlugin, project, temporaryFolder, write } from '../../support/project.ts';

const bash = (command) => ({ tool: 'Bash', input: { command } });
const agent = (prompt, run_in_background = false) => ({
  tool: 'Agent',
  input: { description: 'look', prompt, subagent_type: 'general-purpose', run_in_background },
});

/** All of this leaves paths, times or ids in a session, which differ from one to the next. */
const work = steps(
  call('demo:greet'),
  bash('echo One > one.txt && git add -A && git commit -m One && git log'),
  ({ cwd }) => ({ say: 'Writing.', tool: 'Write', input: { file_path: `${cwd}/a.txt`, content: `In ${cwd}` } }),
  { think: ['Counting.'], ...bash('seq 1 40000') },
  { calls: [agent('Look left'), agent('Look right')] },
  { tool: 'mcp__desk__ask', input: {} },
  agent('Look far', true),
  'I am waiting.',
  'Ahoy.',
);

test('ordinary work and a probe outlast an edit to the README and an update, beside a hook and a mocked server', async (t) => {
  const model = await scriptedModel(t, {
    agent: async (request) => {
      if (request.prompt.startsWith('Look far')) await sleep(1000);
      if (request.prompt.startsWith('Work')) return work(request);
      return request.prompt.startsWith('Look') ? `Nothing to see. ${request.prompt}` : call('demo:greet');
    },
  });
  const cwd = project(
    demoPlugin({
      'README.md': 'One.',
      'hooks/hooks.json': { hooks: { SessionStart: [{ hooks: [{ type: 'command', command: 'echo Welcome' }] }] } },
      ...ahoyCase('work', ''),
      'evals/work/prompt.md': '---\nallowed_tools: [Skill, Agent, Write, Bash]\nmax_turns: 20\n---\nWork.\n',
      'evals/mocks/desk/ask.md': 'The desk is closed.',
      'evals/routing.json': { cases: [entry('greet', ['Greet Ada.'])] },
    }),
  );
  const flags = ['--trust-plugin', '--ablation', 'none', '--runs', '1', '--allow-tools', 'Bash', 'Write'];
  const first = await evaluate(cwd, model, flags);
  assert.deepEqual([first.card.totals.trials, first.cases.work.arms.with.trials[0].denials], [2, []]);
  assert.match(model.agentRequests.map(({ text }) => text).join(), /Author: Workspace.*The desk is closed/s);

  write(cwd, { 'README.md': 'Two.' });
  const later = ['--claude', laterClaude(temporaryFolder()), '--reuse-across-updates'];
  const again = await counted(model, () => evaluate(cwd, model, flags));
  assert.match(
    again.text,
    /0 trials to run, 2 to check for free, 0 judge calls. Free if the checks pass, and about \$/,
  );
  const updated = await counted(model, () => lab(['evaluate', ...flags, ...later], { cwd, model }));
  assert.deepEqual([again.requests[0], updated.requests[0], updated.code], [0, 0, 0]);
  assert.match(
    updated.text,
    new RegExp(`earlier Claude Code .*work.*: version ${first.card.provenance.claude_version}`),
  );
});
