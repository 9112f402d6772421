import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { existsSync, mkdirSync, realpathSync, symlinkSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { test } from 'node:test';
import { Pool } from '../../../lib/store/pool.ts';
import { Redactor } from '../../../lib/system/redactor.ts';
import { readPlugin } from '../../../lib/target/plugin.ts';
import { hasOwnCode } from '../../../lib/target/project-code.ts';
import { Packages } from '../../../lib/workspace/packages.ts';
import { Scratch } from '../../../lib/workspace/scratch.ts';
import { install, stage } from '../../../lib/workspace/stage.ts';
import { allText, demoPlugin, project, read, temporaryFolder, under, write } from '../../support/project.ts';

/** Gives a function that runs a script in a trial's copy of the plugin. */
function trialsOf(t, root, isolation) {
  const scratch = new Scratch();
  t.after(() => scratch[Symbol.dispose]());
  const context = { newFolder: scratch.newFolder, pool: new Pool(temporaryFolder()), redactor: new Redactor() };
  const staged = stage(readPlugin(root, 'plugin'), { ...context, hidden: [] });
  return async (script) => {
    using packages = new Packages(
      scratch,
      { hidden: [root], suitePaths: [], ...isolation },
      isolation.sandbox && !hasOwnCode(staged.plugin),
    );
    const folder = scratch.newFolder();
    const copy = await packages.provide(install(staged, folder, isolation.sandbox), folder);
    const said = execFileSync('sh', ['-ec', script], { cwd: copy.root, encoding: 'utf8' });
    return { ...copy, said };
  };
}

function link(root, links) {
  for (const [path, target] of Object.entries(links)) {
    mkdirSync(dirname(join(root, path)), { recursive: true });
    symlinkSync(target, join(root, path));
  }
}

function workspaceOfPackages() {
  const repository = project({
    'node_modules/.pnpm/far/index.js': 'far\n',
    'sibling/package.json': 'sibling\n',
    'private/key': 'KEY',
    ...under(
      'plugin',
      demoPlugin({ 'lib/own.js': 'own\n', 'node_modules/a/index.js': 'a\n', 'node_modules/b/b': 'b\n' }),
    ),
  });
  const root = join(repository, 'plugin');
  link(join(root, 'node_modules'), {
    far: '../../node_modules/.pnpm/far',
    sibling: join(repository, 'sibling'),
    own: join(root, 'lib'),
    '.bin/a': '../a/index.js',
    private: '../../private',
  });
  return { repository, root };
}

test("whatever a trial does to its packages, the author's and the next trial's are whole", async (t) => {
  const { repository, root } = workspaceOfPackages();
  const before = allText(repository);
  const trial = trialsOf(t, root, { sandbox: false });
  const files = 'a/index.js b/b .bin/a far/index.js sibling/package.json own/own.js';
  const look = `(cd node_modules; ls; cat ${files})`;
  const harms = [
    `cd node_modules; for file in ${files}; do echo x >$file; done; echo new >added`,
    'cd node_modules; cp -p a/index.js ../was; echo A >a/index.js; touch -r ../was a/index.js',
    'cd node_modules; rm -r a b/b; echo file >a; mkdir b/b; chmod 500 b',
    'rm -rf node_modules/far/* node_modules/*',
    'rm -rf node_modules',
    'rm -rf node_modules; ln -s lib node_modules',
    'true',
  ];
  for (const harm of harms) {
    const { said } = await trial(`${look}; ${harm}`);
    assert.deepEqual(said.split('\n').join(' ').trim(), 'a b far own sibling a b a far sibling own', harm);
  }
  assert.equal(allText(repository), before);
});

test('a copy that was left alone serves the next trial, and two trials at once have one each', async (t) => {
  const trial = trialsOf(t, workspaceOfPackages().root, { sandbox: false });
  const identity = async () =>
    (await trial('node -p "fs.statSync(`node_modules/b/b`).ctimeMs"'.replaceAll('`', "'"))).said;
  const first = await identity();
  assert.equal(await identity(), first);
  const both = await Promise.all([trial('cat node_modules/b/b; rm node_modules/b/b'), trial('cat node_modules/b/b')]);
  assert.deepEqual(
    both.map(({ said }) => said),
    ['b\n', 'b\n'],
  );
});

test("a virtual environment's own programs work on the copy", async (t) => {
  const root = project(demoPlugin());
  const launcher = `#!/bin/sh\necho installed >"${root}/.venv/state"\n`;
  write(root, {
    '.venv/pyvenv.cfg': '',
    '.venv/state': 'whole',
    '.venv/bin/pip': launcher,
    '.venv/lib/own.pth': `${root}/src`,
  });
  const python = write(temporaryFolder(), { 'bin/python3': '#!/bin/sh\n', 'lib/os.py': '' });
  link(root, { '.venv/bin/python': join(python, 'bin/python3') });
  const trial = trialsOf(t, root, { sandbox: false });
  for (const _ of [1, 2]) {
    const copy = await trial('cd .venv; bin/python; cat state; bin/pip; cat state lib/own.pth');
    assert.equal(copy.said, `wholeinstalled\n${copy.root}/src`);
    assert.deepEqual(copy.packages, [join(python, 'bin/python3'), join(python, 'lib')]);
  }
  assert.equal(read(root, '.venv/state'), 'whole');
});

test("where nothing can write, a trial reads the author's packages and no other folder that they link to", async (t) => {
  const { repository, root } = workspaceOfPackages();
  const home = write(temporaryFolder(), { '.ssh/key': 'KEY' });
  link(root, { 'lib/node_modules': join(home, '.ssh') });
  const copy = await trialsOf(t, root, { sandbox: true, hidden: [root, repository, home] })('true');
  assert.equal(realpathSync(join(copy.root, 'node_modules')), join(root, 'node_modules'));
  assert.deepEqual(
    copy.packages,
    ['plugin/node_modules', 'node_modules', 'sibling'].map((path) => join(repository, path)),
  );
  assert.ok(!existsSync(join(copy.root, 'lib/node_modules')));
});
