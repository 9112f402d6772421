// Suites name tools as Claude Code does. This gives each call of Codex's the calls of Claude Code's that do the same.
import { posix } from 'node:path';
import { QUESTION_TOOL, SHELL_TOOL } from '../../model/tools.ts';
import type { Outcome, ToolCall } from '../../model/transcript.ts';
import { isRecord } from '../../system/documents.ts';
import { describeCall } from '../tools.ts';
import { readCommand } from './commands.ts';
import type { Setting, SkillFile } from './events.ts';
import { readPatch } from './patch.ts';

/** A call as Codex made it. */
export interface NativeCall {
  kind: 'native';
  id: string;
  tool: string;
  input: Record<string, unknown>;
  cwd: string;
  output: string;
  outcome: Outcome;
  agent: string | null;
}

type Named = [name: string, input: Record<string, unknown>, differences?: Partial<ToolCall>];

/** These only wait, or steer what another call began. */
const BOOKKEEPING =
  /^(exec|wait|write_stdin|send_message_to_user_async|clock.*|list_agent_models|collaboration(?!spawn_agent).*)$/;
/** A command that is one patch and nothing else. Codex applies it itself. */
const PATCH_IN_SHELL = /^\s*apply_patch\s.*\*\*\* End Patch\W*\w*\s*$/s;
const BLOCKED_HOST =
  /Network access to "([^"]+)" was blocked|[Cc]ould not resolve host: ([\w.-]+)|getaddrinfo \w+ ([\w.-]+)|Failed to resolve '([\w.-]+)'/g;

/** Codex's scripts call an MCP tool by a name that JavaScript allows. */
export function scriptName(tool: string): string {
  return tool.replace(/\W/g, '_');
}

/** `loaded` holds the skills that have been read already. Reading more of one is no second call. */
export function translate(call: NativeCall, setting: Setting, loaded: ReadonlySet<string>): ToolCall[] {
  const { id, output, outcome, agent } = call;
  return namedCalls(call, setting, loaded).map(([name, input, differences], index) => ({
    kind: 'tool',
    id: index === 0 ? id : `${id}-${index}`,
    name,
    ...describeCall(name, input),
    input,
    output,
    outcome,
    blockedHosts: [],
    agent,
    ...differences,
  }));
}

function namedCalls(call: NativeCall, setting: Setting, loaded: ReadonlySet<string>): Named[] {
  const { tool, input, cwd } = call;
  const command = String(input.command);
  if (tool === 'apply_patch' || (tool === 'Bash' && PATCH_IN_SHELL.test(command)))
    return readPatch(command, cwd).map((edit) => [edit.tool, edit.input]);
  if (tool === 'Bash') return shellCalls(call, setting, loaded);
  if (tool === 'view_image') return [['Read', { file_path: posix.resolve(cwd, String(input.path)) }]];
  if (tool === 'update_plan') return [['TodoWrite', { todos: input.plan }]];
  // The API encrypts what a subagent is told.
  if (tool.endsWith('spawn_agent'))
    return [['Agent', { subagent_type: 'general-purpose', description: input.task_name }]];
  if (tool.startsWith('request_user_input')) {
    const asked = [input.questions].flat().filter(isRecord);
    return [
      [QUESTION_TOOL, { questions: asked.map(({ title, question = title, options }) => ({ question, options })) }],
    ];
  }
  if (BOOKKEEPING.test(tool)) return [];
  return [[setting.mockTools.find((name) => scriptName(name) === scriptName(tool)) ?? tool, input]];
}

/**
 * Reading a skill is a Skill call, and reading, listing or searching files is a call of the tool for that. The command
 * is a Bash call as well if it does more than that, or if the case has Bash and it looks beyond the skills.
 */
function shellCalls(call: NativeCall, { skills, pluginDirs, hasShell }: Setting, loaded: ReadonlySet<string>): Named[] {
  const { output, outcome } = call;
  const command = String(call.input.command);
  const { looks, doesMore } = readCommand(command, call.cwd);
  const isNamed = (skill: SkillFile): boolean => looks.some(({ tool, path }) => tool === 'Read' && path === skill.path);
  const isShown = ({ opening }: SkillFile): boolean =>
    opening.length > 0 && opening.every((line) => output.includes(line));
  const fresh = skills.filter((skill) => !loaded.has(skill.name) && (isNamed(skill) || isShown(skill)));
  const others = looks
    .filter((look) => look.tool !== null)
    .filter(({ tool, path }) => tool !== 'Read' || !fresh.some((skill) => skill.path === path));
  const isOfPlugins = (path: string): boolean => pluginDirs.some((dir) => `${path}/`.startsWith(`${dir}/`));
  const aboutSkills = fresh.length > 0 || (looks.length > 0 && looks.every(({ path }) => isOfPlugins(path)));
  const isBash = doesMore || (!aboutSkills && hasShell);
  const blockedHosts = [...output.matchAll(BLOCKED_HOST)].flatMap((match) => match.slice(1).filter(Boolean));
  // The output stands once, and with a file of the workspace if there is one, so that the judge sees it in both arms.
  const ofWorkspace = others.find(({ path }) => !isOfPlugins(path));
  const holder = isBash ? undefined : (ofWorkspace ?? (fresh.length > 0 ? undefined : others[0]));
  const showsPlugin = fresh.length > 0 || looks.some(({ path }) => isOfPlugins(path));
  // The judge is kept from a skill's text by the paths that a command names.
  const where = isOfPlugins(call.cwd) ? `cd ${call.cwd} && ${command}` : command;
  return [
    ...fresh.map(
      (skill): Named => [
        'Skill',
        { skill: skill.name },
        { outcome: isShown(skill) ? 'ok' : outcome, ...(holder ? { output: '' } : {}) },
      ],
    ),
    ...(isBash ? [[SHELL_TOOL, { command: where }, { blockedHosts: [...new Set(blockedHosts)] }] satisfies Named] : []),
    ...others.map((look): Named => {
      const input = look.tool === 'Read' ? { file_path: look.path } : { pattern: look.pattern, path: look.path };
      if (look === holder) return [look.tool, input, showsPlugin ? { showsPlugin } : {}];
      return [look.tool, input, { output: '', ...(isBash ? { partOfCommand: true } : {}) }];
    }),
  ];
}
