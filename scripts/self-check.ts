// Validates this plugin with both validators, and rehearses its own suites against a scripted model. It needs no login.
import { spawnSync } from 'node:child_process';
import { mkdtempSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { removeTree } from '../lib/system/files.ts';
import { isolatedEnv, pinnedClaude, ROOT, SKILL_LAB } from './harness.ts';

const folder = mkdtempSync(join(tmpdir(), 'skill-lab-self-check-'));
const rehearsal = ['--model-script', 'evals/rehearsal.yaml', '--runs', '1', '--threshold', '1'];
const checks: [name: string, program: string, args: string[]][] = [
  ['skill-lab', SKILL_LAB, ['validate', '.']],
  ['claude', pinnedClaude(), ['plugin', 'validate', '.claude-plugin/marketplace.json']],
  ['claude', pinnedClaude(), ['plugin', 'validate', '.claude-plugin/plugin.json']],
  [
    'skill-lab',
    SKILL_LAB,
    ['evaluate', 'evals', ...rehearsal, '--store', join(folder, 'store'), ...process.argv.slice(2)],
  ],
];

const env = { ...isolatedEnv(folder), TERM: process.env.TERM, NO_COLOR: process.env.NO_COLOR };
const failed = checks.filter(([name, program, args]) => {
  console.log(`\n$ ${name} ${args.join(' ')}\n`);
  return spawnSync(program, args, { cwd: ROOT, env, stdio: ['ignore', 'inherit', 'inherit'] }).status !== 0;
});
removeTree(folder);

for (const [name, , args] of failed) console.error(`Failed: ${name} ${args.join(' ')}`);
process.exit(failed.length > 0 ? 1 : 0);
