// What a hook test costs within a suite: a direct one beside the hook alone, and a wired one beside a bare `claude -p`
// that loads the same plugin and makes the same call.
import assert from 'node:assert/strict';
import { cpSync } from 'node:fs';
import { join } from 'node:path';
import { startScriptedModel } from '../../lib/llm/scripted-model.ts';
import { writeAtomic } from '../../lib/system/files.ts';
import { isolatedEnv, pinnedClaude, ROOT, SKILL_LAB } from '../harness.ts';
import type { Benchmark } from './main.ts';
import { type Measured, measure, met, middle, printTable } from './measure.ts';

const ROUNDS = 3;
const DIRECT_TESTS = 100;
const WIRED_TESTS = 20;
/** Skill Lab runs Bash in the sandbox, which the bare side goes without. */
const CALLS = [
  { tool: 'Write', input: { file_path: 'note.txt', content: 'Hello' }, fate: 'ran' },
  { tool: 'Bash', input: { command: 'git push --force --tags' }, fate: 'blocked' },
  { tool: 'Bash', input: { command: 'echo hello' }, fate: 'ran' },
];

const callOf = (tool: string, input: unknown): string => JSON.stringify({ tool_name: tool, tool_input: input });

/** Milliseconds for each of `count` repeats, as medians over the rounds. Both sides take turns, so they share any noise. */
async function sideBySide(count: number, sides: (() => Promise<Measured>)[]): Promise<{ wall: number; cpu: number }[]> {
  const samples = sides.map((): Measured[] => []);
  for (let round = 0; round < ROUNDS; round++) {
    for (const [index, side] of sides.entries()) {
      const measured = await side();
      assert.equal(measured.code, 0, measured.stdout + measured.stderr);
      samples[index]?.push(measured);
    }
  }
  return samples.map((each) => ({
    wall: middle(each, ({ wallMs }) => wallMs) / count,
    cpu: middle(each, ({ cpuMs }) => cpuMs) / count,
  }));
}

export const benchmark: Benchmark = async (folder) => {
  const cwd = join(folder, 'plugin');
  for (const part of ['.claude-plugin', 'hooks'])
    cpSync(join(ROOT, 'examples', 'release-kit', part), join(cwd, part), { recursive: true });
  const env = isolatedEnv(folder);
  const suite = (name: string, count: number, text: string): (() => Promise<Measured>) => {
    for (let index = 0; index < count; index++)
      writeAtomic(join(cwd, 'tests', name, String(index), 'hook-test.md'), `---\nkind: hook\n${text}\n`);
    return () => measure(SKILL_LAB, ['evaluate', join('tests', name), '-j', '1', '--trust-plugin'], { cwd, env });
  };
  const loop = (count: number, command: string, args: string[]): string[] => [
    ...['-c', `for _ in $(seq ${count}); do ${command} || exit 1; done`, 'bash'],
    ...args,
  ];
  const shown = ({ wall = Number.NaN, cpu = Number.NaN } = {}): string =>
    `${wall.toFixed(0)} ms (CPU ${cpu.toFixed(0)})`;

  // The first start compiles.
  await measure(SKILL_LAB, ['--version'], { cwd, env });
  const stdin = callOf('Bash', { command: 'git push' });
  const [direct, alone] = await sideBySide(DIRECT_TESTS, [
    suite(
      'direct',
      DIRECT_TESTS,
      `hook: hooks/protect-tags.sh\n---\n## Stdin\n${stdin}\n## Assertions\n- decision: none`,
    ),
    () => measure('bash', loop(DIRECT_TESTS, 'hooks/protect-tags.sh <<< "$1"', [stdin]), { cwd, env }),
  ]);
  const addedMs = (direct?.wall ?? Number.NaN) - (alone?.wall ?? Number.NaN);
  const rows = [
    [
      `Direct, suite of ${DIRECT_TESTS}`,
      shown(direct),
      shown(alone),
      `+${addedMs.toFixed(1)} ms`,
      'under 20 ms',
      met(addedMs < 20),
    ],
  ];

  for (const { tool, input, fate } of CALLS) {
    const model = await startScriptedModel(({ step }) => (step === 0 ? { tool, input } : 'Done.'));
    const claude = [pinnedClaude(), '-p', 'Go ahead.', '--plugin-dir', cwd, '--allowedTools', tool];
    const [wired, bare] = await sideBySide(WIRED_TESTS, [
      suite(tool + fate, WIRED_TESTS, `---\n## Tool call\n${callOf(tool, input)}\n## Assertions\n- tool ${fate}`),
      () =>
        measure('bash', loop(WIRED_TESTS, '"$@" < /dev/null && rm -f note.txt', claude), {
          cwd,
          env: isolatedEnv(folder, model.url),
        }),
    ]).finally(model.close);
    const ratio = (wired?.wall ?? Number.NaN) / (bare?.wall ?? Number.NaN);
    rows.push([
      `Wired, ${tool} ${fate}, suite of ${WIRED_TESTS}`,
      shown(wired),
      shown(bare),
      `${ratio.toFixed(2)}x`,
      'at most 1.5x',
      met(ratio <= 1.5),
    ]);
  }
  printTable(['Each test, one at a time, start-up included', 'Skill Lab', 'Bare', 'Measured', 'Target', ''], rows);
};
