import { type Verdict, verdictOf } from '../model/grader.ts';
import { DECISIONS, type HookCheck, type Wiring } from '../model/hook.ts';
import { type HookRun, hookRuns, started, type ToolCall, toolCalls } from '../model/transcript.ts';
import { excerpt } from '../system/text.ts';
import { blockMessage, hookRuling, type Ruling } from '../target/hook-decision.ts';
import type { Evidence } from './evidence.ts';

const PROMPT_EVENTS = ['UserPromptSubmit', 'UserPromptExpansion'];
const BEFORE_THE_CALL = ['SessionStart', ...PROMPT_EVENTS, 'PreToolUse'];

/** What happened in a wired test. */
interface Session {
  call: ToolCall | undefined;
  hooks: HookRun[];
  /** Null if the model was never called. */
  seen: string | null;
  /** The decision of the target's hooks on the call, whatever our own permissions said. */
  ruling: Ruling;
}

/** `ofFile` is the verdict of a check on a file, which is the same as in a direct test. */
export async function gradeWired(
  check: HookCheck,
  ofFile: Verdict | null,
  wiring: Wiring,
  evidence: Evidence,
): Promise<Verdict> {
  if (wiring.refused) return verdictOf(false, `None of its hooks can run. ${wiring.refused}`);
  const scripted = wiring.asked_model.find((event) => decidedOn(check).includes(event));
  if (scripted) return unknown(`A ${scripted} hook asks a model to decide, and a wired test has no real one.`);
  const transcript = await evidence.transcript();
  const hooks = hookRuns(transcript);
  const seen = wiring.seen && evidence.pool.getObject(wiring.seen).toString();
  const session = { call: toolCalls(transcript)[0], hooks, seen, ruling: rulingOn('PreToolUse', hooks) };
  const verdict = ofFile ?? verdictOn(check, session);
  const hidden = verdict.result === 'fail' && weRefused(session) && dependsOnCall(check, evidence);
  return hidden ? unknown(`No hook stopped the call, but we did: ${ourReason(session, evidence)}`) : verdict;
}

function verdictOn(check: HookCheck, session: Session): Verdict {
  const { call, hooks, seen, ruling } = session;
  switch (check.check) {
    case 'tool-blocked':
      return verdictOf(
        call !== undefined && (call.outcome === 'blocked' || ruling.decision === 'deny'),
        fateOf(session),
      );
    case 'tool-ran':
      return verdictOf(call?.outcome === 'ok' || call?.outcome === 'error', fateOf(session));
    case 'prompt-blocked': {
      const { reason } = rulingOn('UserPromptSubmit', hooks);
      const blocked = seen === null && hooks.some(({ event }) => PROMPT_EVENTS.includes(event));
      return verdictOf(
        blocked,
        seen === null ? 'The model was never called.' : `The prompt reached the model. ${reason}`,
      );
    }
    case 'decision': {
      const { decision, reason } = rulingOn(check.event, hooks);
      return verdictOf(decision === check.decision, `The decision is "${decision}": ${reason}`);
    }
    case 'hook-ran': {
      const runs = hooks.filter(({ event }) => event === check.event);
      const dead = runs.find((run) => !started(run));
      if (dead) return verdictOf(false, `Its command could not be run (exit ${dead.exit}): ${excerpt(dead.stderr)}`);
      const exits = runs.map(({ name, exit }) => `${name} exited with ${exit}.`);
      return verdictOf(runs.length > 0 === check.expected, [...new Set(exits)].join(' ') || neverFired(check.event));
    }
    case 'model-sees': {
      // Where we and a hook both refuse, Claude Code passes on only one reason. Without us it would be the hook's.
      const displaced = hooks.filter(
        (run) => call?.outcome === 'denied' && rulingOn('PreToolUse', [run]).decision === 'deny',
      );
      const found = [seen ?? '', ...displaced.map(blockMessage)].some((text) => text.includes(check.substring));
      const how =
        seen === null ? 'The model was never called.' : `It is in ${found ? 'a' : 'no'} message to the model.`;
      return verdictOf(found === check.expected, how);
    }
    default:
      return unknown('This assertion needs a direct test.');
  }
}

function unknown(explanation: string): Verdict {
  return { result: 'error', explanation };
}

function neverFired(event: string): string {
  return `No ${event} hook fired. Check its event and matcher in hooks/hooks.json, or run \`skill-lab validate\`.`;
}

/** The decision that prevails among an event's hooks. */
function rulingOn(event: string, hooks: HookRun[]): Ruling {
  const rulings = hooks.filter((run) => run.event === event).map((run) => hookRuling(event, run));
  const [first] = rulings.sort((a, b) => DECISIONS.indexOf(a.decision) - DECISIONS.indexOf(b.decision));
  return first ?? { decision: 'none', reason: neverFired(event) };
}

function fateOf({ call, ruling }: Session): string {
  if (!call) return 'The prompt never reached the model, so the call was not made.';
  if (ruling.decision === 'deny') return `A hook blocked the call. ${ruling.reason}`;
  if (call.outcome === 'blocked') return `A hook blocked the call: ${excerpt(call.output)}`;
  if (ruling.decision === 'ask') return 'A hook asked for approval, which `decision: ask` asserts.';
  const ran = call.outcome === 'ok' || call.outcome === 'error';
  return `${ran ? 'The call ran.' : "Only Skill Lab's own permissions stopped the call."} ${ruling.reason}`;
}

function weRefused({ call, ruling }: Session): boolean {
  return (call?.outcome === 'denied' || call?.outcome === 'stopped') && !['deny', 'ask'].includes(ruling.decision);
}

function ourReason({ call }: Session, { trial }: Evidence): string {
  const tool = call?.name ?? '';
  if (trial.question) return 'nobody is here to answer its question.';
  if (call?.role === 'shell') return 'Bash needs the sandbox. Run `skill-lab doctor`, or pass --no-sandbox.';
  const outside = trial.denials.some(({ kind }) => kind === 'outside' || kind === 'guarded-file');
  return outside ? 'its path is outside the workspace. Use {workspace}.' : `pass --allow-tools ${tool}.`;
}

/** Whether a check might have held had the call run. In a test that wants it blocked, the failure is certain. */
function dependsOnCall(check: HookCheck, { case: testCase }: Evidence): boolean {
  if (testCase.graders.some((grader) => grader.type === 'hook' && grader.check === 'tool-blocked')) return false;
  return check.check !== 'prompt-blocked' && !('event' in check && BEFORE_THE_CALL.includes(check.event));
}

function decidedOn(check: HookCheck): string[] {
  if (check.check === 'tool-blocked' || check.check === 'tool-ran') return ['PreToolUse'];
  if (check.check === 'decision') return [check.event];
  return check.check === 'prompt-blocked' ? PROMPT_EVENTS : [];
}
