import assert from 'node:assert/strict';
import { test } from 'node:test';
import { ahoyCase, judgedBy } from '../../support/cases.ts';
import { lab } from '../../support/in-process.ts';
import { demoPlugin, project } from '../../support/project.ts';

const SUITE = demoPlugin(ahoyCase('hi', 'Greet me.', judgedBy('It greets.')));
test('flags that have room for one model are refused, and a repeated --model warns', async () => {
  const cwd = project(SUITE);
  const plan = (...args) => lab(['evaluate', '--dry-run', ...args], { cwd });
  const arn = 'arn:aws:bedrock:us-east-1:1:inference-profile/us.anthropic.claude-opus-5-v1:0';
  const [both, shard, twice, several] = await Promise.all([
    plan('--models', 'a,b', '--model', 'c'),
    plan('--models', 'a,b', '--shard', '1/2'),
    plan('--model', 'haiku', '--model', 'opus'),
    plan('--models', ` haiku, ${arn},`, '--models', 'claude:haiku', '--json'),
  ]);
  assert.deepEqual([both.code, shard.code, twice.code, several.code], [3, 3, 0, 0]);
  assert.match(both.text, /--model and --models cannot both be given/);
  assert.match(twice.stderr, /use --models haiku,opus/);
  assert.deepEqual(
    several.json.models.map(({ name, host }) => [name, host]),
    [
      ['haiku', 'claude'],
      [arn, 'claude'],
    ],
  );
  assert.match(several.json.warnings[0].message, /^haiku and claude:haiku are the same model/);
});
