import assert from 'node:assert/strict';
import { test } from 'node:test';
import { lab } from '../../support/lab.ts';
import { scriptedModel } from '../../support/model.ts';
import { demoPlugin, project, read, skillFile } from '../../support/project.ts';

const SKILL = 'skills/greet/SKILL.md';
const [SPARE, SHELL] = ['Greet the person by name.', 'Today is !`echo Monday`.'];
const saved = (...parts) => `\uFEFF${skillFile('greet', { body: parts.join('\n\n') }).replaceAll('\n', '\r\n')}`;

test('trim --apply takes out what the host can do without, and keeps inline shell and every other byte', async (t) => {
  const cwd = project(
    demoPlugin({
      [SKILL]: saved(SHELL, SPARE, 'Be brief.'),
      'evals/Ann/prompt.md': '---\nruns: 1\nallowed_tools: [Bash]\n---\n/demo:greet Ann\n',
      'evals/Ann/graders/named.md': '---\ntype: regex\npattern: Ahoy, Ann\n---\n',
    }),
  );
  const links = [SPARE, SHELL].map((quote) => ({ quote, case: 'Ann', check: 'named' }));
  const model = await scriptedModel(t, { agent: ({ schema }) => (schema ? { json: { links } } : 'Ahoy, Ann.') });

  const { code, text } = await lab(['trim', 'greet', '--min-delta', '-0.8', '--apply', '--trust-plugin'], {
    cwd,
    model,
  });
  assert.equal(code, 0, text);
  assert.match(text, /Shorter\. Without 1 part it saves about \d+ of \d+ tokens .* on claude-sonnet/);
  assert.match(text, /untested it holds inline shell .* redundant Ann .* untested no check covers it/);
  assert.equal(read(cwd, SKILL), saved(SHELL, 'Be brief.'));
  const trials = model.agentRequests.filter(({ schema }) => !schema);
  assert.ok(trials.every((each) => each.text.includes('Today is Monday')));
  const shorter = trials.filter((each) => !each.text.includes(SPARE));
  assert.deepEqual([shorter.length, trials.length], [1 + 2, 5], 'the proof had trials of its own');
});
