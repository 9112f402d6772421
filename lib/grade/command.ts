import { existsSync, mkdirSync, symlinkSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { type CommandGrader, type Verdict, verdictOf } from '../model/grader.ts';
import { describeRestrictions } from '../model/reason.ts';
import { removeTree } from '../system/files.ts';
import { runProcess } from '../system/process.ts';
import { excerpt } from '../system/text.ts';
import { plainEnvironment } from '../workspace/environment.ts';
import { answerMessages, wholeAnswer } from './answer.ts';
import { type Evidence, type GradeContext, unreadMessage, whyUnread } from './evidence.ts';
import { taskOf } from './judge-prompt.ts';
import { mentionsFile } from './mentions.ts';
import { runSandboxed, type SandboxedResult } from './sandbox.ts';
import { cutsIn } from './unseen.ts';

/** A shell's exit codes for a command that it may not run, and for one that it cannot find. */
const NOT_STARTED = [126, 127];

/** Lays the stored workspace out again. Links come last, so that nothing is written through one. */
function restore(evidence: Evidence, root: string): void {
  const files = evidence.trial.files.filter((file) => file.change !== 'deleted' && !whyUnread(file));
  mkdirSync(join(root, evidence.trial.cwd), { recursive: true });
  for (const file of files.toSorted((a, b) => Number(a.type === 'link') - Number(b.type === 'link'))) {
    const path = join(root, file.path);
    mkdirSync(file.type === 'folder' ? path : dirname(path), { recursive: true });
    if (file.type === 'link') symlinkSync(file.hash.replace(evidence.trial.workspace, root), path);
    else if (file.type !== 'folder')
      writeFileSync(path, evidence.content(file), { mode: file.type === 'executable' ? 0o755 : 0o644 });
  }
}

export async function gradeCommand(
  { run, timeoutSeconds, builtIn }: CommandGrader,
  evidence: Evidence,
  context: GradeContext,
): Promise<Verdict> {
  const unread = evidence.trial.files.filter((file) => file.change !== 'deleted' && whyUnread(file));
  const messages = await answerMessages(evidence);
  const folder = context.newFolder();
  try {
    const root = join(folder, 'workspace');
    restore(evidence, root);
    const own = { CASE_DIR: dirname(evidence.case.file), LAST_MESSAGE_FILE: join(folder, 'last-message.txt') };
    writeFileSync(own.LAST_MESSAGE_FILE, evidence.lastMessage);
    const options = {
      cwd: join(root, evidence.trial.cwd),
      env: { ...plainEnvironment(context.callerEnv, folder), ...context.isolation.variables, ...own },
      input: wholeAnswer(messages),
      timeoutMs: timeoutSeconds * 1000,
      signal: context.signal,
    };
    const result: SandboxedResult = await (context.isolation.sandbox && !builtIn
      ? runSandboxed(run, options, folder, evidence, context)
      : runProcess('bash', ['-c', run], options));
    const { code, cause, stdout, stderr, refused = [] } = result;
    const output = `${stdout}\n${stderr}`;
    // By the ellipsis, the end of a secret that was cut here is known for one.
    const said = excerpt(output.length > 600 ? `…${output.slice(-600)}` : output, 400);
    if (refused.length > 0 && (code !== 0 || cause))
      return { result: 'error', explanation: `${describeRestrictions(refused)} The command said: ${said}` };
    if (cause === 'timeout')
      return { result: 'error', explanation: `The command had not finished after ${timeoutSeconds} s.` };
    if (cause) return { result: 'error', explanation: `The command was ${cause}. ${said}` };
    const needed = unread.find(({ path }) => mentionsFile(`${run}\n${stderr}`, path));
    if (needed) return { result: 'error', explanation: unreadMessage(needed) };
    const exited = `It exited with ${code}${said ? `: ${said}` : '.'}`;
    if (code !== 0 && isBroken(run, code, stderr, evidence))
      return { result: 'error', explanation: `The command could not be run. ${exited}` };
    const hint =
      code !== 0 && messages.length > 1
        ? ` Its stdin held ${messages.length} messages; $LAST_MESSAGE_FILE holds the last alone.`
        : '';
    const left = unread.map((file) => ({ label: file.path, text: '', cut: `not in the copy: ${whyUnread(file)}` }));
    return { ...verdictOf(code === 0, exited + hint), ...cutsIn(left) };
  } finally {
    removeTree(folder);
  }
}

/** Whether a command failed for want of its own script or program, which says nothing about the trial. */
function isBroken(run: string, code: number | null, stderr: string, { case: testCase }: Evidence): boolean {
  // An interpreter has exit codes of its own for a script that it cannot open.
  const ownFiles = [...run.matchAll(/\$\{?CASE_DIR\}?"?(\/[^\s"';|&)<>]+)/g)].map(([, path = '']) => path);
  if (ownFiles.some((path) => !existsSync(dirname(testCase.file) + path) && mentionsFile(stderr, path))) return true;
  // A script that the task asked for, and that the trial did not make or left unrunnable, is the trial's failure.
  const script = /: (\.\/[^:\n]+): [^:\n]+\n?$/.exec(stderr)?.[1];
  return NOT_STARTED.includes(code ?? 0) && !(script && mentionsFile(taskOf(testCase), script));
}
