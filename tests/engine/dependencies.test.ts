import assert from 'node:assert/strict';
import { existsSync, linkSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { statusOf } from '../../lib/runs/status/status.ts';
import { ahoyCase } from '../support/cases.ts';
import { fakeLab } from '../support/fake-lab.ts';
import { NEEDS_SHELL } from '../support/platform.ts';
import { demoPlugin, read, skillFile, temporaryFolder, under, write } from '../support/project.ts';

const FILES = demoPlugin({
  ...ahoyCase('a', 'Greet.'),
  'README.md': 'One.',
  'terms.md': 'One.',
  'skills/wave/SKILL.md': skillFile('wave'),
  'hooks/hooks.json': { hooks: { Stop: [{ hooks: [{ type: 'command', command: 'true' }] }] } },
});
const ONCE = { ablation: 'none' };

/** Its hook reads terms.md, and leaves no trace of that in the transcript. */
function hookedLab(files = FILES, more = {}) {
  const trial = ({ target }) => ({
    skill: 'greet',
    say: read(target.root, 'terms.md') && 'Ahoy.',
    codeFromMs: Infinity,
  });
  return fakeLab(files, { trial, ...more });
}

async function after(lab, edit, options = ONCE) {
  write(lab.cwd, edit);
  const { paid, card } = await lab.evaluate(options);
  return [paid[0], card.cases[0].arms.with.rerun_reason];
}

test('a trial stands while what it read stands, as a dry run can tell', NEEDS_SHELL, async () => {
  const lab = hookedLab();
  const status = async () => {
    const [{ state, unverified, reason }] = (await statusOf([lab.cwd], lab.context())).plugins;
    return unverified ? 'unverified' : (reason ?? state);
  };
  assert.equal(await status(), 'never-run');
  await lab.evaluate(ONCE);
  write(lab.cwd, { 'README.md': 'Two.', 'skills/wave/SKILL.md': skillFile('wave', { body: 'Twice.' }) });
  assert.deepEqual(await status(), 'current');
  write(lab.cwd, { '.claude-plugin/plugin.json': { ...FILES['.claude-plugin/plugin.json'], version: '9.0.0' } });
  assert.deepEqual([await status(), (await lab.dryRun(ONCE)).forecast.to_check], ['unverified', 1]);
  assert.deepEqual([await after(lab, {}), await status()], [[0, null], 'current']);
  write(lab.cwd, { 'terms.md': 'Two.' });
  assert.deepEqual(await status(), 'terms.md changed');
  assert.deepEqual(await after(lab, {}), [1, 'terms.md changed']);
  assert.match((await after(lab, { 'new.md': 'New.' }))[1], /^new.md changed in a way that a listing/);
});

test(
  'one trial that met an edit costs its whole arm, though it is beyond the number asked for',
  NEEDS_SHELL,
  async () => {
    const lab = hookedLab();
    // A hard link opens no file.
    lab.trial = ({ target, workspace }) => {
      if (lab.trials.length === 3) linkSync(join(target.root, 'terms.md'), join(workspace.folder, 'linked'));
      return 'Ahoy.';
    };
    await lab.evaluate({ ...ONCE, runs: 3, concurrency: 1 });
    assert.equal((await after(lab, { 'README.md': 'Two.' }, { ...ONCE, runs: 2 }))[0], 0);
    assert.equal((await after(lab, { 'terms.md': 'Two.' }, { ...ONCE, runs: 2 }))[0], 2);
  },
);

test('where the recorder fails its test, the plan says so, and only code depends on the whole plugin', async () => {
  const hooked = hookedLab(FILES, { recordsReads: false });
  await hooked.evaluate(ONCE);
  assert.deepEqual(
    hooked.plans[0].warnings.map(({ code }) => code),
    ['READS_NOT_RECORDED'],
  );
  assert.deepEqual(await after(hooked, { 'README.md': 'Two.' }), [
    1,
    "README.md changed, and the trial's reads were not recorded",
  ]);
  const plain = fakeLab(demoPlugin({ ...ahoyCase('a', 'Greet.'), 'README.md': 'One.' }), { recordsReads: false });
  await plain.evaluate(ONCE);
  assert.deepEqual(await after(plain, { 'README.md': 'Two.' }), [0, null]);
});

test('an old version shares the trials that read none of the edit', NEEDS_SHELL, async () => {
  for (const [file, isShared] of [
    ['README.md', true],
    ['terms.md', false],
  ]) {
    const lab = hookedLab({ ...under('new', FILES), ...under('old', { ...FILES, [file]: 'Older.' }) });
    const { card } = await lab.evaluate({ paths: [join(lab.cwd, 'new')], against: join(lab.cwd, 'old') });
    assert.deepEqual([card.comparison.verdict === 'unchanged', card.cases[0].arms.old.rerun_reason], [isShared, null]);
  }
});

test('a set-up script is run again, but not by a dry run, and what it leaves is compared', NEEDS_SHELL, async () => {
  const ran = join(temporaryFolder(), 'ran');
  const script = `touch ${ran}; cp "$(dirname "$0")/../shared/names.txt" .; pwd > here; git add names.txt; git commit -qm Names\n`;
  const lab = fakeLab({
    ...demoPlugin(ahoyCase('a', 'Greet Ada.')),
    'evals/a/case.yaml': 'schema_version: "1.1"\nname: a\ncontext:\n  scaffold_script: stage.sh\n',
    'evals/a/stage.sh': `${script}git commit -q --amend --no-edit --date "$((1700000000 + $$)) +0000"\n`,
    'evals/shared/names.txt': 'Ada',
  });
  assert.deepEqual([(await after(lab, {}, {}))[0], (await after(lab, { 'evals/a/notes.md': 'New.' }, {}))[0]], [2, 0]);
  rmSync(ran);
  assert.deepEqual([(await lab.dryRun()).forecast.to_check, existsSync(ran)], [2, false]);
  assert.deepEqual(await after(lab, { 'evals/shared/names.txt': 'Bo' }, {}), [
    2,
    'the set-up script leaves a different names.txt',
  ]);
  await after(lab, { 'evals/a/stage.sh': 'echo $$ > pid' });
  assert.deepEqual(await after(lab, {}), [1, 'the set-up script leaves a different pid each time']);
});

test('the content of a folder that a plugin option names counts', async () => {
  const styles = write(temporaryFolder(), { 'a.md': 'One.' });
  const userConfig = { styles: { type: 'directory', title: 'Styles', description: 'Style sheets.' } };
  const manifest = { ...FILES['.claude-plugin/plugin.json'], userConfig };
  const lab = hookedLab({ ...FILES, '.claude-plugin/plugin.json': manifest });
  const options = { ...ONCE, pluginOptions: [`styles=${styles}`] };
  await lab.evaluate(options);
  assert.deepEqual(await after(lab, {}, options), [0, null]);
  write(styles, { 'a.md': 'Two.' });
  assert.deepEqual(await after(lab, {}, options), [1, 'a plugin option changed']);
});
