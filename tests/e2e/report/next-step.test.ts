import assert from 'node:assert/strict';
import { test } from 'node:test';
import { ROOT } from '../../../scripts/harness.ts';
import { lab, start } from '../../support/lab.ts';
import { scriptedModel, verdicts } from '../../support/model.ts';
import { demoPlugin, project } from '../../support/project.ts';

test("a judge's error is told once, and the printed command finishes the run", async (t) => {
  const evals = [1, 2, 3].map((id) => ({ id, prompt: `/demo:greet guest ${id}`, assertions: ['Greets'] }));
  const cwd = project(demoPlugin({ 'skills/greet/evals/evals.json': { skill_name: 'greet', evals } }));
  const model = await scriptedModel(t, { judge: () => ({ error: { status: 400, message: 'Too large.' } }) });
  const flags = [
    '--case',
    'greet 1',
    '--case',
    'greet 3',
    '--runs',
    '1',
    '--ablation',
    'none',
    '--store',
    '../my store',
  ];
  const lost = await lab(['evaluate', ...flags], { cwd, model });
  assert.match(lost.text, /Not measured \(greet 1, greet 3\): 2 trials\. The judge failed: .*400 Too large\./);
  assert.deepEqual([lost.stdout.match(/Too\s+large/g).length, lost.stdout.match(/--resume/g).length], [1, 1]);

  model.judge = (judged) => verdicts(judged);
  const [, command] = /^Next: .*\n +(skill-lab .*)$/m.exec(lost.stdout);
  const finished = await start('bash', ['-c', `PATH="$0/bin:$PATH"; ${command}`, ROOT], { cwd, model }).ended;
  assert.deepEqual([finished.code, model.agentRequests.length], [0, 2], finished.text);
  assert.match(
    (await lab(['report', '--case', 'greet 3', '--store', '../my store'], { cwd })).stdout,
    /^PASS {2}greet 3$/m,
  );
});
