import { readFileSync } from 'node:fs';
import { walkFiles } from '../../system/files.ts';
import { relativePath } from '../../system/paths.ts';
import { decodeText } from '../../system/text.ts';
import type { SkillFile } from './skill-files.ts';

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
