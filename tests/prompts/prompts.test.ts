// Every prompt that goes to a model is kept whole in a file beside this one, so that a change to it shows in a diff.
// After a change that you meant, run this with UPDATE_PROMPTS=1, and read the files as the model would.
import assert from 'node:assert/strict';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { readEvidence } from '../../lib/grade/long-evidence.ts';
import { Guard } from '../../lib/hosts/claude/guard.ts';
import { GIT_CORRECTION } from '../../lib/hosts/claude/sandbox-shell.ts';
import { Guard as CodexGuard, NO_TOOLS } from '../../lib/hosts/codex/guard.ts';
import { mockQuestion } from '../../lib/llm/mocks/agent.ts';
import { ROOT } from '../../scripts/harness.ts';
import { criterion, storedTrial } from '../support/grading.ts';
import { lab } from '../support/in-process.ts';
import { script, steps, verdicts } from '../support/model.ts';
import { demoPlugin, project, read, rubric } from '../support/project.ts';
import { plugin } from '../support/tunable.ts';

function kept(name, messages) {
  const file = join(ROOT, 'tests', 'prompts', `${name}.txt`);
  const text = `${messages.join('\n\n~~~~~~~~ The next message ~~~~~~~~\n\n')}\n`
    .replace(/\b[0-9a-f]{12}\b/g, 'CODE')
    .replace(/\d{8}T\d{6}Z-[\w-]+/g, 'RUN');
  if (process.env.UPDATE_PROMPTS) writeFileSync(file, text);
  assert.equal(text, read(file));
}

const textOf = ({ shared, parts }) => [shared, ...parts.map(({ text }) => text)].join('\n');
const questions = (model) => model.agentRequests.filter(({ schema }) => schema).map(({ text }) => text);

test("the judge's, and its second reading", async () => {
  const only = {
    id: 1,
    prompt: 'Greet the crew in crew.txt.',
    files: ['evals/crew.txt'],
    expected_output: 'A greeting.',
  };
  const cwd = project(
    demoPlugin({
      'skills/greet/evals/crew.txt': 'Ann\nBo\n',
      'skills/greet/evals/evals.json': {
        skill_name: 'greet',
        evals: [{ ...only, assertions: ['Names Ann', 'Names Bo'] }],
      },
    }),
  );
  const model = script({
    agent: steps({ tool: 'Write', input: { file_path: 'greeting.txt', content: 'Ahoy, Ann and Bo.' } }, 'I wrote it.'),
    judge(judged) {
      const reply = verdicts(judged);
      if (judged.criteria.length > 1) reply.json.criteria[1].quotes = ['Shiver me timbers'];
      return reply;
    },
  });
  await lab(['evaluate', '--runs', '1', '--ablation', 'none'], { cwd, model });
  const [first, second] = model.judgeRequests;
  kept('judge', [first.text, second.prompt]);
});

test("the judge's on evidence that is read in parts", async () => {
  const messages = [];
  const ask = async (question) => {
    messages.push(textOf(question));
    const entry = { id: 'c1', explanation: 'It greets.', basis: 'quote', quotes: ['Ahoy there, Ann'], result: 'PASS' };
    return { value: { criteria: [entry] }, failure: null };
  };
  const graders = [criterion('Greets Ann')];
  const items = ['Ahoy there, Ann.', 'Ahoy there, Ann, again.'].map((text) => ({ label: 'Reply', text }));
  await readEvidence({ judge: { ask }, testCase: storedTrial().case, group: graders, graders }, items, 30);
  kept('judge-in-parts', messages);
});

test("the baseline's, for a prompt that begins with the skill's command", async () => {
  const cwd = project(demoPlugin({ 'evals/a/test.md': rubric('/greet Ann, who is new') }));
  const model = script();
  await lab(['evaluate', '--runs', '1', '--ablation', 'with-without'], { cwd, model });
  kept('arms', model.agentRequests.map(({ prompt }) => prompt).sort());
});

