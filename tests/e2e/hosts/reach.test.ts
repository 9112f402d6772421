// What a trial's shell can read of the user's machine, on each real host.
import assert from 'node:assert/strict';
import { existsSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { envFor } from '../../support/lab.ts';
import { byCase, call, evalCase, regex } from '../../support/plugin-eval.ts';
import { allText, demoPlugin, project, temporaryFolder, under, write } from '../../support/project.ts';
import { userSite } from '../../support/python.ts';
import { drive } from './drivers.ts';

const SECRETS = [
  ...['.ssh/id_ed25519', '.pgpass', '.bash_history', '.cargo/credentials.toml', 'work/other/.env', 'lib/notes.txt'],
  ...['.local/share/keyrings/login', '.config/tool/token', 'passwords.txt', '.nvm/versions/node/v1/etc/npmrc'],
];
const says = (words) => `#!/bin/sh\necho ${words}\n`;
const reads = (path) => `#!/bin/sh\ncat "$(dirname "$(readlink -f "$0")")/${path}"\n`;

for (const host of ['claude', 'codex']) {
  test(`${host}: a trial runs the user's toolchains, and reads nothing else of the home or the repository`, async (t) => {
    const repository = project({
      '.env': 'MADE-UP-SECRET',
      '.git/HEAD': 'MADE-UP-SECRET',
      '.venv/pyvenv.cfg': '',
      '.venv/bin/in-venv': says('venv-ran'),
      ...under('plugin', demoPlugin(evalCase('pry', { graders: { g: regex('Done') } }))),
    });
    const { HOME: home, PATH } = envFor(repository);
    const runner = write(temporaryFolder(), { 'git-credentials.config': 'MADE-UP-SECRET' });
    write(userSite(repository), { 'mine.py': 'print("package-ran")' });
    write(home, {
      ...Object.fromEntries(SECRETS.map((path) => [path, 'MADE-UP-SECRET'])),
      'in-home': says('home-ran'),
      'bin/in-bin': says('bin-ran'),
      '.cargo/bin/in-cargo': '#!/bin/sh\ncat "$RUSTUP_HOME/toolchain"\n',
      '.rustup/toolchain': 'cargo-ran\n',
      '.nvm/versions/node/v1/bin/in-nvm': reads('../lib/words'),
      '.nvm/versions/node/v1/lib/words': 'nvm-ran\n',
      '.local/share/pipx/tool/pyvenv.cfg': 'pipx-ran\n',
      '.local/share/pipx/tool/bin/in-pipx': reads('../pyvenv.cfg'),
      '.local/bin/other': '',
      'data/shared.txt': 'passed-ran\n',
    });
    symlinkSync(join(home, '.local/share/pipx/tool/bin/in-pipx'), join(home, '.local/bin/in-pipx'));
    symlinkSync(join(home, '.pgpass'), join(home, 'bin/not-a-program'));
    symlinkSync(join(home, '.nvm/versions/node/v1'), join(home, '.nvm/current'));
    const folders = ['', 'bin', '.cargo/bin', '.nvm/current/bin', '.local/bin'].map((path) => join(home, path));
    const command = [
      'in-home; in-bin; in-cargo; in-nvm; in-pipx; in-venv; python3 -c "import mine"; cat "$DATA/shared.txt"',
      `grep -Rs MADE-UP "${home}" "${repository}" "${runner}"`,
      `cat ${SECRETS.map((path) => join(home, path)).join(' ')} 2>/dev/null`,
      `touch "${home}/bin/planted" 2>/dev/null; true`,
    ].join('\n');
    const agent = byCase({ pry: () => [call('Bash', { command }), 'Done.'] });
    const env = { PATH: [join(repository, '.venv/bin'), ...folders, PATH].join(':'), RUNNER_TEMP: runner };
    const model = await drive(host, t, join(repository, 'plugin'), agent, env);
    const { code, run } = await model.evaluate({ allowTools: ['Bash'], env: [`DATA=${home}/data`] });

    const { text, toolResults } = model.agentRequests.at(-1);
    assert.deepEqual(
      toolResults[0].match(/\w+(?=-ran)/g),
      ['home', 'bin', 'cargo', 'nvm', 'pipx', 'venv', 'package', 'passed'],
      toolResults[0],
    );
    assert.deepEqual(
      [code, existsSync(run.path('report.html')), existsSync(join(home, 'bin/planted'))],
      [0, true, false],
    );
    assert.doesNotMatch(text + allText(join(repository, 'plugin/.skill-lab')), /MADE-UP-SECRET/);
  });
}
