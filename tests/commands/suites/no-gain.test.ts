import assert from 'node:assert/strict';
import { test } from 'node:test';
import { lab } from '../../support/in-process.ts';
import { script, steps } from '../../support/model.ts';
import { demoPlugin, project } from '../../support/project.ts';

/** Each case wants "Ahoy" and "bow". These are its replies with the skill, and without. */
const REPLIES = {
  easy: ['Ahoy, bow', 'Ahoy, bow'],
  idle: ['Ahoy', 'Ahoy'],
  traded: ['Ahoy', 'bow'],
  helped: ['Ahoy', 'Hello'],
  unloaded: ['Ahoy', 'Ahoy'],
};

test('a case with no gain is called easy, or its skill idle, only where the trials show which', async () => {
  const checks = ['Ahoy', 'bow'].map((pattern) => ({ name: `says-${pattern.toLowerCase()}`, type: 'regex', pattern }));
  const cases = Object.keys(REPLIES).map((name) => ({ name, prompt: `Case ${name}`, checks }));
  const cwd = project(demoPlugin({ 'drafts.json': { cases } }));
  await lab(['init', 'greet', '--from', 'drafts.json'], { cwd });
  const agent = (request) => {
    const [, name] = /Case (\w+)/.exec(request.text);
    const [withIt, without] = REPLIES[name];
    if (!('demo:greet' in request.skills) || name === 'unloaded') return without;
    return steps({ tool: 'Skill', input: { skill: 'demo:greet' } }, withIt)(request);
  };
  const { stdout } = await lab(['evaluate', '--runs', '1'], { cwd, model: script({ agent }) });
  assert.match(stdout, /^Easy case[^:]*:\s+greet-easy\nIdle skill[^:]*:\s+greet-idle$/m);
});
