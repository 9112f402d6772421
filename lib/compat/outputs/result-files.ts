import { lstatSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { messagesByRequest, wholeAnswer } from '../../grade/answer.ts';
import { Evidence, whyUnread } from '../../grade/evidence.ts';
import { splitGenerated } from '../../grade/generated.ts';
import { isHookTest } from '../../model/actions.ts';
import type { Case } from '../../model/case.ts';
import type { CaseResult } from '../../model/case-result.ts';
import { messageOf, type Problem, problem } from '../../model/problem.ts';
import { measuredTrials } from '../../score/case-result.ts';
import type { Pool } from '../../store/pool.ts';
import { readStart, writeAtomic } from '../../system/files.ts';
import { isFile, realPath } from '../../system/paths.ts';
import { decodeStart } from '../../system/text.ts';
import { leadsOutOfSuite } from '../../target/bounds.ts';
import { type Artifact, renderHookResult, renderRubricResult } from './result-md.ts';

/** Documents and pictures, which a reader of `result.md` will want to open. */
const COPIED = /\.(pdf|png|jpe?g|gif|webp|docx|xlsx|pptx|odt|ods|odp|epub|zip|mp3|mp4|wav)$/i;
/** How much of one file, and of all of them together, is shown. */
const FILE_BYTES = 100_000;
const ALL_FILES_BYTES = 500_000;

/** Writes a case's `result.md`. A case that was not measured leaves the earlier file as it is. */
export async function writeResultFile(testCase: Case, result: CaseResult, pool: Pool): Promise<Problem | null> {
  const { resultFile: file, action, target } = testCase;
  const trials = measuredTrials(result.arms.with).sort((a, b) => (a.score ?? 0) - (b.score ?? 0));
  const shown = trials[(trials.length - 1) >> 1];
  const trial = shown?.id && file && result.verdict ? pool.getTrial(shown.id) : null;
  if (!file || !shown || !trial) return null;
  const unwritten = (cause: string, fix: string): Problem =>
    problem('RESULT_UNWRITABLE', { file }, `The result could not be written: ${cause}.`, fix);
  if (leadsOutOfSuite(dirname(file), target)(file))
    return unwritten(`this is a link to ${realPath(file)}, outside the repository or plugin`, 'Remove the link.');
  const evidence = new Evidence(testCase, trial, pool);
  const input = { case: testCase, result, trial: shown, reply: '', artifacts: [] };
  try {
    const text = isHookTest(action.kind)
      ? renderHookResult(input, trial.hook ? [trial.hook] : (trial.wiring?.runs ?? []))
      : renderRubricResult({
          ...input,
          reply: wholeAnswer((await messagesByRequest(evidence)).flat()),
          artifacts: collectArtifacts(evidence, file),
        });
    writeAtomic(file, text);
    return null;
  } catch (error) {
    return unwritten(messageOf(error), 'The scorecard has it all.');
  }
}

/** The line of an earlier result that links its copies. Below the first section, a model may have written such a line. */
function earlierCopies(resultFile: string): string {
  const [top = ''] = isFile(resultFile) ? readStart(resultFile, FILE_BYTES).toString().split('\n## ') : [];
  return /^\*\*Output files:\*\*.*/m.exec(top)?.[0] ?? '';
}

/** Binary files are copied beside the result, but never over a file that an earlier result did not put there. */
function collectArtifacts(evidence: Evidence, resultFile: string): Artifact[] {
  const earlier = earlierCopies(resultFile);
  const taken = new Set<string>();
  const isFree = (name: string): boolean => {
    const existing = lstatSync(join(dirname(resultFile), name), { throwIfNoEntry: false });
    return !taken.has(name) && (!existing || (existing.isFile() && earlier.includes(`/${encodeURIComponent(name)})`)));
  };
  const files = splitGenerated(evidence.outputFiles()).written.filter(
    ({ change, type }) => change !== 'deleted' && type !== 'link',
  );
  let room = ALL_FILES_BYTES;
  return files.map((file): Artifact => {
    const { path, size } = file;
    if (whyUnread(file)) return { path, size, text: '', isCut: true };
    if (!COPIED.test(path)) {
      const limit = Math.min(FILE_BYTES, room);
      const start = evidence.pool.startOf(file.hash, limit) ?? Buffer.alloc(0);
      const text = decodeStart(start);
      if (text !== null) room -= start.length;
      return { path, size, text, isCut: size > limit };
    }
    const copy = [basename(path), path.replaceAll('/', '-')].find(isFree);
    if (copy) {
      taken.add(copy);
      writeAtomic(join(dirname(resultFile), copy), evidence.content(file));
    }
    return { path, size, text: null, copy };
  });
}
