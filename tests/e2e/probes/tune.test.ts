import assert from 'node:assert/strict';
import { test } from 'node:test';
import { lab } from '../../support/lab.ts';
import { scriptedModel } from '../../support/model.ts';
import { byListing } from '../../support/probes.ts';
import { project, read, skillFile, write } from '../../support/project.ts';
import { plugin, SKILL, saved, UNSEEN } from '../../support/tunable.ts';

test('tune lifts recall on unseen probes, stops at the cap, resumes, and edits only with --apply', async (t) => {
  const root = plugin();
  const proposals = ['Use to welcome or say farewell.', 'Says hello: use to welcome someone.'];
  const asked = [];
  const model = await scriptedModel(t, {
    agent: (request) =>
      request.schema ? { json: { description: proposals[asked.push(request.text) - 1] } } : byListing(request),
  });
  const tune = (...args) => lab(['tune', ...args], { cwd: root, model });

  const capped = await tune('greet', '--runs', '1', '-j', '1', '--max-cost-usd', '0.2', '--apply');
  assert.equal(capped.code, 3, capped.text);
  assert.match(
    capped.stderr.replace(/\s+/g, ' '),
    /^Plan: .* at most 180 with 3 candidates\. Likely \$.*, at most about \$\d/,
  );
  assert.match(capped.text, /Stopped early, with no result\..* Resume with: skill-lab tune --resume/);
  assert.ok(asked.length > 0 && model.agentRequests.length < 20);

  const finished = await tune('--resume', '--max-cost-usd', '9', '-j', '4');
  assert.equal(finished.code, 0, finished.text);
  assert.match(finished.text, /Candidate 1 is rejected, since it takes a sibling's request: "wish Gus farewell"/);
  assert.match(finished.stdout, /^-description: Says hello\.\n\+description: "Says hello: use to welcome someone\."$/m);
  assert.equal(read(root, SKILL), saved('Says hello.'));
  assert.equal(asked.length, 2);
  for (const text of asked) {
    assert.match(text, /welcome the team/);
    assert.doesNotMatch(text, /my aunt|Gus|welcome Ann|the rows/);
  }
  const trials = model.agentRequests.filter(({ schema, step }) => !schema && step === 0);
  assert.equal(trials.length, 3 * 3 + 4 * 7, 'no trial is paid for twice');

  const requests = model.agentRequests.length;
  const { json } = await tune('--resume', '--apply', '--json');
  const { recall, false_matches, interval } = json.held_out;
  assert.deepEqual([json.verdict, json.applied, recall.before.rate, recall.after.rate], ['better', true, 0, 1]);
  assert.equal(false_matches.after.rate, 0);
  assert.ok(interval[0] > 0);
  assert.equal(read(root, SKILL), saved('"Says hello: use to welcome someone."'));
  assert.equal(model.agentRequests.length, requests);
});

test("a rehearsal of the author's own wording never applies", async () => {
  const root = plugin(['welcome Ann', 'welcome Bo']);
  const agent = [
    { prompt: 'welcome', sees: 'Begrüßt', steps: [{ tool: 'Skill', input: { skill: 'demo:greet' } }] },
    { steps: [{ say: 'Done.' }] },
  ];
  write(root, { 'evals/script.json': { agent } });
  const args = [
    'skills/greet',
    '--candidate',
    'Says hello. Begrüßt.',
    '--runs',
    '1',
    '--model-script',
    'evals/script.json',
  ];
  const { json, code } = await lab(['tune', ...args, '--apply', '--json'], { cwd: root });
  assert.deepEqual([code, json.verdict, json.scripted, json.applied], [0, 'inconclusive', true, false]);
  assert.deepEqual(
    json.attempts.map(({ source }) => source),
    ['current', 'author'],
  );
  assert.equal(read(root, SKILL), saved('Says hello.'));
});

test('a loose skill is tuned from a skill-creator query set, and nothing better is a normal result', async (t) => {
  const queries = [...UNSEEN.slice(0, 4), 'count the rows'].map((query) => ({
    query,
    should_trigger: query.startsWith('welcome'),
  }));
  const root = project({
    '.claude/skills/greet/SKILL.md': skillFile('greet'),
    '.claude/skills/greet/evals/eval_set.json': queries,
  });
  const model = await scriptedModel(t, { agent: () => 'Done.' });
  const args = ['tune', '.claude/skills/greet', '--candidate', 'Welcomes people.', '--runs', '1', '--apply'];
  const { code, text } = await lab(args, { cwd: root, model });
  assert.match(text, /No better description found\. Every description gave the same choice/);
  assert.deepEqual([code, read(root, '.claude/skills/greet/SKILL.md')], [0, skillFile('greet')]);
  const sent = new Set(model.agentRequests.map(({ skills }) => skills['greet:greet']));
  assert.deepEqual([...sent], ['Use when asked to greet.', 'Welcomes people.']);
});
