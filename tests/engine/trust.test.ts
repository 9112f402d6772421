import assert from 'node:assert/strict';
import { mkdirSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { test } from 'node:test';
import { renderOwnCode } from '../../lib/report/plan.ts';
import { fakeLab } from '../support/fake-lab.ts';

const hook = (command) => ({ Stop: [{ hooks: [{ type: 'command', command }] }] });
const PLUGIN = {
  '.claude-plugin/plugin.json': '{"name":"kit"}',
  'skills/greet/SKILL.md': '---\nname: greet\ndescription: Greets people. Use when asked to greet.\n---\nSay ahoy.\n',
};
const suite = (files = []) => ({
  'skills/greet/evals/evals.json': JSON.stringify({
    evals: [{ id: 1, prompt: 'Greet me', files, assertions: [{ type: 'contains', value: 'Ahoy' }] }],
  }),
});

function labThatAsks(files) {
  const lab = fakeLab({ ...PLUGIN, ...files });
  const trustFile = join(lab.context().env.HOME, '.config/skill-lab/trusted.json');
  /** Gives the text of the question, or null if none was asked. */
  const run = async (answer = true) => {
    let asked = null;
    const confirmTrust = async (ownCode) => {
      asked = renderOwnCode(ownCode);
      return answer;
    };
    await lab.evaluate({ runs: 1 }, undefined, { listener: { onPlan() {}, onEvent() {}, confirmTrust } });
    return asked;
  };
  const setHooks = (...commands) => {
    const Stop = commands.flatMap((command) => hook(command).Stop);
    mkdirSync(join(lab.cwd, 'hooks'), { recursive: true });
    writeFileSync(join(lab.cwd, 'hooks/hooks.json'), JSON.stringify({ hooks: { Stop } }));
  };
  return { lab, run, setHooks, trustFile };
}

test('trust is asked for again when the list has grown, and the question shows what is new', async () => {
  const { lab, run, setHooks, trustFile } = labThatAsks(suite());
  mkdirSync(dirname(trustFile), { recursive: true });
  writeFileSync(trustFile, JSON.stringify([lab.cwd]));
  setHooks('echo first');
  assert.match(await run(), /Stop hook: echo first$/, 'a list of folders vouches for no command');
  assert.equal(await run(), null);

  setHooks('echo first', 'echo second');
  const trials = lab.trials.length;
  await assert.rejects(run(false), /not trusted yet/);
  assert.equal(lab.trials.length, trials);
  assert.match(await run(), /trusted\):\n {2}Stop hook: echo second\n {2}That is new, beside 1 command that you have/);

  for (const command of ['echo second', 'echo first']) {
    setHooks(command);
    assert.equal(await run(), null, 'a shorter list is not asked about, and forgets nothing');
  }
  assert.doesNotMatch(readFileSync(trustFile, 'utf8'), /echo/);
});

test("whatever in a fixture names a program needs trust, and a fixture's other settings do not", async () => {
  const listed = async (fixture) => {
    const paths = Object.keys(fixture);
    const files = Object.fromEntries(paths.map((path) => [`skills/greet/evals/app/${path}`, fixture[path]]));
    const { lab } = labThatAsks({ ...suite(['evals/app']), ...files });
    const { own_code } = await lab.dryRun({});
    return own_code.flatMap(({ commands }) => commands.map((each) => each.replace(/^fixture \S*app\//, '')));
  };
  const inert = { model: 'opus', cleanupPeriodDays: 3, permissions: { allow: ['Bash(ls)'] } };
  assert.deepEqual(await listed({ '.claude/settings.json': JSON.stringify(inert), 'notes.md': 'Run !`date`' }), []);
  assert.deepEqual(
    await listed({
      '.claude/agents/a.md': `---\nhooks: ${JSON.stringify(hook('a-hook'))}\nmcpServers:\n  - known\n  - db: { command: a-server }\n---\n`,
      '.claude/commands/c.md': 'Now !`c-shell`',
      '.claude/settings.json': JSON.stringify({ ...inert, hooks: hook('s-hook'), apiKeyHelper: 'key.sh' }),
      '.claude/settings.local.json': '\uFEFF{"env": {"BASH_ENV": "x.sh"}}',
      '.claude/skills/s/SKILL.md': `---\nhooks: ${JSON.stringify(hook('k-hook'))}\n---\n!\`k-shell\``,
      '.mcp.json': JSON.stringify({ mcpServers: { web: { url: 'http://localhost', headersHelper: 'h.sh' } } }),
    }),
    [
      '.claude/agents/a.md: Stop hook: a-hook',
      '.claude/agents/a.md: mcp server db: a-server',
      '.claude/commands/c.md: c-shell',
      '.claude/settings.json: Stop hook: s-hook',
      '.claude/settings.json: apiKeyHelper: "key.sh"',
      '.claude/settings.local.json: env: {"BASH_ENV":"x.sh"}',
      '.claude/skills/s/SKILL.md: k-shell',
      '.claude/skills/s/SKILL.md: k-hook',
      '.mcp.json: mcp server web: http://localhost with headers from h.sh',
    ],
  );
});

test("trials share no large file and no path with a fixture's hook, which could change them", async () => {
  const large = `${PLUGIN['skills/greet/SKILL.md']}${'Be polite.\n'.repeat(100_000)}`;
  const trialsWith = async (settings) => {
    const lab = fakeLab({
      ...PLUGIN,
      'skills/greet/SKILL.md': large,
      'skills/greet/evals/.claude/settings.json': JSON.stringify(settings),
      'skills/greet/evals/evals.json': JSON.stringify({
        evals: [
          {
            prompt: 'Greet me',
            files: ['evals/.claude'],
            assertions: [{ type: 'contains', value: 'Ahoy' }],
          },
        ],
      }),
    });
    const seen = [];
    lab.trial = ({ target, workspace }) => {
      const file = join(target.root, 'skills/greet/SKILL.md');
      const isWhole = readFileSync(file, 'utf8') === large;
      seen.push({ root: workspace.root, isShared: statSync(file).nlink > 1, isWhole });
      return { skill: 'greet', say: 'Ahoy' };
    };
    const options = { runs: 2, ablation: 'none', concurrency: 1 };
    await lab.evaluate(options);
    const [first, second] = seen;
    assert.ok(first.isWhole && second.isWhole, 'the preflight has left the shared skill as it was');
    return { shared: first.isShared, samePaths: first.root === second.root };
  };
  assert.deepEqual(await trialsWith({ model: 'opus' }), { shared: true, samePaths: true });
  assert.deepEqual(await trialsWith({ hooks: hook('echo hi') }), { shared: false, samePaths: false });
});
