import { sep } from 'node:path';
import { Interview } from '../../llm/questions.ts';
import { isRecord } from '../../system/documents.ts';
import { isWithin } from '../../system/paths.ts';
import { OUR_DENIAL, OUR_SKIP, OUR_STOP } from '../refusals.ts';
import { fileAccess, isDanglingLink, matchesAny, questionsIn } from '../tools.ts';
import type { ControlRequest } from './events.ts';

export interface Policy {
  cwd: string;
  /** What `~` names. */
  home: string;
  readable: string[];
  writable: string[];
  /** Closed even where they lie below one of those. */
  forbidden: string[];
  /** Not to be written, even where they lie below a writable folder. */
  readOnly: string[];
  /** Whether all of Bash is granted, and the sandbox confines it. */
  anyCommand: boolean;
  /** Globs from the working directory, where writing was granted only with path patterns. Otherwise null. */
  writePatterns: string[] | null;
  /** Tools that the model is offered and may not use, so that we learn whether it needed them. */
  withheld: string[];
  answers: Record<string, string>;
  /** For a probe, in which no skill runs: whether a call of this skill ends the session. */
  stopAtSkill: ((skill: string) => boolean) | null;
}

/** Any other field of a Bash call may ask for more than the sandbox gives. */
const PLAIN_BASH = ['command', 'description', 'timeout', 'run_in_background'];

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
  readonly interview: Interview;
  readonly #policy: Policy;

  constructor(policy: Policy) {
    this.#policy = policy;
    this.interview = new Interview(policy.answers);
  }

  answer(request: ControlRequest['request']): Record<string, unknown> {
    if (request.subtype === 'can_use_tool') return this.#permit(request);
    const { input } = request;
    const tool = String(input.tool_name);
    const toolInput = isRecord(input.tool_input) ? input.tool_input : {};
    const deny = (reason: string) => ({
      hookSpecificOutput: { hookEventName: 'PreToolUse', permissionDecision: 'deny', permissionDecisionReason: reason },
    });
    if (this.#endsSession(tool, toolInput)) return { continue: false, ...deny(OUR_STOP) };
    if (tool === 'Skill' && this.#policy.stopAtSkill) return deny(OUR_SKIP);
    const objection = this.#objection(tool, toolInput, typeof input.cwd === 'string' ? input.cwd : this.#policy.cwd);
    return objection ? deny(`${OUR_DENIAL} ${objection}`) : {};
  }

  #endsSession(tool: string, input: Record<string, unknown>): boolean {
    if (tool === 'AskUserQuestion') {
      this.question ??= questionsIn(input).find((each) => !this.interview.knows(each)) ?? null;
    }
    this.stopped ||=
      this.question !== null || (tool === 'Skill' && this.#policy.stopAtSkill?.(String(input.skill)) === true);
    return this.stopped;
  }

  #objection(tool: string, input: Record<string, unknown>, cwd: string): string | null {
    if (this.#policy.withheld.includes(tool)) return `${tool} has not been granted.`;
    const access = fileAccess(tool, input, cwd, this.#policy.home);
    if (!access) return null;
    const folders = access.writes ? this.#policy.writable : [...this.#policy.readable, ...this.#policy.writable];
    const holds = (folder: string): boolean => isWithin(folder, access.path);
    if (!folders.some(holds) || this.#policy.forbidden.some(holds)) return 'the path is outside the workspace.';
    if (access.writes && isDanglingLink(access.path)) return 'the path is a link to a file that does not exist.';
    // On macOS a file opens under any case of its name.
    const guards = (path: string): boolean => isWithin(path.toLowerCase(), access.path.toLowerCase());
    if (access.writes && this.#policy.readOnly.some(guards)) return 'programs outside the sandbox obey this file.';
    const patterns = access.writes ? this.#policy.writePatterns : null;
    return !patterns || matchesAny(patterns, this.#policy.cwd, access.path)
      ? null
      : `writing has been granted only for ${patterns.join(', ')}.`;
  }

  /** For what no rule approves, where a person would be asked. */
  #permit(request: ControlRequest['request']): Record<string, unknown> {
    const { tool_name: tool = '', input, decision_reason_type: reason } = request;
    const deny = (why: string) => ({ behavior: 'deny', message: `${OUR_DENIAL} ${why}` });
    if (reason === 'hook') return deny('a hook asks for approval, and nobody is here to give it.');
    if (tool === 'AskUserQuestion') {
      const answers = questionsIn(input).map((each) => [each, this.interview.answer(each)]);
      return { behavior: 'allow', updatedInput: { ...input, answers: Object.fromEntries(answers) } };
    }
    const access = fileAccess(tool, input, this.#policy.cwd, this.#policy.home);
    if (!access && request.managed_rules_only) this.overruled.add(tool);
    if (tool === 'Bash' && this.#mayRun(request)) return { behavior: 'allow', updatedInput: input };
    // Claude Code runs git outside the sandbox, so git's own configuration must not be written.
    const inGit = access?.writes && access.path.toLowerCase().split(sep).includes('.git');
    const objection =
      access && !inGit ? this.#objection(tool, input, this.#policy.cwd) : `this use of ${tool} has not been granted.`;
    return objection ? deny(objection) : { behavior: 'allow', updatedInput: input };
  }

  /**
   * Claude Code asks before a command touches a name such as `.husky` or `.npmrc`, whatever has been granted. It has
   * applied the deny rules by then, and the sandbox still holds the command.
   */
  #mayRun({ input, classifier_approvable }: ControlRequest['request']): boolean {
    const plain = Object.entries(input).every(([name, value]) => PLAIN_BASH.includes(name) || !value);
    return this.#policy.anyCommand && classifier_approvable === true && plain && !this.overruled.has('Bash');
  }
}
