import assert from 'node:assert/strict';
import { test } from 'node:test';
import { scriptedModel } from '../support/model.ts';
import { demoPlugin, project, read, rubric } from '../support/project.ts';
import { actor, typeIn } from '../support/session.ts';

test('/evaluate runs the commands in its text with no permission prompt, and a scorecard appears', async (t) => {
  const cwd = project(demoPlugin({ 'tests/hello/test.md': rubric('/demo:greet Sam') }));
  const claude = actor(function* ({ run }) {
    assert.match(yield run(/--dry-run/, { args: '' }), /1 case, 1 trial/);
    assert.match(yield run(/evaluate <args>$/, { args: '' }, { run_in_background: true }), /running in background/);
    let report = yield run(/--follow/);
    while (/Still running/.test(report)) report = yield run(/--follow/);
    assert.match(yield run(/doctor/), /inside Claude Code/);
    return report;
  });
  const agent = (request) => (request.text.includes('# Evaluate') ? claude.respond(request) : 'Ahoy, Sam.');
  const session = await typeIn('/evaluate', { cwd, model: await scriptedModel(t, { agent }) });

  claude.check();
  assert.deepEqual(session.prompts, []);
  assert.deepEqual(claude.unused(), []);
  const card = JSON.parse(read(cwd, /^Scorecard: (.*)$/m.exec(session.result.result)[1]));
  assert.deepEqual([card.overall_score, card.stop_reason], [1, 'passed']);
});
