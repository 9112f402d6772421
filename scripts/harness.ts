// Tests, the demo and the benchmarks all start Skill Lab through here: with the pinned hosts, a throw-away home
// and an environment built from nothing, so that they cannot reach the developer's own Claude Code or credentials.
import { existsSync, mkdirSync, readdirSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { delimiter, dirname, join } from 'node:path';
import { installRoot } from '../lib/system/install.ts';
import { type Env, findProgram } from '../lib/system/process.ts';

export const ROOT = installRoot.replace(/[\\/]$/, '');
export const SKILL_LAB = join(ROOT, 'bin', 'skill-lab');

/** The programs that a run may find on its PATH, beside the system's own folders. */
const PROGRAMS = ['git', 'bash', 'python3', 'npm', 'bwrap', 'socat', 'tmux'];
const SYSTEM_FOLDERS = ['/usr/bin', '/bin'];

export function pinnedClaude(folder: 'tools' | 'oldest' = 'tools'): string {
  const packages = join(ROOT, 'scripts', folder, 'node_modules', '@anthropic-ai');
  const names = existsSync(packages) ? readdirSync(packages) : [];
  const program = names
    .filter((name) => name.startsWith(`claude-code-${process.platform}-`))
    .map((name) => join(packages, name, 'claude'))
    .find(existsSync);
  if (!program) throw new Error('The pinned Claude Code is not installed. Run `npm run setup`.');
  return program;
}

export function pinnedCodex(): string {
  const program = join(ROOT, 'scripts', 'tools', 'node_modules', '@openai', 'codex', 'bin', 'codex.js');
  if (!existsSync(program)) throw new Error('The pinned Codex is not installed. Run `npm run setup`.');
  return program;
}

/** Writes a program that is the pinned Claude Code, except that it reports itself as a later patch release. */
export function laterClaude(folder: string): string {
  const { version } = JSON.parse(readFileSync(join(dirname(pinnedClaude()), 'package.json'), 'utf8'));
  const later = version.replace(/\d+$/, (patch: string) => String(Number(patch) + 1));
  const rewrite = `while IFS= read -r line; do printf '%s\\n' "$line" | sed 's/${version}/${later}/g'; done`;
  const program = join(folder, 'later-claude');
  writeFileSync(program, `#!/bin/sh\n"${pinnedClaude()}" "$@" | ${rewrite}\n`, { mode: 0o755 });
  return program;
}

/** Makes a home below `folder`, and a PATH on which `claude` and `codex` are the pinned ones. With a URL, a dummy key points at that model. */
export function isolatedEnv(folder: string, modelUrl?: string): Env {
  const [home, bin] = [join(folder, 'home'), join(folder, 'bin')];
  if (!existsSync(bin)) {
    for (const each of [home, bin]) mkdirSync(each, { recursive: true });
    const system = { PATH: SYSTEM_FOLDERS.join(delimiter) };
    const elsewhere = PROGRAMS.filter((name) => !findProgram(name, system)).map((name) => [
      name,
      findProgram(name, process.env),
    ]);
    const pinned = { claude: pinnedClaude(), codex: pinnedCodex(), node: process.execPath };
    for (const [name, program] of [...Object.entries(pinned), ...elsewhere]) {
      if (name && program) symlinkSync(program, join(bin, name));
    }
  }
  return {
    HOME: home,
    PATH: [bin, ...SYSTEM_FOLDERS].join(delimiter),
    LANG: 'C.UTF-8',
    CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: '1',
    ...(modelUrl ? { ANTHROPIC_BASE_URL: modelUrl, ANTHROPIC_API_KEY: 'dummy-key-for-a-scripted-model' } : {}),
  };
}
