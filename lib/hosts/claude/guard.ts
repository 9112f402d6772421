import { Interview } from '../../llm/questions.ts';
import { covers, HARMLESS, serverId } from '../../model/tools.ts';
import { isRecord } from '../../system/documents.ts';
import { isWithin } from '../../system/paths.ts';
import { type Objection, OUR_DENIAL, OUR_SKIP, OUR_STOP } from '../refusals.ts';
import { fileAccess, questionsIn } from '../tools.ts';
import { type GuardRules, OUTSIDE, whyNotWrite } from '../write-rules.ts';
import type { ControlRequest, ServerStatus } from './events.ts';

export interface Policy extends GuardRules {
  /** What `~` names. */
  home: string;
  readable: string[];
  /** Closed even to reading. */
  forbidden: string[];
  /** Whether all of Bash is granted. */
  anyCommand: boolean;
  /** The model may be offered other tools too. It is refused them, so that we learn whether it needed them. */
  rules: string[];
  /** Whether its configuration folder is its own, so that it can find none of the user's sessions. */
  isAlone: boolean;
  /** Whether a call could load hooks or servers that the trial has added to the project's configuration. */
  loadsNewCode?: (tool: string, input: Record<string, unknown>) => boolean;
}

/** Any other field of a Bash call may ask for more than the sandbox gives. */
const PLAIN_BASH = ['command', 'description', 'timeout', 'run_in_background', 'timeout_ms', 'persistent'];

/** Tools that do another's work, and go by its grant. */
const GRANTED_WITH: Record<string, string> = { Monitor: 'Bash', NotebookEdit: 'Edit' };
/** These reach subagents, and also the other sessions that share a configuration folder. */
const MESSAGING = /^(SendMessage|ListAgents)$/;

/**
 * Answers Claude Code's questions about a tool call. Permission rules alone would not confine a trial: a skill's
 * `allowed-tools: Write` approves writes anywhere. A PreToolUse callback is asked first, and its denial wins.
 */
export class Guard {
  /** The question at which the session was ended. */
  question: string | null = null;
  stopped = false;
  /** The tools that Claude Code asked about because a managed policy makes it ignore our grants. */
  readonly overruled = new Set<string>();
  /** By the id of the call. */
  readonly objections = new Map<string, Objection>();
  readonly interview: Interview;
  readonly #policy: Policy;
  readonly #readOnlyTools = new Set<string>();

  constructor(policy: Policy) {
    this.#policy = policy;
    this.interview = new Interview(policy.answers);
  }

  /** Whether the answer depends on what the MCP servers say of their tools. */
  needsServers({ tool_name, input }: ControlRequest['request']): boolean {
    const tool = String(tool_name ?? input.tool_name);
    return tool.startsWith('mcp__') && !this.#mayUse(tool);
  }

  noteServers(servers: ServerStatus[]): void {
    for (const server of servers)
      for (const tool of server.tools.filter(({ annotations }) => annotations?.readOnly))
        this.#readOnlyTools.add(`mcp__${serverId(server.name)}__${serverId(tool.name)}`);
  }

