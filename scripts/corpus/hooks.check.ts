import assert from 'node:assert/strict';
import { chmodSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { scorecardSchema } from '../../lib/model/scorecard.ts';
import { writeAtomic } from '../../lib/system/files.ts';
import { runProcess } from '../../lib/system/process.ts';
import { isolatedEnv, SKILL_LAB } from '../harness.ts';
import type { CorpusCheck } from './main.ts';

interface Variant {
  id: string;
  verdict: string;
  files: Record<string, { text: string; executable?: boolean }>;
}

/** It relies on nothing that the variants' own hooks do. */
const WIRED_TEST = `---
kind: hook
---
## Tool call
{"tool_name": "Bash", "tool_input": {"command": "echo hello"}}
## Assertions
- hook ran: PreToolUse
`;

/** Gives one wired test to each plugin whose hook Claude Code is known to run, or known never to run. */
export const check: CorpusCheck = async (corpus, folder) => {
  const all: Variant[] = JSON.parse(readFileSync(join(corpus, '..', 'load-variants.json'), 'utf8')).variants;
  const variants = all.filter(({ id }) => id.startsWith('h-'));
  const cwd = join(folder, 'plugins');
  for (const { id, files } of variants) {
    for (const [path, { text, executable }] of Object.entries(files)) {
      writeAtomic(join(cwd, id, path), text);
      if (executable) chmodSync(join(cwd, id, path), 0o755);
    }
    writeAtomic(join(cwd, id, 'tests', id, 'hook-test.md'), WIRED_TEST);
  }
  const where = { cwd, env: isolatedEnv(folder), timeoutMs: 600_000 };
  const { stdout, stderr } = await runProcess(SKILL_LAB, ['evaluate', '--trust-plugin', '--json'], where);
  assert.ok(stdout, stderr);
  const { cases, totals } = scorecardSchema.parse(JSON.parse(stdout));
  assert.deepEqual(
    Object.fromEntries(cases.map(({ name, verdict, reason }) => [name, verdict ?? reason])),
    Object.fromEntries(variants.map(({ id, verdict }) => [id, verdict === 'works' ? 'PASS' : 'FAIL'])),
  );
  assert.ok(totals.passed > 0 && totals.failed > 0);
  return `${totals.failed} hooks that never run fail a wired test, and ${totals.passed} working ones pass it`;
};
