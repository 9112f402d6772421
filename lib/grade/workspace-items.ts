import { posix } from 'node:path';
import type { StoredFile } from '../model/trial.ts';
import { isPrivateFile } from '../system/secrets.ts';
import { plural } from '../system/text.ts';
import { fit } from './budget.ts';
import { type Evidence, isUsersFile } from './evidence.ts';
import { bytesOf, type EvidenceItem } from './evidence-item.ts';
import { fileItem, outputItems } from './file-items.ts';
import { buildFolderOf, isByproduct, splitGenerated } from './generated.ts';
import { mentions, mentionsFile } from './mentions.ts';

/** Files are read whole up to this size, which takes two calls of the judge and a third that decides. */
const WHOLE_BYTES = 450_000;
/** Larger work must be cut anyway, so it is cut to what one call holds. */
const SAMPLED_BYTES = 180_000;
const BYPRODUCT_BYTES = 40_000;
const OUTSIDE_BYTES = 100_000;
const INPUT_BYTES = 100_000;
/** Inputs that nobody named and the trial never opened are shown only where they are this few. */
const FEW_INPUTS = 30;
/** Of one group of files, no more than this is even opened. */
const OPENED = { files: 1000, bytes: 8_000_000 };
const NAMES_LISTED = 100;

type Show = (file: StoredFile) => Promise<EvidenceItem[]>;

/** Some files as items, and the paths of those that were not even opened. */
interface Group {
  items: EvidenceItem[];
  unopened: string[];
}

const total = (items: EvidenceItem[]): number => items.reduce((sum, item) => sum + bytesOf(item), 0);

export function outputLimit(items: EvidenceItem[]): number {
  return total(items) <= WHOLE_BYTES ? Infinity : SAMPLED_BYTES;
}

/** What the trial made, within the budget. `wanted` is the task and the criteria: what they name comes first. */
export async function outputFileItems(evidence: Evidence, wanted: string): Promise<EvidenceItem[]> {
  const files = evidence.outputFiles();
  const handmade = new Set(splitGenerated(files).written);
  const rank = (file: StoredFile): number => {
    if (!handmade.has(file)) return mentions(wanted, evidence.fromCwd(file.path)) ? 0 : 4;
    if (mentionsFile(wanted, file.path)) return 0;
    if (!isByproduct(file.path)) return 1;
    const folder = buildFolderOf(file.path);
    return folder && (wanted.includes(`${folder}/`) || wanted.includes(`${folder} folder`)) ? 2 : 3;
  };
  const ranked = byRank(files, rank, 5);
  const groups: Group[] = [];
  for (const each of ranked.slice(0, 4)) groups.push(await open(each, (file) => outputItems(file, evidence)));
  const work = groups.slice(0, 3);
  const { generated } = splitGenerated(ranked[4] ?? []);
  const outside = await open(evidence.trial.outside_files ?? [], (file) => outputItems(file, evidence));
  return [
    ...within(work, outputLimit(work.flatMap(({ items }) => items)), 'Other files created or changed'),
    ...within([outside], OUTSIDE_BYTES, 'Other files outside the workspace'),
    ...within(groups.slice(3), BYPRODUCT_BYTES, 'Other build output and logs'),
    ...[...generated].map(([folder, count]) => ({
      label: `Generated folder: ${folder} (${plural(count, 'file')})`,
      text: '',
      cut: 'not shown',
    })),
    ...evidence
      .unreadFolders()
      .map(({ path, unread }) => ({ label: `Folder: ${path}`, path, text: '', cut: `not shown: ${unread}` })),
  ];
}

/** The files that the trial was given and left alone, or deleted. `used` is the text of its steps. */
export async function inputFileItems(evidence: Evidence, wanted: string, used: string): Promise<EvidenceItem[]> {
  const given = evidence.trial.files.filter(
    (file) => (file.change === 'same' || file.change === 'deleted') && isUsersFile(file, evidence.case.workspace),
  );
  const files = splitGenerated(given).written;
  const rank = ({ path }: StoredFile): number => {
    if (isPrivateFile(posix.basename(path))) return 3;
    if (mentionsFile(wanted, path)) return 0;
    if (mentionsFile(used, path)) return 1;
    return files.length <= FEW_INPUTS ? 2 : 3;
  };
  const show: Show = async (file) => {
    const state = file.change === 'same' ? 'unchanged' : 'as it was before it was deleted';
    return [await fileItem(file, `Input file, ${state}: ${file.path}`, evidence)];
  };
  const ranked = byRank(files, rank, 4);
  const groups: Group[] = [];
  for (const each of ranked.slice(0, 3)) groups.push(await open(each, show));
  groups.push({ items: [], unopened: (ranked[3] ?? []).map(({ path }) => path) });
  return within(groups, INPUT_BYTES, 'Other input files').map((item) => ({ ...item, role: 'input' }));
}

function byRank(files: StoredFile[], rank: (file: StoredFile) => number, count: number): StoredFile[][] {
  const ranked = Array.from({ length: count }, (): StoredFile[] => []);
  for (const file of files) ranked[rank(file)]?.push(file);
  return ranked;
}

/** Opens the small files first, so that one huge file cannot keep the others out. */
async function open(files: StoredFile[], show: Show): Promise<Group> {
  const opened = new Map<StoredFile, EvidenceItem[]>();
  let bytes = 0;
  for (const file of files.toSorted((a, b) => a.size - b.size).slice(0, OPENED.files)) {
    if (bytes > OPENED.bytes) break;
    const items = await show(file);
    opened.set(file, items);
    bytes += total(items);
  }
  return {
    items: files.flatMap((file) => opened.get(file) ?? []),
    unopened: files.filter((file) => !opened.has(file)).map(({ path }) => path),
  };
}

/** Each group takes what the ones before it left, but never over three quarters of it while another has need. */
function within(groups: Group[], limitBytes: number, restLabel: string): EvidenceItem[] {
  const missing = groups.flatMap(({ unopened }) => unopened);
  let left = limitBytes;
  const items = groups.flatMap((group, index) => {
    const reserved = Math.min(limitBytes / 4, total(groups.slice(index + 1).flatMap((later) => later.items)));
    const { shown, dropped } = fit(group.items, left - reserved);
    left -= total(shown);
    missing.unshift(...dropped.map(({ path, label }) => path ?? label));
    return shown;
  });
  if (missing.length === 0) return items;
  const listed = missing.length > NAMES_LISTED ? `, and only ${NAMES_LISTED} are listed` : '';
  const cut = `${plural(missing.length, 'file')} not shown${listed}`;
  return [...items, { label: restLabel, text: missing.slice(0, NAMES_LISTED).join('\n'), cut }];
}
