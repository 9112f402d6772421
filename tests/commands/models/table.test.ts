import assert from 'node:assert/strict';
import { join } from 'node:path';
import { test } from 'node:test';
import { refuse } from '../../../lib/model/problem.ts';
import { failure } from '../../../lib/model/trial.ts';
import { renderGroup } from '../../../lib/report/models/terminal.ts';
import { groupView } from '../../../lib/report/models/view.ts';
import { renderForecast } from '../../../lib/report/plan.ts';
import { renderScorecard } from '../../../lib/report/terminal.ts';
import { dryRun } from '../../../lib/runs/evaluate.ts';
import { entriesOf } from '../../../lib/runs/models/entries.ts';
import { dryRunOnModels } from '../../../lib/runs/models/evaluate.ts';
import { writeGroupCopies } from '../../../lib/runs/models/stored.ts';
import { findResumable } from '../../../lib/runs/resume.ts';
import { prune } from '../../../lib/store/prune.ts';
import { listFolder } from '../../../lib/system/files.ts';
import { isFile } from '../../../lib/system/paths.ts';
import { ROOT } from '../../../scripts/harness.ts';
import { ahoyCase } from '../../support/cases.ts';
import { fakeLab, obedient } from '../../support/fake-lab.ts';
import { verdicts } from '../../support/model.ts';
import { ONCE, onModels, two } from '../../support/on-models.ts';
import { demoPlugin, read, rubric, write } from '../../support/project.ts';

const TERMINAL = { width: 80, colour: false };
/** Two fake hosts, which note who was asked what. */
function twoHosts(lab, calls) {
  const shared = lab.context().hostFor();
  return ({ host = 'claude' }) => ({
    ...shared,
    account: () => ({ ...shared.account(), payer: `the ${host} account`, endpoint: host }),
    async connect(context) {
      const connection = await shared.connect(context);
      return {
        ...connection,
        run: (request) => calls.push(`${host} runs ${request.model}`) && connection.run(request),
        ask: (question) => calls.push(`${host} judges as ${question.model}`) && connection.ask(question),
      };
    },
  });
}

test('one table says where the skill helps, where it is not needed, and the cheapest model that passes', async () => {
  const greets = ({ arm }, always) => ({
    skill: arm.plugin ? 'greet' : undefined,
    say: arm.plugin || always ? 'Ahoy.' : 'Hi.',
    duration_ms: arm.plugin ? 9000 : 6000,
  });
  const replies = {
    'fake-large': (request) => ({ ...greets(request, true), cost_usd: 0.2 }),
    'fake-small': (request) => ({ ...greets(request), cost_usd: 0.004 }),
    // It gains as much as the small one, without ever loading the skill.
    'fake-lucky': (request) => ({ ...greets(request), skill: undefined, cost_usd: null, tokens: 12_300 }),
    'fake-weak': (request) => ({ ...greets(request), say: 'Hi.', cost_usd: 0.001 }),
  };
  const evals = ['one', 'two'].map((name) => ({ id: name, prompt: `Greet ${name}.`, assertions: ['Says ahoy'] }));
  const lab = fakeLab(demoPlugin({ 'skills/greet/evals/evals.json': { skill_name: 'greet', evals } }), {
    trial: (request) => replies[request.model](request),
    judge: (judged) => verdicts(judged, () => (judged.evidence.includes('Ahoy.') ? 'PASS' : 'FAIL')),
  });
  const { result, code } = await onModels(lab, { models: ['large', 'small', 'codex:lucky', 'weak'], runs: 3 });
  const text = renderGroup({ ...result, duration_ms: 0 }, 'RUN', TERMINAL).replace(
    /\d{8}T\d{6}Z(\S*)-[\da-f]{6}\b/g,
    'TIME$1',
  );
  assert.equal(
    `${renderForecast(lab.plans[0], TERMINAL)}\n\n${text}\n`,
    read(ROOT, 'tests/commands/models/four-models.txt'),
  );
  assert.deepEqual([code, lab.plans.length], [2, 1]);
});

test('a trial serves --model and --models alike, and each is paid for once', async () => {
  const lab = fakeLab(two);
  await lab.evaluate({ ...ONCE, model: 'a' });
  const given = { ...ONCE, models: ['a', 'b', 'fake-b'] };
  const plan = await dryRunOnModels(entriesOf(lab.options(given)), lab.context(), (each) =>
    dryRun(each, lab.context()),
  );
  assert.deepEqual([plan.forecast.trials, plan.forecast.reused, plan.forecast.rerun_reasons], [2, 2, []]);
  const { paid, result, folder } = await onModels(lab, given);
  assert.deepEqual([paid, result.models[1].scorecard.decision.models], [['b', 'b'], 2]);
  for (const { warnings } of [plan, result]) assert.match(warnings[0].message, /^b and fake-b are the same model/);
  const alone = await lab.evaluate({ ...ONCE, model: 'b' });
  assert.deepEqual([alone.paid[0], 'models' in alone.card.decision], [0, false]);
  assert.equal(folder.store().runs().length, 5);
});

test('a cost limit holds for all the models together, and the limit that is named finishes them', async () => {
  const lab = fakeLab(two);
  const given = { ...ONCE, models: ['a', 'b', 'c'].map((name) => `claude-haiku-5-5-${name}`) };
  const stopped = await onModels(lab, { ...given, maxCostUsd: 0.035 });
  const [{ cells, passing }] = stopped.result.skills;
  assert.deepEqual([stopped.code, stopped.paid.length, passing], [3, 3, [given.models[0]]]);
  assert.deepEqual(
    cells.map(({ verdict, cost_usd }) => [verdict, cost_usd]),
    [
      ['PASS', 0.01],
      [null, null],
      [null, null],
    ],
  );
  const { needed_usd } = stopped.result.models[1].scorecard.stop;
  const resumed = await onModels(lab, { ...given, maxCostUsd: needed_usd }, { resume: stopped.folder });
  assert.deepEqual([resumed.code, resumed.paid.length, resumed.result.cost_usd.toFixed(2)], [0, 3, '0.06']);
});

