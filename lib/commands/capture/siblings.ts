import { HELD_OUT } from '../../model/case.ts';
import { problem, refuse, UserError } from '../../model/problem.ts';
import { type DraftCase, readDrafts } from '../../suite/drafts.ts';
import { draftedCases, type StarterCase } from '../../suite/starter.ts';
import { checkDrafts } from '../check-drafts.ts';
import type { InputFile } from './files.ts';
import type { Subject } from './subject.ts';

/** What a sibling is compared with, or takes over, so that only its task and data differ. */
export interface Original {
  name: string;
  prompt: string;
  files: InputFile[];
  instructions: InputFile[];
  model?: string;
  tools: string[];
  unwanted?: boolean;
}

type Task = Pick<DraftCase, 'name' | 'prompt' | 'files'>;

const texts = (files: InputFile[]): Task['files'] =>
  Object.fromEntries(files.map(({ path, content }) => [path, content.toString()]));

/** Drafts of other tasks that should show the same fault. `improve` learns from the original, and is tested on these. */
export async function siblingsOf(
  file: string,
  original: Original,
  { plugin, skill, how }: Subject,
): Promise<StarterCase[]> {
  if (!skill) refuse('SKILL_UNKNOWN', null, 'Siblings are cases of one skill.', 'Name it with --skill.');
  const drafts = readDrafts(file);
  if (drafts.probes.length > 0) refuse('USAGE', drafts.placeOf('probes'), 'Siblings are cases.', 'Remove the probes.');
  const tasks = [{ ...original, files: texts(original.files) }, ...drafts.cases];
  const twins = drafts.cases.flatMap((each, index) => {
    const twin = tasks.slice(0, index + 1).find((other) => repeats(each, other));
    const message = `${each.name} has the same data as ${twin?.name}, so it could not show that a fix holds elsewhere.`;
    return twin
      ? problem('DRAFT_IS_TWIN', drafts.placeOf('cases', index), message, 'Give it another task and other data.')
      : [];
  });
  if (twins.length > 0) throw new UserError(...twins);
  await checkDrafts(skill.file, drafts);
  const cases = drafts.cases.map((each) => ({
    ...each,
    kind: original.unwanted ? 'control' : each.kind,
    tools: [...original.tools, ...each.tools],
    files: { ...texts(original.instructions), ...each.files },
  }));
  // A skill that the model did not choose then is called by its command, or a sibling could fail for not choosing it.
  const called = { ...skill, hidden: skill.hidden || how !== 'chosen' };
  const header = { description: `A sibling of ${original.name}.`, model: original.model, tags: [HELD_OUT] };
  return draftedCases(plugin, called, cases, header);
}

/** A case's data is its files, or else its prompt. */
function repeats(one: Task, other: Task): boolean {
  const plain = (text: string): string =>
    text
      .toLowerCase()
      .replace(/[\s.?!]+/g, ' ')
      .trim();
  const known = [other.prompt, ...Object.values(other.files)].map(plain);
  const files = Object.values(one.files);
  return (files.length > 0 ? files : [one.prompt]).every((text) => known.includes(plain(text)));
}
