import assert from 'node:assert/strict';
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { ROOT } from '../../scripts/harness.ts';
import { envFor, evaluate, lab, start } from '../support/lab.ts';
import { claudeAfter, claudeUnder, NO_NAMESPACES } from '../support/machine.ts';
import { scriptedModel, steps, verdicts } from '../support/model.ts';
import { call } from '../support/plugin-eval.ts';
import { demoPlugin, project, read, rubric, skillFile, temporaryFolder, write } from '../support/project.ts';

const linux = { skip: process.platform !== 'linux' };
const suite = (files) => demoPlugin({ 'evals/a/test.md': rubric('Hello'), ...files });

test("a policy's gateway gets the judge too, and never a session that was promised to be free", linux, async (t) => {
  const [own, company] = [await scriptedModel(t), await scriptedModel(t)];
  const cwd = project(suite({ 'script.yaml': 'agent: [{ steps: [{ say: Ahoy }] }]\n' }));
  const claude = claudeUnder({ env: { ANTHROPIC_BASE_URL: company.url } });
  const { code, card } = await evaluate(cwd, own, ['--claude', claude]);
  assert.equal(code, 0);
  assert.ok(card.warnings[0].message.includes(`paid by ANTHROPIC_API_KEY, through ${new URL(company.url).host}`));
  const rehearsal = await lab(['evaluate', '--claude', claude, '--model-script', 'script.yaml'], { cwd });
  assert.match(rehearsal.text, /managed policy .* chooses the provider, so a scripted model cannot answer/);
  const counts = ({ agentRequests, judgeRequests }) => [agentRequests.length, judgeRequests.length];
  assert.deepEqual(
    [counts(own), counts(company)],
    [
      [0, 0],
      [1, 1],
    ],
  );
});

test('a trial that falls short under a policy that removes a granted tool is no FAIL', linux, async (t) => {
  const model = await scriptedModel(t, { judge: (judged) => verdicts(judged, () => 'FAIL') });
  const claude = claudeUnder({ permissions: { deny: ['Bash'] } });
  const { code, cases } = await evaluate(project(suite()), model, ['--claude', claude]);
  assert.deepEqual([code, cases.a.verdict], [3, null]);
  assert.match(cases.a.reason, /managed policy .* denied Bash.*--disallow-tools Bash/);
});

test('a policy that disables all hooks does not let a trial write outside its workspace', linux, async (t) => {
  const outside = join(temporaryFolder(), 'outside');
  const skill = skillFile('greet', { extra: 'allowed-tools: Write' });
  const cwd = project(suite({ 'skills/greet/SKILL.md': skill, 'evals/a/test.md': rubric('/greet') }));
  const model = await scriptedModel(t, { agent: steps(call('Write', { file_path: outside, content: 'x' }), 'Ahoy.') });
  const { cases } = await evaluate(cwd, model, ['--claude', claudeUnder({ disableAllHooks: true }), '--no-sandbox']);
  assert.deepEqual([existsSync(outside), cases.a.arms.with.trials[0].denials.length], [false, 1]);
});

test("on GitHub's own machines the Action lifts Ubuntu's limits in turn, until the proof passes", linux, async () => {
  const folder = temporaryFolder();
  const log = join(folder, 'log');
  const logger = `#!/bin/sh\necho "\${0##*/} $1" >> "${log}"\n`;
  write(folder, { log: '', sysctl: logger, apparmor_parser: logger, sudo: '#!/bin/sh\nexec "$@"\n' });
  const install = async (enough) => {
    const claude = claudeAfter(`grep -q ${enough} "${log}" || ${NO_NAMESPACES}`);
    const cwd = project();
    const env = {
      PATH: [join(claude, '..'), folder, envFor(cwd).PATH].join(':'),
      CLAUDE_VERSION: JSON.parse(read(ROOT, 'scripts/tools/package.json')).dependencies['@anthropic-ai/claude-code'],
      ...{ NAME: 'a', SHARD: '', MERGE: 'false', RUNNER_ENVIRONMENT: 'github-hosted', RUNNER_TEMP: folder },
      ...{ GITHUB_ACTION_PATH: ROOT, GITHUB_OUTPUT: join(folder, 'output') },
    };
    const { code, stderr } = await start('bash', [join(ROOT, 'scripts/action/install.sh')], { cwd, env }).ended;
    assert.equal(code, 0, stderr);
    return read(log);
  };
  assert.equal(await install('apparmor_parser'), 'sysctl -w\napparmor_parser -R\n');
  assert.equal(await install('sysctl'), 'sysctl -w\napparmor_parser -R\n', 'A sandbox that works is left alone.');
});
