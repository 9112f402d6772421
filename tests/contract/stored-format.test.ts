// The stores in tests/stores stand for those that users have. Never make them again. Each was written by a release,
// on the real Claude Code with a scripted model, and lacks only its report.html files.
//   v1         0.1.0, a rehearsal
//   v1-paid    0.1.0, a case of each format, in a run that is not marked as a rehearsal
//   v1-0.2.0   0.2.0, likewise: two arms with refusals, --against, improve, tune, --models, an audit, and three runs
//              that their cost limit stopped
import assert from 'node:assert/strict';
import { cpSync, existsSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { describe, test } from 'node:test';
import { trialsOf } from '../../lib/model/case-result.ts';
import { Store } from '../../lib/store/store.ts';
import { walkFiles } from '../../lib/system/files.ts';
import { ROOT } from '../../scripts/harness.ts';
import { lab } from '../support/in-process.ts';
import { script, verdicts } from '../support/model.ts';
import { byListing } from '../support/probes.ts';
import { demoPlugin, project, read, rubric, write } from '../support/project.ts';

const STORES = join(ROOT, 'tests/stores');
/** What `report` gave for each run, oldest first, in 0.2.0. */
const EXIT_CODES = { v1: [0], 'v1-paid': [1], 'v1-0.2.0': [2, 0, 2, 2, 0, 0, 0, 3, 2, 2] };

/** A copy of a store, in its project if that was kept. */
function checkout(name) {
  const hasProject = existsSync(join(STORES, name, 'project.json'));
  const cwd = project(hasProject ? JSON.parse(read(STORES, name, 'project.json')) : {});
  const root = join(cwd, '.skill-lab');
  cpSync(join(STORES, name, hasProject ? 'store' : '.'), root, { recursive: true });
  const ids = readdirSync(join(root, 'runs')).sort();
  const stored = (id, file) => JSON.parse(read(root, 'runs', id, file));
  const cards = ids
    .filter((id) => existsSync(join(root, 'runs', id, 'scorecard.json')))
    .map((id) => stored(id, 'scorecard.json'));
  return { cwd, root, ids, cards, stored, run: (args, model) => lab(args, { cwd, model }) };
}

/** A later release may add fields at any depth, and lose none. */
function assertHolds(now, stored, path) {
  if (stored === null || typeof stored !== 'object') return assert.equal(now, stored, path);
  if (Array.isArray(stored)) assert.equal(now?.length, stored.length, path);
  for (const [key, value] of Object.entries(stored)) assertHolds(now?.[key], value, `${path}.${key}`);
}

for (const name of Object.keys(EXIT_CODES)) {
  describe(`the store ${name}`, () => {
    test('every record is read whole, and none is damaged', () => {
      const { root, cards, stored } = checkout(name);
      const store = new Store(root);
      for (const card of cards) {
        const run = store.findRun(card.run_id);
        assertHolds(run.scorecard(), card, card.run_id);
        assertHolds(run.manifest(), stored(run.id, 'manifest.json'), `${run.id} manifest`);
      }
      const records = walkFiles(join(root, 'pool/trials'));
      assert.ok(records.length > 0);
      for (const { path, relative } of records) {
        const trial = store.pool.getTrial(relative.replace(/\.json$/, ''));
        assertHolds(trial, JSON.parse(read(path)), relative);
        assert.ok(!trial.snapshot || store.pool.getSnapshot(trial.snapshot), relative);
        const verdictFiles = walkFiles(join(root, 'pool/verdicts', trial.id.split('/')[1]));
        assert.equal(store.pool.verdictsOf(trial.id).length, verdictFiles.length, relative);
      }
      assert.deepEqual([...store.pool.damaged], []);
    });

    test('every run is listed, followed, and reported in each form with the exit code that it had', async () => {
      const { cwd, ids, run } = checkout(name);
      assert.deepEqual((await run(['runs', '--json'])).json.runs.map(({ run_id }) => run_id).sort(), ids);
      const codes = [];
      for (const id of ids) {
        assert.ok((await run(['runs'])).stdout.includes(id));
        assert.equal((await run(['runs', '--follow', id])).code, 0);
        const copies = ['--report', `${id}.html`, '--junit', `${id}.xml`, '--markdown', `${id}.md`];
        const { code, stdout } = await run(['report', id, '--verbose', '--json', `${id}.json`, ...copies]);
        codes.push(code);
        const result = JSON.parse(read(cwd, `${id}.json`));
        assert.equal(result.run_id, id);
        const { skill_name } = result.models?.[0].scorecard ?? result;
        for (const text of [stdout, ...['html', 'xml', 'md'].map((form) => read(cwd, `${id}.${form}`))])
          assert.ok(text.includes(skill_name) && !/\bNaN%|\[object Object\]/.test(text), id);
        // That release kept no fresh trial of a search, so its page has their scores alone.
        if (id.endsWith('081413Z-improve-greet'))
          assert.match(
            read(cwd, `${id}.html`),
            /<h1>Inconclusive\..* -59 to \+100.*class="added".*<td>0%<\/td><td>100%/s,
          );
      }
      assert.deepEqual(codes, EXIT_CODES[name]);
    });

    test("every case is shown with its trial's own words, and each run compares with itself", async () => {
      const { root, cards, run } = checkout(name);
      const { pool } = new Store(root);
      for (const card of cards) {
        for (const each of card.cases) {
          const { code, text } = await run(['report', card.run_id, '--case', each.id]);
          assert.equal(code, 0, text);
          const replies = trialsOf(each).flatMap(({ id }) => (id && pool.getTrial(id).replies.at(-1)) || []);
          const isShown = (reply) => text.includes(reply.split('\n')[0].slice(0, 20));
          assert.ok(replies.length === 0 || replies.some(isShown), text);
        }
        const { json } = await run(['compare', card.run_id, card.run_id, '--json']);
        assert.deepEqual([json.changed, json.only_in_old, json.comparison.broke], [[], [], []]);
      }
    });

    test('a prune that keeps the runs keeps all that they need', async () => {
      const { root, ids, run } = checkout(name);
      const files = () =>
        walkFiles(root)
          .map(({ relative }) => relative)
          .filter((path) => path !== '.gitignore');
      const before = files();
      const { code, json } = await run(['runs', '--prune', '--max-size', '1GB', '--json']);
      assert.deepEqual([code, json.kept.sort(), files()], [0, ids, before]);
    });
  });
}

test("a rehearsal of 0.1.0 keeps its judge's quotes and its files", async () => {
  const { root, ids, run } = checkout('v1');
  await run(['report']);
  assert.match(read(root, 'runs', ids[0], 'report.html'), /<mark[^>]*>I added the fix to CHANGELOG\.md/);
  assert.match((await run(['report', '--case', 'changelog'])).stdout, /\+### Fixed/);
});

describe('what 0.2.0 began can be carried on', () => {
  const [OPENING, RULE] = ['Begin the greeting with "Ahoy".', 'Close with "Fair winds".'];
  /** The model that the store was made with. */
  const greeter = () =>
    script({
      agent(request) {
        if (request.schema?.properties.edits)
          return { json: { edits: [{ file: 'SKILL.md', old: OPENING, new: `${OPENING}\n${RULE}` }], explanation: '' } };
        if (request.schema) return { json: { description: 'Says hello: use to welcome someone.' } };
        if (!request.prompt.startsWith('/')) return byListing(request);
        return request.text.includes(RULE) ? 'Ahoy. Fair winds.' : 'Ahoy. Bye.';
      },
      judge: (judged) => verdicts(judged, () => (judged.evidence.includes('Fair winds') ? 'PASS' : 'FAIL')),
    });
  const resume = async (command, pick, ...flags) => {
    const { cwd, ids, run } = checkout('v1-0.2.0');
    const [id, model] = [ids.filter((each) => each.includes(`-${command}-`)).at(pick), greeter()];
    const result = await run([command, '--resume', id, '--json', ...flags], model);
    return { code: result.code, json: result.json, id, model, skill: read(cwd, 'skills/greet/SKILL.md') };
  };

  test('an evaluation that its limit stopped is finished', async () => {
    const { code, json, id } = await resume('evaluate', -1, '--max-cost-usd', '9');
    assert.deepEqual([code, json.run_id, json.complete], [2, id, true]);
    assert.deepEqual(
      json.cases.map(({ name, arms }) => [name, arms.with.measured]),
      [
        ['Annika', 2],
        ['Boris', 2],
      ],
    );
  });

  // The stored probes are too few to prove a gain, so finishing that search writes nothing.
  for (const [command, change, verdict] of [
    ['improve', RULE, 'better'],
    ['tune', 'use to welcome someone', 'inconclusive'],
  ]) {
    test(`${command} is finished where its limit stopped it`, async () => {
      const { code, json, skill } = await resume(command, -1, '--max-cost-usd', '9', '--apply');
      assert.deepEqual(
        [code, json.stop, json.verdict, skill.includes(change)],
        [0, null, verdict, verdict === 'better'],
      );
    });

    test(`what ${command} found is applied at no further cost`, async () => {
      const { code, model, skill } = await resume(command, 0, '--apply');
      assert.deepEqual(
        [code, skill.includes(change), model.agentRequests.length, model.judgeRequests.length],
        [0, true, 0, 0],
      );
    });
  }

  test('resuming a finished evaluation pays for nothing', async () => {
    const { json, model } = await resume('evaluate', 2);
    assert.deepEqual([json.complete, model.agentRequests.length], [true, 0]);
  });

  test('an audit takes its judgements', async () => {
    const { cwd, root, run } = checkout('v1-0.2.0');
    const dir = join(root, 'audits', readdirSync(join(root, 'audits'))[0]);
    // An audit names its files by their whole paths, so this copy is made to stand where they do.
    const text = read(dir, 'scorecard.json').replace(/\/tmp\/lab-test-\w+\/my project/g, () => cwd);
    const judgements = JSON.parse(text)
      .subjects[0].criteria.filter(({ status }) => status === 'open')
      .map(({ criterion_id }) => ({
        subject: 'demo:greet',
        criterion_id,
        status: 'met',
        quotes: [OPENING],
        reason: 'Scripted.',
      }));
    write(dir, { 'scorecard.json': text, 'skill-lab-judgements.json': { judgements } });
    const { code, json } = await run(['audit', '--fold', dir, '--json']);
    assert.deepEqual([code, json.complete, json.overall_score], [0, true, 1]);
  });
});

test("status gives earlier releases' scores, from no rehearsal or search, and calls none current", async () => {
  for (const [name, expected] of [
    ['v1', ['never-run', 0, null]],
    ['v1-paid', ['stale', 13, '20261225T131947Z-evaluate-release-kit']],
    ['v1-0.2.0', ['stale', 3, '20270102T081423Z-evaluate-demo']],
  ]) {
    const { cwd, run } = checkout(name);
    if (name === 'v1') write(cwd, demoPlugin({ 'tests/test.md': rubric('/greet Sam') }));
    const [{ state, measured, run_id }] = (await run(['status', '--json'])).json.skills;
    assert.deepEqual([state, measured, run_id], expected);
  }
});
