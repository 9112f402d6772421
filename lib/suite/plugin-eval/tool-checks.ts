import type { Conversation } from '../../model/case.ts';
import type { Grader } from '../../model/grader.ts';
import { mockToolName } from '../../model/mock.ts';
import type { RunOptions } from '../../model/options.ts';
import { findSkill, leadingCommand, type Plugin } from '../../model/plugin.ts';
import type { Place } from '../../model/problem.ts';
import { covers, HARMLESS, needsTrust, toolName } from '../../model/tools.ts';
import { shellQuote } from '../../system/paths.ts';
import { closest } from '../../system/text.ts';
import { wrongToolName } from '../tool-names.ts';
import type { Faults } from './faults.ts';
import { callsOf, sourceOf } from './grader-checks.ts';
import type { Entry } from './grader-files.ts';
import { isSkillGrader, skillsMatching } from './selection.ts';

const BUILT_IN =
  'Read Glob Grep Skill Agent Write Edit Bash WebFetch WebSearch NotebookEdit TodoWrite AskUserQuestion'.split(' ');

/** Checks a case's tools and graders against what its trials will have. */
export class ToolChecks {
  readonly #action: Conversation;
  readonly #target: Plugin | null;
  readonly #flags: Pick<RunOptions, 'allowTools' | 'disallowTools'>;
  readonly #faults: Faults;

  constructor(action: Conversation, target: Plugin | null, options: RunOptions | undefined, faults: Faults) {
    this.#action = action;
    this.#target = target;
    this.#flags = options ?? { allowTools: [], disallowTools: [] };
    this.#faults = faults;
  }

  /** Why a trial could not use a tool, with the fix. */
  #obstacle(tool: string): [string, string] | undefined {
    const { tools, mocks, realServers } = this.#action;
    const { allowTools, disallowTools } = this.#flags;
    const among = (rules: string[]): boolean => rules.some((rule) => covers(rule, tool));
    if (among([...tools.removed, ...disallowTools].filter((rule) => !rule.includes('('))))
      return ['is disallowed', 'Stop disallowing it.'];
    const mocked = mocks.flatMap((server) => server.tools.map(({ name }) => mockToolName(server, name)));
    if (mocked.some((name) => covers(tool, name))) return undefined;
    const meant = closest(tool, [...BUILT_IN, ...mocked]);
    if (meant && meant !== tool) return ['is not a tool', `Write ${meant}.`];
    if (tool.startsWith('mcp__') && !realServers)
      return ['has no mock', `Add one under mocks/, or pass --allow-real-servers.`];
    // Whether the plugin is trusted is for the plan to say.
    const isListable = HARMLESS.test(tool) || needsTrust(tool) || tool.startsWith('mcp__');
    const has = [...tools.granted, ...allowTools, 'AskUserQuestion', ...(isListable ? tools.wanted : [])];
    if (among(has) || (tool === 'Edit' && has.includes('Write'))) return undefined;
    return ['is not granted', isListable ? 'Add it to `allowed_tools`.' : `Pass --allow-tools ${shellQuote(tool)}.`];
  }

  checkWanted(placeOf: (index: number) => Place): void {
    this.#action.tools.wanted.forEach((rule, index) => {
      const [why, fix = ''] = this.#obstacle(toolName(rule)) ?? [];
      if (why) this.#faults.warn('TOOL_NOT_GRANTED', placeOf(index), `The case asks for ${rule}, which ${why}.`, fix);
    });
  }

  checkGrader(grader: Grader, { placeOf, written }: Entry): void {
    const forbids = grader.type === 'tool_used' && grader.min === 0;
    const setting = { action: this.#action, target: this.#target, companions: [] };
    const misnamed = wrongToolName(grader, setting, () => placeOf(grader.type === 'regex' ? 'pattern' : 'tool'));
    if (misnamed) {
      this.#faults.problems.push(misnamed);
      return;
    }
    for (const {
      call: { tool },
      key,
    } of callsOf(grader)) {
      const place = placeOf(...key, 'tool');
      const meant = closest(toolName(tool.trim()), BUILT_IN) ?? tool;
      const [why, fix = ''] = this.#obstacle(tool) ?? [];
      if (meant !== tool || /[*(|]/.test(tool)) {
        const message = `${grader.name} can never ${forbids ? 'fail' : 'pass'}: no call is named ${tool}.`;
        const fix = `Write ${meant === tool ? "one tool's exact name" : meant}, and match its input with \`input_match\`.`;
        this.#faults.stop(forbids ? 'GRADER_NEVER_FAILS' : 'GRADER_NEVER_PASSES', place, message, fix);
      } else if (why && !(grader.type === 'tool_used' && grader.outcome === 'denied'))
        this.#faults.warn('TOOL_NOT_GRANTED', place, `${grader.name} looks for calls of ${tool}, which ${why}.`, fix);
    }
    if (sourceOf(grader)?.source === 'mock_calls' && this.#action.mocks.length === 0) {
      const message = `${grader.name} can never pass: it reads mock_calls, and no mock is active.`;
      const place = placeOf(grader.type === 'judge' ? 'focus' : 'target');
      this.#faults.stop(
        'GRADER_NEVER_PASSES',
        place,
        message,
        'Add mocks/<server>/<tool>.md, and run without `--mocks off`.',
      );
    } else if (
      written.arm === 'both' &&
      sourceOf(grader)?.source === 'mock_calls' &&
      this.#action.mocks.every(({ shadows }) => shadows)
    )
      this.#faults.warn(
        'GRADER_UNFAIR',
        placeOf('arm'),
        `${grader.name} always fails in the baseline, which has no mock, and so inflates the gain.`,
        'Remove `arm: both`.',
      );
    if (grader.type === 'file_exists' && grader.exists && !this.#canWrite())
      this.#faults.warn(
        'TOOL_NOT_GRANTED',
        placeOf('path'),
        `${grader.name} looks for a new file, and no tool that writes is granted.`,
        'Add Write to `allowed_tools`.',
      );
    this.#checkSkill(grader, placeOf);
  }

  #canWrite(): boolean {
    return Boolean(this.#target?.hooks.length) || ['Write', 'Edit', 'Bash'].some((tool) => !this.#obstacle(tool));
  }

  #checkSkill(grader: Grader, placeOf: Entry['placeOf']): void {
    const target = this.#target;
    if (!target?.skills.length || !isSkillGrader(grader)) return;
    const skills = skillsMatching(grader, target);
    const typed = findSkill(target, leadingCommand(this.#action.prompt)?.name ?? '')?.name;
    if (skills.length === 0 && !grader.inputMatch?.includes('args')) {
      const fix = `Its skills are: ${target.skills.map(({ name }) => name).join(', ')}.`;
      this.#faults.warn(
        'SKILL_UNMATCHED',
        placeOf('input_match'),
        `/${grader.inputMatch}/ matches the name of no skill of ${target.name}.`,
        fix,
      );
    } else if (grader.min > 0 && skills.length === 1 && skills[0] === typed) {
      const message = `${grader.name} waits for a Skill call, and a prompt that begins with /${typed} makes none.`;
      this.#faults.warn('SKILL_UNMATCHED', placeOf('tool'), message, 'Remove the grader, or ask in plain words.');
    }
  }
}
