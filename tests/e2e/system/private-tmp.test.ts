import assert from 'node:assert/strict';
import { chmodSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { startProcess } from '../../../lib/system/process.ts';
import { privateTmp } from '../../../lib/workspace/private-tmp.ts';
import { temporaryFolder, write } from '../../support/project.ts';

const skip = process.platform !== 'linux' && 'macOS has no mount namespaces';
const HOST = `#!/bin/sh
[ "$1" = --version ] && exit
trap 'sleep 0.2; echo cost; exit 7' INT
echo ready; while :; do sleep 0.05; done
`;

function tmpWith(more = {}) {
  const bin = write(temporaryFolder(), { host: HOST, elevate: '#!/bin/sh\n' });
  chmodSync(join(bin, 'elevate'), 0o4755);
  const env = { PATH: `${bin}:/usr/bin:/bin` };
  return privateTmp({ folder: temporaryFolder(), program: join(bin, 'host'), env, needed: [], ...more });
}

test('a host that is stopped inside its namespace still has its last words and its exit code', { skip }, async () => {
  const child = startProcess((await tmpWith()).command, [], { env: { PATH: '/usr/bin:/bin' }, timeoutMs: 20_000 });
  let said = '';
  for await (const chunk of child.stdout) {
    said += chunk;
    child.stop();
  }
  assert.deepEqual([said, (await child.exited).code], ['ready\ncost\n', 7]);
});

test('there is none for a program that does not start in it, or a hook that needs privileges', { skip }, async () => {
  assert.equal(await tmpWith({ program: '/bin/false' }), null);
  assert.equal(await tmpWith({ commands: ['cd /; elevate true'] }), null);
  assert.ok(await tmpWith({ commands: ['cd /; true'] }));
});

test('a path is resolved as the trial sees it', { skip }, async () => {
  const [passed, other] = [temporaryFolder('/tmp'), temporaryFolder('/tmp')];
  const { folder, realPath } = await tmpWith({ needed: [`{"helper":"cat ${passed}/key"}`] });
  const links = { out: '/usr', up: '../usr/missing', in: '/tmp/file', loop: 'loop' };
  for (const [name, target] of Object.entries(links)) symlinkSync(target, join(folder, name));
  assert.deepEqual([passed, other, '/tmp/out/a', '/tmp/up', '/tmp/in', '/tmp/loop'].map(realPath), [
    passed,
    folder + other.slice('/tmp'.length),
    '/usr/a',
    '/usr/missing',
    join(folder, 'file'),
    '/',
  ]);
});
