import assert from 'node:assert/strict';
import { test } from 'node:test';
import { hashOf } from '../../../lib/system/hash.ts';
import { bash, criterion, grade, PLUGIN, storedTrial, WORKSPACE } from '../../support/grading.ts';

const PAGE = 'Be warm to every guest.\nName the guest at once.\nClose with a good wish.\n';
const read = (path, output = PAGE) => ({ tool: 'Read', input: { file_path: path }, output });

function trialWith(...steps) {
  const evidence = storedTrial({ steps: [...steps, 'Done.'], skills: [{ name: 'greet', own: true, loaded: true }] });
  const { pool } = evidence;
  const entry = (text) => ({ hash: pool.putObject(text), executable: false });
  evidence.trial.snapshot = pool.putObject(
    JSON.stringify({ 'SKILL.md': entry('See tone.md.'), 'refs/tone.md': entry(PAGE) }),
  );
  return evidence;
}

test('whether a file of the skill was read goes by the calls and what they returned', async () => {
  const rows = [
    [read(`${PLUGIN}/refs/tone.md`), 'pass fail'],
    [bash(`head -1 ${PLUGIN}/refs/tone.md`, 'Be warm to every guest.'), 'pass fail'],
    [bash(`cat ${PLUGIN}/refs/*`, PAGE), 'pass fail'],
    [bash(`ls -l ${PLUGIN}/refs/tone.md`, 'tone.md'), 'fail pass'],
    [read(`${WORKSPACE}/refs/tone.md`, 'Another file.'), 'fail pass'],
    [bash(`grep -r warm ${PLUGIN}`, 'Be warm to every guest.'), 'error error'],
  ];
  const graders = [true, false].map((wanted) => ({ type: 'skill_file', path: 'refs/tone.md', read: wanted }));
  for (const [step, expected] of rows)
    assert.equal((await grade(trialWith(step), graders)).results.join(' '), expected, JSON.stringify(step.input));
});

test('a file that stays out of the store is not taken for damage, nor for one that was not read', async () => {
  const graders = [{ type: 'skill_file', path: 'refs/ignored.md', read: true }];
  const resultAfter = async (step) => {
    const evidence = trialWith(step);
    const snapshot = { 'refs/ignored.md': { hash: hashOf('Never stored.'), executable: false } };
    evidence.trial.snapshot = evidence.pool.putObject(JSON.stringify(snapshot));
    const { results } = await grade(evidence, graders);
    assert.deepEqual([...evidence.pool.damaged], []);
    return results[0];
  };
  assert.equal(await resultAfter(read(`${PLUGIN}/refs/ignored.md`)), 'pass');
  assert.equal(await resultAfter(bash(`cat ${PLUGIN}/refs/*`, 'Never stored.')), 'error');
});

test('only the call for a criterion about the skill is told of its use', async () => {
  const graders = [criterion('Greets'), criterion('Loads it and greets', { source: 'output', skillUse: true })];
  const { calls } = await grade(trialWith(read(`${PLUGIN}/refs/tone.md`)), graders);
  const [blind, told] = ['Greets', 'Loads it and greets'].map((text) =>
    calls.find(({ criteria }) => criteria[0].text === text),
  );
  assert.doesNotMatch(blind.evidence, /greet|tone|skill/i);
  assert.match(told.evidence, /Skills that loaded: greet.*tone\.md/s);
  assert.doesNotMatch(told.evidence, /Be warm|plugins\/demo/);
});

test('a sentence about the skill that the judge cannot see is unknown', async () => {
  const { results } = await grade(trialWith(), [criterion('The right skill got invoked')], () => ({
    result: 'FAIL',
    basis: 'unseen',
  }));
  assert.deepEqual(results, ['error']);
});
