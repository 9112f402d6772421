import assert from 'node:assert/strict';
import { join } from 'node:path';
import { PassThrough } from 'node:stream';
import { test } from 'node:test';
import { main } from '../../lib/main.ts';
import { fakeLab } from '../support/fake-lab.ts';
import { allText, demoPlugin, read, skillFile } from '../support/project.ts';

const SKILL = 'skills/greet/SKILL.md';
/** One is changed by every kind of escape, and the other is a word of our own. */
const SECRETS = { API_TOKEN: 'zq8<Xv"41&Lm\\Nx0Pw7', PASSWORD: 'pass' };
const PIECES = /zq8|Nx0Pw7/;

function labWithSecrets() {
  const cases = ['Ada', 'Bo', 'Cy'].flatMap((name) => [
    [`evals/${name}/prompt.md`, `---\nruns: 1\n---\nGreet ${name} for me with ${SECRETS.API_TOKEN}\n`],
    [`evals/${name}/graders/says.md`, '---\ntype: regex\npattern: Fair winds\n---\n'],
    [`evals/${name}/graders/sees.md`, '---\ntype: regex\npattern: Xv.41\n---\n'],
  ]);
  const body = `Sign in with ${SECRETS.API_TOKEN} first. Then greet.`;
  const lab = fakeLab(demoPlugin({ ...Object.fromEntries(cases), [SKILL]: skillFile('greet', { body }) }), {
    trial: ({ target }) => ({ skill: 'greet', say: `I pass on: ${read(target.root, SKILL)}` }),
    judge() {
      const edit = {
        file: 'SKILL.md',
        old: '[redacted:API_TOKEN] first.',
        new: '[redacted:API_TOKEN] first. Fair winds.',
      };
      return { json: { edits: [edit], explanation: 'Why.' } };
    },
  });
  const { env, hostFor } = lab.context();
  lab.run = async (args, secrets = SECRETS) => {
    const stream = new PassThrough({ highWaterMark: 2 ** 24 });
    const code = await main(args, {
      cwd: lab.cwd,
      env: { ...env, ...secrets },
      stdout: stream,
      stderr: stream,
      hostFor,
    });
    return { code, text: String(stream.read()) };
  };
  return lab;
}
const FLAGS = ['--env=API_TOKEN', '--env=PASSWORD'];

test('no output of a run holds a secret, graders see it, and the run can still be read', async () => {
  const lab = labWithSecrets();
  const outputs = ['--junit=../out/j.xml', '--markdown=../out/m.md', '--json=../out/s.json', '--output-dir=../out'];
  const printed = [];
  for (const more of [['--dry-run'], ['--dry-run', '--json'], ['--verbose', ...outputs], ['--json']])
    printed.push((await lab.run(['evaluate', '--ablation=none', ...FLAGS, ...more])).text);
  const { cases } = JSON.parse(read(lab.cwd, '../out/s.json'));
  assert.deepEqual(
    cases[0].arms.with.trials[0].verdicts.map(({ result }) => result),
    ['fail', 'pass'],
  );
  const shown = await lab.run(['report', '--case', 'Ada'], {});
  assert.match(shown.text, /I \[redacted:PASSWORD\] on.*Sign in with \[redacted:API_TOKEN\] first/s);
  for (const text of [...printed, allText(join(lab.cwd, '.skill-lab')), allText(join(lab.cwd, '../out'))])
    assert.equal(text.match(new RegExp(`.{0,80}(${PIECES.source}).{0,40}`, 'g')), null);
});

test('improve hides a secret in its edits, and applies the true text when it is resumed', async () => {
  const lab = labWithSecrets();
  const before = read(lab.cwd, SKILL);
  const found = await lab.run(['improve', 'greet', '--rounds=1', ...FLAGS, '--json']);
  assert.match(found.text, /"new": "\[redacted:API_TOKEN\] first\. Fair winds\."/);

  for (const secrets of [{}, { ...SECRETS, API_TOKEN: 'another-value-1' }]) {
    const refused = await lab.run(['improve', '--resume', '--apply'], secrets);
    assert.match(refused.text, /Nothing was applied, because the edit holds a secret/);
    assert.equal(read(lab.cwd, SKILL), before);
  }
  const applied = await lab.run(['improve', '--resume', '--apply']);
  assert.equal(read(lab.cwd, SKILL), before.replace('first.', 'first. Fair winds.'));
  const asked = JSON.stringify(lab.questions.map(({ shared, parts }) => [shared, parts]));
  assert.doesNotMatch(found.text + applied.text + asked + allText(join(lab.cwd, '.skill-lab')), PIECES);
});
