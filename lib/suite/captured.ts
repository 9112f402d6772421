import type { Skill } from '../model/plugin.ts';
import { caseYaml } from './case-yaml.ts';
import { markdown, namePattern } from './starter.ts';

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
    ...(Object.keys(answers).length > 0 ? { answers } : {}),
    ...(turns.length > 0 ? { turns } : {}),
  };
  return { ...files, ...caseYaml(name, hasInputs, ours) };
}
