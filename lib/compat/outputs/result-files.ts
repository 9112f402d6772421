import { basename, dirname, join } from 'node:path';
import { Evidence } from '../../grade/evidence.ts';
import { splitGenerated } from '../../grade/generated.ts';
import { isHookTest } from '../../model/actions.ts';
import type { Case } from '../../model/case.ts';
import type { CaseResult } from '../../model/case-result.ts';
import { messageOf, type Problem, problem } from '../../model/problem.ts';
import { measuredTrials } from '../../score/case-result.ts';
import type { Pool } from '../../store/pool.ts';
import { writeAtomic } from '../../system/files.ts';
import { isFile } from '../../system/paths.ts';
import { decodeText, readText } from '../../system/text.ts';
import { type Artifact, renderHookResult, renderRubricResult } from './result-md.ts';

/** Documents and pictures, which a reader of `result.md` will want to open. */
const COPIED = /\.(pdf|png|jpe?g|gif|webp|docx|xlsx|pptx|odt|ods|odp|epub|zip|mp3|mp4|wav)$/i;

/** Writes a case's `result.md`. A case that was not measured leaves the earlier file as it is. */
export function writeResultFile(testCase: Case, result: CaseResult, pool: Pool): Problem | null {
  const trials = measuredTrials(result.arms.with).sort((a, b) => (a.score ?? 0) - (b.score ?? 0));
  const shown = trials[(trials.length - 1) >> 1];
  const trial = shown?.id && testCase.resultFile && result.verdict ? pool.getTrial(shown.id) : null;
  if (!testCase.resultFile || !shown || !trial) return null;
  const evidence = new Evidence(testCase, trial, pool);
  const input = { case: testCase, result, trial: shown, reply: trial.replies.join('\n\n'), artifacts: [] };
  try {
    const text = isHookTest(testCase.action.kind)
      ? renderHookResult(input, trial.hook ? [trial.hook] : (trial.wiring?.runs ?? []))
      : renderRubricResult({ ...input, artifacts: collectArtifacts(evidence, testCase.resultFile) });
    writeAtomic(testCase.resultFile, text);
    return null;
  } catch (error) {
    return problem(
      'RESULT_UNWRITABLE',
      { file: testCase.resultFile },
      `The result could not be written: ${messageOf(error)}.`,
      'The scorecard has it all.',
    );
  }
}

/** Binary files are copied beside the result, but never over a file that an earlier result did not put there. */
function collectArtifacts(evidence: Evidence, resultFile: string): Artifact[] {
  const earlier = isFile(resultFile) ? (/^\*\*Output files:\*\*.*/m.exec(readText(resultFile))?.[0] ?? '') : '';
  const taken = new Set<string>();
  const files = splitGenerated(evidence.outputFiles()).written.filter(
    ({ change, type }) => change !== 'deleted' && type !== 'link',
  );
  return files.map((file) => {
    const content = evidence.content(file);
    const { path, size } = file;
    if (!COPIED.test(path)) return { path, size, text: decodeText(content) };
    const isFree = (name: string): boolean =>
      !taken.has(name) &&
      (!isFile(join(dirname(resultFile), name)) || earlier.includes(`/${encodeURIComponent(name)})`));
    const copy = [basename(path), path.replaceAll('/', '-')].find(isFree);
    if (copy) {
      taken.add(copy);
      writeAtomic(join(dirname(resultFile), copy), content);
    }
    return { path, size, text: null, copy };
  });
}
