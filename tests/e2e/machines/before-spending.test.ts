import assert from 'node:assert/strict';
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { OLDEST_CLAUDE } from '../../../lib/hosts/claude/program.ts';
import { evaluate, lab } from '../../support/lab.ts';
import { claudeAfter, claudeUnder, NO_NAMESPACES } from '../../support/machine.ts';
import { scriptedModel } from '../../support/model.ts';
import { call } from '../../support/plugin-eval.ts';
import { demoPlugin, project, rubric, under } from '../../support/project.ts';

const linux = { skip: process.platform !== 'linux' };
const suite = (files) => demoPlugin({ 'evals/a/test.md': rubric('Hello'), ...files });

test(
  "where bwrap starts and Claude Code's sandbox does not, evaluate and doctor say so, and no FAIL is given",
  linux,
  async (t) => {
    const [cwd, claude] = [project(suite()), claudeAfter(NO_NAMESPACES)];
    const model = await scriptedModel(t, {
      agent: ({ step }) => (step === 0 ? call('Bash', { command: 'echo Ahoy' }) : 'I could not.'),
      judge: () => ({
        json: { criteria: [{ id: 'c1', explanation: 'No.', basis: 'absence', quotes: [], result: 'FAIL' }], notes: '' },
      }),
    });
    const { code, text } = await lab(['evaluate', '--claude', claude], { cwd, model });
    const warning = /Bash is withheld from trials, because the sandbox cannot start \((bwrap|apply-seccomp): /;
    assert.equal(code, 3);
    assert.match(text, warning);
    assert.match(text, /fell short after it was refused Bash/);
    const doctor = await lab(['doctor', '--json', '--claude', claude], { cwd, model });
    assert.match(doctor.json.checks.find(({ ok }) => !ok).found, warning);
  },
);

test(
  'a managed policy is found first: a plugin without its hooks is not run, and a denied tool is named',
  linux,
  async (t) => {
    const hooks = { hooks: { Stop: [{ hooks: [{ type: 'command', command: 'true' }] }] } };
    const hooked = demoPlugin({ 'hooks/hooks.json': hooks, 'evals/b/test.md': rubric('Hooked') }, { name: 'hooked' });
    const cwd = project({ ...under('plain', suite()), ...under('hooked', hooked) });
    const claude = claudeUnder({ allowManagedHooksOnly: true, permissions: { deny: ['Write', 'WebFetch'] } });
    const model = await scriptedModel(t);
    const flags = ['plain', 'hooked', '--claude', claude, '--trust-plugin', '--disallow-tools', 'Bash'];
    const { card, cases } = await evaluate(cwd, model, flags);
    assert.deepEqual([cases.a.verdict, cases.b.verdict, model.agentRequests.length], ['PASS', null, 1]);
    assert.match(cases.b.reason, /managed policy .* turns off the hooks of hooked/);
    assert.match(card.warnings.find(({ code }) => code === 'MANAGED_POLICY').message, /denies Write, so/);
    const { text } = await lab(['doctor', '--claude', claude], { cwd, model });
    assert.match(text, /FAIL Managed policy: It denies Write\. It turns off hooks/);
  },
);

test("an old Claude Code, or another session's sandbox, is refused before a run is made", async (t) => {
  const [cwd, model] = [project(suite()), await scriptedModel(t)];
  const old = claudeAfter(
    `[ "$1" = --version ] && echo '2.0.77 (Claude Code)' && exit; echo 'unknown option' >&2; exit 1`,
  );
  const tooOld = await lab(['evaluate', '--claude', old], { cwd, model });
  assert.ok(tooOld.text.includes(`Claude Code 2.0.77, and Skill Lab needs ${OLDEST_CLAUDE} or later`), tooOld.text);
  const inside = await lab(['evaluate'], { cwd, model, env: { SANDBOX_RUNTIME: '1' } });
  assert.match(inside.text, /inside a Claude Code session's sandbox.*Run the same command in a terminal/);
  assert.deepEqual([tooOld.code, inside.code, model.agentRequests.length], [3, 3, 0]);
  assert.equal(existsSync(join(cwd, '.skill-lab/pool/objects')), false);
});
