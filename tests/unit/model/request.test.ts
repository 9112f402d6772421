import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { test } from 'node:test';
import fc from 'fast-check';
import * as z from 'zod';
import { commandFor, givenTo } from '../../../lib/cli/request.ts';
import { rowsOf } from '../../../lib/model/option-table.ts';
import { addedTo, fromFlags, fromRunOptions, toArgv, toFlags, toRunOptions } from '../../../lib/model/request.ts';
import { commandLine, printRequest } from '../../../lib/report/commands.ts';
import { NEEDS_SHELL } from '../../support/platform.ts';

const SEEDED = { seed: 24, numRuns: 150 };
const AWKWARD = ['two  spaces', "it's", '-x', '--runs', '$(id)', 'a\nb', '\u001b[31m', '\u202e', 'é 日本', '*'];
const word = fc.oneof(fc.constantFrom(...AWKWARD), fc.string({ minLength: 1 }));

function valueFor([name, { value, arg, split, on, file }]) {
  if (!arg) return file === 'never' ? fc.constant(!on) : fc.boolean();
  if (name === 'shard') return fc.constant('2/3');
  if (name === 'resume') return fc.constantFrom(true, 'latest');
  if (value instanceof z.ZodEnum) return fc.constantFrom(...value.options);
  if (value instanceof z.ZodNumber) return fc.constantFrom(value.minValue, value.maxValue);
  const each = split ? fc.constantFrom('Read', 'codex:a', ...(name === 'models' ? [] : ['Bash(a, b)'])) : word;
  return value instanceof z.ZodArray
    ? fc.uniqueArray(each, { minLength: 1, maxLength: 3 })
    : each.filter((text) => value.safeParse(text).success);
}

const requests = fc.constantFrom('evaluate', 'improve', 'tune').chain((command) => {
  const rows = rowsOf(command).filter(([, { help }]) => help);
  const flags = fc.record(Object.fromEntries(rows.map((row) => [row[0], valueFor(row)])), { requiredKeys: [] });
  const paths = fc.array(
    word.filter((path) => !path.startsWith('-') && path !== '.'),
    { maxLength: 2 },
  );
  return fc.tuple(flags, paths).map(([options, paths]) => ({ command, options: { ...options, paths } }));
});

function parsed([name, ...words]) {
  const command = commandFor(name).argument('[path...]').exitOverride().parse(words, { from: 'user' });
  return { command: name, options: { ...givenTo(command), paths: command.args } };
}

test('parsing the words of a request gives it back', () => {
  fc.assert(
    fc.property(requests, (request) => assert.deepEqual(parsed(toArgv(request)), request)),
    SEEDED,
  );
});

test('a shell reads a printed command as its request, and a terminal finds nothing in it to obey', NEEDS_SHELL, () => {
  const sample = fc.sample(requests, SEEDED);
  const lines = sample.map(printRequest);
  assert.doesNotMatch(lines.join(' '), /[\p{Cc}\u202e]/u);
  const script = ['skill-lab() { printf "%s\\0" "$@"; printf "\\1"; }', ...lines].join('\n');
  const calls = execFileSync('bash', ['-s'], { input: script, encoding: 'utf8' }).split('\0\x01').slice(0, -1);
  assert.deepEqual(
    calls.map((call) => parsed(call.split('\0'))),
    sample,
  );
  assert.equal(commandLine('report', '--case', 'a  b'), "skill-lab report --case 'a  b'");
});

test("a run's stored options give the same run again", () => {
  fc.assert(
    fc.property(requests, (request) => {
      const run = toRunOptions(request);
      assert.deepEqual(toRunOptions(fromRunOptions('evaluate', run)), run);
    }),
    SEEDED,
  );
});

test('the flags of an older scorecard are read back', () => {
  const options = { runs: 3, model: 'haiku', allowDomain: ['a.example', 'b.example'], offline: true, sandbox: false };
  assert.deepEqual(fromFlags(toFlags(options)), options);
});

test('a grant adds to a list, and a value replaces that of its name', () => {
  const request = { command: 'evaluate', options: { allowTools: ['Write'], env: ['TOKEN', 'A=1', 'B=2'] } };
  assert.deepEqual(addedTo(request, { allowTools: ['Bash', 'Write'], env: ['TOKEN=t', 'A=3', 'C'], offline: true }), {
    allowTools: ['Write', 'Bash'],
    env: ['TOKEN=t', 'A=3', 'B=2', 'C'],
    offline: true,
  });
});
