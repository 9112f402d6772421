// A plugin with an old version and a new one, for the tests of `--against`.
import { execFileSync } from 'node:child_process';
import { envFor } from './lab.ts';
import { verdicts } from './model.ts';
import { rubric, skillFile } from './project.ts';

const GREET = 'skills/greet/SKILL.md';
export const BROKEN = { [GREET]: skillFile('greet', { body: 'Mumble.' }) };
export const tests = (skill, count) =>
  Object.fromEntries(
    Array.from({ length: count }, (_, n) => [
      `skills/${skill}/evals/${skill}${n}/test.md`,
      rubric(`/${skill} guest ${n}`),
    ]),
  );

export function git(cwd, ...args) {
  const identity = ['-c', 'user.name=Test', '-c', 'user.email=test@example.com'];
  return execFileSync('git', [...identity, ...args], { cwd, env: envFor(cwd), encoding: 'utf8' }).trim();
}

export function commit(cwd) {
  git(cwd, '-c', 'init.defaultBranch=main', 'init', '-q');
  git(cwd, 'add', '-A');
  git(cwd, 'commit', '-qm', 'A version');
  return cwd;
}

/** It greets well only when the skill's body has told it how. */
export const OBEDIENT = {
  agent: ({ text }) => (text.includes('Begin the greeting') ? 'Ahoy, friend.' : 'Hm.'),
  judge: (judged) => verdicts(judged, () => (judged.evidence.includes('Ahoy') ? 'PASS' : 'FAIL')),
};
