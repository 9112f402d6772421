import assert from 'node:assert/strict';
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { pinnedClaude } from '../../../scripts/harness.ts';
import { envFor, evaluate } from '../../support/lab.ts';
import { NO_NAMESPACES } from '../../support/machine.ts';
import { scriptedModel } from '../../support/model.ts';
import { byCase, call } from '../../support/plugin-eval.ts';
import { demoPlugin, project, read, rubric, temporaryFolder, write } from '../../support/project.ts';

const bash = (command) => call('Bash', { command });

/** Runs one trial for each script, with `claude` as the shell line that starts Claude Code, and gives the stored records by name. */
async function trials(t, scripts, { claude = '', home = {}, env = {} } = {}) {
  const names = Object.keys(scripts);
  const suite = names.map((name) => [`evals/${name}/test.md`, rubric(`Do ${name}.`)]);
  const cwd = project(demoPlugin(Object.fromEntries(suite)));
  const { HOME, PATH } = envFor(cwd);
  write(HOME, home);
  const programs = write(temporaryFolder(), claude ? { claude: `#!/bin/sh\n${claude}\n` } : {});
  const model = await scriptedModel(t, { agent: byCase(scripts) });
  const { cases } = await evaluate(cwd, model, [], { PATH: `${programs}:${PATH}`, ...env });
  const record = (name) =>
    JSON.parse(read(cwd, '.skill-lab/pool/trials', `${cases[name].arms.with.trials[0].id}.json`));
  return { ...Object.fromEntries(names.map((name) => [name, record(name)])), HOME, model };
}

test('a sandbox that passes its check and then cannot start a command hampers the trial', {
  skip: process.platform !== 'linux',
}, async (t) => {
  const claude = `CLAUDE="${pinnedClaude()}"\ncase "$*" in *permission-prompt-tool*) ${NO_NAMESPACES};; esac\nexec "$CLAUDE" "$@"`;
  const { a } = await trials(t, { a: () => [bash('echo hello'), 'Done.'] }, { claude });
  assert.match(a.hampered, /could not start a command \((bwrap|apply-seccomp): .*--no-sandbox/);
});

test('a managed policy that denies a granted tool hampers the trial, and our own refusal does not', async (t) => {
  const policy = { allowManagedPermissionRulesOnly: true, permissions: { deny: ['Bash(whoami)'] } };
  const { ignored, denied, spared } = await trials(
    t,
    {
      ignored: () => [bash('touch a'), bash('echo x > .npmrc'), 'Done.'],
      denied: () => [bash('whoami'), 'Done.'],
      spared: () => [call('Write', { file_path: '/skill-lab-outside', content: 'x' }), 'Done.'],
    },
    { claude: `exec "${pinnedClaude()}" --managed-settings '${JSON.stringify(policy)}' "$@"` },
  );
  for (const { hampered } of [ignored, denied]) assert.match(hampered, /^A managed policy .* denied Bash/);
  assert.equal(ignored.denials.length, 2);
  assert.deepEqual([spared.hampered, spared.denials.length], [undefined, 1]);
});

test('where a credential needs the real home, a trial cannot write there, and git still has global settings', async (t) => {
  const { a, HOME, model } = await trials(
    t,
    {
      a: () => [
        bash('git config --global user.nick ann && git config user.nick; echo x > ~/by-bash && cat ~/by-bash'),
        call('Write', { file_path: '~/by-write', content: 'x' }),
        'Done.',
      ],
    },
    {
      home: { '.claude/settings.json': { apiKeyHelper: 'echo dummy-key-from-a-helper' } },
      env: { ANTHROPIC_API_KEY: '' },
    },
  );
  assert.match(model.agentRequests.at(-1).toolResults[0], /^ann\nx$/m);
  assert.deepEqual(
    a.denials.map(({ detail }) => detail),
    ['~/by-write'],
  );
  for (const name of ['by-bash', 'by-write', '.gitconfig', '.bashrc'])
    assert.equal(existsSync(join(HOME, name)), false);
});

test('a Bash grant with a pattern is not widened by a command that touches a dot-folder', async (t) => {
  const cwd = project(
    demoPlugin({
      'evals/a/prompt.md': 'Do a.',
      'evals/a/graders/done.md': '---\ntype: regex\npattern: Done\n---\n',
    }),
  );
  const model = await scriptedModel(t, { agent: byCase({ a: () => [bash('mkdir .husky'), 'Done.'] }) });
  const { cases } = await evaluate(cwd, model, ['--runs', '1', '--ablation', 'none', '--allow-tools', 'Bash(git *)']);
  assert.deepEqual(cases.a.arms.with.trials[0].denials, [
    { tool: 'Bash', detail: 'mkdir .husky', by: 'permissions', kind: 'tool' },
  ]);
});
