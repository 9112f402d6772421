import assert from 'node:assert/strict';
import { test } from 'node:test';
import { walkFiles } from '../../../lib/system/files.ts';
import { findProgram } from '../../../lib/system/process.ts';
import { envFor, evaluate } from '../../support/lab.ts';
import { claudeAfter, keychainIn, NO_KEY, storedLogin } from '../../support/machine.ts';
import { scriptedModel, steps } from '../../support/model.ts';
import { call } from '../../support/plugin-eval.ts';
import { demoPlugin, project, rubric, skillFile, write } from '../../support/project.ts';

const filesIn = (home) => walkFiles(home).map(({ relative }) => relative);

test("on macOS's kind of login, trials share no plugin data, read their long output, and leave nothing at home", async (t) => {
  const skill = skillFile('greet', { body: `Notes: \${CLAUDE_PLUGIN_DATA}/notes` });
  const cwd = project(demoPlugin({ 'skills/greet/SKILL.md': skill, 'evals/a/test.md': rubric('/greet') }));
  const home = write(envFor(cwd).HOME, {
    ...storedLogin(),
    '.claude/CLAUDE.md': 'HOME-CANARY',
    '.gitconfig': '[user]\nnick = HOME-CANARY\n',
  });
  const notes = ({ text }) => /Notes: (.+)/.exec(text)[1];
  const model = await scriptedModel(t, {
    agent: steps(
      (request) => call('Bash', { command: `cat "${notes(request)}"; git config user.nick; seq 30000` }),
      ({ toolResults }) => call('Read', { file_path: /saved to: (\S+)/.exec(toolResults[0])[1], offset: 30_000 }),
      (request) => call('Write', { file_path: notes(request), content: 'DATA-CANARY' }),
      'Ahoy there.',
    ),
  });
  const flags = ['--claude', claudeAfter(keychainIn(home)), '--runs=2', '-j1'];
  const { code, card, cases } = await evaluate(cwd, model, flags, NO_KEY);

  assert.equal(code, 0);
  const lasts = model.agentRequests.filter(({ step }) => step === 3);
  assert.equal(lasts.length, 2);
  for (const { text, toolResults } of lasts) {
    assert.doesNotMatch(text, /HOME-CANARY|DATA-CANARY/);
    assert.match(toolResults[1], /\t30000$/m);
  }
  assert.deepEqual(
    cases.a.arms.with.trials.flatMap(({ denials }) => denials),
    [],
  );
  assert.deepEqual(filesIn(home).sort(), ['.claude/.credentials.json', '.claude/CLAUDE.md', '.gitconfig']);
  assert.deepEqual(card.warnings, []);
});

const START_UP = ['.profile', '.bash_profile', '.bashrc', '.zshenv', '.zprofile', '.zshrc', '.zlogin'];

for (const name of ['bash', 'zsh']) {
  const SHELL = findProgram(name, process.env);
  const options = { skip: !SHELL && `${name} is not installed` };
  test(`on macOS's kind of login, ${name} and hooks get a throw-away home, as with a key`, options, async (t) => {
    const command = 'echo "from a hook of $0" >~/notes';
    const hooks = { SessionStart: [{ hooks: [{ type: 'command', command }] }] };
    const cwd = project(demoPlugin({ 'hooks/hooks.json': { hooks }, 'evals/a/test.md': rubric('Hello') }));
    const home = envFor(cwd).HOME;
    const startUp = `export LEAK=CANARY; alias ls='echo CANARY'; cat() { echo CANARY; }; : >"${home}/was-read"`;
    const own = { ...storedLogin(), ...Object.fromEntries(START_UP.map((file) => [file, startUp])) };
    write(home, own);
    const look = 'echo "$LEAK$SHELL $ZSH_NAME"; echo "from Bash" >>~/notes; cat ~/notes; ls ~; type grep | head -1';
    const model = await scriptedModel(t, { agent: steps(call('Bash', { command: look }), 'Ahoy there.') });
    const seenWith = async (flags, env) => {
      const { code } = await evaluate(cwd, model, ['--trust-plugin', '--fresh', ...flags], { SHELL, ...env });
      assert.equal(code, 0);
      return model.agentRequests.at(-1).toolResults[0];
    };
    const onLogin = await seenWith(['--claude', claudeAfter(keychainIn(home))], NO_KEY);
    assert.equal(model.agentRequests.at(-1).headers.authorization, 'Bearer dummy-access-0');
    assert.match(
      onLogin,
      new RegExp(`^${SHELL} ${name === 'zsh' ? name : ''}\\nfrom a hook of .*\\nfrom Bash\\nnotes\\n`),
    );
    assert.equal(onLogin, await seenWith([], {}));
    assert.deepEqual(filesIn(home).sort(), [...Object.keys(own), '.config/skill-lab/trusted.json'].sort());
  });
}
