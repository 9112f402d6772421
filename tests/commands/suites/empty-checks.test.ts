import assert from 'node:assert/strict';
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { findEmptyChecks } from '../../../lib/grade/empty-checks.ts';
import { lab } from '../../support/in-process.ts';
import { evalCase, regex, used } from '../../support/plugin-eval.ts';
import { demoPlugin, project } from '../../support/project.ts';
import { loadAt } from '../../support/suites.ts';

const inFile = (pattern) => regex(pattern, { target: { source: 'file', path: 'app.txt' } });
const absent = regex('MySQL', { match: 'not_contains' });
const entry = (id, ...assertions) => ({
  id,
  prompt: 'Should we use PostgreSQL?',
  files: ['evals/app.txt'],
  assertions,
});
const contains = (expected, more) => ({ type: 'contains', expected, ...more });

test('each check that passes on no work is found, with what it passes on', async () => {
  const files = demoPlugin({
    ...evalCase('a', {
      prompt: 'Should we use PostgreSQL?',
      graders: {
        short: regex('^.{0,200}$'),
        echo: regex('PostgreSQL'),
        trace: regex('"Ahoy|Ahoy', { target: 'trace' }),
        taught: regex('Ahoy'),
        sound: regex('vacuum', { target: 'trace' }),
        file: inFile('port'),
        absent,
        lookahead: regex('^(?![\\s\\S]*MySQL)'),
      },
    }),
    ...evalCase('b', { graders: { alone: absent, never: used('Read', { min: 0, max: 0 }) } }),
    ...evalCase('control', { graders: { quiet: used('Skill', { min: 0, max: 0 }), absent } }),
  });
  const { cases, problems } = loadAt(project(files));
  const fixtures = [{ to: 'app.txt', content: 'port = 80' }];
  const found = await findEmptyChecks(cases.map((each) => ({ ...each, workspace: { ...each.workspace, fixtures } })));
  assert.deepEqual(problems, []);
  assert.deepEqual(found.map(({ grader, cause }) => `${grader.name}: ${cause}`).sort(), [
    'alone: absence',
    'echo: echo',
    'file: fixtures',
    'never: absence',
    'short: empty',
    'trace: skill',
  ]);
});

test('a dry run gives one line for each cause, and runs no command', async () => {
  const echoes = [1, 2, 3, 4, 5].map((id) => entry(id, contains('PostgreSQL')));
  const marker = join(project({}), 'ran');
  const root = project(
    demoPlugin({
      'skills/greet/evals/app.txt': 'port = 80',
      'skills/greet/evals/evals.json': { evals: [...echoes, entry(6, contains('port', { file: 'app.txt' }))] },
      ...evalCase('c', { yaml: { skill_lab: { graders: [{ name: 'c', type: 'command', run: `touch ${marker}` }] } } }),
    }),
  );
  const { code, stdout, stderr } = await lab(['evaluate', '--dry-run', '--trust-plugin'], { cwd: root });
  const said = (stdout + stderr).replace(/\s+/g, ' ');
  assert.equal(code, 0, said);
  assert.deepEqual(said.match(/\d+ checks? pass(es)? on [^:]+/g), [
    '5 checks pass on an echo of the prompt',
    '1 check passes on the untouched fixtures',
  ]);
  assert.ok(!existsSync(marker));
});
