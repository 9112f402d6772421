import assert from 'node:assert/strict';
import { execFileSync, spawnSync } from 'node:child_process';
import { chmodSync, mkdirSync, readdirSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { test } from 'node:test';
import { ROOT } from '../../../scripts/harness.ts';
import { envFor, lab } from '../../support/lab.ts';
import { evalCase, regex } from '../../support/plugin-eval.ts';
import { demoPlugin, project, rubric, skillFile } from '../../support/project.ts';

const NOBODY = 65534;
/** macOS refuses a name that is not UTF-8. */
const hasLatin1 = process.platform === 'linux';

/** Root can read everything, so as root this runs as another user, who is given the project. */
async function evaluateAsUser(cwd, args, env = {}) {
  const isRoot = process.getuid() === 0;
  await lab(['--version'], { cwd });
  if (isRoot) execFileSync('chown', ['-hR', String(NOBODY), dirname(cwd)]);
  const { status, stdout, stderr } = spawnSync(join(ROOT, 'bin/skill-lab'), ['evaluate', '--json', ...args], {
    ...{ cwd, env: envFor(cwd, null, env), encoding: 'utf8' },
    ...(isRoot ? { uid: NOBODY, gid: NOBODY } : {}),
  });
  assert.ok(stdout, stderr);
  return { status, result: JSON.parse(stdout) };
}

test('what cannot be read is reported with its path, and affects only its own case', async () => {
  const graders = { a: regex('Ahoy') };
  const cwd = project(
    demoPlugin({
      ...evalCase('fine', { graders }),
      ...evalCase('closed', { graders }),
      ...evalCase('graders', { graders }),
      ...evalCase('folders', { graders, yaml: { context: { add_dirs: ['data'] } }, files: { 'data/a.txt': 'a' } }),
      'evals/fixture/test.md': rubric('Hello'),
      'evals/fixture/fixtures/inner/a.txt': 'a',
      'evals/queries.json': '[]',
      'skills/wave/SKILL.md': skillFile('wave'),
      'skills/wave/notes.md': 'Notes.',
      'tests/wave/test.md': rubric('/wave now'),
      'tests/greet/test.md': rubric('/greet now'),
      'pgdata/base': 'A database.',
    }),
  );
  const errors = ['closed', 'fixture/fixtures/inner', 'folders/data/a.txt', 'graders/graders', 'queries.json'];
  const warned = ['pgdata', 'skills/wave/notes.md'];
  for (const path of [...errors.map((each) => `evals/${each}`), ...warned]) chmodSync(join(cwd, path), 0);
  const { result } = await evaluateAsUser(cwd, ['--dry-run']);

  const paths = (list) => list.filter(({ code }) => code === 'FILE_UNREADABLE').map(({ file }) => file);
  assert.deepEqual(
    paths(result.problems).sort(),
    errors.map((each) => join(cwd, 'evals', each)),
  );
  assert.deepEqual(
    paths(result.warnings).sort(),
    warned.map((each) => join(cwd, each)),
  );
  assert.match(result.problems[0].fix, /chmod/);
  const skipped = Object.fromEntries(result.cases.map(({ name, skipped }) => [name, skipped]));
  assert.deepEqual(Object.keys(skipped).sort(), ['fine', 'greet', 'wave']);
  assert.equal(skipped.greet, null);
  assert.match(skipped.wave, /^skills\/wave\/notes.md of demo cannot be read/);
});

test('whatever a trial leaves behind, the run goes on, grades it and cleans up', async () => {
  const rows = {
    file: ['echo hi > a; chmod 000 a', 'file contains: a :: hi'],
    folder: ['mkdir -p d/e; echo hi > d/e/a; chmod 000 d/e d', 'file contains: d/e/a :: hi'],
    workspace: ['echo hi > a; chmod 000 .', 'file contains: a :: hi'],
    removed: ['rm -r "$PWD"', 'file not exists: a'],
    pipe: ['mkfifo p; echo hi > a', 'file exists: a'],
    socket: [`node -e 'net.createServer().listen("s", process.exit)'; test -S s`, 'exit 0'],
    ...(hasLatin1 && {
      latin: [`d=$(printf 'caf\\351'); mkdir $d; echo hi > $d/$d; chmod 000 $d`, 'file contains: caf%E9/caf%E9 :: hi'],
    }),
  };
  const files = Object.entries(rows).flatMap(([name, [script, check]]) => [
    [`hooks/${name}.sh`, `#!/bin/sh\n${script}\n`],
    [
      `tests/${name}/hook-test.md`,
      `---\nkind: hook\nhook: hooks/${name}.sh\n---\n## Setup\n\ntouch locked; chmod 000 locked\n\n## Assertions\n\n- ${check}\n`,
    ],
  ]);
  const cwd = project(demoPlugin({ ...Object.fromEntries(files), 'local.db': 'Not for trials.' }));
  chmodSync(join(cwd, 'local.db'), 0);
  if (hasLatin1) writeFileSync(Buffer.from(join(cwd, 'caf\xe9.txt'), 'latin1'), 'A stray file.');
  const temporary = join(dirname(cwd), 't');
  mkdirSync(temporary);
  const { status, result } = await evaluateAsUser(cwd, ['--trust-plugin'], { TMPDIR: temporary });
  assert.deepEqual(
    Object.fromEntries(result.cases.map(({ name, verdict, reason }) => [name, verdict ?? reason])),
    Object.fromEntries(Object.keys(rows).map((name) => [name, 'PASS'])),
  );
  assert.equal(status, 0);
  assert.deepEqual(readdirSync(temporary), []);
});
