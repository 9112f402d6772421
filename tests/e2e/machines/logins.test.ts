import assert from 'node:assert/strict';
import { test } from 'node:test';
import { walkFiles } from '../../../lib/system/files.ts';
import { envFor, evaluate } from '../../support/lab.ts';
import { claudeAfter, gateway, keychainIn, NO_KEY, storedLogin } from '../../support/machine.ts';
import { scriptedModel, steps } from '../../support/model.ts';
import { call } from '../../support/plugin-eval.ts';
import { demoPlugin, project, rubric, skillFile, write } from '../../support/project.ts';

const filesIn = (home) => walkFiles(home).map(({ relative }) => relative);
const PAST_THE_LIMIT = {
  'anthropic-ratelimit-unified-status': 'rejected',
  'anthropic-ratelimit-unified-overage-status': 'allowed',
};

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
      (request) => call('Bash', { command: `cat "${notes(request)}"; echo "$HOME"; git config user.nick; seq 30000` }),
      ({ toolResults }) => call('Read', { file_path: /saved to: (\S+)/.exec(toolResults[0])[1], offset: 30_000 }),
      (request) => call('Write', { file_path: notes(request), content: 'DATA-CANARY' }),
      'Ahoy there.',
    ),
  });
  const front = await gateway(t, model, undefined, PAST_THE_LIMIT);
  const flags = ['--claude', claudeAfter(keychainIn(home)), '--runs=2', '-j1'];
  const { code, card, cases } = await evaluate(cwd, front, flags, NO_KEY);

  assert.equal(code, 0);
  const lasts = model.agentRequests.filter(({ step }) => step === 3);
  assert.equal(lasts.length, 2);
  for (const { text, toolResults } of lasts) {
    assert.ok(toolResults[0].includes(home));
    assert.doesNotMatch(text, /HOME-CANARY|DATA-CANARY/);
    assert.match(toolResults[1], /\t30000$/m);
  }
  assert.deepEqual(
    cases.a.arms.with.trials.flatMap(({ denials }) => denials),
    [],
  );
  assert.deepEqual(filesIn(home).sort(), ['.claude/.credentials.json', '.claude/CLAUDE.md', '.gitconfig']);
  assert.deepEqual(
    card.warnings.map((each) => each.code),
    ['EXTRA_USAGE'],
  );
});
