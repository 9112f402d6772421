import assert from 'node:assert/strict';
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { Ajv2020 } from 'ajv/dist/2020.js';
import { ROOT } from '../../../scripts/harness.ts';
import { ahoyCase, judgedBy } from '../../support/cases.ts';
import { lab, start, until } from '../../support/lab.ts';
import { scriptedModel } from '../../support/model.ts';
import { demoPlugin, project, read } from '../../support/project.ts';

const SUITE = demoPlugin(ahoyCase('hi', 'Greet me.', judgedBy('It greets.')));
const ONCE = ['--ablation', 'none', '--votes', '1'];
const family = ({ body }) => /haiku|sonnet|opus/.exec(body.model)?.[0] ?? body.model;

test('a run on two models is killed, resumed, listed, reported and pruned as one', async (t) => {
  const cwd = project(SUITE);
  const model = await scriptedModel(t, {
    agent: (request) => (family(request) === 'opus' ? new Promise(() => {}) : 'Ahoy.'),
  });
  const args = ['evaluate', '--models', 'haiku,opus', ...ONCE];
  const killed = start(join(ROOT, 'bin', 'skill-lab'), args, { cwd, model });
  await until(() => model.agentRequests.map(family).includes('opus'));
  killed.child.kill('SIGKILL');
  const { stderr } = await killed.ended;
  assert.equal(stderr.match(/^Plan: /gm).length, 1);
  assert.match(stderr, /Every model has the same judge: sonnet on Claude Code/);

  model.agent = () => 'Ahoy.';
  const copies = ['--junit', 'out/j.xml', '--markdown', 'out/s.md', '--report', 'out/r.html'];
  const { code, json } = await lab(['evaluate', '--resume', '--json', ...copies], { cwd, model });
  assert.deepEqual([code, json.complete, json.skills[0].cheapest], [0, true, 'haiku']);
  assert.deepEqual(model.agentRequests.map(family), ['haiku', 'opus', 'opus']);
  assert.deepEqual(model.judgeRequests.map(family), ['sonnet', 'sonnet']);
  const fits = new Ajv2020({ allowUnionTypes: true }).compile(JSON.parse(read(ROOT, 'schemas/models.schema.json')));
  assert.ok(fits(json), JSON.stringify(fits.errors));
  assert.match(read(cwd, 'out/j.xml'), /name="demo on haiku".*name="demo on opus"/s);
  assert.match(read(cwd, 'out/s.md'), /^\| Skill \| haiku \| opus \|$/m);
  const [, link] = /href="([^"]+opus-\w+\/report\.html)/.exec(read(cwd, 'out/r.html'));
  assert.ok(existsSync(join(cwd, 'out', decodeURIComponent(link))));

  const ids = [json, ...json.models].map(({ run_id }) => run_id);
  const [latest, one, unnamed, listed] = await Promise.all(
    [['report'], ['report', ids[1], '--json'], ['report', '--case', 'hi'], ['runs', '--json']].map((each) =>
      lab(each, { cwd }),
    ),
  );
  assert.match(latest.stdout, /Cheapest that passes: haiku/);
  assert.deepEqual(one.json, json.models[0].scorecard);
  assert.ok(unnamed.code === 3 && unnamed.text.includes(`Name the run of one: ${ids[1]} or ${ids[2]}`));
  assert.deepEqual(
    listed.json.runs.map(({ state }) => state),
    ['passed', 'passed', 'passed'],
  );
  await lab(['runs', '--prune', '--older-than', '0h'], { cwd });
  assert.deepEqual(
    ids.filter((id) => existsSync(join(cwd, '.skill-lab/runs', id))),
    [],
  );
});
