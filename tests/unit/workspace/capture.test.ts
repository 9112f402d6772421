import assert from 'node:assert/strict';
import { symlinkSync, truncateSync, utimesSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { evidenceObjects } from '../../../lib/store/contents.ts';
import { Pool } from '../../../lib/store/pool.ts';
import { writeAtomic } from '../../../lib/system/files.ts';
import { capture, captureOutside, listOutside, withChanges } from '../../../lib/workspace/capture.ts';
import { project, temporaryFolder } from '../../support/project.ts';

test('a file too large to keep says so, and a change to it is noticed', () => {
  const root = project({ 'edited.log': 'a', 'untouched.log': 'a' });
  for (const name of ['edited.log', 'untouched.log']) {
    truncateSync(join(root, name), 65 * 1024 * 1024);
    utimesSync(join(root, name), 1, 1);
  }
  const context = { pool: new Pool(temporaryFolder()), options: {} };
  const before = capture({ root, cwd: root }, context.pool, []);
  writeFileSync(join(root, 'edited.log'), 'b', { flag: 'r+' });
  assert.deepEqual(
    withChanges(before, capture({ root, cwd: root }, context.pool, [])).map((file) => [
      file.change,
      file.unread,
      file.before,
    ]),
    [
      ['changed', 'it is larger than 64 MB', undefined],
      ['same', 'it is larger than 64 MB', undefined],
    ],
  );
});

test("outside the workspace only new files that were named are kept: never a host's own, a key or what a link leads to", async () => {
  const workspace = { folder: project({ 'home/set-up.md': 'a', 'home/edited.md': 'a' }) };
  const before = listOutside(workspace);
  const written =
    'tmp/a/r.md slash-tmp/r.md home/edited.md tmp/stray home/.claude/.credentials.json home/.claude.json home/.codex/x home/.env';
  for (const path of written.split(' ')) writeAtomic(join(workspace.folder, path), 'new');
  symlinkSync(project({ 'secret.md': 'x' }), join(workspace.folder, 'tmp/link'));
  const pool = new Pool(temporaryFolder());
  const kept = await captureOutside(workspace, before, pool, async () => (path) => !path.endsWith('stray'));
  assert.deepEqual(kept.map(({ path, change }) => `${change} ${path}`).sort(), [
    'changed ~/edited.md',
    'created $TMPDIR/a/r.md',
    'created /tmp/r.md',
  ]);
  assert.ok(evidenceObjects({ files: [], outside_files: kept }).includes(kept[0].hash));
});

test('a file in a folder that can no longer be read is unread, not deleted', () => {
  const file = (path) => ({ path, hash: 'h', size: 1, type: 'file' });
  const closed = { path: 'd', hash: '', size: 0, type: 'folder', unread: 'it could not be read (EACCES)' };
  assert.deepEqual(withChanges([file('d/a'), file('da')], [closed]).slice(1), [
    { ...file('d/a'), change: 'same', unread: closed.unread },
    { ...file('da'), change: 'deleted' },
  ]);
});
