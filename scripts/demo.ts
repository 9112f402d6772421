// Evaluates the example plugin through the real Claude Code, against a scripted model. It needs no login.
import { spawnSync } from 'node:child_process';
import { mkdtempSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { removeTree } from '../lib/system/files.ts';
import { isolatedEnv, ROOT, SKILL_LAB } from './harness.ts';

const PLUGIN = 'examples/release-kit';
const folder = mkdtempSync(join(tmpdir(), 'skill-lab-demo-'));
const args = [
  'evaluate',
  PLUGIN,
  '--model-script',
  'examples/rehearsal.yaml',
  '--trust-plugin',
  ...process.argv.slice(2),
];
const env = { ...isolatedEnv(folder), TERM: process.env.TERM, NO_COLOR: process.env.NO_COLOR };

console.log(`$ skill-lab ${args.join(' ')}\n`);
const { status } = spawnSync(process.execPath, [SKILL_LAB, ...args], { cwd: ROOT, env, stdio: 'inherit' });
removeTree(folder);

// The script leaves one case PARTIAL, to show how a shortfall is reported. That is exit code 1.
if (status !== 0 && status !== 1) process.exit(status ?? 3);
console.log(
  `\nThat was a rehearsal. For a real run, on your own Claude Code login:\n\n  bin/skill-lab evaluate ${PLUGIN}`,
);
