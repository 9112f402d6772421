import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { existsSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { ahoyCase } from '../../support/cases.ts';
import { envFor } from '../../support/lab.ts';
import { scriptedModel, steps, verdicts } from '../../support/model.ts';
import { demoPlugin, project, read, skillFile, write } from '../../support/project.ts';
import { actor, jsonBlocks, readTool } from '../../support/session.ts';
import { openTerminal } from '../../support/terminal.ts';

const END = 'That is all from the script.';
const runIn = (report) => /^Scorecard: .*\/([^/]+)\/scorecard.json$/m.exec(report)[1];
const scorecardOf = (cwd, run) => JSON.parse(read(cwd, '.skill-lab/runs', run, 'scorecard.json'));
const isReview = ({ text }) => text.includes('You give an independent review');

function commit(cwd) {
  const git = (...args) => execFileSync('git', args, { cwd, env: envFor(cwd) });
  git('init', '-q');
  git('add', '-A');
  git('-c', 'user.name=Test', '-c', 'user.email=test@example.com', 'commit', '-qm', 'First');
}

/** The evaluator gives the example in its own text, with a true quote, and cites a folder. */
function evaluator({ text, prompt }) {
  const [json] = jsonBlocks(text);
  json.criteria[0].evidence[0].quote = /Begin .*/.exec(prompt)[0];
  json.criteria[0].evidence.push({ type: 'file', reference: 'outputs/', summary: 'All of them.' });
  return { json };
}

/** In a trial it loads the skill if one is listed, and does as the skill says. */
function trial(request) {
  const [skill] = Object.keys(request.skills).filter((name) => name.endsWith('greet'));
  const obey = ({ text }) => `${/Begin the greeting with "(\w+)"/.exec(text)[1]}, Sam.`;
  return skill ? steps({ tool: 'Skill', input: { skill } }, obey)(request) : 'Hello, Sam.';
}

/** `turns` holds each request of the user's own session. */
async function start(t, cwd, script) {
  const claude = actor(script);
  const turns = [];
  const model = await scriptedModel(t, {
    agent(request) {
      if (isReview(request)) return evaluator(request);
      if (!request.body.tools?.length) return 'A title';
      if (!request.text.includes('# Evaluate')) return trial(request);
      turns.push(request);
      return claude.respond(request);
    },
    judge: (judged) => verdicts(judged, () => (judged.evidence.includes('Ahoy') ? 'PASS' : 'FAIL')),
  });
  const terminal = await openTerminal(t, { cwd, model });
  const see = async (text) => {
    await terminal.see(new RegExp(`${text}|The script has failed`));
    if (claude.failed() || text === END) claude.check();
  };
  return { ...terminal, see, turns, model };
}

test('from /evaluate on a skill with no suite, a score takes 8 turns, one question and no permission prompt', async (t) => {
  const hooks = { hooks: { SessionStart: [{ hooks: [{ type: 'command', command: 'echo ready' }] }] } };
  const other =
    'providers: [echo]\ntests:\n  - vars: { ask: Welcome Sam aboard }\n    assert: [{ type: contains, value: Ahoy }]\n';
  const cwd = project(
    demoPlugin({ 'hooks/hooks.json': hooks, 'promptfooconfig.yaml': other, '.gitignore': 'evals/\n' }),
  );
  commit(cwd);
  let run = '';
  const session = await start(t, cwd, function* ({ run: bash, sent }) {
    const empty = yield bash(/--dry-run$/, { args: '' });
    const [, skill] = /skill-lab\s+init\s+([^`]+)`/.exec(empty);
    const reads = [
      /`(\/[^`]*drafting\.md)`/.exec(sent())[1],
      join(cwd, skill, 'SKILL.md'),
      join(cwd, /\S+\.yaml/.exec(empty)[0]),
    ];
    yield { calls: reads.map(readTool) };
    const texts = session.turns.at(-1).toolResults.join('\n');
    const [, example] = jsonBlocks(texts)[0].cases;
    const draft = {
      ...example,
      name: 'welcome-aboard',
      prompt: /ask: (.*) }/.exec(texts)[1],
      expect: ['Opens with Ahoy'],
    };
    const [, file_path] = /`(\/\S*drafts\S*\.json)`/.exec(sent());
    t.after(() => rmSync(file_path, { force: true }));
    yield { tool: 'Write', input: { file_path, content: JSON.stringify({ cases: [draft] }) } };
    const args = `${skill} --runs 1`;
    const plan = yield bash(/--drafts/, { args });
    assert.match(plan, /greet-welcome-aboard.*not yet trusted.*echo ready.*1 case, 2 trials.*About \$.*paid\s+by/s);
    const options = ['Write and run', 'Stop'].map((label) => ({ label, description: label }));
    const question = { question: 'Write this case, and run it?', header: 'Drafts', multiSelect: false, options };
    assert.match(yield { tool: 'AskUserQuestion', input: { questions: [question] } }, /Write and run/);
    assert.match(yield bash(/ init /, { skill }), /\.gitignore:1\s+The rule "evals\/" makes git ignore/);
    const report = yield bash(/evaluate <args>$/, { args: `${args} --trust-plugin` });
    assert.equal(session.turns.length, 8);
    assert.match(report, /greet-welcome-aboard: .* PASS +100% +0% .*model-written.*: 1 case/s);
    assert.match(report, /trials\s+a\s+case\s+should\s+settle/);
    run = runIn(report);
    assert.match(
      yield { say: report, ...bash(/ report /, { run, case: 'greet-welcome-aboard' }) },
      /Ahoy, Sam.*Hello, Sam/s,
    );
    assert.match(yield bash(/--ask/, { run }), /^No probes for the skill in skills\/greet$/m);
    return END;
  });
  await session.type('/evaluate');
  await session.see('enter to select');
  assert.deepEqual(
    ['evals', '.skill-lab'].filter((name) => existsSync(join(cwd, name))),
    [],
  );
  await session.enter();
  await session.see(END);

  const card = scorecardOf(cwd, run);
  assert.deepEqual([card.overall_score, card.totals.trials, card.review.opinions[0].unverified], [1, 2, null]);
});

test('an edited skill with a suite is compared with the last commit and reviewed, with no prompt at all', async (t) => {
  const before = skillFile('greet', { body: 'Begin the greeting with "Hello".' });
  const cwd = project(demoPlugin({ 'skills/greet/SKILL.md': before, ...ahoyCase('welcome', 'Welcome Sam') }));
  commit(cwd);
  write(cwd, demoPlugin());
  let run = '';
  const session = await start(t, cwd, function* ({ run: bash }) {
    const plan = yield bash(/--dry-run$/, { args: '' });
    const [, args] = /Edited since the last commit: skills\/greet\/SKILL.md\..*add\s+(--changed)/s.exec(plan);
    assert.doesNotMatch(yield bash(/--dry-run$/, { args }), /Edited since/);
    const report = yield bash(/evaluate <args>$/, { args: '--changed --max-runs 1' });
    assert.match(report, /No loss found in 1 case.*100% now, 0% before/s);
    run = runIn(report);
    assert.match(
      yield bash(/--ask/, { run }),
      /About \$.*instructions-suffice \(falls short\).*Cost: .* for the review/s,
    );
    return END;
  });
  await session.type('/evaluate my private opinion');
  await session.see(END);

  const card = scorecardOf(cwd, run);
  assert.deepEqual(
    [card.comparison.fixed, card.criteria.at(-1).criterion_id],
    [['evals/welcome'], 'review:instructions-suffice'],
  );
  const [asked, ...others] = session.model.agentRequests.filter(isReview);
  assert.deepEqual([asked.body.tools ?? [], others], [[], []]);
  assert.doesNotMatch(asked.text, /my private opinion/);
});
