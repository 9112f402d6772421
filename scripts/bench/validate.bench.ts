// Usage: npm run bench -- validate [repeats]
import assert from 'node:assert/strict';
import { mkdirSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { isolatedEnv, pinnedClaude, SKILL_LAB } from '../harness.ts';
import type { Benchmark } from './main.ts';
import { type Measured, measure, met, middle, printTable } from './measure.ts';

/** Each size, with the most CPU time that we may take for each unit of the peer's. */
const SIZES: [skills: number, target: number | null][] = [
  [1, 0.7],
  [2000, 1],
  [20_000, null],
];

/** Frontmatter in the shapes that published skills have. */
function headerOf(index: number): string {
  const text = `Drafts report number ${index} from the week's merged changes. Use when the user asks for that report.`;
  const shapes = [
    `description: ${text}`,
    `description: "${text}"\nallowed-tools: Read, Grep, Bash(git log *)\nuser-invocable: true`,
    `description: >-\n  ${text}\n  It covers fixes and features.`,
    `description: ${text}\nargument-hint: [week]\nmetadata:\n  version: "1.0"`,
  ];
  return shapes[index % shapes.length] ?? '';
}

function writePlugin(root: string, skills: number): void {
  const put = (path: string, content: string): void => {
    mkdirSync(dirname(join(root, path)), { recursive: true });
    writeFileSync(join(root, path), content);
  };
  const manifest = { name: 'reports', version: '1.0.0', description: 'Reports.', author: { name: 'Reports' } };
  put('.claude-plugin/plugin.json', JSON.stringify(manifest));
  const steps = '1. Collect the merged changes with `git log`, and group them by the area that they touch.\n'.repeat(
    40,
  );
  for (let index = 0; index < skills; index++) {
    const body = `# Report\n\nFollow [the guide](guide.md).\n\n${steps}`;
    put(`skills/report-${index}/SKILL.md`, `---\nname: report-${index}\n${headerOf(index)}\n---\n\n${body}`);
    put(`skills/report-${index}/guide.md`, 'Keep it short.\n');
  }
}

export const benchmark: Benchmark = async (folder, [repeats = '9']) => {
  const where = { cwd: folder, env: isolatedEnv(folder) };
  const cpu = (samples: Measured[]): number => middle(samples, ({ cpuMs }) => cpuMs);
  const rows: string[][] = [];
  const perSkill: number[] = [];
  for (const [skills, target] of SIZES) {
    const root = join(folder, `plugin-${skills}`);
    writePlugin(root, skills);
    const [ours, peers]: [Measured[], Measured[]] = [[], []];
    // The first of each is left out: it compiles, and fills the caches.
    for (let round = 0; round <= (target ? Number(repeats) : 1); round++) {
      ours.push(await measure(SKILL_LAB, ['validate', root], where));
      peers.push(await measure(pinnedClaude(), ['plugin', 'validate', root], where));
      assert.match(ours.at(-1)?.stdout ?? '', new RegExp(`1 plugin, ${skills} skills?\\.\nPASS`));
      assert.match(peers.at(-1)?.stdout ?? '', /Validation passed/);
    }
    const [mine, theirs] = [cpu(ours.slice(1)), cpu(peers.slice(1))];
    const verdict = target ? `at most ${target}: ${met(mine / theirs <= target)}` : '';
    rows.push([String(skills), mine.toFixed(0), theirs.toFixed(0), (mine / theirs).toFixed(2), verdict]);
    perSkill.push(mine / skills);
  }
  printTable(['Skills', 'skill-lab validate, CPU ms', 'claude plugin validate, CPU ms', 'Ratio', 'Target'], rows);
  const growth = (perSkill[2] ?? Number.NaN) / (perSkill[1] ?? Number.NaN);
  console.log(
    `\nA skill among 20,000 costs ${growth.toFixed(2)} of one among 2,000. Linear is at most 1.2: ${met(growth <= 1.2)}.`,
  );
};
