import assert from 'node:assert/strict';
import { test } from 'node:test';
import { isReplayable } from '../../../lib/cache/edits.ts';

test('nothing is replayed that could act beyond its workspace', () => {
  const replayable = ({ isolation = {}, rules = ['Bash'], action = {}, servers = [] }) =>
    isReplayable(
      { case: { action: { kind: 'conversation', mocks: [], realServers: false, ...action } }, grants: { rules } },
      { plugin: { name: 'demo', servers }, others: [] },
      { sandbox: true, allowDomains: [], ...isolation },
    );
  const servers = [{ kind: 'mcp', name: 'db' }];
  const mocked = { realServers: true, mocks: [{ shadows: 'plugin:demo:db', tools: [] }] };
  for (const safe of [{}, { servers }, { servers, action: mocked }]) assert.ok(replayable(safe), JSON.stringify(safe));
  for (const unsafe of [
    { isolation: { sandbox: false } },
    { isolation: { allowDomains: ['example.com'] } },
    { isolation: { projectDir: '/project' } },
    { rules: ['WebSearch'] },
    { rules: ['WebFetch(domain:example.com)'] },
    { servers, action: { realServers: true } },
    { servers: [{ kind: 'lsp', name: 'ts' }] },
  ])
    assert.ok(!replayable(unsafe), JSON.stringify(unsafe));
});
