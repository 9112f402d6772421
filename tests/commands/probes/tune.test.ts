import assert from 'node:assert/strict';
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { lab } from '../../support/in-process.ts';
import { script } from '../../support/model.ts';
import { skillFile, write } from '../../support/project.ts';
import { plugin } from '../../support/tunable.ts';

test('an outage gives no result', async () => {
  const model = script({ agent: () => ({ error: { status: 401 } }) });
  const { json, code } = await lab(['tune', 'greet', '--runs', '1', '-j', '1', '--json'], { cwd: plugin(), model });
  assert.deepEqual([code, json.verdict, json.attempts, json.stop.reason], [4, null, [], 'login_failed']);
});

test('what cannot be tuned is refused before anything starts, and a dry run forecasts without a login', async () => {
  const root = write(plugin(), {
    'skills/secret/SKILL.md': skillFile('secret', { extra: 'disable-model-invocation: true' }),
    'skills/broken/SKILL.md': 'No frontmatter.',
  });
  const refusals = [
    [['gret'], /no skill or folder "gret" here\. Did you mean greet\?/],
    [['part'], /part has 1 probe .* Add at least 3 more/],
    [['secret'], /disable-model-invocation/],
    [['broken'], /skill-lab validate/],
    [['greet', '--candidate', 'x'.repeat(601)], /601 characters, and the limit is 600/],
  ];
  for (const [args, message] of refusals) {
    const { code, text } = await lab(['tune', ...args], { cwd: root });
    assert.match(text, message);
    assert.equal(code, 3);
  }
  const { json } = await lab(['tune', 'greet', '--dry-run', '--json'], { cwd: root });
  assert.deepEqual([json.trials, json.probes], [78, { train: 1, validation: 2, held_out: 7 }]);
  assert.ok(json.cost_usd > 0);
  assert.equal(existsSync(join(root, '.skill-lab')), false);
});
