import { awaitedQuestion } from '../llm/plain-questions.ts';
import { isOutput } from '../grade/evidence.ts';
import { isHookTest } from '../model/actions.ts';
import type { WorkspaceSpec } from '../model/case.ts';
import { UserError } from '../model/problem.ts';
import { failure, type StoredFile, type TrialRecord } from '../model/trial.ts';
import { discardTree } from '../system/files.ts';
import { capture, withChanges } from '../workspace/capture.ts';
import type { Job, Performed, RunContext } from './lab.ts';
import { converse } from '../hosts/claude/conversation.ts';
import { callHook, hookEnvironment } from '../workspace/hook-call.ts';
import { redactRecord } from './redaction.ts';
import { fillWorkspace, newWorkspace, type Workspace } from '../workspace/workspace.ts';

/** Makes one attempt at a trial: a fresh workspace, the case's action, and all that it left behind. */
export async function attemptTrial(job: Job, context: RunContext): Promise<TrialRecord> {
  const { action, workspace: spec } = job.planned.case;
  const workspace = newWorkspace(spec, context);
  const startedAt = new Date();
  let performed: Performed;
  let files: StoredFile[] = [];
  let durationMs = 0;
  try {
    await fillWorkspace(
      workspace,
      spec,
      context,
      isHookTest(action.kind) ? hookEnvironment(workspace, action.kind === 'hook-call') : {},
    );
    const before = capture(workspace, context);
    const start = performance.now();
    performed = await perform(job, workspace, context);
    durationMs = Math.round(performance.now() - start);
    files = withChanges(before, capture(workspace, context));
    if (action.kind === 'conversation' || action.kind === 'probe')
      performed = { ...performed, ...waitingOn(performed, files, spec) };
  } catch (error) {
    if (!(error instanceof UserError)) throw error;
    performed = {
      failure: failure(context.signal.aborted ? 'not-run' : 'setup', error.message),
    };
  } finally {
    discardTree(workspace.folder);
    if (!context.options.keepWorkspace) discardTree(workspace.root);
  }
  const record: TrialRecord = {
    format_version: 1,
    harness: 2,
    run_id: context.runId,
    repeat: job.repeat,
    started_at: startedAt.toISOString(),
    duration_ms: durationMs,
    cost_usd: 0,
    tokens: 0,
    turns: 0,
    failure: null,
    ending: 'completed',
    question: null,
    answers: [],
    replies: [],
    skills: [],
    agents: [],
    denials: [],
    escapes: [],
    hook: null,
    hooks_run: [],
    stream: null,
    workspace: workspace.root,
    cwd: workspace.cwdName,
    files,
    snapshot: job.arm.plugin && context.stagedOf(job.arm.plugin).id,
    opened: [],
    ...performed,
  };
  return redactRecord(record, context.redactor);
}

async function perform(job: Job, workspace: Workspace, context: RunContext): Promise<Performed> {
  const { action } = job.planned.case;
  if (action.kind === 'hook-call') return callHook(job, action, workspace, context);
  if (action.kind === 'wired-hook') return (await import('../hosts/claude/wired-hook.ts')).wireHook(job, action, workspace, context);
  return (await converse(job, action, workspace, context)).performed;
}

/** A trial that changed no file, and whose last reply is only a new question, was waiting for an answer. */
function waitingOn({ ending, replies, answers }: Performed, files: StoredFile[], spec: WorkspaceSpec): Performed {
  if (ending !== 'completed' || files.some((file) => isOutput(file, spec))) return {};
  const question = awaitedQuestion(replies?.at(-1) ?? '', answers ?? []);
  return question ? { ending: 'question', question } : {};
}