test("improve's", async () => {
  const cases = ['Ann', 'Bo', 'Cy'].map((name) => [
    `evals/${name}/test.md`,
    rubric(`/greet ${name}`, ['PASS: Is warm']),
  ]);
  const cwd = project(demoPlugin(Object.fromEntries(cases)));
  const edits = [{ file: 'SKILL.md', old: '', new: 'Be warm.' }];
  const model = script({
    agent: ({ schema }) => (schema ? { json: { edits, explanation: 'It was cold.' } } : 'Ahoy there.'),
    judge: (judged) => verdicts(judged, () => 'FAIL'),
  });
  await lab(['improve', 'skills/greet', '--runs', '1', '--rounds', '2'], { cwd, model });
  kept('improve', questions(model).slice(1, 2));
});

test("trim's", async () => {
  const cwd = project(demoPlugin({ 'evals/Ann/test.md': rubric('/greet Ann', ['PASS: Opens with Ahoy']) }));
  const model = script({ agent: ({ schema }) => (schema ? { json: { links: [] } } : 'Ahoy there.') });
  await lab(['trim', 'skills/greet', '--runs', '1'], { cwd, model });
  kept('trim', questions(model));
});

test("tune's", async () => {
  const model = script({ agent: ({ schema }) => (schema ? { json: { description: 'Welcomes people.' } } : 'Done.') });
  await lab(['tune', 'skills/greet', '--runs', '1', '--rounds', '1'], { cwd: plugin(), model });
  kept('tune', questions(model).slice(0, 1));
});

test("the reviewer's", async () => {
  const cwd = project(demoPlugin({ 'evals/a/test.md': rubric('/greet Ann') }));
  const model = script();
  await lab(['evaluate', 'skills/greet', 'evals', '--runs', '1'], { cwd, model });
  await lab(['review', '--ask'], { cwd, model });
  kept('review', questions(model).slice(0, 1));
});

test("an agent mock's", () => {
  const earlier = [{ tool: 'create', input: { title: 'Leak' }, output: 'Ticket 7', verdict: 'ok' }];
  const call = { description: 'A ticket tracker.', abortWhen: 'A ticket is deleted.', tool: 'get', input: { id: 7 } };
  const question = mockQuestion({ ...call, earlier });
  kept('mock', [`${question.system}\n${textOf(question)}`]);
});

test('what a model is told when it is refused or probed, and of git in the sandbox', () => {
  const cwd = project({});
  const rules = { ...NO_TOOLS, cwd, writable: [cwd], writePatterns: ['*.md'], stopAtSkill: (name) => name === 'last' };
  const policy = {
    ...rules,
    home: cwd,
    readable: [],
    forbidden: [],
    rules: ['Read', 'Write', 'Skill', 'Agent', 'Bash(ls)'],
  };
  const guard = new Guard({ ...policy, loadsNewCode: (tool) => tool === 'Agent' });
  const told = (tool_name, tool_input) =>
    guard.answer({ input: { tool_name, tool_input } }).hookSpecificOutput.permissionDecisionReason;
  const asked = (more) => guard.answer({ subtype: 'can_use_tool', tool_name: 'Bash', input: {}, ...more }).message;
  const codex = new CodexGuard(rules);
  kept('refusals', [
    [
      `A tool that the case lacks: ${told('WebFetch')}`,
      `The same on Codex: ${codex.refusalOf([{ name: 'WebFetch' }]).why}`,
      `A command beyond its grant: ${asked()}`,
      `A hook's question: ${asked({ hook_asked: true })}`,
      `A path elsewhere: ${told('Read', { file_path: '/elsewhere/a' })}`,
      `Git's configuration: ${told('Write', { file_path: '.git/config' })}`,
      `A path beyond its grant: ${told('Write', { file_path: 'a.txt' })}`,
      `After it has added code: ${told('Agent')}`,
      `A probe's call of another skill: ${told('Skill', { skill: 'first' })}`,
      `A probe's last call: ${told('Skill', { skill: 'last' })}`,
      `In the sandbox: ${GIT_CORRECTION}`,
    ].join('\n'),
  ]);
});
