import assert from 'node:assert/strict';
import { spawn } from 'node:child_process';
import { dirname, join } from 'node:path';
import { isolatedEnv, ROOT } from '../../scripts/harness.ts';

/** The environment for a project made by `project()`: its own home, the pinned Claude Code, and at most a dummy key. */
export function envFor(cwd, model, env = {}) {
  const base = /^.*\/lab-test-[^/]+/.exec(cwd)?.[0] ?? dirname(cwd);
  return { ...isolatedEnv(base, model?.url), CLAUDE_CODE_MAX_RETRIES: '1', ...env };
}

/** Starts a program, and gives its process and a promise of how it ended. */
export function start(command, args, { cwd, model, env, input }) {
  const child = spawn(command, args, { cwd, env: envFor(cwd, model, env) });
  const output = { stdout: '', stderr: '' };
  for (const name of ['stdout', 'stderr']) {
    child[name].setEncoding('utf8').on('data', (text) => {
      output[name] += text;
    });
  }
  child.stdin.on('error', () => {}).end(input);
  const ended = new Promise((resolve, reject) => {
    child.on('error', reject).on('close', (code, signal) => resolve(ending({ code, signal, ...output })));
  });
  return { child, ended };
}

export function ending(result) {
  return {
    ...result,
    /** Both streams with their line breaks undone, for matching a wrapped message. */
    text: `${result.stdout}\n${result.stderr}`.replace(/\s+/g, ' '),
    get json() {
      assert.ok(result.stdout, `Nothing on stdout. stderr: ${result.stderr}`);
      return JSON.parse(result.stdout);
    },
  };
}

/** No run may end in a stack trace. */
export function withoutCrash(result) {
  assert.doesNotMatch(result.stderr, /Skill Lab has a bug|^\s+at .*:\d+:\d+/m);
  return result;
}

/** Runs one of the shipped entries in `bin/`. */
export async function bin(name, args, options) {
  return withoutCrash(await start(join(ROOT, 'bin', name), args, options).ended);
}

export function lab(args, options) {
  return bin('skill-lab', args, options);
}

/** `skill-lab evaluate --json`, with its cases by name. */
export async function evaluate(cwd, model, args = [], env = {}) {
  return withCases(await lab(['evaluate', ...args, '--json'], { cwd, model, env }));
}

export function withCases(result) {
  const card = result.json;
  return { ...result, card, cases: Object.fromEntries(card.cases.map((each) => [each.name, each])) };
}

export async function until(condition, limitMs = 60_000) {
  for (const start = Date.now(); !condition(); await new Promise((resolve) => setTimeout(resolve, 25))) {
    assert.ok(Date.now() - start < limitMs, 'The condition never came true.');
  }
}
