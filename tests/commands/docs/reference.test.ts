import assert from 'node:assert/strict';
import { existsSync, readdirSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { test } from 'node:test';
import { parse } from 'yaml';
import { listFolder } from '../../../lib/system/files.ts';
import { ROOT } from '../../../scripts/harness.ts';
import { lab, wholeHelp } from '../../support/in-process.ts';
import { bin } from '../../support/lab.ts';
import { blocksOf, flagsIn, nodesOf, PAGES, rowsOf, textOf } from '../../support/manual.ts';
import { project, read } from '../../support/project.ts';

const sorted = (items) => [...new Set(items)].sort();
const namesIn = (folder) => listFolder(join(ROOT, folder)).map(({ name }) => name);

test('links lead to files and headings that exist, and the README leads to every page', () => {
  const anchorOf = (heading) =>
    textOf(heading)
      .toLowerCase()
      .replace(/[^\p{L}\p{N} _-]/gu, '')
      .replaceAll(' ', '-');
  const dead = PAGES.flatMap((page) =>
    nodesOf(page, 'link', 'image').flatMap(({ url }) => {
      if (URL.canParse(url)) return [];
      const [path, anchor] = url.split('#');
      const file = path ? join(dirname(page), path) : page;
      const found =
        existsSync(join(ROOT, file)) && (!anchor || nodesOf(file, 'heading').map(anchorOf).includes(anchor));
      return found ? [] : `${page}: ${url}`;
    }),
  );
  assert.deepEqual(dead, []);
  const listed = nodesOf('README.md', 'link').map(({ url }) => url);
  assert.deepEqual(
    PAGES.slice(1).filter((page) => !listed.includes(page)),
    [],
  );
});

test('the npm scripts, benchmarks and checks that the manual names exist', () => {
  const { scripts } = JSON.parse(read(ROOT, 'package.json'));
  const tests = readdirSync(join(ROOT, 'tests'), { recursive: true }).map((path) => `tests/${path}`);
  const choices = {
    bench: (word) => namesIn('scripts/bench').includes(`${word}.bench.ts`),
    corpus: (word) => namesIn('scripts/corpus').some((name) => name.endsWith('.check.ts') && name.includes(word)),
    test: (word) => tests.some((path) => path.includes(word) && !path.startsWith('tests/e2e')),
    'test:host': (word) => tests.some((path) => path.includes(word) && path.startsWith('tests/e2e')),
  };
  const named = PAGES.flatMap((page) => [
    ...read(ROOT, page).matchAll(/npm (?:run |(?=test))([\w:-]+)(?: -- ([\w./-]+))?/g),
  ]);
  assert.ok(named.length > 0);
  for (const [command, script, word] of named)
    assert.ok(script in scripts && (!word || (choices[script]?.(word) ?? true)), command);
});

test("the CI page shows or links each example workflow, and lists the action's inputs and outputs", () => {
  const shown = blocksOf('docs/ci.md').filter(({ lang }) => lang === 'yaml');
  const linked = nodesOf('docs/ci.md', 'link').map(({ url }) => url);
  const files = namesIn('examples/workflows')
    .map((name) => `examples/workflows/${name}`)
    .filter((path) => !linked.includes(`../${path}`));
  assert.deepEqual(
    shown.map(({ path, text }) => [path, text]),
    files.map((path) => [path, read(ROOT, path)]),
  );
  const { inputs, outputs } = parse(read(ROOT, 'action.yml'));
  const documented = rowsOf(read(ROOT, 'docs/ci.md')).flatMap(([cell]) => cell.match(/(?<=`)[\w-]+(?=`)/g) ?? []);
  assert.deepEqual(sorted(documented), sorted(Object.keys({ ...inputs, ...outputs })));
});

test('--help shows the ten flags that most people need, and says how to see the rest', async () => {
  const { stdout, code } = await lab(['evaluate', '--help'], { cwd: project() });
  assert.deepEqual(
    [code, stdout.match(/(?<=^ {2})--[a-z-]+/gm).join(' ')],
    [0, '--case --skill --changed --against --runs --model --dry-run --max-cost-usd --resume --json --help-all'],
  );
});

test('each command has the flags that the manual gives it, and no page names any other', async () => {
  const cwd = project();
  const help = (...words) => wholeHelp(words, cwd);
  const optionsIn = (text) =>
    [...text.matchAll(/^ {2}(?:-\w, )?(--[a-z-]+)/gm)]
      .map(([, flag]) => flag)
      .filter((flag) => !flag.startsWith('--help'));
  const sections = new Map(
    read(ROOT, 'docs/commands.md')
      .split(/^### /m)
      .map((text) => [text.split('\n')[0], rowsOf(text)]),
  );
  const applies = (cell, command) => cell.split(/,? /).includes(command) !== cell.startsWith('all but ');

  const commands = [...(await help()).matchAll(/^ {2}([a-z-]+) {2}/gm)].map(([, name]) => name);
  assert.ok(commands.includes('evaluate'));
  const known = new Set([
    '--help',
    '--help-all',
    ...optionsIn((await bin('skill-lab-eval', ['--help'], { cwd })).stdout),
  ]);
  for (const command of commands) {
    const texts = command === 'create' ? [help(command, 'skill'), help(command, 'agent')] : [help(command)];
    const real = (await Promise.all(texts)).flatMap(optionsIn);
    assert.ok(sections.has(command), `${command} has no section`);
    const rows = [
      ...sections.get(command),
      ...sections.get('Shared flags').filter(([, cell]) => applies(cell, command)),
    ];
    assert.deepEqual({ [command]: sorted(rows.flatMap(([cell]) => flagsIn(cell))) }, { [command]: sorted(real) });
    for (const flag of real) known.add(flag);
  }

  // Any that `--help` leaves out must be one that `evaluate` accepts without showing it.
  const prose = PAGES.flatMap((page) => nodesOf(page, 'inlineCode').map(({ value }) => value));
  const others = sorted(prose.filter((text) => !text.startsWith('npm ')).flatMap(flagsIn)).filter(
    (flag) => !known.has(flag),
  );
  const { stderr } = await lab(['evaluate', ...others, '--end-of-flags'], { cwd });
  assert.match(stderr, /unknown option '--end-of-flags'/);
});