test('what is open on every model has one next command, and a model without a price is not called cheapest', async () => {
  const lab = fakeLab(two, {
    trial: (request) => ({
      skill: 'greet',
      say: request.arm.plugin ? 'Ahoy.' : 'Hi.',
      cost_usd: request.model === 'fake-b' ? 0.5 : null,
    }),
  });
  const given = { runs: 1, ablation: 'with-without', host: 'codex', models: ['a', 'claude:b'], judgeModel: 'j' };
  const { result } = await onModels(lab, given);
  const { answers, next } = groupView(result);
  assert.match(answers[0].lines[1], /Cheapest that passes: claude:b\. It passes on a too, at an unknown price\.$/);
  assert.match(
    next.command,
    /^skill-lab evaluate --runs \d+ --models codex:a,claude:b --judge-model codex:j --ablation/,
  );
});

test('reports saved in a plugin with hooks are no edit of it', async () => {
  const hooks = { Stop: [{ hooks: [{ type: 'command', command: 'true' }] }] };
  const lab = fakeLab(demoPlugin({ ...ahoyCase('one', 'Greet one.'), 'hooks/hooks.json': { hooks } }));
  const given = { ...ONCE, models: ['a', 'b'] };
  const finished = await onModels(lab, given);
  const { result } = finished;
  const [junit, markdown, report] = ['j.xml', 's.md', 'r.html'].map((name) => join(lab.cwd, name));
  await writeGroupCopies({ junit, markdown, report }, finished);
  write(lab.cwd, {
    'table.json': result,
    'plan.json': lab.plans[0],
    'plan.log': renderForecast(lab.plans[0], TERMINAL),
    'table.log': renderGroup(result, '', TERMINAL),
    'one.log': renderScorecard(result.models[0].scorecard, '', TERMINAL),
    'tokens.log': renderScorecard(
      { ...result.models[0].scorecard, cost_usd: null, known_cost_usd: 0, unpriced_tokens: 9 },
      '',
      TERMINAL,
    ),
  });
  assert.deepEqual((await onModels(lab, given)).paid, []);
  write(lab.cwd, { 'notes.log': 'Mine: 2 cases, 3 trials.' });
  assert.deepEqual((await onModels(lab, given)).paid, ['a', 'b']);
});

test('an interruption keeps the table of the models that finished', async () => {
  const interrupt = new AbortController();
  // A real host throws where it is interrupted in a free check.
  const checkLoads = ({ settings }) =>
    settings.model === 'a' ? null : (interrupt.abort() ?? interrupt.signal.throwIfAborted());
  const lab = fakeLab(two, { checkLoads });
  const { result, paid } = await onModels(lab, { ...ONCE, models: ['a', 'b', 'c'] }, { signal: interrupt.signal });
  const reasons = result.models.map(({ scorecard }) => scorecard.stop_reason);
  assert.deepEqual(
    [paid, reasons],
    [
      ['a', 'a'],
      ['passed', 'manual_stop', 'manual_stop'],
    ],
  );
  assert.match(renderGroup(result, '', TERMINAL), /^demo: No verdict on b and c\. Passes on a\.$/m);
});

test('a host that cannot start stops the run before any model is paid for, and leaves no run behind', async () => {
  const lab = fakeLab(two);
  const context = lab.context();
  const loggedOut = { ...context.hostFor(), connect: async () => refuse('NO_LOGIN', null, 'Logged out.', '') };
  const hostFor = ({ host }) => (host ? loggedOut : context.hostFor());
  await assert.rejects(onModels(lab, { ...ONCE, models: ['a', 'codex:b'] }, { hostFor }), /Logged out/);
  assert.deepEqual([lab.trials.length, listFolder(join(context.store.root, 'runs'))], [0, []]);
});

test("one judge grades both hosts, and one host's usage limit leaves the other's work whole", async () => {
  const limit = { failure: { ...failure('usage-limit', 'Spent.'), from_api: true } };
  const lab = fakeLab(demoPlugin({ 'tests/hi/test.md': rubric('Greet me.') }), {
    trial: ({ model }) => (model === 'fake-x' ? limit : 'Ahoy'),
  });
  const calls = [];
  const [given, hostFor] = [{ ...ONCE, models: ['codex:x', 'us.a-v1:0'], votes: 1 }, twoHosts(lab, calls)];
  const stopped = await onModels(lab, given, { hostFor });
  assert.deepEqual([stopped.code, stopped.result.skills[0].passing], [4, ['us.a-v1:0']]);
  assert.deepEqual(lab.plans[0].judge, { host: 'claude', models: ['sonnet'] });
  assert.equal(lab.plans[0].payer, 'the codex account and the claude account');
  lab.trial = obedient;
  const resume = findResumable(stopped.folder.store(), 'latest');
  assert.equal((await onModels(lab, given, { hostFor, resume })).code, 0);
  const judged = 'claude judges as fake-sonnet';
  assert.deepEqual(calls, ['codex runs fake-x', 'claude runs fake-us.a-v1:0', judged, 'codex runs fake-x', judged]);

  assert.ok(lab.plans[0].warnings.some(({ code }) => code === 'RESULT_NOT_WRITTEN'));
  assert.ok(!isFile(join(lab.cwd, 'tests/hi/result.md')));

  // A prune by size keeps the newest run, and here that is all of these.
  assert.deepEqual(prune(resume.store(), { maxBytes: 1 }).removed, []);
});
