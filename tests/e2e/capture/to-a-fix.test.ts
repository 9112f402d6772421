import assert from 'node:assert/strict';
import { rmSync } from 'node:fs';
import { test } from 'node:test';
import { evaluate } from '../../support/lab.ts';
import { scriptedModel, steps, verdicts } from '../../support/model.ts';
import { demoPlugin, project, read, write } from '../../support/project.ts';
import { actor, readTool } from '../../support/session.ts';
import { openTerminal } from '../../support/terminal.ts';

const RULE = 'Use the title that the guest list gives.';
const GUESTS = { Ann: 'Cook', Bo: 'Mate', Cy: 'Pilot' };

/** It finds the list by a search, in the folder that CLAUDE.md names, and gives a title only if the skill says to. */
const greeter = steps(
  ({ skills, text }) => ({
    calls: [
      ...(skills['demo:greet'] ? [{ tool: 'Skill', input: { skill: 'demo:greet' } }] : []),
      { tool: 'Bash', input: { command: `grep -r , ${/The lists are in (\w+)/.exec(text)?.[1]}` } },
    ],
  }),
  ({ text, toolResults }) => {
    const [, name, title] = /csv:(\w+),(\w+)/.exec(toolResults.join('\n')) ?? [];
    return name ? `Ahoy, ${text.includes(RULE) ? title : 'dear'} ${name}.` : 'I found no list.';
  },
);

function ask(question) {
  const options = ['Yes', 'No'].map((label) => ({ label, description: label }));
  return {
    tool: 'AskUserQuestion',
    input: { questions: [{ question, header: 'Go on', multiSelect: false, options }] },
  };
}

test('with two slash commands, a conversation becomes cases that fail, are improved to `better`, and pass', async (t) => {
  const files = { 'CLAUDE.md': 'The lists are in data.\n', 'data/guests.csv': 'Sam,Captain\n' };
  const cwd = project(demoPlugin({ ...files, 'skill-lab.yaml': 'runs: 1\n' }));
  const capturing = actor(function* ({ run, sent }) {
    const values = { name: 'uses-title', expect: 'Sam is called Captain', flags: '' };
    const listed = yield run(/ capture .*--dry-run/, values);
    assert.match(
      listed,
      /1\. Greet the first guest\n {2}2\. No, Sam is a captain\n.*CLAUDE\.md\n {2}data\/guests\.csv/s,
    );
    assert.match(yield readTool(/`(\/[^`]*drafting\.md)`/.exec(sent())[1]), /## Cases/);
    const [, file_path] = /`(\/\S*drafts\S*\.json)`/.exec(sent());
    t.after(() => rmSync(file_path, { force: true }));
    const siblings = Object.entries(GUESTS).map(([name, title]) => ({
      name: `new-${title.toLowerCase()}`,
      prompt: `Welcome ${name} aboard`,
      files: { 'data/crew.csv': `${name},${title}\n` },
      checks: [{ name: 'title', type: 'regex', pattern: `${title} ${name}` }],
    }));
    yield { tool: 'Write', input: { file_path, content: JSON.stringify({ cases: siblings }) } };
    values.flags = `--to 1 --siblings ${file_path}`;
    assert.match(
      yield run(/ capture .*--dry-run/, values),
      /held-out\n {2}evals\/greet-new-cook.*Nothing was written/s,
    );
    yield ask('Write the case with its siblings?');
    const [, cases] = /skill-lab evaluate (.*)$/.exec((yield run(/<flags>$/, values)).trim());
    yield run(/evaluate.*--dry-run/, { case: cases });
    yield ask('Run the cases?');
    const report = yield run(/--runs 1.*(?<!dry-run)$/, { case: cases }, { timeout: 600000 });
    assert.equal(report.match(/^\S+: .* FAIL /gm)?.length, 4, report);
    return 'All four fail.';
  });
  const improving = actor(function* ({ run }) {
    const plan = yield run(/--dry-run/, { args: 'greet' });
    const [, grant] = /lists\s+Bash.*Pass\s+(--\S+)/s.exec(plan) ?? assert.fail(plan);
    yield ask('Search for a fix?');
    yield run(/improve <args>$/, { args: `greet ${grant}` }, { run_in_background: true, timeout: 7200000 });
    let result = '';
    // Until the search has started, this shows the run before it.
    while (!/^greet: \d+ failing/m.test(result)) result = yield run(/--follow/);
    assert.match(result, /^Better\b.*3\s+held-out\s+cases.*To apply it/ms);
    yield ask('Write the edit?');
    assert.match(yield run(/--apply/, { run: /--resume (\S+)/.exec(result)[1] }), /SKILL\.md/);
    return 'The fix is written.';
  });
  const proposals = [];
  const model = await scriptedModel(t, {
    agent(request) {
      const { schema, text, body } = request;
      if (schema?.properties.edits) {
        proposals.push(text);
        return { json: { edits: [{ file: 'SKILL.md', old: '"Ahoy".', new: `"Ahoy". ${RULE}` }], explanation: 'Why.' } };
      }
      if (schema || !body.tools?.length) return 'A title';
      const [, instructions] = text.split('# Improve a skill');
      if (instructions) return improving.respond({ ...request, text: instructions });
      if (text.includes('# Capture a conversation')) return capturing.respond(request);
      return text.includes('No, Sam is') ? 'Sorry, Captain Sam.' : greeter(request);
    },
    judge: (judged) => verdicts(judged, () => (judged.evidence.includes('Ahoy, Captain Sam') ? 'PASS' : 'FAIL')),
  });
  const terminal = await openTerminal(t, { cwd, model, args: ['--plugin-dir', cwd] });
  const see = async (text) => {
    await terminal.see(new RegExp(`${text}|The script has failed`));
    for (const each of [capturing, improving]) if (each.failed()) each.check();
  };
  const agree = async (question) => {
    await see(`${question}[\\s\\S]*enter to select`);
    await terminal.enter();
  };

  await terminal.type('Greet the first guest');
  await see('Ahoy, dear Sam');
  await terminal.type('No, Sam is a captain');
  await see('Sorry, Captain Sam');
  await terminal.type('/plugin-curator:capture');
  for (const question of ['its siblings', 'Run the cases']) await agree(question);
  await see('All four fail');
  await terminal.type('/plugin-curator:improve');
  for (const question of ['Search for a fix', 'Write the edit']) await agree(question);
  await see('The fix is written');

  assert.deepEqual([capturing.unused(), improving.unused(), proposals.length], [[], [], 1]);
  assert.doesNotMatch(proposals[0], /Cook|Mate|Pilot/);
  assert.ok(read(cwd, 'skills/greet/SKILL.md').includes(RULE));
  // The case has its own copy of the file.
  write(cwd, { 'data/guests.csv': 'Sam,Cook\n' });
  const { code, card } = await evaluate(cwd, model, ['--ablation', 'none']);
  assert.deepEqual([code, card.cases.map(({ verdict }) => verdict)], [0, ['PASS', 'PASS', 'PASS', 'PASS']]);
});
