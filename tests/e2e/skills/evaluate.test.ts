import assert from 'node:assert/strict';
import { test } from 'node:test';
import { scriptedModel } from '../../support/model.ts';
import { demoPlugin, project, read, rubric, skillFile } from '../../support/project.ts';
import { actor, typeIn } from '../../support/session.ts';

async function play(t, message, cwd, claude) {
  const agent = (request) => (request.text.includes('# Evaluate') ? claude.respond(request) : 'Ahoy, Sam.');
  const model = await scriptedModel(t, { agent });
  const session = await typeIn(message, { cwd, model });
  claude.check();
  return { ...session, model };
}

test('/evaluate follows a long run in the background, with no permission prompt', async (t) => {
  const cwd = project(demoPlugin({ 'tests/hello/test.md': rubric('/demo:greet Sam') }));
  const claude = actor(function* ({ run, sent }) {
    assert.match(yield run(/--dry-run$/, { args: '' }), /1 case, 1 trial/);
    const background = { run_in_background: true, timeout: Number(/`timeout` of (\d+)/.exec(sent())[1]) };
    assert.match(yield run(/evaluate <args>$/, { args: '' }, background), /running in background/);
    let report = yield run(/--follow/);
    while (/Still running|no run/.test(report)) report = yield run(/--follow/);
    assert.match(yield run(/doctor/), /inside Claude Code/);
    return report;
  });
  const { prompts, result } = await play(t, '/evaluate', cwd, claude);

  assert.deepEqual(prompts, []);
  const card = JSON.parse(read(cwd, /^Scorecard: (.*)$/m.exec(result.result)[1]));
  assert.deepEqual([card.overall_score, card.stop_reason], [1, 'passed']);
});

test('a failed gate gives a scorecard of the findings, with no trial and no review', async (t) => {
  const broken = {
    'skills/greet/SKILL.md': `\n${skillFile('greet')}`,
    'tests/skills/greet/test.md': rubric('Greet Sam'),
  };
  const claude = actor(function* ({ run }) {
    assert.match(yield run(/--dry-run$/, { args: '' }), /0 trials/);
    assert.match(yield run(/evaluate <args>$/, { args: '' }), /Exit code 2[\s\S]*skills\/greet\/SKILL.md/);
    assert.match(yield run(/--ask/, { run: 'latest' }), /No review: a hard gate failed/);
  });
  const { prompts, model } = await play(t, '/evaluate', project(demoPlugin(broken)), claude);
  assert.deepEqual(prompts, []);
  assert.ok(model.agentRequests.every(({ text }) => text.includes('# Evaluate')));
});
