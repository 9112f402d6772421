import { dirname, relative, sep } from 'node:path';
import type { GroupResult } from '../../model/model-group.ts';
import { groupResultOf } from '../../report/models/table.ts';
import { HTML_REPORT, type RunFolder } from '../../store/store.ts';
import { writeAtomic } from '../../system/files.ts';
import { absolute, realPath } from '../../system/paths.ts';
import type { ReportCopies } from '../outputs.ts';

export interface FinishedGroup {
  result: GroupResult;
  folder: RunFolder;
}

export function isComplete(folder: RunFolder): boolean {
  return (folder.isGroup() ? folder.members() : [folder]).every((run) => run.tryScorecard()?.complete);
}

/** The table is made from the models' scorecards whenever it is needed, so it cannot disagree with them. */
export function readGroup(folder: RunFolder): GroupResult {
  const record = folder.group();
  const models = record.models.map((each) => ({ ...each, scorecard: folder.store().findRun(each.run_id).scorecard() }));
  return groupResultOf(record, models);
}

/** Reads a group, and writes its page. */
export async function finishedGroup(folder: RunFolder): Promise<FinishedGroup> {
  const finished = { result: readGroup(folder), folder };
  await writePage(folder.path(HTML_REPORT), finished);
  return finished;
}

export async function writeGroupCopies(
  { junit, markdown, report }: ReportCopies,
  finished: FinishedGroup,
): Promise<void> {
  const { result } = finished;
  if (report) await writePage(report, finished);
  if (junit) writeAtomic(junit, (await import('../../report/junit.ts')).renderGroupJunit(result));
  if (markdown) writeAtomic(markdown, (await import('../../report/models/markdown.ts')).renderGroupMarkdown(result));
}

/** It links to each model's own page, in the store. */
async function writePage(file: string, { result, folder }: FinishedGroup): Promise<void> {
  const { renderGroupPage } = await import('../../report/models/page.tsx');
  const toRuns = relative(realPath(dirname(absolute(file))), dirname(folder.dir)).split(sep);
  const linkTo = (runId: string): string =>
    [...toRuns, runId, HTML_REPORT].filter(Boolean).map(encodeURIComponent).join('/');
  writeAtomic(file, renderGroupPage(result, linkTo));
}
