import { posix } from 'node:path';
import { type SelectionGrader, type SkillFileGrader, type Verdict, verdictOf } from '../model/grader.ts';
import { type ToolCall, toolCalls } from '../model/transcript.ts';
import { anyFired } from '../model/trial.ts';
import { MAX_FILE_BYTES } from '../system/text.ts';
import type { Blinding } from './blinding.ts';
import type { Evidence } from './evidence.ts';
import type { EvidenceItem } from './evidence-item.ts';
import { mentions } from './mentions.ts';

/** A shorter line turns up anywhere by chance. */
const TELLING_LINE = /\S.{10,}\S/g;

export function gradeSelection({ expect, skills }: SelectionGrader, { trial, case: testCase }: Evidence): Verdict {
  const fired = anyFired(trial.skills, skills, testCase.action.kind === 'probe');
  const chosen = [...new Set(trial.skills.map(({ name }) => name))].join(', ');
  return verdictOf(fired === (expect === 'fire'), chosen ? `It chose ${chosen}.` : 'It chose no skill.');
}

/** A wildcard, a search or a script shows a file without naming it, so this also goes by what the calls returned. */
export async function gradeSkillFile({ path, read }: SkillFileGrader, evidence: Evidence): Promise<Verdict> {
  const { pool, trial } = evidence;
  const hash = trial.snapshot && pool.getSnapshot(trial.snapshot)?.[path]?.hash;
  const all = evidence.targetText();
  // A file that git ignores, or that is large, is in the snapshot and not in the pool.
  const content = hash ? pool.startOf(hash, MAX_FILE_BYTES) : undefined;
  const lines = (content?.toString().match(TELLING_LINE) ?? []).filter(
    (line) => all.indexOf(line) === all.lastIndexOf(line),
  );
  const calls = toolCalls(await evidence.transcript());
  const seenIn = (some: ToolCall[]): number =>
    lines.filter((line) => some.some(({ output }) => output.includes(line))).length;
  const naming = calls.filter(
    ({ role, input }) => role !== 'write' && mentions(JSON.stringify(input), posix.basename(path)),
  );
  const opened = naming.some(
    (call) =>
      call.name === 'Read' &&
      call.outcome === 'ok' &&
      call.path?.endsWith(`/${path}`) &&
      !call.path.startsWith(trial.workspace),
  );
  if (opened || seenIn(naming) > 0 || seenIn(calls) > lines.length / 2) return verdictOf(read, `It read ${path}.`);
  const couldHave = lines.length === 0 ? naming.length > 0 : seenIn(calls) > 0;
  if (couldHave || content === null || evidence.case.target?.skills.some(({ readsUnseen }) => readsUnseen))
    return { result: 'error', explanation: `The record does not settle whether it read ${path}.` };
  return verdictOf(!read, `It did not read ${path}.`);
}

/** For a criterion that is about this among other things. */
export async function skillUseItems(evidence: Evidence, blinding: Blinding): Promise<EvidenceItem[]> {
  const loaded = new Set(evidence.trial.skills.filter((use) => use.loaded).map(({ name }) => name));
  const reads = blinding
    .reads(await evidence.transcript())
    .map(({ name, input }) => `${name} ${JSON.stringify(input)}`);
  return [
    { label: `Skills that loaded: ${[...loaded].join(', ') || 'none'}`, text: '' },
    { label: `Calls that reached the files of a skill${reads.length > 0 ? '' : ': none'}`, text: reads.join('\n') },
  ];
}
