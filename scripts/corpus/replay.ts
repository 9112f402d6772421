import { dirname, join } from 'node:path';
import { promptOf } from '../../lib/model/case.ts';
import { leadingCommand } from '../../lib/model/plugin.ts';
import type { ModelScript } from '../../lib/runs/model-script.ts';
import { loadSuites } from '../../lib/suite/load.ts';
import { copyTree } from '../../lib/system/files.ts';
import { Targets } from '../../lib/target/locate.ts';
import { quotesIn, type Recording, readRecordings } from './recordings.ts';

type Steps = ModelScript['agent'][number]['steps'];

/** The recorded files are written again through the real Bash tool, which an agent's own tool list may lack. */
function stepsOf({ artifacts, reply }: Recording): Steps {
  const writes = artifacts.map(({ path, content }) => {
    const file = join('..', path);
    const command = `mkdir -p '${dirname(file)}' && cat > '${file}' <<'END_OF_RECORDED_FILE'\n${content.replace(/\n?$/, '\n')}END_OF_RECORDED_FILE`;
    return { tool: 'Bash', input: { command } };
  });
  return [...writes, { say: reply }];
}

/** A model script that gives each test of a marketplace its recorded reply, files and verdicts. */
function replayScript(root: string, recordings: Recording[]): ModelScript {
  const { cases } = loadSuites([root], new Targets());
  const script: ModelScript = { agent: [], judge: [] };
  for (const each of cases) {
    const recording = recordings.find(({ id }) => id === each.id);
    if (!recording) throw new Error(`${each.id} has no recording.`);
    const prompt = promptOf(each);
    const pieces = (leadingCommand(prompt)?.rest ?? prompt).trim().split('{workspace}');
    const others = cases.filter((other) => other !== each).map(promptOf);
    const telling = pieces
      .flatMap((piece) => piece.split('\n'))
      .find((line) => line.trim() && !others.some((other) => other.includes(line)));
    if (!telling) throw new Error(`No line tells the prompt of ${each.id} from the others.`);
    script.agent.push({ prompt: telling, steps: stepsOf(recording) });
    // The longest criterion first, since a rule matches any criterion that holds its text.
    const rows = each.graders
      .map(({ text }, index) => ({ text, row: recording.rows[index] }))
      .sort((a, b) => b.text.length - a.text.length);
    for (const { text, row } of rows) {
      if (row?.result !== 'PASS' && row?.result !== 'PARTIAL' && row?.result !== 'FAIL') continue;
      script.judge.push({
        task: telling,
        criterion: text,
        result: row.result,
        explanation: row.evidence,
        quotes: quotesIn(row.evidence),
      });
    }
  }
  return script;
}

/** Copies the recorded marketplace into a folder, and gives the script that replays it there. */
export function stageReplay(
  corpus: string,
  folder: string,
): { cwd: string; script: ModelScript; recordings: Recording[] } {
  const cwd = join(folder, 'turtlestack');
  copyTree(join(corpus, 'turtlestack'), cwd);
  const recordings = readRecordings(cwd);
  return { cwd, script: replayScript(cwd, recordings), recordings };
}
