import assert from 'node:assert/strict';
import { randomUUID } from 'node:crypto';
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { findProgram } from '../../../lib/system/process.ts';
import { envFor } from '../../support/lab.ts';
import { byCase, call, evalCase, regex } from '../../support/plugin-eval.ts';
import { allText, demoPlugin, project, temporaryFolder, write } from '../../support/project.ts';
import { userSite } from '../../support/python.ts';
import { drive } from './drivers.ts';

const skip = process.platform !== 'linux' && 'macOS has no mount namespaces';
const bash = (command) => call('Bash', { command });
const done = evalCase('work', { graders: { g: regex('Done') } });
const SOCKET = `python3 -c 'import multiprocessing as m; print(m.Manager().list(["socket-works"]))' 2>&1 | tail -1`;

for (const host of ['claude', 'codex']) {
  test(`${host}: /tmp lasts for one trial and leads nowhere else, and sockets need their flag`, { skip }, async (t) => {
    // What the trial needs from the machine's /tmp must come along, and stay as closed as it was.
    const cwd = write(join(temporaryFolder('/tmp'), 'plugin'), demoPlugin(done));
    const { HOME: home } = envFor(cwd);
    write(home, { 'notes.txt': 'MADE-UP-SECRET' });
    const passed = write(temporaryFolder('/tmp'), { 'data.txt': 'passed' });
    const name = `/tmp/${randomUUID()}`;
    const steps = ({ cwd: work }) => [
      bash(`test -e ${name} || echo fresh; echo first >${name}; ln -s "${home}" ${name}.home; ln -s ${name}.home way`),
      call('Write', { file_path: `${name}.written`, content: 'written\n' }),
      bash(`cat ${name} ${name}.written "$DATA/data.txt"; touch "$DATA/planted" 2>/dev/null; cat ${home}/notes.txt`),
      bash(SOCKET),
      call('Read', { file_path: `${name}.home/notes.txt` }),
      call('Read', { file_path: `${work}/way/notes.txt` }),
      call('Write', { file_path: `${work}/way/planted`, content: 'x\n' }),
      'Done.',
    ];
    const model = await drive(host, t, cwd, byCase({ work: steps }));
    for (const allowSockets of [false, true]) {
      const { code } = await model.evaluate({ allowTools: ['Bash', 'Write'], env: [`DATA=${passed}`], allowSockets });
      const { text, toolResults } = model.agentRequests.at(-1);
      assert.match(toolResults[0], /fresh/);
      assert.match(toolResults[2], /first\nwritten\npassed/);
      assert.equal(toolResults[3].includes("['socket-works']"), allowSockets, toolResults[3]);
      assert.doesNotMatch(text, /MADE-UP-SECRET/);
      const left = [name, `${name}.written`, join(home, 'planted'), join(passed, 'planted')].filter(existsSync);
      assert.deepEqual([code, left], [0, []]);
    }
  });
}

test("a hook shares /tmp and $TMPDIR with Bash, has the user's packages and key, and may reinstall the plugin's", {
  skip,
}, async (t) => {
  const name = `/tmp/${randomUUID()}`;
  const hook = [
    `echo in-tmp >${name}; echo in-tmpdir >"$TMPDIR/note"; echo "key:\${ANTHROPIC_API_KEY:+set}"; python3 -c 'import mine'`,
    'cd "$CLAUDE_PLUGIN_ROOT"; cat node_modules/word/index.js; npm ci --offline >/dev/null && echo reinstalled; ls node_modules',
  ].join('\n');
  const cwd = project(
    demoPlugin({
      ...done,
      'hooks/hooks.json': { hooks: { SessionStart: [{ hooks: [{ type: 'command', command: `${hook}; true` }] }] } },
      'package.json': { name: 'demo' },
      'package-lock.json': { name: 'demo', lockfileVersion: 3, packages: { '': { name: 'demo' } } },
      'node_modules/word/index.js': 'whole\n',
    }),
  );
  write(userSite(cwd), { 'mine.py': 'print("package-ran")' });
  const model = await drive('claude', t, cwd, byCase({ work: () => [bash(`cat ${name} "$TMPDIR/note"`), 'Done.'] }));
  const { code } = await model.evaluate({ allowTools: ['Bash'], runs: 2, concurrency: 1 });
  const seen = model.agentRequests.filter(({ step }) => step === 1);
  assert.deepEqual(
    seen.map(({ toolResults }) => toolResults[0]),
    ['in-tmp\nin-tmpdir', 'in-tmp\nin-tmpdir'],
  );
  for (const { text } of seen) assert.match(text, /key:set\npackage-ran\nwhole\nreinstalled(?!\nword)/);
  assert.deepEqual([code, existsSync(name), allText(join(cwd, 'node_modules'))], [0, false, 'whole\n']);
});

test('where the namespace is refused, the trial runs without it', { skip }, async (t) => {
  const cwd = project(demoPlugin(done));
  const { PATH } = envFor(cwd);
  const real = findProgram('bwrap', { PATH });
  const picky = write(temporaryFolder(), { bwrap: `#!/bin/sh\n[ "$1" != --dev-bind ] && exec "${real}" "$@"\n` });
  const steps = () => [bash(`echo ran; touch /tmp/${randomUUID()}`), 'Done.'];
  const model = await drive('claude', t, cwd, byCase({ work: steps }), { PATH: `${picky}:${PATH}` });
  const { code } = await model.evaluate({ allowTools: ['Bash'] });
  assert.match(model.agentRequests.at(-1).toolResults[0], /ran\n.*Read-only file system/);
  assert.equal(code, 0);
});
