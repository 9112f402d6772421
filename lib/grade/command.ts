import { mkdirSync, symlinkSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { plainEnvironment } from '../claude/environment.ts';
import { type CommandGrader, type Verdict, verdictOf } from '../model/grader.ts';
import { removeTree } from '../system/files.ts';
import { runProcess } from '../system/process.ts';
import { excerpt } from '../system/text.ts';
import type { Evidence, GradeContext } from './evidence.ts';

/** Lays the stored workspace out again. Links come last, so that nothing is written through one. */
function restore(evidence: Evidence, root: string): void {
  const files = evidence.trial.files.filter(({ change }) => change !== 'deleted');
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
  { run, timeoutSeconds }: CommandGrader,
  evidence: Evidence,
  context: GradeContext,
): Promise<Verdict> {
  const folder = context.newFolder();
  try {
    const root = join(folder, 'workspace');
    restore(evidence, root);
    const { code, cause, stdout, stderr } = await runProcess('bash', ['-c', run], {
      cwd: join(root, evidence.trial.cwd),
      env: { ...plainEnvironment(folder), ...context.env, CASE_DIR: dirname(evidence.case.file) },
      input: evidence.reply,
      timeoutMs: timeoutSeconds * 1000,
      signal: context.signal,
    });
    const said = excerpt(context.redact(`${stdout}\n${stderr}`).slice(-600), 400);
    if (cause === 'timeout')
      return { result: 'error', explanation: `The command had not finished after ${timeoutSeconds} s.` };
    if (cause) return { result: 'error', explanation: `The command was ${cause}. ${said}` };
    return verdictOf(code === 0, `It exited with ${code}${said ? `: ${said}` : '.'}`);
  } finally {
    removeTree(folder);
  }
}
