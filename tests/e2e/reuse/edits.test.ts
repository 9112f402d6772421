import assert from 'node:assert/strict';
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import fc from 'fast-check';
import { scenarios, tryChanges } from '../../../scripts/bench/agrees-with-fresh.ts';
import { ahoyCase } from '../../support/cases.ts';
import { evaluate } from '../../support/lab.ts';
import { scriptedModel } from '../../support/model.ts';
import { demoPlugin, project, temporaryFolder, write } from '../../support/project.ts';

const FREE = ['edit README.md', 'edit skills/idle/SKILL.md', 'bump the manifest', 'bump a skill'];

/** Each row has some changes, and the cases that they must cost. Every trial's scripts print a time and a random name. */
async function costs(shape, rows) {
  const rounds = await tryChanges({ ...shape, rounds: rows.map(([changes]) => changes) }, temporaryFolder(), false);
  assert.deepEqual(
    rounds.map(({ changes, paid }) => [changes, Object.keys(paid).sort().join(' ')]),
    rows,
  );
  return rounds;
}

test('on Claude Code, a change costs the cases that met it', async () => {
  const cases = ['delegates', 'inline', 'mapped', 'package', 'reads', 'staged'];
  const rounds = await costs({ host: 'claude', code: 'none', recorder: 'usual', cases }, [
    [[...FREE, 'edit agents/boss.md'], ''],
    [
      ['edit data/inline.md', 'edit skills/preloaded/SKILL.md', 'edit evals/fixtures/shared.txt'],
      'delegates inline staged',
    ],
    [['edit skills/reads/guide.md', 'edit evals/staged/results/kept.txt'], 'reads staged'],
    [['edit prompts/mapped.md'], cases.join(' ')],
  ]);
  assert.deepEqual(rounds[2].paid, {
    reads: 'skills/reads/guide.md changed',
    staged: 'the set-up script leaves a different kept.txt',
  });
});

test('a default agent, an installed package and the model behind an alias all count', async () => {
  const rounds = await costs({ host: 'claude', code: 'none', recorder: 'usual', cases: ['package', 'quiet'] }, [
    [['install or edit a package'], 'package'],
    [['add or remove a default agent'], 'package quiet'],
    [['edit agents/boss.md'], 'package quiet'],
    [['point an alias elsewhere'], 'package quiet'],
  ]);
  assert.equal(rounds[2].paid.quiet, 'agents/boss.md changed');
});

test("access times tell a hook's and a script's reads from the host's own", async () => {
  await costs({ host: 'claude', code: 'hooks', recorder: 'access-times', cases: ['quiet', 'script'] }, [
    [FREE, ''],
    [['bump a skill that a script reads'], 'script'],
    [['edit data/hooked.md'], 'quiet script'],
  ]);
  await costs({ host: 'claude', code: 'none', recorder: 'access-times', cases: ['quiet'] }, [
    [['add or remove a data file'], ''],
  ]);
});

test("on Codex too, where a skill's policy counts", async () => {
  await costs({ host: 'codex', code: 'none', recorder: 'usual', cases: ['plain', 'script'] }, [
    [[...FREE, 'edit data/globbed.md'], 'script'],
    [["add or remove a skill's policy for Codex"], 'plain script'],
  ]);
});

// `npm run bench -- edits` tries many more, on every case.
test('after random changes, a run agrees with --fresh', async () => {
  for (const scenario of fc.sample(scenarios(2), { seed: 9, numRuns: 2 })) {
    const rounds = await tryChanges({ ...scenario, cases: ['forks', 'globs', 'script'] }, temporaryFolder());
    assert.deepEqual(
      rounds.flatMap(({ stale }) => stale),
      [],
    );
    // Reusing nothing would satisfy the property too.
    assert.ok(rounds.some(({ reused }) => reused.length > 0));
  }
});

test('--regrade runs no hook of an earlier version', async (t) => {
  const model = await scriptedModel(t, { agent: () => 'Ahoy.' });
  const ran = join(temporaryFolder(), 'ran');
  const command = 'sh "$CLAUDE_PLUGIN_ROOT/hook.sh"';
  const cwd = project(
    demoPlugin({
      ...ahoyCase('a', 'Greet.'),
      'hooks/hooks.json': { hooks: { SessionStart: [{ hooks: [{ type: 'command', command }] }] } },
      'hook.sh': `[ -e ${ran}.once ] && touch ${ran}; touch ${ran}.once\n`,
    }),
  );
  const flags = ['--trust-plugin', '--ablation', 'none'];
  await evaluate(cwd, model, flags);
  write(cwd, { 'hook.sh': 'true\n' });
  const { cases } = await evaluate(cwd, model, [...flags, '--regrade']);
  assert.deepEqual([cases.a.arms.with.measured, existsSync(`${ran}.once`), existsSync(ran)], [0, true, false]);
});
