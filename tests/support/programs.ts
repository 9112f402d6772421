// Runs what the manuals of earlier releases showed. tests/contract/programs.json has it, and the example that it ran in.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { test } from 'node:test';
import { parse } from 'yaml';
import { modelScriptSchema, respondBy } from '../../lib/runs/model-script.ts';
import { ROOT } from '../../scripts/harness.ts';
import { envFor } from './lab.ts';
import { project, read, write } from './project.ts';
import { commit } from './versions.ts';

export const RELEASED = JSON.parse(read(ROOT, 'tests/contract/programs.json'));

/** Each field of a JSON value, by its path, with its type. A null tells no type. */
function addFields(fields, value, path = '') {
  const type = value === null ? null : Array.isArray(value) ? 'array' : typeof value;
  fields[path] = type ?? fields[path] ?? null;
  if (type === 'array') for (const each of value) addFields(fields, each, `${path}[]`);
  if (type === 'object') for (const [key, each] of Object.entries(value)) addFields(fields, each, `${path}.${key}`);
}

/** Types a program's lines in a fresh copy of the example, and notes the fields that each kind of command printed. */
async function follow({ files, lines }, run, found) {
  const cwd = write(commit(project(RELEASED.example)), files ?? {});
  const shell = (line) => execFileSync('sh', ['-c', line], { cwd, env: envFor(cwd), encoding: 'utf8' });
  for (const line of lines) {
    const [, words, saveAs] = /^skill-lab (.*?)(?: > (\S+))?(?: +# .*)?$/.exec(line) ?? [];
    if (!words) {
      shell(line);
      continue;
    }
    const args = shell(`printf '%s\\n' ${words}`).trimEnd().split('\n');
    const printsJson = ['run-test', 'run-hook-test', 'aggregate'].includes(args[0]) || args.includes('--json');
    const result = await run(printsJson ? args : [...args, '--json'], { cwd, env: { BROWSER: 'true' } });
    assert.equal(result.code, Number(/# exit (\d+)/.exec(line)?.[1] ?? 0), `${line}\n${result.text.slice(-2000)}`);
    if (saveAs) write(cwd, { [saveAs]: result.stdout });
    const modes = args[0] === 'report' ? ['--case'] : ['--models', '--dry-run', '--prune'];
    const kind = [args[0], ...modes.filter((flag) => args.includes(flag))].join(' ');
    found[kind] ??= {};
    addFields(found[kind], result.json);
  }
}

export function exampleReplies() {
  const respond = respondBy(modelScriptSchema.parse(parse(RELEASED.replies)));
  return { agent: respond, judge: (_judged, request) => respond(request) };
}

/** `runner(t)` gives the function that runs a command line. */
export function testPrograms(host, runner) {
  const { programs, fields } = RELEASED[host];
  test(`the programs of earlier manuals exit as they did, and print every field, on the ${host} host`, async (t) => {
    const [run, found] = [await runner(t), {}];
    for (const program of programs) await t.test(program.page, () => follow(program, run, found));
    const lost = Object.entries(fields).flatMap(([kind, paths]) =>
      Object.entries(paths).flatMap(([path, type]) => {
        const now = found[kind]?.[path];
        return now === undefined || (now && type && now !== type) ? `${kind}: ${path} was ${type}, and is ${now}` : [];
      }),
    );
    assert.deepEqual(lost, []);
  });
}
