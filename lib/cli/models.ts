import { renderGroup } from '../report/models/terminal.ts';
import { type FinishedGroup, writeGroupCopies } from '../runs/models/stored.ts';
import type { ReportCopies } from '../runs/outputs.ts';
import { displayPath } from '../system/paths.ts';
import { exitCodeOf, worstExitCode } from './exit-code.ts';
import { deliver, type JsonFlag } from './json-flag.ts';
import { terminalOf } from './output.ts';

/** Prints the result of a run on several models, writes the copies that the flags ask for, and gives its exit code. */
export async function deliverGroup(
  finished: FinishedGroup,
  json: JsonFlag,
  flags: ReportCopies & { verbose?: boolean },
): Promise<number> {
  const { result, folder } = finished;
  deliver(json, result, () => renderGroup(result, displayPath(folder.dir), terminalOf('stdout'), flags.verbose));
  await writeGroupCopies(flags, finished);
  return worstExitCode(result.models.map(({ scorecard }) => exitCodeOf(scorecard)));
}
