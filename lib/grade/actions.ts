import { fileAccess } from '../claude/guard.ts';
import { type ToolCall, toolCalls } from '../model/transcript.ts';
import { isWithin } from '../system/paths.ts';
import type { Evidence } from './evidence.ts';

/**
 * What a trial did, for criteria such as "runs the tests". Loading a skill and reading its files are left out, since
 * they would tell the judge the arm. So is the content of files: what a trial only read is not its work.
 */
export async function actionExhibits(evidence: Evidence): Promise<{ label: string; text: string }[]> {
  const { workspace } = evidence.trial;
  return toolCalls(await evidence.transcript()).flatMap((call) => {
    const access = fileAccess(call.name, call.input, workspace);
    if (call.name === 'Skill' || (access && !access.writes && !isWithin(workspace, access.path))) return [];
    const input = access?.writes ? { file_path: access.path } : call.input;
    const text = [JSON.stringify(input), ...resultOf(call)].join('\n').replaceAll(`${workspace}/`, '');
    return [{ label: `Action: ${call.name}, outcome: ${call.outcome}`, text }];
  });
}

function resultOf({ name, output }: ToolCall): string[] {
  return name === 'Bash' && output ? [`The command printed:\n${output}`] : [];
}
