import assert from 'node:assert/strict';
import { cpSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { fakeHost } from '../../support/fake-host.ts';
import { evaluate, lab } from '../../support/in-process.ts';
import { withCases } from '../../support/lab.ts';
import { script } from '../../support/model.ts';
import { demoPlugin, project, write } from '../../support/project.ts';
import { BROKEN, commit, git, OBEDIENT, tests } from '../../support/versions.ts';

const codes = ({ warnings }) => warnings.map(({ code }) => code);
const oldCommit = ({ provenance }) => provenance.targets.find(({ arm }) => arm === 'old').git_revision;

const ahoyCase = (name, prompt) => ({
  [`evals/${name}/prompt.md`]: prompt,
  [`evals/${name}/graders/ahoy.md`]: '---\ntype: regex\npattern: Ahoy\n---\n',
});

/** A branch that edits only the README, while main fixes the skill. */
function leftBehind() {
  const cwd = commit(project(demoPlugin({ ...BROKEN, ...tests('greet', 2) })));
  const fork = git(cwd, 'rev-parse', 'HEAD');
  commit(write(cwd, demoPlugin()));
  git(cwd, 'tag', 'v2');
  git(cwd, 'checkout', '-qb', 'docs', fork);
  return { cwd: commit(write(cwd, { 'README.md': 'Hello.' })), fork, tip: git(cwd, 'rev-parse', 'main') };
}

test('a branch that has moved on means the commit where ours left it, and a tag or a commit means itself', async () => {
  const { cwd, fork, tip } = leftBehind();
  const against = (ref) => evaluate(cwd, script(OBEDIENT), ['--against', ref]);
  const { code, card, text } = await against('main');
  assert.deepEqual([code, card.comparison.verdict, oldCommit(card)], [0, 'unchanged', fork]);
  assert.match(text, new RegExp(`main has moved on, so the old version is ${fork.slice(0, 8)}`));
  for (const ref of ['v2', tip, 'main~0']) {
    const exact = await against(ref);
    assert.deepEqual([oldCommit(exact.card), codes(exact.card)], [tip, []]);
  }
  git(cwd, 'merge', '-q', '--no-commit', '--no-ff', 'main');
  assert.equal(oldCommit((await against('main')).card), tip, 'an unfinished merge has caught up');
});

test('a shallow clone that lacks that commit says how to get it', async () => {
  const { cwd: origin } = leftBehind();
  git(origin, 'clone', '-q', '--depth=1', '--no-single-branch', `file://${origin}`, '../clone');
  const plan = () => lab(['evaluate', '--dry-run', '--against', 'origin/main'], { cwd: join(origin, '../clone') });
  const { code, text } = await plan();
  assert.equal(code, 3);
  assert.match(text, /This clone is shallow.*git fetch --unshallow/s);
  git(join(origin, '../clone'), 'fetch', '-q', '--unshallow');
  assert.equal((await plan()).code, 0);
});

test('against another branch, an edited plugin whose version is unchanged gets a warning', async () => {
  const manifest = (version) => ({ '.claude-plugin/plugin.json': { name: 'demo', version } });
  const cwd = commit(project(demoPlugin({ ...manifest('1.0.0'), ...tests('greet', 1) })));
  const isWarned = async (edits, ref = 'main') => {
    const { stdout } = await lab(['evaluate', '--dry-run', '--json', '--against', ref], { cwd: write(cwd, edits) });
    return codes(JSON.parse(stdout)).includes('AGAINST_SAME_VERSION');
  };
  git(cwd, 'checkout', '-qb', 'work');
  const warned = [await isWarned({ 'README.md': 'x' }), await isWarned(BROKEN), await isWarned({}, 'HEAD')];
  const { text } = await evaluate(cwd, script(OBEDIENT), ['--against', 'main']);
  assert.equal(text.match(/version is still/g).length, 1);
  assert.deepEqual([...warned, await isWarned(manifest('1.0.1'))], [false, true, false, false]);
});

test('a staged run whose first round is stored is not called free', async () => {
  const cwd = write(commit(project(demoPlugin(tests('greet', 1)))), BROKEN);
  const run = () => evaluate(cwd, script(OBEDIENT), ['--against', 'HEAD', '--runs', '3']);
  await run();
  assert.match((await run()).text, /The first round is free: the store has\s+it\s+all/);
});

test('an edit to a server that a mock stood in for is named as untested', async () => {
  const server = (name) => ({ command: 'node', args: [`\${CLAUDE_PLUGIN_ROOT}/servers/${name}/index.js`] });
  const cwd = commit(
    project(
      demoPlugin({
        '.mcp.json': { mcpServers: { ledger: server('ledger'), mail: server('mail') } },
        'servers/ledger/index.js': '1',
        'servers/mail/index.js': '1',
        ...ahoyCase('one', '/greet me'),
        'evals/mocks/ledger/total.md': '7',
        'evals/mocks/mail/send.md': 'Sent',
      }),
    ),
  );
  write(cwd, { 'servers/ledger/tax.js': '2' });
  const flags = ['evaluate', '--against', 'HEAD', '--trust-plugin', '--min-delta', '-0.1'];
  const { code, stdout } = await lab(flags, { cwd, model: script(OBEDIENT) });
  assert.equal(code, 1);
  assert.match(stdout, /Not tested: plugin:demo:ledger was edited.*--mocks\s+off/s);
  assert.doesNotMatch((await lab([...flags, '--mocks', 'off', '--dry-run'], { cwd })).text, /A mock stands in/);
});

test('where code was edited, a case that used an ignored build is not compared, until the old build is given', async () => {
  const build = (text) => ({ 'src/x.js': text, 'dist/x.js': text });
  const files = { ...ahoyCase('greet0', 'greet'), ...ahoyCase('wave0', 'wave'), '.gitignore': 'dist\n' };
  const cwd = commit(project(demoPlugin({ ...files, ...build('Ahoy') })));
  cpSync(cwd, join(cwd, '../old'), { recursive: true });
  const hostFor = () =>
    fakeHost({
      trial: ({ arm, target }) => (arm.prompt.includes('greet') ? { read: [join(target.root, 'dist/x.js')] } : 'Ahoy'),
    });
  const run = async (...flags) => withCases(await lab(['evaluate', '--json', ...flags], { cwd, hostFor }));
  const prose = await run('--against', 'HEAD');
  assert.equal(prose.card.comparison.paired, 2);

  write(cwd, build('Ahoy!'));
  const sound = await run('--changed', '--case', 'greet0', '--runs', '1');
  assert.deepEqual([sound.code, sound.card.cost_usd], [0, 0.01], 'its trial is not paid for again');
  assert.equal((await run('--changed', '--min-delta', '-1')).code, 1);

  write(cwd, build('Hm'));
  for (const flags of [['--against', 'HEAD'], ['--changed']]) {
    const { code, card, cases } = await run(...flags);
    assert.deepEqual([code, cases.greet0.verdict, cases.greet0.arms.old], [2, 'FAIL', undefined]);
    assert.match(card.warnings.at(-1).message, /^Not compared.*: greet0\..* dist,/);
  }
  const { code, card } = await run('--against', '../old');
  assert.deepEqual([code, card.comparison.worse.length, codes(card)], [2, 1, []]);
});
