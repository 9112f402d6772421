import assert from 'node:assert/strict';
import { test } from 'node:test';
import { evaluate } from '../../support/in-process.ts';
import { demoPlugin, project } from '../../support/project.ts';

const ROOT = ['$', '{CLAUDE_PLUGIN_ROOT}'].join('');
const SCRIPT = '#!/bin/sh\ncat "$CLAUDE_PLUGIN_ROOT/notice.txt" "$@"\n';
const COMMANDS = {
  bare: `bash ${ROOT}/scripts/bare.sh`,
  quoted: `"${ROOT}/scripts/quoted.sh"`,
  'half-quoted': 'sh "$CLAUDE_PLUGIN_ROOT"/scripts/half-quoted.sh',
  launched: `"${ROOT}/scripts/launch" ${ROOT}/scripts/launched.sh`,
  argument: `sh ${ROOT}/scripts/argument.sh "${ROOT}/extra.txt"`,
};

function hookTest(name, assertions) {
  return `---\nkind: hook\nhook: scripts/${name}.sh\n---
## Setup\n\nmkdir cache\necho staged > cache/notice.txt\necho extra > cache/extra.txt\n
## Env\n\nCLAUDE_PLUGIN_ROOT={workspace}/cache\n
## Assertions\n\n${assertions.map((each) => `- ${each}\n`).join('')}`;
}

test('a hook test that sets CLAUDE_PLUGIN_ROOT runs the script that it names, with that variable', async () => {
  const hooks = Object.values(COMMANDS).map((command) => ({ type: 'command', command }));
  const files = {
    'hooks/hooks.json': { hooks: { SessionStart: [{ hooks }] } },
    'scripts/launch': '#!/bin/sh\nexec sh "$@"\n',
    'scripts/broken.sh': '#!/bin/sh\nno-such-program\n',
    'tests/broken/hook-test.md': hookTest('broken', ['file exists: out.txt']),
  };
  for (const name of Object.keys(COMMANDS)) {
    files[`scripts/${name}.sh`] = SCRIPT;
    const output = name === 'argument' ? 'extra' : 'staged';
    files[`tests/${name}/hook-test.md`] = hookTest(name, ['exit 0', `stdout contains: ${output}`]);
  }
  const { cases } = await evaluate(project(demoPlugin(files)), null, ['--trust-plugin']);
  for (const name of Object.keys(COMMANDS)) assert.equal(cases[name].verdict, 'PASS', name);
  assert.equal(cases.broken.verdict, 'FAIL');
  assert.match(JSON.stringify(cases.broken), /The hook could not run a command: [^"]*no-such-program[^"]*not found/);
});
