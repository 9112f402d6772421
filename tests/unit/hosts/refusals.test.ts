import assert from 'node:assert/strict';
import { test } from 'node:test';
import fc from 'fast-check';
import { refusedPaths } from '../../../lib/hosts/refusals.ts';

const view = { cwd: '/scratch/a/work', hidden: ['/scratch', '/home/ann/plugin'], visible: ['/scratch/a'] };

test("the refused path is found in each program's message", () => {
  const messages = {
    '/bin/bash: line 1: /tmp/my report.txt: Read-only file system': '/tmp/my report.txt',
    'mkdir: cannot create directory ‘/opt/a’: Read-only file system': '/opt/a',
    "mv: cannot move 'a' to '/opt/b': Read-only file system": '/opt/b',
    "OSError: [Errno 30] Read-only file system: '/opt/a'": '/opt/a',
    "Error: EROFS: read-only file system, open '/opt/a'": '/opt/a',
    'open /opt/a: read-only file system': '/opt/a',
    'java.io.FileNotFoundException: /opt/a (Read-only file system)': '/opt/a',
    'Read-only file system @ rb_sysopen - /opt/a': '/opt/a',
    'zsh:1: read-only file system: /opt/a': '/opt/a',
    "fatal: could not create directory of '.git/worktrees/a': Read-only file system": '.git/worktrees/a',
    'error: could not write config file .git/config: Device or resource busy': '.git/config',
    '/bin/bash: line 1: .mcp.json: Permission denied': '.mcp.json',
    "mkdir: cannot create directory '.claude/skills': Not a directory": '.claude/skills',
    'cat: /home/ann/plugin/a.md: No such file or directory': '/home/ann/plugin/a.md',
  };
  for (const [message, path] of Object.entries(messages))
    assert.deepEqual(refusedPaths(`before\n${message}\nafter`, view, 'linux'), [path], message);
  assert.deepEqual(refusedPaths('touch: /tmp/a: Operation not permitted', view, 'darwin'), ['/tmp/a']);
});

test("errors that are not the sandbox's are not listed", () => {
  const output = [
    'cat: missing.txt: No such file or directory',
    'cat: /scratch/a/work/missing.txt: No such file or directory',
    'cat: .vscode/settings.json: No such file or directory',
    '/bin/bash: ./run.sh: Permission denied',
    "mkdir: cannot create directory 'src': File exists",
    "warning: unable to access '.gitmodules': Permission denied",
    'grep: ./.bashrc: Permission denied',
    'kill: (1) - Operation not permitted',
    'Containers should use a read-only file system.',
  ].join('\n');
  for (const platform of ['linux', 'darwin']) assert.deepEqual(refusedPaths(output, view, platform), []);
});

test('any path is given back whole and once, whatever is printed around it', () => {
  const path = fc.stringMatching(/^(\/[a-zé0-9._-]+( [a-z]+)?){1,4}$/);
  fc.assert(
    fc.property(path, fc.string(), (each, noise) => {
      const lines = [`sh: 1: cannot create ${each}: Read-only file system`, noise, `Read-only file system: '${each}'`];
      assert.deepEqual(refusedPaths(lines.join('\n'), view, 'linux'), [each]);
    }),
    { seed: 1 },
  );
});
