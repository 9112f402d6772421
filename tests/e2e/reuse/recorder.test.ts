import assert from 'node:assert/strict';
import { test } from 'node:test';
import { lab } from '../../support/lab.ts';
import { project } from '../../support/project.ts';

test('planted reads are recorded through the real sandbox, and doctor tells where they are not', async () => {
  const doctor = async (env) => (await lab(['doctor'], { cwd: project(), env })).text;
  assert.match(await doctor(), /Reads:? recorded by (inotify|access times)/);
  // The Linux sandbox mounts a plugin read-only, which keeps its access times from moving.
  if (process.platform === 'linux')
    assert.match(await doctor({ SKILL_LAB_RECORDER: 'access-times' }), /Reads:? not recorded here/);
});
