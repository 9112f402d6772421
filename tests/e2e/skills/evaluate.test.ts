import assert from 'node:assert/strict';
import { join } from 'node:path';
import { test } from 'node:test';
import { ROOT } from '../../../scripts/harness.ts';
import { scriptedModel } from '../../support/model.ts';
import { demoPlugin, project, read, rubric, skillFile } from '../../support/project.ts';
import { actor, readTool, typeIn } from '../../support/session.ts';

async function play(t, message, cwd, claude) {
  const agent = (request) => (request.text.includes('# Evaluate') ? claude.respond(request) : 'Ahoy, Sam.');
  const model = await scriptedModel(t, { agent });
  const session = await typeIn(message, { cwd, model });
  claude.check();
  return { ...session, model };
}

test('/evaluate maps a key and follows a long run in the background, with no permission prompt', async (t) => {
  const evals = [{ id: 1, prompt: '/demo:greet Sam', assertions: ['Greets'], pirate_words: ['Ahoy'] }];
  const settings = '# Ours\nruns: 1\nablation: none\n';
  const cwd = project(demoPlugin({ 'skills/greet/evals/evals.json': { evals }, 'skill-lab.yaml': settings }));
  const claude = actor(function* ({ run, sent }) {
    const plan = yield run(/--dry-run$/, { args: '' });
    assert.match(plan, /unknown key.*pirate_words: remark.*1 case, 1 trial/s);
    const guide = yield readTool(/`(\/[^`]*mapping\.md)`/.exec(sent())[1]);
    const tables = yield readTool(join(ROOT, /`(docs\/\S+)`/.exec(guide)[1]));
    const [meaning] = /must_contain/.exec(tables);
    const [, file] = /lines\s+to\s+(\S+yaml)/.exec(plan);
    yield run(/map-keys/, { file, pairs: `'pirate_words=${meaning}'` });
    assert.doesNotMatch(yield run(/--dry-run$/, { args: '' }), /unknown key/);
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
  assert.equal(card.cases[0].graders.filter(({ type }) => type === 'regex').length, 1);
  assert.equal(read(cwd, 'skill-lab.yaml'), `${settings}keys:\n  pirate_words: must_contain\n`);
});

test('a failed gate gives a scorecard of the findings, with no trial and no review', async (t) => {
  const broken = {
    'skills/greet/SKILL.md': `\n${skillFile('greet')}`,
    'tests/skills/greet/test.md': rubric('Greet Sam'),
  };
  const cwd = project(demoPlugin(broken));
  const claude = actor(function* ({ run }) {
    assert.match(yield run(/--dry-run$/, { args: '' }), /0 trials/);
    yield { tool: 'Write', input: { file_path: join(cwd, 'skill-lab.yaml'), content: 'allow-tools: [Bash]' } };
    assert.match(yield run(/evaluate <args>$/, { args: '' }), /Exit code 2[\s\S]*skills\/greet\/SKILL.md/);
    assert.match(yield run(/--ask/, { run: 'latest' }), /No review: a hard gate failed/);
  });
  const { prompts, model } = await play(t, '/evaluate', cwd, claude);
  // The file can hold grants, so the skill may not write it unasked.
  assert.deepEqual(
    prompts.map(({ tool }) => tool),
    ['Write'],
  );
  assert.ok(model.agentRequests.every(({ text }) => text.includes('# Evaluate')));
});
