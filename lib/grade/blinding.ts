import { posix } from 'node:path';
import type { StreamContent } from '../hosts/host.ts';
import { type Step, type ToolCall, type Transcript, toolCalls } from '../model/transcript.ts';
import type { Evidence } from './evidence.ts';

const READS = /^\s*(?:cat|head|tail|less|more|nl|sed -n|grep|rg|ls|find|tree|wc|stat|file|cd|echo|test|true)\b[^>]*$/;
const BETWEEN_COMMANDS = /(&&|\|\||[;|\n])/;
const DISCARDED_OUTPUT = /\d?>\s*(?:\/dev\/null|&\d)/g;
/** What `grep` and `cat -n` put before a line. */
const LINE_PREFIX = /^(?:\/\S+?[:-])?\s*(?:\d+[:\t→-])?/;
/** A script may well print a line or two that its skill documents. More than that is a file being shown. */
const SHARED_LINES = 2;
const LONGEST_ANNOUNCEMENT = 200;

const onlyReads = (command: string): boolean => !command.trim() || READS.test(command.replace(DISCARDED_OUTPUT, ''));

/** Takes out of a transcript what would tell the judge the arm: the loading of skills, and the plugins' paths and text. */
export class Blinding {
  readonly #evidence: Evidence;
  readonly #dirs: string[];
  readonly #names: string[];
  #lines: Set<string> | undefined;

  constructor(evidence: Evidence, { pluginDirs, dataDirs }: StreamContent) {
    this.#evidence = evidence;
    this.#names = pluginDirs.map((dir) => posix.basename(dir));
    this.#dirs = [...pluginDirs, ...dataDirs];
  }

  /** Shortens each path into a plugin to its last part, so that a script which the trial ran keeps its name. */
  readonly paths = (text: string): string =>
    this.#dirs.reduce(
      (rest, dir) =>
        rest
          .split(dir)
          .map((piece, index) => (index === 0 ? piece : piece.replace(/^(?:[^\s"'`\\:;|&)]*\/)?/, '')))
          .join(''),
      text,
    );

  /** `keepSkillUse` is for a criterion about the use of a skill. It keeps those calls, without what they returned. */
  steps(transcript: Transcript, keepSkillUse: boolean): Transcript {
    const steps = transcript.filter((step) => step.kind !== 'hook' && !('partOfCommand' in step));
    return steps.flatMap((step, index): Step[] => {
      if (step.kind !== 'tool') return !keepSkillUse && announcesSkill(step, steps.slice(index + 1)) ? [] : [step];
      if (!this.#usesSkill(step)) return [this.#call(step)];
      return keepSkillUse ? [{ ...step, output: '' }] : [];
    });
  }

  /** The calls that reached into a plugin to read, or may have. */
  reads(transcript: Transcript): ToolCall[] {
    return toolCalls(transcript).filter(
      ({ role, input, outcome }) =>
        (role === 'read' || role === 'shell') &&
        outcome !== 'denied' &&
        outcome !== 'blocked' &&
        this.#touches(JSON.stringify(input)),
    );
  }

  #touches(text: string): boolean {
    return this.#dirs.some((dir) => text.includes(dir)) || /\$\{?CLAUDE_(PLUGIN|SKILL)_/.test(text);
  }

  #usesSkill({ role, input }: ToolCall): boolean {
    if (role === 'skill') return true;
    if (!this.#touches(JSON.stringify(input))) return false;
    if (role !== 'shell') return role === 'read';
    return String(input.command)
      .split(BETWEEN_COMMANDS)
      .every((part, index) => index % 2 === 1 || onlyReads(part));
  }

  #call(call: ToolCall): ToolCall {
    const name = this.#names.reduce((rest, plugin) => rest.replace(`mcp__plugin_${plugin}_`, 'mcp__'), call.name);
    const input = { ...call.input };
    if (typeof input.subagent_type === 'string') input.subagent_type = input.subagent_type.replace(/^.*:/, '');
    if (call.role === 'shell' && this.#touches(String(input.command))) {
      const parts = String(input.command).split(BETWEEN_COMMANDS);
      const isRead = (part = ''): boolean => this.#touches(part) && onlyReads(part);
      // The operator after a dropped command goes with it.
      const command = parts.filter((part, index) => !isRead(part) && !isRead(parts[index - 1])).join('');
      const output = this.#withoutTarget(call.output, parts.some(isRead) ? 0 : SHARED_LINES);
      return { ...call, input: { command: command.replace(/[\s&|;]+$/, '').trim() }, output };
    }
    if (call.showsPlugin) return { ...call, output: this.#withoutTarget(call.output, 0) };
    const output = this.#touches(call.output) ? this.#withoutTarget(call.output, SHARED_LINES) : call.output;
    return { ...call, name, input, output };
  }

  #withoutTarget(output: string, tolerated: number): string {
    this.#lines ??= new Set(this.#evidence.targetText().match(/\S(?:.*\S)?/g));
    const known = this.#lines;
    const lines = output.split('\n');
    const kept = lines.filter((line) => !known.has(line.trim()) && !known.has(line.replace(LINE_PREFIX, '').trim()));
    return lines.length - kept.length > tolerated ? kept.join('\n').trim() : output;
  }
}

/** "I'll use the changelog skill", said just before the call. Codex says it at more length, and may look around first. */
function announcesSkill(step: Step, later: Step[]): boolean {
  const next = later.find((each) => each.kind !== 'tool' || each.role === 'skill');
  if (step.kind !== 'assistant' || next?.kind !== 'tool') return false;
  const signs = [/\bskill\b/i.test(step.text), step.text.includes(String(next.input.skill).replace(/^.*:/, ''))];
  if (signs.every(Boolean)) return step.text.length <= 2 * LONGEST_ANNOUNCEMENT;
  return next === later[0] && signs.some(Boolean) && step.text.length <= LONGEST_ANNOUNCEMENT;
}
