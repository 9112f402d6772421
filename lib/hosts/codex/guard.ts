import { mkdirSync } from 'node:fs';
import { dirname } from 'node:path';
import { Interview } from '../../llm/questions.ts';
import { isSystemError } from '../../model/problem.ts';
import type { ToolCall } from '../../model/transcript.ts';
import { realPath } from '../../system/paths.ts';
import { type Objection, OUR_DENIAL, OUR_SKIP, OUR_STOP } from '../refusals.ts';
import { questionsIn } from '../tools.ts';
import { type GuardRules, whyNotWrite } from '../write-rules.ts';
import type { HookEvent, Item } from './events.ts';

export interface Policy extends GuardRules {
  mayUse(tool: string): boolean;
}

/** For a session that only answers. */
export const NO_TOOLS: Policy = {
  cwd: '',
  writable: [],
  hidden: [],
  unconfined: false,
  writePatterns: null,
  mayUse: () => false,
  answers: {},
  stopAtSkill: null,
};

type Refusal = NonNullable<HookEvent['refusal']>;

/** Decides on each call before it runs. The sandbox holds the shell; this holds patches and the tools that a case lacks. */
export class Guard {
  stopped = false;
  /** By the id of the call. */
  readonly objections = new Map<string, Objection>();
  readonly interview: Interview;
  readonly atEnd: Refusal = { as: 'stopped', why: OUR_STOP };
  readonly #policy: Policy;
  readonly #approved = new Map<string, string[]>();
  readonly #chosen = new Set<string>();

  constructor(policy: Policy) {
    this.#policy = policy;
    this.interview = new Interview(policy.answers);
  }

  /** `calls` are what one call of Codex's amounts to. */
  refusalOf(calls: ToolCall[]): Refusal | undefined {
    const skills = calls.filter(({ role }) => role === 'skill');
    this.noteResults(skills);
    if (this.stopped) return this.atEnd;
    if (skills.length > 0 && this.#policy.stopAtSkill) return { as: 'stopped', why: OUR_SKIP };
    const objection = calls.map((call) => this.#objection(call)).find(Boolean);
    if (!objection) return undefined;
    for (const { id } of calls) this.objections.set(id, objection);
    return { as: 'denied', why: `${OUR_DENIAL} ${objection.why}` };
  }

  /** Some commands show only by their output that they read a skill. */
  noteResults(calls: ToolCall[]): void {
    for (const { role, id, input } of calls) {
      if (role !== 'skill' || this.#chosen.has(id)) continue;
      this.#chosen.add(id);
      this.stopped ||= this.#policy.stopAtSkill?.(String(input.skill)) === true;
    }
  }

  /** The scripted answers to the questions in a call; null if there are none. */
  answerTo(calls: ToolCall[]): string | null {
    const asked = calls.filter(({ role }) => role === 'question').flatMap(({ input }) => questionsIn(input));
    const known = asked.filter((question) => this.interview.knows(question));
    return known.map((question) => `${question} ${this.interview.answer(question)}`).join('\n') || null;
  }

  /** Approval opens the sandbox for a patch's files, so it goes by Codex's own reading of their paths. */
  notePatch({ id, changes }: Item): void {
    const paths = changes?.flatMap(({ path, kind }) => [path, kind.move_path ?? path]);
    if (paths?.every((path) => !this.#whyNotWrite(path))) this.#approved.set(id, paths);
  }

  /** Approval lets Codex write the files, and not make their folders, so those are made here. */
  approve(itemId: string): boolean {
    const paths = this.#approved.get(itemId);
    try {
      for (const path of paths ?? [])
        mkdirSync((this.#policy.realPath ?? realPath)(dirname(path)), { recursive: true });
    } catch (error) {
      // A file is in the way, which Codex will tell the model.
      if (!isSystemError(error)) throw error;
    }
    return paths !== undefined;
  }

  #objection({ name, role, path = '' }: ToolCall): Objection | null {
    if (!this.#policy.mayUse(name)) return { kind: 'tool', why: `${name} has not been granted.` };
    return role === 'write' ? this.#whyNotWrite(path) : null;
  }

  #whyNotWrite(given: string): Objection | null {
    if (!this.#policy.mayUse('Write')) return { kind: 'tool', why: 'Write has not been granted.' };
    return whyNotWrite((this.#policy.realPath ?? realPath)(given), this.#policy);
  }
}
