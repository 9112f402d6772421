import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { join, posix } from 'node:path';
import { test } from 'node:test';
import { HOST_IDS } from '../../lib/model/host.ts';
import { walkFiles } from '../../lib/system/files.ts';
import { ROOT } from '../../scripts/harness.ts';

/** A folder of lib/ imports only from those before it. */
const LAYERS =
  `model/ system/ documents/ stats/ target/ suite/ validate/ versions/ store/ llm/ workspace/ hosts/ grade/ plan/ cache/
  engine/ score/ report/ compat/outputs/ runs/ search/ commands/ cli/ compat/ main.ts main.entry.ts
  index.ts index.entry.ts`.split(/\s+/);

const files = walkFiles(join(ROOT, 'lib'))
  .filter(({ relative }) => /\.tsx?$/.test(relative))
  .map(({ path, relative }) => {
    const text = readFileSync(path, 'utf8');
    const imports = [...text.matchAll(/(?:from |import\()'([^']+)'/g)].map(([, name]) =>
      name.startsWith('.') ? posix.join(posix.dirname(relative), name) : `package:${name}`,
    );
    return { name: relative, text, imports };
  });
const layerOf = (name) => LAYERS.findIndex((layer) => name.startsWith(layer));
const importers = (pattern) =>
  files.filter(({ imports }) => imports.some((each) => pattern.test(each))).map(({ name }) => name);

test('every file is in a layer, and imports from no later one', () => {
  const faults = files.flatMap(({ name, imports }) => [
    ...(layerOf(name) === -1 ? [`${name} is in no layer`] : []),
    ...imports.filter((each) => layerOf(each) > layerOf(name)).map((each) => `${name} imports ${each}`),
  ]);
  assert.deepEqual(faults, []);
});

test('no file imports itself by way of others, even for a type', () => {
  const importsOf = new Map(files.map(({ name, imports }) => [name, imports]));
  const [done, circles] = [new Set(), []];
  const visit = (name, path) => {
    if (path.includes(name)) return circles.push([...path.slice(path.indexOf(name)), name].join(' > '));
    if (done.has(name)) return;
    for (const each of new Set(importsOf.get(name))) visit(each, [...path, name]);
    done.add(name);
  };
  for (const { name } of files) visit(name, []);
  assert.deepEqual(circles, []);
});

test('no code outside hosts/ asks which host it is, or assumes one', () => {
  const id = `'(${HOST_IDS.join('|')})'`;
  const asks = new RegExp(`([=?]|case) ${id}|${id} [!=]==|[!=]== USUAL_HOST|USUAL_HOST [!=]==| = USUAL_HOST`);
  assert.deepEqual(
    files.filter(({ name, text }) => !name.startsWith('hosts/') && asks.test(text)).map(({ name }) => name),
    ['model/host.ts'],
  );
});

test('only system/ starts processes', () => {
  assert.deepEqual(
    new Set(importers(/^package:(node:child_process|cross-spawn)$/).map(posix.dirname)),
    new Set(['system']),
  );
});

test('scoring and reports see plain data, and nothing of the engine', () => {
  const users = importers(/^(llm|workspace|hosts|grade|plan|cache|engine)\//);
  assert.deepEqual(
    users.filter((name) => /^(score|report)\//.test(name)),
    [],
  );
});

test("few files know Claude Code's adapter", () => {
  assert.deepEqual(
    importers(/^hosts\/claude\//).filter((name) => !name.startsWith('hosts/claude/')),
    ['compat/single-test.ts', 'hosts/adapters.ts', 'hosts/streams.ts', 'runs/hosts.ts', 'runs/request.ts'],
  );
});

test("few files know Codex's adapter", () => {
  assert.deepEqual(
    importers(/^hosts\/codex\//).filter((name) => !name.startsWith('hosts/codex/')),
    ['hosts/adapters.ts', 'hosts/streams.ts'],
  );
});

test('only the entries use the folder, environment and streams of the process', () => {
  const uses = /process\.(env|cwd|chdir|std(in|out|err)|exit|exitCode|on|argv)\b|\bconsole\.|\bhomedir\(/;
  // These two hold programs for other processes, as text.
  const scripts = ['hosts/codex/bridge.ts', 'suite/waza/graders.ts'];
  assert.deepEqual(
    files.filter(({ name, text }) => uses.test(text) && !scripts.includes(name)).map(({ name }) => name),
    ['main.entry.ts', 'system/caller.ts', 'workspace/reaper.entry.ts'],
  );
});
