import { readFileSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { Evidence } from '../../grade/evidence.ts';
import { renderItems } from '../../grade/evidence-item.ts';
import { evidenceItems } from '../../grade/evidence-items.ts';
import { conversation, makeCase } from '../../model/case.ts';
import type { CaseResult, TrialResult } from '../../model/case-result.ts';
import type { Scorecard } from '../../model/scorecard.ts';
import type { Snapshot } from '../../model/trial.ts';
import { percent } from '../../report/format.ts';
import type { Pool } from '../../store/pool.ts';
import { removeTree, walkFiles, writeAtomic } from '../../system/files.ts';
import { isWithin, relativePath, statOf } from '../../system/paths.ts';
import { isPrivateFile } from '../../system/secrets.ts';
import { decodeText, excerpt } from '../../system/text.ts';
import { LARGE_FILE_BYTES } from '../../workspace/stage.ts';
import type { Reviewed } from './scope.ts';

const MAX_COPY_BYTES = 1024 * 1024;

/** Files by their path in the packet, and the lines that list them. */
interface Shelf {
  files: [path: string, text: string][];
  lines: string[];
}

function skillShelf(files: SkillFile[], pool: Pool): Shelf {
  const shelf: Shelf = { files: [], lines: [] };
  for (const { name, hash, onDisk } of files) {
    const content = pool.startOf(hash, MAX_COPY_BYTES + 1);
    const text = content && content.length <= MAX_COPY_BYTES ? decodeText(content) : null;
    if (text !== null) shelf.files.push([name, text]);
    const absence = onDisk ? ` (read it at ${onDisk})` : ' (exists, but is binary, private or too large to copy)';
    shelf.lines.push(`- ${name}${text === null ? absence : ''}`);
  }
  return shelf;
}

async function trialText(result: CaseResult, trial: TrialResult, prompt: string, pool: Pool): Promise<string | null> {
  const stored = trial.id && pool.getTrial(trial.id);
  if (!stored) return null;
  const { id, name, format, file, subject } = result;
  const action = conversation({ prompt });
  const testCase = makeCase({ id, name, format, file, subject, target: null, action, graders: [] });
  const items = await evidenceItems({ source: 'output' }, new Evidence(testCase, stored, pool));
  const whole = `${renderItems(items.filter(({ role }) => role !== 'input'))}\n`;
  return whole.length > MAX_COPY_BYTES ? `${whole.slice(0, MAX_COPY_BYTES)}\n=== The rest is left out ===\n` : whole;
}

/** The worst and the best trial with the skill, and one of each baseline. */
async function caseShelf(result: CaseResult, index: number, pool: Pool): Promise<Shelf> {
  const { id, verdict, status, arms, graders } = result;
  const shelf: Shelf = {
    files: [],
    lines: [
      '',
      `### ${id}: ${verdict ?? `not measured (${status})`}`,
      '',
      `Prompt: ${excerpt(arms.with.prompt, 4000)}`,
      '',
      ...(result.format === 'plugin-eval' ? ['A check can be added to this case.', ''] : []),
    ],
  };
  for (const [name, arm] of result.action === 'conversation' ? Object.entries(arms) : []) {
    const measured = (arm?.trials ?? []).filter(({ score }) => score !== null);
    const [worst, ...others] = measured.toSorted((a, b) => (a.score ?? 0) - (b.score ?? 0));
    const best = name === 'with' ? others.slice(-1).filter(({ score }) => score !== worst?.score) : [];
    for (const trial of worst ? [worst, ...best] : []) {
      const text = await trialText(result, trial, arm?.prompt ?? '', pool);
      if (text === null) continue;
      const path = `outputs/${index + 1}-${name}-${trial.repeat}.txt`;
      const loaded =
        trial.fired === null || name !== 'with' ? '' : `; the skill ${trial.fired ? 'loaded' : 'never loaded'}`;
      const misses = trial.verdicts.filter(({ result: said }) => said === 'fail' || said === 'partial');
      shelf.files.push([path, text]);
      shelf.lines.push(
        `- ${path}: arm \`${name}\`, one of ${measured.length} measured, scored ${percent(trial.score)}${loaded}`,
        ...misses.map(({ grader, explanation }) => {
          const check = graders.find((each) => each.name === grader)?.text ?? grader;
          return `  - missed: ${excerpt(check, 300)} (${excerpt(explanation, 300)})`;
        }),
      );
    }
  }
  return shelf;
}

/** Writes what the evaluator may read, as plain files in one folder, and returns the index among them. */
export async function writePacket(
  folder: string,
  card: Scorecard,
  reviewed: Reviewed,
  snapshot: Snapshot,
  pool: Pool,
): Promise<string> {
  const { skill, plugin } = reviewed;
  const own = skillShelf(skillFiles(reviewed, snapshot, pool), pool);
  const cases = await Promise.all(card.cases.map((result, index) => caseShelf(result, index, pool)));
  const siblings = plugin.skills.filter((each) => each !== skill);
  const index = [
    `# Review packet\n\nrun_id: ${card.run_id}\nskill: ${skill.name}\n\nPaths are relative to this file's folder.`,
    `## The skill\n\n${own.lines.join('\n')}`,
    skill.hidden && 'Only its slash command loads it: the model is never shown its description.',
    siblings.length > 0 &&
      `## Skills beside it\n\n${siblings.map(({ name, description }) => `- ${name}: ${excerpt(description ?? '', 400)}`).join('\n')}`,
    '## Cases',
    card.scripted && 'This run was a rehearsal. A script wrote the outputs, so they say nothing about the skill.',
    cases.every(({ files }) => files.length === 0) &&
      'There are no stored outputs: nothing shows how the skill behaves.',
    cases
      .flatMap(({ lines }) => lines)
      .join('\n')
      .trim(),
  ];
  removeTree(folder);
  for (const [path, text] of [own, ...cases].flatMap(({ files }) => files)) writeAtomic(join(folder, path), text);
  const file = join(folder, 'packet.md');
  writeAtomic(file, `${index.filter(Boolean).join('\n\n')}\n`);
  return file;
}

/** A packet as the evaluator may see it. */
export interface PacketContents {
  folder: string;
  /** By their paths in the packet. One that is only listed has no text. */
  files: { name: string; text: string | null; onDisk?: string }[];
}

export function readPacket(folder: string, listed: SkillFile[]): PacketContents {
  const textOf = (file: string): string | null => decodeText(readFileSync(file));
  const copies = walkFiles(folder).map(({ path }) => ({ name: relativePath(folder, path), text: textOf(path) }));
  const copied = new Set(copies.map(({ name }) => name));
  const others = listed
    .filter(({ name }) => !copied.has(name))
    .map(({ name, onDisk }) => ({ name, onDisk, text: onDisk ? textOf(onDisk) : null }));
  return { folder, files: [...copies, ...others] };
}

const SCRIPT = /\.(py|sh|bash|rb|[cm]?[jt]s)$/i;

export interface SkillFile {
  /** Its path in the packet. */
  name: string;
  hash: string;
  /** The original, where the evaluator is to read that. The packet lies in the store, and so cannot hold a copy. */
  onDisk?: string;
}

/**
 * The skill's files as they were tested. Of those that were not stored, its Markdown is read from disk, and its scripts
 * too where git ignores the whole skill. The others may be ignored because they are secret.
 */
export function skillFiles({ plugin, skill }: Reviewed, snapshot: Snapshot, pool: Pool): SkillFile[] {
  const own = skill.dir ?? skill.file;
  const whollyUnstored = !pool.holds(snapshot[relativePath(plugin.root, skill.file)]?.hash ?? '');
  const environments = Object.keys(snapshot)
    .filter((path) => basename(path) === 'pyvenv.cfg')
    .map((path) => join(plugin.root, dirname(path)));
  return Object.entries(snapshot).flatMap(([path, { hash }]) => {
    const file = join(plugin.root, path);
    if (!isWithin(own, file) || environments.some((folder) => isWithin(folder, file))) return [];
    const name = `skill/${file === own ? 'SKILL.md' : relativePath(own, file)}`;
    const isShown = /\.md$/i.test(path) || (whollyUnstored && SCRIPT.test(path));
    const fits = (statOf(file)?.size ?? Infinity) <= LARGE_FILE_BYTES;
    const fromDisk = isShown && fits && !pool.holds(hash) && !isPrivateFile(basename(path));
    return [{ name, hash, onDisk: fromDisk ? file : undefined }];
  });
}
