import { join } from 'node:path';
import { type Fixture, type WorkspaceSpec, workspaceSpec } from '../../model/case.ts';
import { type Problem, problem, refuse } from '../../model/problem.ts';
import { isDirectory, isFile } from '../../system/paths.ts';
import { excerpt } from '../../system/text.ts';
import { cloneOf } from './clone.ts';
import type { Field } from './field.ts';
import { filesToStage, findInput } from './inputs.ts';
import type { JsonSuite } from './suite-file.ts';

const SETUP = '_setup.sh';
const CLONE = /^(a |the )?repo(sitory)?[\s_-]+clone\.?$/i;
const NOTHING = /^(none|empty)\.?$/i;

/**
 * Reads `fixture`, which is "repo clone", a folder, or a list of them to lay over one another. Any other words describe
 * a state that we cannot make, and a trial without it would test something else.
 */
export function readFixture(
  suite: JsonSuite,
  field: Field,
  fixtureRoot: string | null,
): { workspace: WorkspaceSpec; skip: Problem | null } {
  // The file's own `fixture` describes the default in prose, such as "A clone of … with the plugin installed".
  const byDefault = field.blank && /^(an? |the )?(fresh |repo )?clone\b/i.test(suite.root.get('fixture').label() ?? '');
  const layers = field.items().filter((each) => !NOTHING.test(each.text() ?? 'none'));
  const folders = layers.filter((each) => !CLONE.test(each.text() ?? ''));
  const cloned = byDefault || folders.length < layers.length;
  const fixtures: Fixture[] = cloned ? [...cloneOf(suite)] : [];
  let setup: WorkspaceSpec['setup'] = null;
  for (const layer of folders) {
    const folder = findInput(suite, layer, fixtureRoot ? [fixtureRoot] : []);
    if (!folder || !isDirectory(folder)) return { workspace: workspaceSpec(), skip: notAFolder(layer) };
    fixtures.push(...filesToStage(suite, folder, '.'));
    if (!isFile(join(folder, SETUP))) continue;
    // The copy is run, since a script that changes to its own folder would otherwise alter the user's fixture.
    setup = { script: `bash ./${SETUP} && rm -f ${SETUP}` };
    fixtures.push({ to: '.git/info/exclude', content: `/${SETUP}\n` });
  }
  return { workspace: workspaceSpec({ git: cloned ? 'committed' : 'empty', fixtures, setup }), skip: null };
}

function notAFolder(layer: Field): Problem {
  const text = excerpt(layer.text() ?? '', 100);
  if (!text.includes(' ')) {
    const fix = 'Name a folder under evals/fixtures/, or under the `fixture_root` in config.yaml.';
    refuse('FIXTURE_MISSING', layer.place, `There is no fixture folder ${text}.`, fix);
  }
  const value = /clone/i.test(text) ? '["repo clone", "NAME"]' : '"NAME"';
  return problem(
    'FIXTURE_PROSE',
    layer.place,
    `The fixture "${text}" is prose, which cannot be staged.`,
    `Put its files, or a ${SETUP} that makes the state, in evals/fixtures/NAME/, and write "fixture": ${value}.`,
  );
}
