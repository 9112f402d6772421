import assert from 'node:assert/strict';
import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { saved as download, open, skip } from '../../support/browser.ts';
import { evaluate, lab } from '../../support/lab.ts';
import { scriptedModel, verdicts } from '../../support/model.ts';
import { demoPlugin, project, read, rubric, skillFile, write } from '../../support/project.ts';
import { actor, typeIn } from '../../support/session.ts';

const SKILL = 'skills/greet/SKILL.md';
const [OPENING, RULE] = ['Begin the greeting with "Ahoy".', 'Close with "Fair winds".'];
const saved = (body) => `\uFEFF${skillFile('greet', { body }).replaceAll('\n', '\r\n')}`;
const isProposal = ({ schema }) => schema?.properties.edits !== undefined;

function plugin(...names) {
  const cases = names.map((name) => [`tests/${name}/test.md`, rubric(`/demo:greet ${name}`, ['PASS: Has a send-off'])]);
  return project(demoPlugin({ [SKILL]: saved(OPENING), ...Object.fromEntries(cases) }));
}

/** A trial does as the skill's text says. The proposer finds the rule only if it is shown the reply and the judge's reason. */
function greeter(t, inSession = () => null) {
  return scriptedModel(t, {
    agent(request) {
      if (!isProposal(request))
        return inSession(request) ?? (request.text.includes(RULE) ? 'Ahoy. Fair winds.' : 'Ahoy. Bye.');
      const isShown = ['Ahoy. Bye.', 'Sailors part with a wish'].every((each) => request.text.includes(each));
      const edits = isShown ? [{ file: 'SKILL.md', old: OPENING, new: `${OPENING}\n${RULE}` }] : [];
      return { json: { edits, explanation: 'It had no rule for the ending.' } };
    },
    judge(judged) {
      const reply = verdicts(judged, () => (judged.evidence.includes('Fair winds') ? 'PASS' : 'FAIL'));
      reply.json.criteria[0].explanation = 'Sailors part with a wish for the weather.';
      return reply;
    },
  });
}

test('improve finds the missing rule, proves it on a held-out case, resumes past its cap, and edits only with --apply', async (t) => {
  const [cwd, model] = [plugin('Annika', 'Boris'), await greeter(t)];
  const improve = (...args) => lab(['improve', ...args], { cwd, model });
  const trials = () => model.agentRequests.filter((each) => !isProposal(each));

  const capped = await improve('greet', '--judge-model', 'haiku', '-j', '1', '--max-cost-usd', '0.014', '--apply');
  assert.equal(capped.code, 3, capped.text);
  assert.match(capped.text, /Stopped early, with no result\. The limit .* Resume with: skill-lab improve --resume/);
  assert.ok(trials().length > 3, 'it stopped within the confirmation');

  const finished = await improve('--resume', '--max-cost-usd', '9', '-j', '4');
  assert.equal(finished.code, 0, finished.text);
  assert.match(finished.text, /Better\. Candidate 1 gains on the 1 held-out case: \+100 points/);
  assert.match(finished.stdout, /^ Begin the greeting with "Ahoy"\.\n\+Close with "Fair winds"\.$/m);
  assert.equal(read(cwd, SKILL), saved(OPENING));
  assert.equal(trials().length, 2 + 1 + 2 * 5, 'both versions ran afresh, and no trial was paid for twice');
  assert.ok(model.judgeRequests.every(({ body }) => body.model.includes('haiku')));

  const { json } = await improve('--resume', '--apply', '--json');
  assert.deepEqual([json.verdict, json.applied, json.size.after - json.size.before], ['better', true, RULE.length + 1]);
  assert.deepEqual([read(cwd, SKILL), trials().length], [saved(`${OPENING}\n${RULE}`), 13]);
  const [asked, ...again] = model.agentRequests.filter(isProposal);
  const shown = ([id]) => asked.text.includes(json.names[id]);
  assert.deepEqual([shown(json.cases.train), shown(json.cases.held_out), again], [true, false, []]);
  assert.deepEqual(Object.keys(asked.schema.properties), ['edits', 'explanation']);
});

test('what the author exports from the report goes to calibrate and to improve', { skip }, async (t) => {
  const [cwd, model] = [plugin('Annika'), await greeter(t)];
  const { card } = await evaluate(cwd, model, ['--runs', '1', '--votes', '1']);
  const page = await open(t, join(cwd, '.skill-lab/runs', card.run_id, 'report.html'));
  await page.locator('.case > summary').click();
  await page.getByRole('button', { name: 'Agree', exact: true }).click();
  await page.getByRole('textbox').fill('It ended too abruptly.');
  write(cwd, { 'labels.json': read(await download(page, page.getByRole('button', { name: 'Export' }))) });
  const [calibrate, improve] = (await page.locator('.review pre').allTextContents()).map((line) =>
    line.split(' ').slice(1),
  );

  const { json } = await lab([...calibrate, '--json'], { cwd, model });
  assert.deepEqual([json.accuracy[0].specificity.hits, json.accuracy[0].specificity.of], [1, 1]);
  const { text } = await lab([...improve, '--rounds', '1', '--runs', '1'], { cwd, model });
  assert.match(model.agentRequests.find(isProposal)?.text ?? text, /It ended too abruptly\./);
});

test('/plugin-curator:improve runs the commands in its text with no permission prompt, and applies the fix', async (t) => {
  const cwd = plugin('Annika');
  const claude = actor(function* ({ run, sent }) {
    const [file_path] = /\/tmp\/skill-lab-notes-[\w-]+\.json/.exec(sent());
    t.after(() => rmSync(file_path, { force: true }));
    yield { tool: 'Write', input: { file_path, content: '[{"case": "Annika", "note": "It ended too abruptly."}]' } };
    const args = `greet --labels ${file_path}`;
    assert.match(yield run(/--dry-run/, { args }), /Plan: improve greet on 1 case/);
    yield run(/improve <args>$/, { args }, { run_in_background: true });
    let result = yield run(/--follow/);
    for (let slow = 0; /Still running/.test(result) || (/no run here/.test(result) && slow++ < 10); )
      result = yield run(/--follow/);
    assert.match(
      result.replace(/\s+/g, ' '),
      /Inconclusive\. The fix is shown only on the case that it was made for.* To apply it/,
    );
    return yield run(/--apply/, { run: /--resume (\S+)/.exec(result)[1] });
  });
  const model = await greeter(t, (request) =>
    request.text.includes('# Improve a skill') ? claude.respond(request) : null,
  );
  const { prompts, result } = await typeIn('/plugin-curator:improve greet --apply. Annika ended too abruptly.', {
    cwd,
    model,
  });
  claude.check();
  assert.deepEqual([prompts, claude.unused(), read(cwd, SKILL)], [[], [], saved(`${OPENING}\n${RULE}`)]);
  assert.match(result.result, /Applied to skills\/greet\/SKILL\.md/);
  assert.match(model.agentRequests.find(isProposal).text, /It ended too abruptly/);
});
