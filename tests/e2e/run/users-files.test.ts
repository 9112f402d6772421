import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { existsSync, truncateSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { SKILL_LAB } from '../../../scripts/harness.ts';
import { envFor, evaluate, lab, start } from '../../support/lab.ts';
import { scriptedModel, steps, verdicts } from '../../support/model.ts';
import { allText, demoPlugin, project, read, rubric, skillFile, write } from '../../support/project.ts';

test('what is not stored reaches both versions, is kept from the judge, and result.md has the whole answer', async (t) => {
  const cwd = project(
    demoPlugin({
      'skills/greet/SKILL.md': skillFile('greet', { body: 'Folder: ${CLAUDE_SKILL_DIR}' }),
      'tests/hello/test.md': rubric('/demo:greet'),
      '.gitignore': 'local.txt\nvenv/\n',
      'skills/greet/local.txt': 'Only on this machine.\n',
      'skills/greet/large.txt': `A line of a large file.\n${'filler\n'.repeat(200_000)}`,
      'skills/greet/venv/pyvenv.cfg': 'home = /usr/bin\n',
      'skills/greet/venv/bin/tool': '#!/bin/sh\necho "A tool" "ran."\n',
    }),
  );
  const commit = 'git init -q -b main && git add -A && git -c user.name=a -c user.email=a@example.invalid commit -qm a';
  execFileSync('sh', ['-c', commit], { cwd, env: envFor(cwd) });
  write(cwd, { 'skills/greet/more.md': 'An edit.' });
  const folder = (text) => /Folder: (.*)/.exec(text)[1];
  const agent = steps(
    ({ text }) => ({ tool: 'Read', input: { file_path: `${folder(text)}/large.txt`, offset: 1, limit: 1 } }),
    ({ text }) => ({
      say: 'Ahoy there.',
      tool: 'Bash',
      input: { command: `cd ${folder(text)}; cat ${folder(text)}/local.txt; head -1 large.txt; venv/bin/tool` },
    }),
    'The greeting is above.',
  );
  const judged = [];
  const model = await scriptedModel(t, { agent, judge: (each) => judged.push(each.evidence) && verdicts(each) });
  await evaluate(cwd, model, ['--against', 'main', '--runs', '1']);

  const finals = model.agentRequests.filter(({ step }) => step === 2).map(({ toolResults }) => toolResults.join('\n'));
  assert.equal(finals.length, 2);
  for (const output of finals) assert.match(output, /Only on this machine\.\nA line of a large file\.\nA tool ran\./);
  for (const { toolResults } of model.agentRequests.filter(({ step }) => step === 1))
    assert.match(toolResults.join(), /A line of a large file/);
  assert.match(judged.join(), /A tool ran\./);
  assert.doesNotMatch(judged.join(), /Only on this machine|A line of a large file/);
  // The transcript holds what the trial printed, with its line ends escaped.
  assert.doesNotMatch(allText(join(cwd, '.skill-lab', 'pool')), /^Only on this machine\.$|^filler$|^home = /m);
  assert.match(read(cwd, 'tests/hello/result.md'), /### Chat response\n\nAhoy there\.\n\nThe greeting is above\.\n/);
});

test('a file of 2.2 GB in a skill is never read whole', async () => {
  const cwd = project(
    demoPlugin({ 'tests/hello/test.md': rubric('Greet me.'), 'skills/greet/references/dump.md': '' }),
  );
  truncateSync(join(cwd, 'skills/greet/references/dump.md'), 2.2e9);
  for (const args of [['validate'], ['evaluate', '--dry-run']]) assert.equal((await lab(args, { cwd })).code, 0);
  assert.match((await lab(['audit', 'all'], { cwd })).stdout, /greet/);
});

test('a result that cannot be written is an error, and a reader that stops early is none', {
  skip: !existsSync('/dev/full') && 'this system has no /dev/full',
}, async () => {
  const cwd = project(demoPlugin());
  const shell = (script) => start('bash', ['-o', 'pipefail', '-c', script, SKILL_LAB], { cwd }).ended;
  const full = await shell('"$0" validate --json > /dev/full');
  assert.deepEqual([full.code, /The output could not be written: ENOSPC/.test(full.stderr)], [3, true]);
  const cut = await shell('trap "" XFSZ; printf %1000s > out; ulimit -f 1; "$0" validate --json >> out');
  assert.deepEqual([cut.code, /The output could not be written: EFBIG/.test(cut.stderr)], [3, true]);
  assert.equal((await shell('"$0" validate --json | true')).code, 0);
});
