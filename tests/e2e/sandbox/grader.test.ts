import assert from 'node:assert/strict';
import { once } from 'node:events';
import { existsSync, readdirSync, symlinkSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { test } from 'node:test';
import { findProgram } from '../../../lib/system/process.ts';
import { fakeLab } from '../../support/fake-lab.ts';
import { evalCase } from '../../support/plugin-eval.ts';
import { demoPlugin, temporaryFolder, write } from '../../support/project.ts';

/** The sandbox is real. The host is not, since a grader's sandbox is the same on every host. */
function labOf(commands, files = {}) {
  const graders = Object.entries(commands).map(([name, run]) => ({ name, type: 'command', run }));
  const lab = fakeLab(demoPlugin({ ...evalCase('a', { yaml: { skill_lab: { graders } } }), ...files }), {
    trial: () => ({ say: 'Done.', write: { 'work.txt': 'made' } }),
  });
  lab.verdicts = async (options, more) => {
    const { card } = await lab.evaluate({ runs: 1, ablation: 'none', ...options }, undefined, more);
    const { verdicts } = card.cases[0].arms.with.trials[0];
    return Object.fromEntries(verdicts.map(({ grader, result, explanation }) => [grader, `${result}: ${explanation}`]));
  };
  return lab;
}

test('a command grader has its workspace and its suite, and nothing else of the user', async () => {
  const outside = temporaryFolder();
  const lab = labOf(
    {
      works:
        'sh "$CASE_DIR/../../scripts/check.sh" && grep Done && echo "$GIVEN" > "$TMPDIR/a" && mkdir .vscode && cat "$TMPDIR/a"',
      fails: 'echo wrong >&2; exit 3',
      killed: 'kill 0',
      writes: `touch ${outside}/escaped`,
      home: 'cat "$CASE_DIR/../../../home/notes.txt"',
      closed: 'ls "$CASE_DIR/../../.skill-lab/runs" || { echo changed > "$CASE_DIR/case.yaml"; }',
    },
    { 'scripts/check.sh': 'grep -q made work.txt' },
  );
  write(lab.context().env.HOME, { 'notes.txt': 'private words' });
  assert.deepEqual((await lab.dryRun({})).own_code, []);
  const found = await lab.verdicts({ env: ['GIVEN=plain'] });
  assert.equal(found.works, 'pass: It exited with 0: Done. plain');
  assert.equal(found.fails, 'fail: It exited with 3: wrong');
  assert.match(found.killed, /^fail/);
  assert.match(found.writes, /^error: .*refused the file .*escaped.*--no-sandbox/);
  assert.match(found.home, /^error: .*refused the file .*notes\.txt.*--no-sandbox/);
  assert.match(found.closed, /^error: .*refused the file .*case\.yaml/);
  assert.deepEqual(readdirSync(outside), []);

  assert.equal((await lab.dryRun({ sandbox: false })).own_code[0].commands.length, 6);
  assert.match((await lab.verdicts({ sandbox: false })).home, /^pass: .*private words/);
  assert.ok(existsSync(join(outside, 'escaped')));
});

test("a command grader has the trial's grants, and a refusal that the author did not mean is an error", async (t) => {
  const server = createServer((_, response) => response.end('served')).listen(0, '127.0.0.1');
  await once(server, 'listening');
  t.after(() => server.close());
  const closed = createServer().listen(0, '127.0.0.1');
  await once(closed, 'listening');
  const unusedPort = closed.address().port;
  closed.close();
  const lab = labOf({
    host: `curl -fsS --noproxy '' http://127.0.0.1:${server.address().port}/`,
    direct: `curl -fsS http://127.0.0.1:${server.address().port}/`,
    absent: `curl -fsS http://127.0.0.1:${unusedPort}/`,
    socket: `node -e "const s = require('net').createServer().listen('own.sock', () => s.close())"`,
  });
  const refused = await lab.verdicts({});
  assert.match(refused.host, /^error: .*--allow-domain 127\.0\.0\.1/);
  assert.match(refused.absent, /^fail/, 'no flag would have started that server');
  if (process.platform === 'linux') assert.match(refused.direct, /^error: .*--no-sandbox/);
  assert.match(refused.socket, /^error: .*--allow-sockets/);
  assert.match((await lab.verdicts({ offline: true, reuse: 'regrade' })).host, /^fail: .*403/);
  const granted = await lab.verdicts({ allowDomains: ['127.0.0.1'], allowSockets: true });
  assert.deepEqual([granted.host, granted.socket], ['pass: It exited with 0: served', 'pass: It exited with 0.']);
});

test('without a sandbox the command is not run', { skip: process.platform !== 'linux' }, async () => {
  const [bin, outside] = [temporaryFolder(), temporaryFolder()];
  for (const name of ['bash', 'which', 'true']) symlinkSync(findProgram(name, process.env), join(bin, name));
  const lab = labOf({ check: `: > ${outside}/ran` });
  const { check } = await lab.verdicts({}, { env: { ...lab.context().env, PATH: bin } });
  assert.match(check, /^error: The sandbox could not start.*bubblewrap.*--no-sandbox/);
  assert.deepEqual(readdirSync(outside), []);
});
