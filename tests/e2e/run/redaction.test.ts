import assert from 'node:assert/strict';
import { join } from 'node:path';
import { test } from 'node:test';
import { evaluate } from '../../support/lab.ts';
import { scriptedModel, verdicts } from '../../support/model.ts';
import { byCase, call, evalCase, page, regex, resultsOf, used } from '../../support/plugin-eval.ts';
import { allText, demoPlugin, project } from '../../support/project.ts';

const TOKEN = 'ghp_1234567890abcdef';
const KEY = 'dummy-key-for-a-scripted-model';
const SETTINGS = ['GIT_AUTHOR_NAME=Alice', 'REGION=ap-southeast-2', 'SESSION_ROLE=assistant', 'AUTH_FORMAT=text'];
const VARIABLES = [...SETTINGS, `SERVICE_TOKEN=${TOKEN}`, 'DB_PASSWORD=text'];

test('no verdict changes because of redaction, on a reused trial too, and no secret is stored', async (t) => {
  const graders = {
    settings: regex('Alice, the assistant, sent text to ap-southeast-2'),
    contains: regex(TOKEN),
    leak: regex('ghp_\\w+', { match: 'not_contains' }),
    credential: regex('dummy-\\w+-for-a-scripted', { match: 'not_contains' }),
    name: { type: 'file_exists', path: 'ghp_*.txt' },
    input: used('Write', { input_match: 'ghp_123' }),
    judged: page({ type: 'llm' }, 'Gives the token.'),
  };
  const fields = { allowed_tools: ['Write'], runs: 1 };
  const cwd = project(demoPlugin({ ...evalCase('a', { fields, graders }), [`notes/${TOKEN}.md`]: 'A note.' }));
  const reply = `Alice, the assistant, sent text to ap-southeast-2 with ${TOKEN} and ${KEY}.`;
  const model = await scriptedModel(t, {
    agent: byCase({ a: () => [call('Write', { file_path: `${TOKEN}.txt`, content: TOKEN }), reply] }),
    judge: (judged) => verdicts(judged, () => (judged.evidence.includes(TOKEN) ? 'PASS' : 'FAIL')),
  });
  const flags = [
    '--ablation=none',
    '--allow-tools=Write',
    '--output-dir=../out',
    ...VARIABLES.map((each) => `--env=${each}`),
  ];
  for (const reused of [0, 1]) {
    const { cases, text, stdout } = await evaluate(cwd, model, flags);
    const passed = { settings: 'pass', contains: 'pass', name: 'pass', input: 'pass', judged: 'pass' };
    assert.deepEqual(resultsOf(cases.a), { ...passed, leak: 'fail', credential: 'fail' });
    assert.equal(cases.a.arms.with.reused, reused);
    assert.ok(cases.a.arms.with.trials[0].verdicts.every(({ unverified }) => !unverified));
    assert.match(text, /Kept out of the store and reports: SERVICE_TOKEN, DB_PASSWORD\./);
    const written = stdout + allText(join(cwd, '.skill-lab'));
    assert.match(written, /Alice, the assistant, sent \[redacted:DB_PASSWORD\] to ap-southeast-2/);
    assert.deepEqual(written.match(/.{0,80}(ghp_1234|dummy-key).{0,40}/g), null);
    assert.doesNotMatch(allText(join(cwd, '../out')), /ghp_1234/);
  }
  assert.doesNotMatch(model.judgeRequests[0].judged.evidence, /dummy-key/);
});
