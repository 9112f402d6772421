import assert from 'node:assert/strict';
import { dirname, join } from 'node:path';
import { test } from 'node:test';
import { lab } from '../../support/lab.ts';
import { scriptedModel } from '../../support/model.ts';
import { demoPlugin, project, read, rubric, skillFile, temporaryFolder, write } from '../../support/project.ts';
import { actor, jsonBlocks, readTool, typeIn } from '../../support/session.ts';

const runIn = (report) => /^Scorecard: .*\/([^/]+)\/scorecard.json$/m.exec(report)[1];

/** The subagent: it reads the packet and the skill, and returns the example in its own text with a true quote. */
function evaluator(request) {
  const [, packet] = /Review the packet at (.*packet\.md)/.exec(request.prompt);
  if (request.step === 0) return readTool(packet);
  if (request.step === 1) return readTool(join(dirname(packet), 'skill/SKILL.md'));
  const [reply] = jsonBlocks(request.text);
  reply.run_id = /run_id: (\S+)/.exec(request.toolResults[0])[1];
  reply.criteria[0].evidence[0].quote = /Begin .*/.exec(request.toolResults[1])[0];
  return JSON.stringify(reply);
}

function* reviewed(run, report, flags = '') {
  const values = { run: runIn(report) + flags };
  const prepared = yield run(/review <run>$/, values);
  const prompt = `Review the packet at ${/^Packet: (.*)$/m.exec(prepared)[1]}`;
  const subagent_type = 'plugin-curator:output-evaluator';
  const reply = yield {
    tool: 'Agent',
    input: { subagent_type, description: 'Review', prompt, run_in_background: false },
  };
  const file_path = /^Reply file: (.*)$/m.exec(prepared)[1];
  yield { tool: 'Write', input: { file_path, content: /\{.*\}/s.exec(reply)[0] } };
  return { prepared, folded: yield run(/--fold/, values) };
}

async function play(t, message, cwd, claude) {
  const agent = (request) => {
    if (request.text.includes('You give an independent review')) return evaluator(request);
    return request.text.includes('# Evaluate') ? claude.respond(request) : 'Ahoy, Sam.';
  };
  const model = await scriptedModel(t, { agent });
  const session = await typeIn(message, { cwd, model });
  claude.check();
  return { ...session, model };
}

test('/evaluate runs the commands in its text with no permission prompt, and a reviewed scorecard appears', async (t) => {
  const cwd = project(demoPlugin({ 'tests/hello/test.md': rubric('/demo:greet Sam') }));
  const claude = actor(function* ({ run }) {
    assert.match(yield run(/--dry-run/, { args: '' }), /1 case, 1 trial/);
    assert.match(yield run(/evaluate <args>$/, { args: '' }, { run_in_background: true }), /running in background/);
    let report = yield run(/--follow/);
    while (/Still running/.test(report)) report = yield run(/--follow/);
    const { prepared, folded } = yield* reviewed(run, report);
    assert.match(prepared, /^No probes: skills\/greet$/m);
    assert.match(yield run(/doctor/), /inside Claude Code/);
    return folded;
  });
  const { prompts, result, model } = await play(t, '/evaluate  (my private opinion)', cwd, claude);

  assert.deepEqual([prompts, claude.unused()], [[], []]);
  const card = JSON.parse(read(cwd, /^Scorecard: (.*)$/m.exec(result.result)[1]));
  assert.deepEqual([card.overall_score, card.stop_reason, card.best_checkpoint.id], [1, 'passed', card.run_id]);
  assert.deepEqual(
    [card.criteria.at(-1).criterion_id, card.criteria.at(-1).score],
    ['review:instructions-suffice', 0.5],
  );
  const asked = model.agentRequests.find(({ text }) => text.includes('You give an independent review'));
  assert.deepEqual(asked.body.tools.map(({ name }) => name).sort(), ['Glob', 'Grep', 'Read']);
  assert.doesNotMatch(asked.text, /my private opinion/);
});

test('a skill with no suite is reviewed, called valid and untested, and the drafts that it is offered load', async (t) => {
  const cwd = project({ 'tidy-csv/SKILL.md': skillFile('tidy-csv', { body: 'Begin with the header.' }) });
  const store = ` --store ${join(temporaryFolder(), 'elsewhere')}`;
  const args = `tidy-csv${store}`;
  const claude = actor(function* ({ run, sent }) {
    assert.match(yield run(/--dry-run/, { args }), /untested/i);
    const report = yield run(/evaluate <args>$/, { args });
    assert.match(report, /valid, untested/i);
    const { prepared, folded } = yield* reviewed(run, report, store);
    assert.match(prepared, /^No cases: tidy-csv\nNo probes: tidy-csv$/m);
    assert.match(folded, /instructions-suffice \(falls short\)/);
    const guide = yield readTool(/`(\/[^`]*drafting\.md)`/.exec(sent())[1]);
    const names = [...guide.matchAll(/## .*`(evals\/\S+)`/g)].map(([, name]) => name);
    write(join(cwd, 'tidy-csv'), Object.fromEntries(jsonBlocks(guide).map((value, index) => [names[index], value])));
  });
  assert.deepEqual((await play(t, `/evaluate ${args}`, cwd, claude)).prompts, []);

  const plan = (await lab(['evaluate', '--tag', 'model-written', '--dry-run', '--json'], { cwd })).json;
  assert.deepEqual([plan.cases.length, plan.problems], [4, []]);
  assert.deepEqual((await lab(['validate', 'tidy-csv', '--json'], { cwd })).json.findings, []);
});

test('a failed gate gives a scorecard of the findings, with no trial and no review', async (t) => {
  const broken = {
    'skills/greet/SKILL.md': `\n${skillFile('greet')}`,
    'tests/skills/greet/test.md': rubric('Greet Sam'),
  };
  const claude = actor(function* ({ run }) {
    assert.match(yield run(/--dry-run/, { args: '' }), /0 trials/);
    const report = yield run(/evaluate <args>$/, { args: '' });
    assert.match(report, /Exit code 2[\s\S]*skills\/greet\/SKILL.md/);
    assert.match(yield run(/review <run>$/, { run: runIn(report) }), /No review: a hard gate failed/);
  });
  const { prompts, model } = await play(t, '/evaluate', project(demoPlugin(broken)), claude);
  assert.deepEqual(prompts, []);
  assert.ok(model.agentRequests.every(({ text }) => text.includes('# Evaluate')));
});
