import assert from 'node:assert/strict';
import { test } from 'node:test';
import { lab } from '../../support/in-process.ts';
import { script, verdicts } from '../../support/model.ts';
import { demoPlugin, project, rubric } from '../../support/project.ts';

const CASES = Object.fromEntries(
  [1, 2, 3, 4, 5, 6].map((n) => [`skills/greet/evals/t${n}/test.md`, rubric(`Task ${n}`, ['PASS: Greets'])]),
);
const ON_CODEX = ['--host', 'codex'];

test("a dry run on Codex names none of Claude's models", async () => {
  const cwd = project(demoPlugin(CASES));
  const modelsOn = async (...flags) => {
    const [{ model, judge_model }] = (await lab(['evaluate', '--dry-run', '--json', ...flags], { cwd })).json.cases;
    return [model, judge_model];
  };
  assert.deepEqual(await modelsOn(...ON_CODEX), ["Codex's default", "Codex's default"]);
  assert.deepEqual(await modelsOn(...ON_CODEX, '--model', 'x', '--judge-model', 'claude:opus'), ['x', 'claude:opus']);
  assert.equal((await modelsOn())[0], 'haiku');
});

test('a run on Codex suggests improve, on Codex', async () => {
  const model = script({
    agent: ({ step }) => (step === 0 ? { tool: 'Skill', input: { skill: 'demo:greet' } } : 'Hm'),
    judge: (judged) => verdicts(judged, () => 'FAIL'),
  });
  const args = ['evaluate', ...ON_CODEX, '--runs', '2', '--ablation', 'none'];
  const { stdout } = await lab(args, { cwd: project(demoPlugin(CASES)), model });
  assert.match(stdout, /skill-lab improve .*--host codex/);
});

test("improve on Codex checks the skill by Codex's rules", async () => {
  const marked = '\uFEFF---\nname: greet\ndescription: Use when asked to greet someone.\n---\nSay hello.\n';
  const cwd = project(demoPlugin({ ...CASES, 'skills/greet/SKILL.md': marked }));
  const improve = (...flags) => lab(['improve', 'skills/greet', '--dry-run', ...flags], { cwd });
  assert.equal((await improve()).code, 0);
  const { code, text } = await improve(...ON_CODEX);
  assert.notEqual(code, 0);
  assert.match(text, /Codex drops the skill/);
});
