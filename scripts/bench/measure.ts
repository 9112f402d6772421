import { readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { median } from '../../lib/stats/summary.ts';
import { writeAtomic } from '../../lib/system/files.ts';
import { type Env, type ProcessResult, runProcess } from '../../lib/system/process.ts';
import { SKILL_LAB } from '../harness.ts';

export interface Measured extends ProcessResult {
  wallMs: number;
  /** User and system time of the process and all its descendants. */
  cpuMs: number;
}

interface Where {
  cwd: string;
  env: Env;
  input?: string;
}

export async function measure(command: string, args: string[], where: Where): Promise<Measured> {
  const script = 'TIMEFORMAT="\n%3R %3U %3S"; time "$@"';
  const finished = await runProcess('bash', ['-c', script, 'bash', command, ...args], {
    ...where,
    timeoutMs: 3_600_000,
  });
  const [real = Number.NaN, user = Number.NaN, system = Number.NaN] =
    finished.stderr.trimEnd().split('\n').at(-1)?.split(' ').map(Number) ?? [];
  return { ...finished, wallMs: real * 1000, cpuMs: (user + system) * 1000 };
}

/** Also gives the peak resident memory of Skill Lab's own process, without its children. */
export async function measureSkillLab(args: string[], where: Where): Promise<Measured & { peakMb: number }> {
  const [probe, report] = [
    join(where.env.HOME ?? where.cwd, 'peak.mjs'),
    join(where.env.HOME ?? where.cwd, 'peak.txt'),
  ];
  const write = `writeFileSync(${JSON.stringify(report)}, String(process.resourceUsage().maxRSS))`;
  writeAtomic(probe, `import { writeFileSync } from 'node:fs'; process.on('exit', () => ${write});`);
  rmSync(report, { force: true });
  const measured = await measure(process.execPath, ['--import', pathToFileURL(probe).href, SKILL_LAB, ...args], where);
  return { ...measured, peakMb: (Number(readFileSync(report, 'utf8')) * 1024) / 1e6 };
}

export function middle<T>(samples: T[], value: (sample: T) => number): number {
  return median(samples.map(value)) ?? Number.NaN;
}

/** A miss also fails the benchmark. */
export function met(holds: boolean): string {
  if (!holds) process.exitCode = 1;
  return holds ? 'met' : 'MISSED';
}

export function printTable(header: string[], rows: string[][]): void {
  const widths = header.map((_, index) => Math.max(...[header, ...rows].map((row) => row[index]?.length ?? 0)));
  const line = (row: string[]): string =>
    `| ${widths.map((width, index) => (row[index] ?? '').padEnd(width)).join(' | ')} |`;
  console.log([line(header), line(widths.map((width) => '-'.repeat(width))), ...rows.map(line)].join('\n'));
}
