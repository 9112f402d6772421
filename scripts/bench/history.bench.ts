// `status --usage` on a generated history, and `capture` of its largest conversation. The argument is its size in MB.
import assert from 'node:assert/strict';
import { randomBytes } from 'node:crypto';
import { join } from 'node:path';
import type { Status } from '../../lib/model/status.ts';
import { sum } from '../../lib/stats/summary.ts';
import { removeTree } from '../../lib/system/files.ts';
import { isolatedEnv } from '../harness.ts';
import { MadeHistory } from '../made-history.ts';
import type { Benchmark } from './main.ts';
import { measureSkillLab, met, printTable } from './measure.ts';
import { writeFiles } from './reference.ts';

const [SECONDS, MEMORY_MB, SKILLS] = [10, 200, 20];
const CODE = 'export function total(rows: Row[]): number { return sum(rows.map(({ net }) => net)); } // "net" → €\n';
const SCREENSHOT = randomBytes(750_000).toString('base64');

/** Twelve calls, with results of 0.2 to 12 KB. Claude Code writes each result twice, and once more in a record of the request. */
function work(talk: MadeHistory, cwd: string): void {
  for (const lines of [2, 2, 5, 5, 5, 10, 10, 20, 20, 40, 60, 120]) {
    const content = CODE.repeat(lines);
    const file = { content, startLine: 1, numLines: lines, totalLines: lines };
    if (lines < 20) talk.call('Bash', { command: `grep -rn total src | head -${lines}` }, content, { stdout: content });
    else talk.call('Read', { file_path: join(cwd, `src/${lines}.ts`) }, content, { type: 'text', file });
    talk.line({ type: 'api-request-blob', sessionId: talk.id, content });
  }
}

const SHAPES: [name: string, conversations: number, turn: typeof work][] = [
  ['1,000 conversations of code', 1000, work],
  ['One conversation of code', 1, work],
  ['One of screenshots', 1, (talk, cwd) => talk.look(join(cwd, 'shot.png'), SCREENSHOT)],
];

export const benchmark: Benchmark = async (folder, [megabytes = '1000']) => {
  const cwd = join(folder, 'kit');
  const where = { cwd, env: isolatedEnv(folder) };
  const home = where.env.HOME ?? folder;
  const skills = Array.from({ length: SKILLS }, (_, index) => `skill-${index}`);
  writeFiles(cwd, {
    '.claude-plugin/plugin.json': '{"name": "kit"}',
    ...Object.fromEntries(skills.map((name) => [`skills/${name}/SKILL.md`, `---\ndescription: ${name}\n---\nText.\n`])),
  });
  // The first command compiles.
  await measureSkillLab(['status'], where);
  const rows: string[][] = [];
  for (const [name, conversations, turn] of SHAPES) {
    let [loads, bytes] = [0, 0];
    for (let index = 1; index <= conversations; index++) {
      const talk = new MadeHistory(home, cwd);
      while (bytes + talk.bytes < (Number(megabytes) * 1e6 * index) / conversations || talk.bytes === 0) {
        const skill = skills[loads++ % SKILLS];
        turn(talk.say('Carry on').choose(`kit:${skill}`, join(cwd, `skills/${skill}`)), cwd);
      }
      bytes += talk.interrupt().bytes;
    }
    const usage = await measureSkillLab(['status', '--usage', '--json'], where);
    const status: Status = JSON.parse(usage.stdout);
    assert.deepEqual(
      [sum(status.skills.map(({ uses = 0 }) => uses)), status.usage?.interrupted.length],
      [loads, conversations],
    );
    const capture = await measureSkillLab(status.usage?.interrupted[0]?.command.split(' ').slice(1) ?? [], where);
    assert.match(capture.stdout, /^Would write/);
    const seconds = (ms: number): string => (ms / 1000).toFixed(1);
    const verdict = met(usage.wallMs < SECONDS * 1000 && usage.peakMb < MEMORY_MB);
    const figures = [seconds(usage.wallMs), seconds(usage.cpuMs), usage.peakMb.toFixed(0), verdict];
    rows.push([name, (bytes / 1e6).toFixed(0), ...figures, seconds(capture.cpuMs), capture.peakMb.toFixed(0)]);
    removeTree(join(home, '.claude', 'projects'));
  }
  const target = `Under ${SECONDS} s and ${MEMORY_MB} MB`;
  printTable(['History', 'MB', '--usage, s', 'CPU s', 'Peak MB', target, 'capture, CPU s', 'Peak MB'], rows);
};
