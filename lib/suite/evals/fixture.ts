import { dirname, join } from 'node:path';
import { type Fixture, type WorkspaceSpec, workspaceSpec } from '../../model/case.ts';
import { refuse } from '../../model/problem.ts';
import { isRecord } from '../../system/documents.ts';
import { isDirectory, isFile } from '../../system/paths.ts';
import { excerpt } from '../../system/text.ts';
import { type Field, simpleKey } from '../field.ts';
import type { UnusedKeys } from '../unused-keys.ts';
import { cloneOf } from './clone.ts';
import { filesToStage, findInput } from './inputs.ts';
import type { JsonSuite } from './suite-file.ts';

const SETUP = '_setup.sh';
const CLONE = /^(a |the )?repo(sitory)?[\s_-]+clone\.?$/i;
const NOTHING = /^(none|empty)\.?$/i;
/** Where a fixture that is given by its bare name may be, beside the suite, in the skill or one folder up. */
const HOMES = ['scaffolds', 'templates', 'workspaces', 'projects', 'repos'];

/**
 * Reads `fixture` and its like: "repo clone", a folder, a file, or a list of them to lay over one another. Any other
 * words describe a state that we cannot make, and a trial without it would test something else. Single files are
 * handed back, to be staged as input files are.
 */
export function readFixtures(
  suite: JsonSuite,
  keys: Field[],
  fixtureRoot: string | null,
  unusedKeys: UnusedKeys,
): { workspace: WorkspaceSpec; files: Field[] } {
  const fileWide = suite.root.peek('fixture');
  // The file's own `fixture` may describe the default in prose, such as "A clone of … with the plugin installed".
  const isClone = /^(an? |the )?(fresh |repo )?clone\b/i.test(fileWide.label() ?? '');
  const isPath = /^\S+$/.test(fileWide.label() ?? '') && findInput(suite, fileWide) !== undefined;
  if (isClone || isPath) suite.root.take(fileWide);
  const given = (keys.length === 0 && isPath ? [fileWide] : keys).flatMap((key) => key.items());
  const files = given.filter(({ value }) => isRecord(value));
  const layers = given.filter((each) => !isRecord(each.value) && !NOTHING.test(each.label() ?? 'none'));
  const paths = layers.filter((each) => !CLONE.test(each.text() ?? ''));
  const cloned = (keys.length === 0 && isClone) || paths.length < layers.length;
  const fixtures: Fixture[] = cloned ? [...cloneOf(suite)] : [];
  let setup: WorkspaceSpec['setup'] = null;
  for (const layer of paths) {
    const near = [dirname(suite.file), suite.home, dirname(dirname(suite.file))];
    const homes = near.flatMap((folder) => HOMES.map((name) => join(folder, name)));
    const path = findInput(suite, layer, fixtureRoot ? [fixtureRoot] : [], homes);
    if (!path) notFound(layer, unusedKeys);
    else if (!isDirectory(path)) files.push(layer);
    else fixtures.push(...filesToStage(suite, path, '.'));
    if (!path || !isFile(join(path, SETUP))) continue;
    // The copy is run, since a script that changes to its own folder would otherwise alter the user's fixture.
    setup = { script: `bash ./${SETUP} && rm -f ${SETUP}` };
    fixtures.push({ to: '.git/info/exclude', content: `/${SETUP}\n` });
  }
  return { workspace: workspaceSpec({ git: cloned ? 'committed' : 'empty', fixtures, setup }), files };
}

function notFound(layer: Field, unusedKeys: UnusedKeys): void {
  const text = excerpt(layer.text() ?? '', 100);
  if (!text.includes(' ')) {
    const message = `There is no fixture ${text}.`;
    const fix = 'Name a folder or file under evals/fixtures/, or under the `fixture_root` in config.yaml.';
    // Under another key, the word may mean something to the suite's own runner.
    if (simpleKey(layer.key) === 'fixture') refuse('FIXTURE_MISSING', layer.place, message, fix);
    const unknown = `\`${layer.key}\` is ${text}, which names no folder or file.`;
    unusedKeys.cannotTake('FIXTURE_MISSING', layer.place, unknown, fix);
  } else {
    const value = /clone/i.test(text) ? '["repo clone", "NAME"]' : '"NAME"';
    const message = `The fixture "${text}" is prose, which cannot be staged.`;
    const fix = `Put its files, or a ${SETUP} that makes the state, in evals/fixtures/NAME/, and write "fixture": ${value}.`;
    unusedKeys.cannotTake('FIXTURE_PROSE', layer.place, message, fix);
  }
}
