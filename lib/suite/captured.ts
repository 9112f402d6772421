import { stringify } from 'yaml';
import type { Skill } from '../model/plugin.ts';
import { markdown, namePattern } from './starter.ts';

export const INPUTS_FOLDER = 'files';
const SCRIPT = 'stage.sh';
const STAGE = `#!/bin/bash
# For \`claude plugin eval --scaffold\`. Skill Lab copies the folder itself, and does not run this.
cp -R "$(dirname "$0")/${INPUTS_FOLDER}/." .
`;

/** A case made from a conversation. */
export interface CapturedCase {
  name: string;
  prompt: string;
  turns: string[];
  answers: Record<string, string>;
  expect: string[];
  /** Whether the judge needs the steps as well as the last reply. */
  judgesWork: boolean;
  /** The skill that the model must choose, or must leave alone. */
  choice: { skill: Skill; wanted: boolean } | null;
  hasInputs: boolean;
  /** The frontmatter of prompt.md. */
  header: Record<string, unknown>;
}

/** Its files in the format of `claude plugin eval`, by their paths in its folder. The inputs are not among them. */
export function capturedFiles(captured: CapturedCase): Record<string, string> {
  const { name, turns, answers, expect, choice, hasInputs } = captured;
  const judged = { type: 'llm', ...(captured.judgesWork ? { focus: 'trace' } : {}) };
  const files: Record<string, string> = { 'prompt.md': markdown(captured.header, captured.prompt) };
  for (const [index, text] of expect.entries())
    files[`graders/expected${expect.length > 1 ? `-${index + 1}` : ''}.md`] = markdown(judged, text);
  if (choice) {
    const call = { type: 'tool_used', tool: 'Skill', input_match: `"skill":"/?([^"]*:)?${namePattern(choice.skill)}"` };
    if (choice.wanted) files['graders/fires.md'] = markdown(call);
    else files['graders/stays-quiet.md'] = markdown({ ...call, min: 0, max: 0, arm: 'both' });
  }
  const ours = {
    ...(hasInputs ? { files: INPUTS_FOLDER } : {}),
    ...(Object.keys(answers).length > 0 ? { answers } : {}),
    ...(turns.length > 0 ? { turns } : {}),
  };
  if (hasInputs) files[SCRIPT] = STAGE;
  const context = hasInputs ? { context: { scaffold_script: SCRIPT } } : {};
  if (Object.keys(ours).length > 0)
    files['case.yaml'] = stringify({ schema_version: '1.1', name, ...context, skill_lab: ours }, { lineWidth: 0 });
  return files;
}
