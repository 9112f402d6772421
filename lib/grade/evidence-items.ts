import type { Source } from '../model/grader.ts';
import { Blinding } from './blinding.ts';
import { fit, limitPictures } from './budget.ts';
import { answeredQuestions, openQuestion, traceItems, workItems } from './conversation-items.ts';
import type { Evidence } from './evidence.ts';
import type { EvidenceItem } from './evidence-item.ts';
import { fileItem } from './file-items.ts';
import { taskOf } from './judge-prompt.ts';
import { mockCallLines } from './mock-calls.ts';
import { skillUseItems } from './selection.ts';
import { inputFileItems, outputFileItems, outputLimit } from './workspace-items.ts';

const OUTSIDE_INPUT_BYTES = 40_000;

/** A trace with the use of skills taken out would fail such a criterion falsely, so it gets a trace of its own. */
export function asksAboutSkill(source: Source, criterion: string): boolean {
  return source.source === 'trace' && /\bskills?\b/i.test(criterion);
}

/** The evidence that a source names, as the judge reads it for some criteria. Files have a budget; the transcript has none. */
export async function evidenceItems(
  source: Source,
  evidence: Evidence,
  criteria: string[] = [],
): Promise<EvidenceItem[]> {
  const blinding = new Blinding(evidence, await evidence.stream());
  const facts = 'skillUse' in source ? await skillUseItems(evidence, blinding) : [];
  const items = [...facts, ...(await itemsOf(source, evidence, criteria, blinding))];
  return limitPictures(items.map((item) => ({ ...item, text: blinding.paths(item.text) })));
}

async function itemsOf(
  source: Source,
  evidence: Evidence,
  criteria: string[],
  blinding: Blinding,
): Promise<EvidenceItem[]> {
  const { trial } = evidence;
  const keepSkillUse = 'skillUse' in source || criteria.some((text) => asksAboutSkill(source, text));
  const steps = async () => blinding.steps(await evidence.transcript(), keepSkillUse);
  switch (source.source) {
    case 'output': {
      const work = workItems(await steps(), trial);
      const wanted = [taskOf(evidence.case), ...criteria].join('\n');
      const actions = work.filter(({ label }) => label.startsWith('Action'));
      return [
        ...answeredQuestions(trial),
        ...work.filter(({ role }) => role !== 'input'),
        ...openQuestion(trial),
        ...(await outputFileItems(evidence, wanted)),
        ...(await inputFileItems(evidence, wanted, actions.map(({ text }) => text).join('\n'))),
        ...outsideInputs(work.filter(({ role }) => role === 'input')),
      ];
    }
    case 'last_message':
      return [...answeredQuestions(trial), { label: 'Reply', text: evidence.lastMessage }, ...openQuestion(trial)];
    case 'trace':
      return [...answeredQuestions(trial), ...traceItems(await steps())];
    case 'mock_calls':
      return [{ label: 'Calls of mocked tools, one on each line', text: mockCallLines(evidence) }];
    case 'files':
      return [{ label: 'Paths of the files that were created', text: evidence.createdPaths().join('\n') }];
    case 'file': {
      const file = evidence.file(source.path);
      if (!file) return [{ label: `File ${source.path} does not exist`, text: '' }];
      const items = [await fileItem(file, `File ${source.path}`, evidence)];
      return fit(items, outputLimit(items)).shown;
    }
  }
}

/** What the trial read beyond its workspace, such as a folder of `add_dirs`. */
function outsideInputs(items: EvidenceItem[]): EvidenceItem[] {
  const { shown, dropped } = fit(items, OUTSIDE_INPUT_BYTES);
  return [...shown, ...dropped.map((item) => ({ ...item, text: '', cut: 'not shown: there is no room' }))];
}
