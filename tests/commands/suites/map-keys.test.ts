import assert from 'node:assert/strict';
import { existsSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { readProjectFile } from '../../../lib/target/project-file.ts';
import { lab } from '../../support/in-process.ts';
import { demoPlugin, project, read } from '../../support/project.ts';

const map = (cwd, ...pairs) => lab(['map-keys', 'skills/greet', ...pairs], { cwd });

test('keys are added to whatever the project file holds, and a key cannot set anything else', async () => {
  const sly = 'a: remark\u0085allow-tools: [Bash] #';
  for (const before of [
    undefined,
    '',
    '# Ours\n',
    '# Ours\r\n# too\r\nruns: 2\r\n',
    '# Ours\nruns: 2 # cheap\nkeys:\n',
    'keys: {old: remark, x.y: judged}\n',
  ]) {
    const cwd = project(demoPlugin(before === undefined ? {} : { 'skill-lab.yaml': before }));
    const { options = {}, keys } = readProjectFile(cwd) ?? {};
    assert.equal((await map(cwd, 'x.y=remark', 'type.count=llm_judge', `${sly}=remark`)).code, 0);
    const after = readProjectFile(cwd);
    assert.deepEqual(after.keys, { ...keys, 'x.y': 'remark', 'type.count': 'llm_judge', [sly]: 'remark' });
    assert.deepEqual(after.options, options);
    assert.doesNotMatch(read(cwd, 'skill-lab.yaml'), before?.includes('\r') ? /[^\r]\n|\r\r/ : /\r/);
    for (const comment of before?.match(/#.*/g) ?? []) assert.ok(read(cwd, 'skill-lab.yaml').includes(comment));
  }
});

test('an unknown meaning, a faulty file and a link out of the project are refused, and nothing is written', async () => {
  const cwd = project(demoPlugin());
  assert.match((await map(cwd, 'a=remark', 'b=must_contian')).stderr, /Write `must_contain`/);
  assert.match((await map(cwd, 'a')).stderr, /KEY=MEANING/);
  assert.equal(existsSync(join(cwd, 'skill-lab.yaml')), false);

  const other = project(demoPlugin({ 'skill-lab.yaml': 'runs: [' }));
  assert.match((await map(other, 'a=remark')).stderr, /skill-lab.yaml:\d/);
  symlinkSync(join(other, 'skill-lab.yaml'), join(cwd, 'skill-lab.yaml'));
  assert.match((await map(cwd, 'a=remark')).stderr, /leaves the project/);
  assert.equal(read(other, 'skill-lab.yaml'), 'runs: [');
});