  answer(request: ControlRequest['request']): Record<string, unknown> {
    if (request.subtype === 'can_use_tool') return this.#permit(request);
    const { input } = request;
    // Claude Code would obey what the trial has written there, outside the sandbox.
    if (input.hook_event_name === 'ConfigChange') return this.#policy.unconfined ? {} : { decision: 'block' };
    const tool = String(input.tool_name);
    const toolInput = isRecord(input.tool_input) ? input.tool_input : {};
    const deny = (reason: string) => ({
      hookSpecificOutput: { hookEventName: 'PreToolUse', permissionDecision: 'deny', permissionDecisionReason: reason },
    });
    if (this.#endsSession(tool, toolInput)) return { continue: false, ...deny(OUR_STOP) };
    if (tool === 'Skill' && this.#policy.stopAtSkill) return deny(OUR_SKIP);
    const objection = this.#objection(tool, toolInput, typeof input.cwd === 'string' ? input.cwd : this.#policy.cwd);
    return objection ? deny(this.#refuse(String(input.tool_use_id), objection)) : {};
  }

  /** Gives what the model is told. */
  #refuse(callId: string, objection: Objection): string {
    this.objections.set(callId, objection);
    return objection.kind === 'hook' ? objection.why : `${OUR_DENIAL} ${objection.why}`;
  }

  #mayUse(tool: string): boolean {
    const { rules, isAlone } = this.#policy;
    if (HARMLESS.test(tool) || this.#readOnlyTools.has(tool) || (isAlone && MESSAGING.test(tool))) return true;
    return rules.some((rule) => covers(rule, tool) || covers(rule, GRANTED_WITH[tool] ?? tool));
  }

  #endsSession(tool: string, input: Record<string, unknown>): boolean {
    if (tool === 'AskUserQuestion') {
      this.question ??= questionsIn(input).find((each) => !this.interview.knows(each)) ?? null;
    }
    this.stopped ||=
      this.question !== null || (tool === 'Skill' && this.#policy.stopAtSkill?.(String(input.skill)) === true);
    return this.stopped;
  }

  #objection(tool: string, input: Record<string, unknown>, cwd: string): Objection | null {
    if (!this.#mayUse(tool)) return { kind: 'tool', why: `${tool} has not been granted.` };
    if (!this.#policy.unconfined && this.#policy.loadsNewCode?.(tool, input))
      return { kind: 'guarded-file', why: 'this call could run commands that were added to .claude/ in this session.' };
    const access = fileAccess(tool, input, cwd, this.#policy.home, this.#policy.realPath);
    if (!access) return null;
    if (access.writes) return whyNotWrite(access.path, this.#policy);
    const { readable, writable, forbidden } = this.#policy;
    const holds = (folder: string): boolean => isWithin(folder, access.path);
    return [...readable, ...writable].some(holds) && !forbidden.some(holds) ? null : OUTSIDE;
  }

  /** For what no rule approves, where a person would be asked. */
  #permit(request: ControlRequest['request']): Record<string, unknown> {
    const { tool_name: tool = '', tool_use_id: id = '', input } = request;
    const deny = (objection: Objection) => ({ behavior: 'deny', message: this.#refuse(id, objection) });
    // Nobody is there to approve it, so the model gets the hook's reason, as it does in `claude -p`.
    if (request.decision_reason_type === 'hook' || request.hook_asked)
      return deny({
        kind: 'hook',
        why: request.hook_ask_reason ?? request.decision_reason ?? 'A hook asks for approval.',
      });
    if (tool === 'AskUserQuestion') {
      const answers = questionsIn(input).map((each) => [each, this.interview.answer(each)]);
      return { behavior: 'allow', updatedInput: { ...input, answers: Object.fromEntries(answers) } };
    }
    const access = fileAccess(tool, input, this.#policy.cwd, this.#policy.home, this.#policy.realPath);
    if (!access && request.managed_rules_only) this.overruled.add(tool);
    const isFree = HARMLESS.test(tool) || this.#readOnlyTools.has(tool) || this.#mayRun(request);
    const notGranted: Objection = { kind: 'tool', why: `this use of ${tool} has not been granted.` };
    const objection = access ? this.#objection(tool, input, this.#policy.cwd) : isFree ? null : notGranted;
    return objection ? deny(objection) : { behavior: 'allow', updatedInput: input };
  }

  /**
   * Claude Code asks before a command touches a name such as `.husky` or `.npmrc`, whatever has been granted. It has
   * applied the deny rules by then, and the sandbox, unless it is turned off, still holds the command.
   */
  #mayRun({ tool_name, input, classifier_approvable }: ControlRequest['request']): boolean {
    // Monitor runs a command in the same sandbox. It can also open a connection itself, for which it has another field.
    const isMonitor = tool_name === 'Monitor';
    if (tool_name !== 'Bash' && !isMonitor) return false;
    const plain = Object.entries(input).every(([name, value]) => PLAIN_BASH.includes(name) || !value);
    return (
      this.#policy.anyCommand && (isMonitor || classifier_approvable === true) && plain && !this.overruled.has('Bash')
    );
  }
}
