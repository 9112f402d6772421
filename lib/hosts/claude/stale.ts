// A trial's key does not say how it was run. One from the first revision of the harness stands unless it met something
// that is handled differently today, and that is judged from what it stored.

import { closingQuestions } from '../../llm/plain-questions.ts';
import { Interview } from '../../llm/questions.ts';
import type { Case } from '../../model/case.ts';
import { type ToolCall, toolCalls } from '../../model/transcript.ts';
import type { Trial } from '../../model/trial.ts';
import { evidenceObjects } from '../../store/contents.ts';
import type { Circumstances } from '../host.ts';
import { refusedPaths, sandboxError } from '../refusals.ts';
import { questionsIn } from '../tools.ts';
import { type Observer, observeStream } from './observer.ts';

const REDACTED = '[redacted]';
/** Git's words about the sandbox's marker files, and about the configuration that it guards. */
const GIT_TROUBLE =
  /can only add regular files|^(\?\? |\t)(\S*\/)?\.(bash_profile|ripgreprc)$|could not (lock|write) config file/m;
/** These meet the marker files whatever becomes of their output. */
const GIT_LISTS = /\bgit (status|add (-A|--all|\.)(?!\S)|ls-files .*(-o|--others))/;
/** The throw-away home, a plugin's data folder, and saved output. */
const OPENED = /^~\/|\/sl-\w+\/\w+\/home\/|\/plugins\/data\/|\/tool-results\//;

/** Why a stored trial does not stand for one made today; null if it does. */
export function staleReason(trial: Trial, circumstances: Circumstances): string | null {
  if (trial.harness !== undefined) return null;
  const stream = trial.stream ? circumstances.read(trial.stream).toString() : '';
  if (circumstances.hasVariables && wasRedacted(trial, stream, circumstances))
    return 'a stored trial was redacted before it was graded';
  const { case: testCase, grants } = circumstances.planned;
  const observer = observeStream(stream.split('\n'));
  const calls = toolCalls(observer.transcript);
  if (answeredAnOffer(trial, calls)) return 'a stored trial was sent an answer after it had finished';
  if (missedAnAnswer(trial, testCase)) return 'a stored trial was not sent an answer that fits any question';
  if (calls.some((call) => wasRefused(call, grants.rules))) return 'a stored trial was refused ordinary work';
  return sandboxTrouble(trial, observer, testCase.target ? [testCase.target.root] : []);
}

function wasRedacted(trial: Trial, stream: string, { read }: Circumstances): boolean {
  return (
    [stream, ...trial.replies].some((text) => text.includes(REDACTED)) ||
    evidenceObjects({ ...trial, stream: null }).some((hash) => read(hash).includes(REDACTED))
  );
}

function answeredAnOffer({ answers, replies }: Trial, calls: ToolCall[]): boolean {
  const byTool = calls.flatMap(({ name, input }) => (name === 'AskUserQuestion' ? questionsIn(input) : []));
  const inText = answers.map(({ question }) => question).filter((question) => !byTool.includes(question));
  // Nothing was sent after the last reply.
  return replies
    .slice(0, -1)
    .map(closingQuestions)
    .some(({ questions, waiting }) => !waiting && questions.some((question) => inText.includes(question)));
}

function missedAnAnswer({ answers, replies }: Trial, { action }: Case): boolean {
  if (!('answers' in action) || answers.length > 0) return false;
  return replies.some((reply) => new Interview(action.answers).answerReply(reply) !== null);
}

function wasRefused({ name, input, outcome, output }: ToolCall, rules: string[]): boolean {
  if (outcome !== 'denied') return false;
  if (name === 'Bash') return rules.includes('Bash') && output.includes('this use of Bash has not been granted');
  return output.includes('outside the workspace') && OPENED.test(String(input.file_path ?? input.path ?? ''));
}

function sandboxTrouble({ workspace }: Trial, { init, transcript }: Observer, hidden: string[]): string | null {
  if (!init?.sandbox_enabled) return null;
  const commands = toolCalls(transcript).filter(
    ({ name, outcome }) => name === 'Bash' && (outcome === 'ok' || outcome === 'error'),
  );
  if (commands.some(sandboxError)) return 'the sandbox failed in a stored trial';
  // Only macOS has its temporary folders there, and its sandbox makes no marker files.
  const onMac = workspace.startsWith('/private/');
  const metMarkers = ({ input, output }: ToolCall): boolean =>
    GIT_TROUBLE.test(output) ||
    (!onMac && GIT_LISTS.test(String(input.command)) && !output.includes('not a git repository'));
  if (commands.some(metMarkers)) return "the sandbox got in git's way in a stored trial";
  const view = { cwd: workspace, hidden, visible: [workspace] };
  return commands.some(({ output }) => refusedPaths(output, view, onMac ? 'darwin' : 'linux').length > 0)
    ? 'the sandbox refused a stored trial a file'
    : null;
}
