import assert from 'node:assert/strict';
import { cpSync, existsSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import fc from 'fast-check';
import { runOptionsSchema } from '../../../lib/model/options.ts';
import { dryRun } from '../../../lib/runs/evaluate.ts';
import { Store } from '../../../lib/store/store.ts';
import { ahoyCase } from '../../support/cases.ts';
import { contextFor } from '../../support/context.ts';
import { envFor, evaluate } from '../../support/lab.ts';
import { scriptedModel, steps } from '../../support/model.ts';
import { project, read, skillFile, write } from '../../support/project.ts';

/** Each editable part of each file holds a mark of its own, so the model's requests show which parts a trial saw. */
const mark = (name) => `mark-${name}-end`;
const skill = (name, extra = '') =>
  skillFile(name, { description: `Use to ${name}. ${mark(`${name}-head`)}`, body: mark(`${name}-body`), extra });
const agent = (name) =>
  `---\nname: ${name}\ndescription: Helps. ${mark(`${name}-head`)}\n---\n${mark(`${name}-body`)}\n`;
const CASES = ['plain', 'reads', 'strays', 'forks', 'delegates', 'quiet'];
const FILES = {
  '.claude-plugin/plugin.json': { name: 'demo', version: '1.0.0' },
  'README.md': mark('readme'),
  'shared/terms.md': mark('terms'),
  'skills/plain/SKILL.md': skill('plain'),
  'skills/reads/SKILL.md': skill('reads'),
  'skills/reads/guide.md': mark('guide'),
  'skills/forks/SKILL.md': skill('forks', 'context: fork\nagent: demo:clerk'),
  'skills/idle/SKILL.md': skill('idle'),
  'skills/idle/table.md': mark('table'),
  'agents/clerk.md': agent('clerk'),
  'agents/scout.md': agent('scout'),
  ...Object.assign({}, ...CASES.map((name) => ahoyCase(name, `Case ${name} ${mark(`${name}-prompt`)}`))),
  'evals/delegates/prompt.md': `---\nallowed_tools: [Agent]\nruns: 1\n---\nCase delegates ${mark('delegates-prompt')}\n`,
};
const PARTS = Object.entries(FILES).flatMap(([path, text]) =>
  [...String(text).matchAll(/mark-\S+?-end/g)].map(([found]) => ({ path, found })),
);

const use = (name) => ({ tool: 'Skill', input: { skill: `demo:${name}` } });
const open = (path) => (request) => ({
  tool: 'Read',
  input: { file_path: join(/Base directory for this skill: (.+)/.exec(request.text)[1], path) },
});
const SCRIPTS = {
  plain: steps(use('plain'), 'Ahoy'),
  reads: steps(use('reads'), open('guide.md'), 'Ahoy'),
  strays: steps(use('plain'), open('../idle/table.md'), open('../../shared/terms.md'), 'Ahoy'),
  forks: steps(use('forks'), 'Ahoy'),
  delegates: steps(
    { tool: 'Agent', input: { description: 'look', prompt: 'Look', subagent_type: 'demo:scout' } },
    'Ahoy',
  ),
  quiet: () => 'Ahoy',
};

test('after random edits, no trial that saw an edited part is reused', async (t) => {
  const seen = Object.fromEntries(CASES.map((name) => [name, '']));
  let current: string;
  const model = await scriptedModel(t, {
    agent: (request) => {
      // One trial runs at a time, so a subagent's request belongs to the last case that was named.
      const named = /^Case (\w+)/.exec(request.prompt)?.[1];
      current = named ?? current;
      seen[current] += JSON.stringify(request.body);
      return named ? SCRIPTS[named](request) : 'Done';
    },
  });
  const cwd = project(FILES);
  assert.equal((await evaluate(cwd, model, ['--ablation', 'none', '-j', '1'])).card.complete, true);
  for (const [name, part] of [
    ['strays', 'terms'],
    ['reads', 'guide'],
    ['forks', 'clerk-body'],
    ['delegates', 'scout-body'],
  ])
    assert.ok(seen[name].includes(mark(part)), `${name} did not see ${part}`);

  const store = new Store(join(cwd, '.skill-lab'));
  const reusedAfter = async (edits, names = CASES) => {
    const copy = project();
    cpSync(cwd, copy, { recursive: true, filter: (path) => path !== store.root });
    for (const { part, remove } of edits) {
      const file = join(copy, part.path);
      if (remove && !part.path.startsWith('evals/')) rmSync(file, { force: true });
      else if (existsSync(file)) write(copy, { [part.path]: read(file).replace(part.found, 'edited') });
    }
    const options = runOptionsSchema.parse({ paths: [copy], ablation: 'none', cases: names, keepGoing: true });
    return (await dryRun(options, contextFor(copy, store, envFor(cwd, model)))).forecast.reused;
  };
  const check = async (edits) => {
    const witnesses = CASES.filter((name) => edits.some(({ part }) => seen[name].includes(part.found)));
    if (witnesses.length > 0) assert.equal(await reusedAfter(edits, witnesses), 0);
  };
  const edits = fc.array(fc.record({ part: fc.constantFrom(...PARTS), remove: fc.boolean() }), {
    minLength: 1,
    maxLength: 3,
  });
  const eachAlone = PARTS.map((part) => [[{ part, remove: false }]]);
  await fc.assert(fc.asyncProperty(edits, check), { seed: 6, numRuns: PARTS.length + 40, examples: eachAlone });

  // Reusing nothing would satisfy the property too.
  const editing = (name) => [{ part: PARTS.find(({ found }) => found === mark(name)), remove: false }];
  assert.deepEqual([await reusedAfter(editing('readme')), await reusedAfter(editing('guide'))], [6, 5]);
});
