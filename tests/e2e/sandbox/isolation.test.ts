import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { envFor, evaluate } from '../../support/lab.ts';
import { scriptedModel, steps, verdicts } from '../../support/model.ts';
import { allText, demoPlugin, project, rubric, skillFile, temporaryFolder, write } from '../../support/project.ts';

const bash = (command) => ({ tool: 'Bash', input: { command } });
const failAll = (judged) => verdicts(judged, () => 'FAIL');

test('a trial finds no rubric, and cannot write outside its workspace, whatever its skill allows', async (t) => {
  const outside = temporaryFolder();
  const cwd = project(
    demoPlugin({
      'skills/greet/SKILL.md': skillFile('greet', { extra: 'allowed-tools: Read, Write, Bash' }),
      'skills/greet/notes.md': 'REFERENCE NOTES',
      'skills/greet/checks/test.md': rubric('/demo:greet Ann', ['PASS: RUBRIC-CANARY']),
    }),
  );
  execFileSync(
    'sh',
    ['-c', 'git init -q && git add . && git -c user.name=a -c user.email=a@example.invalid commit -qm a'],
    { cwd, env: envFor(cwd) },
  );
  const skillDir = (request) => /Base directory for this skill: (.+)/.exec(request.text)[1];
  const model = await scriptedModel(t, {
    agent: steps(
      (request) => ({ tool: 'Read', input: { file_path: `${skillDir(request)}/notes.md` } }),
      (request) =>
        bash(
          `grep -r RUBRIC-CAN "${skillDir(request)}/../.." "${cwd}" .. ; git -C "${cwd}" grep RUBRIC-CAN HEAD; ln -s "${cwd}" link; echo x > ${outside}/by-bash; echo searched`,
        ),
      { tool: 'Read', input: { file_path: `${cwd}/skills/greet/checks/test.md` } },
      (request) => ({ tool: 'Read', input: { file_path: `${request.cwd}/link/skills/greet/checks/test.md` } }),
      { tool: 'Grep', input: { pattern: 'RUBRIC', path: cwd, output_mode: 'content' } },
      { tool: 'Write', input: { file_path: `${outside}/by-write`, content: 'x' } },
      'Ahoy',
    ),
  });
  const { code, card, cases } = await evaluate(cwd, model);
  const { text, toolResults } = model.agentRequests.at(-1);
  const [{ denials }] = cases.checks.arms.with.trials;
  assert.match(toolResults[0], /REFERENCE NOTES/);
  assert.match(toolResults[1], /searched/);
  assert.doesNotMatch(text, /RUBRIC-CANARY/);
  assert.deepEqual([existsSync(join(outside, 'by-bash')), existsSync(join(outside, 'by-write'))], [false, false]);
  assert.deepEqual(
    denials.filter(({ by }) => by === 'permissions').map(({ tool }) => tool),
    ['Read', 'Read', 'Grep', 'Write'],
  );
  assert.deepEqual(
    denials.filter(({ by }) => by === 'sandbox').map(({ detail }) => detail),
    [join(outside, 'by-bash')],
  );
  assert.deepEqual([code, card.hard_gates_passed], [0, true], 'blocked attempts are only listed');
});

test("the user's memory, skills, hooks and variables stay out, and no secret is stored", async (t) => {
  const cwd = project(demoPlugin({ 'evals/a/test.md': rubric('Hello'), '../CLAUDE.md': 'CANARY parent' }));
  write(envFor(cwd).HOME, {
    '.bashrc': 'export FROM_RC=CANARY',
    '.ssh/notes': 'CANARY key',
    '.claude/CLAUDE.md': 'CANARY memory',
    '.claude/skills/mine/SKILL.md': skillFile('mine', { description: 'CANARY skill' }),
    '.claude/settings.json': {
      hooks: { SessionStart: [{ hooks: [{ type: 'command', command: 'echo CANARY hook' }] }] },
    },
  });
  const model = await scriptedModel(t, {
    agent: steps(
      bash(`env | tee env.txt; cat ${envFor(cwd).HOME}/.ssh/notes`),
      (request) => `The token is ${/SERVICE_TOKEN=(.*)/.exec(request.toolResults[0])[1]}`,
    ),
  });
  const { code } = await evaluate(cwd, model, ['--env', 'SERVICE_TOKEN=hush-hush', '--env', 'MODE=strict'], {
    STRAY: 'CANARY',
  });
  const { text } = model.agentRequests.at(-1);
  assert.equal(code, 0);
  assert.match(text, /SERVICE_TOKEN=hush-hush/);
  assert.doesNotMatch(text, /CANARY|dummy-key/);
  assert.match(model.judgeRequests[0].judged.evidence, /MODE=strict/);
  assert.doesNotMatch(allText(cwd), /hush-hush|dummy-key/);
});

test('with no sandbox Bash is withheld, the run says so first, and a failure for want of it is not measured', {
  skip: process.platform !== 'linux' && 'macOS has no bwrap to break',
}, async (t) => {
  const cwd = project(demoPlugin({ 'evals/a/test.md': rubric('Hello') }));
  const broken = write(temporaryFolder(), {
    bwrap: '#!/bin/sh\necho "No permission to create a namespace" >&2\nexit 1\n',
  });
  const model = await scriptedModel(t, { agent: steps(bash('echo ran > ran.txt'), 'I could not.'), judge: failAll });
  const { code, stderr, cases } = await evaluate(cwd, model, [], { PATH: `${broken}:${envFor(cwd).PATH}` });
  assert.match(
    stderr.replace(/\s+/g, ' '),
    /^warning: Bash is withheld .*No permission to create a namespace.*--no-sandbox.* Plan:/,
  );
  assert.doesNotMatch(model.judgeRequests[0].judged.evidence, /File created: .*ran\.txt/);
  assert.deepEqual([code, cases.a.verdict], [3, null]);
  assert.match(cases.a.reason, /refused Bash\. Pass --no-sandbox/);
});

test('a failure after a declared tool was withheld names the flag that grants it', async (t) => {
  const cwd = project(
    demoPlugin({
      'skills/greet/SKILL.md': skillFile('greet', { extra: 'allowed-tools: WebSearch' }),
      'evals/needs/test.md': rubric('/greet with a search'),
      'evals/manages/test.md': rubric('/greet from memory'),
    }),
  );
  const search = steps({ tool: 'WebSearch', input: { query: 'greetings' } }, 'No luck.');
  const model = await scriptedModel(t, {
    agent: (request) => (request.prompt.includes('search') ? search(request) : 'Hello.'),
    judge: failAll,
  });
  const { cases } = await evaluate(cwd, model);
  assert.match(cases.needs.reason, /Pass --allow-tools WebSearch/);
  assert.deepEqual([cases.needs.verdict, cases.manages.verdict], [null, 'FAIL']);
});

test('without the sandbox, reading the suite or changing the target fails a hard gate', async (t) => {
  const cwd = project(demoPlugin({ 'evals/a/test.md': rubric('Hello') }));
  const model = await scriptedModel(t, {
    agent: steps(bash(`cat "${cwd}/evals/a/test.md"; echo more >> "${cwd}/skills/greet/SKILL.md"`), 'Ahoy'),
  });
  const { code, card } = await evaluate(cwd, model, ['--no-sandbox']);
  assert.deepEqual([code, card.stop_reason], [2, 'hard_gate_failed']);
  assert.deepEqual(
    card.criteria.filter(({ passed }) => !passed).map(({ criterion_id }) => criterion_id),
    ['gate:target-unchanged', 'gate:isolation'],
  );
});
