import { lstatSync, mkdirSync } from 'node:fs';
import { dirname, join } from 'node:path';
import type { Caller } from '../../model/caller.ts';
import type { Capture } from '../../model/capture.ts';
import type { PastConversation, PastTurn } from '../../model/past-conversation.ts';
import { findSkill } from '../../model/plugin.ts';
import { refuse } from '../../model/problem.ts';
import { sum } from '../../stats/summary.ts';
import { capturedFiles } from '../../suite/captured.ts';
import { INPUTS_FOLDER } from '../../suite/case-yaml.ts';
import { evalDirOf } from '../../suite/plugin-eval/layout.ts';
import { removeTree, writeNewFile } from '../../system/files.ts';
import { ignoringRule } from '../../system/git-status.ts';
import { isWithin, realPath } from '../../system/paths.ts';
import { plural } from '../../system/text.ts';
import { dialogueOf, plainText } from './dialogue.ts';
import { type InputFile, inputsOf } from './files.ts';
import { secretRemover } from './secrets.ts';
import { siblingsOf } from './siblings.ts';
import { type Subject, subjectOf } from './subject.ts';

export interface CaptureRequest {
  name: string;
  /** With none, nothing is written. */
  expect?: string[];
  include?: string[];
  /** A file of drafts. */
  siblings?: string;
  plugin?: string;
  skill?: string;
  /** The skill should not have loaded. */
  unwanted?: boolean;
  from?: number;
  to?: number;
  dryRun?: boolean;
}

const WORK_TOOLS = ['Write', 'Edit', 'NotebookEdit', 'Bash'];
const WEB_TOOLS = ['WebFetch', 'WebSearch'];

/** Makes a case from a conversation. It writes one new folder, or nothing. */
export async function capture(
  conversation: PastConversation,
  request: CaptureRequest,
  { cwd, env }: Caller,
): Promise<Capture> {
  const turns = chosenTurns(conversation, request);
  const subject = subjectOf(conversation, turns, request, cwd);
  const { plugin, skill } = subject;
  if (request.unwanted && (!skill || subject.how !== 'chosen')) {
    const message = 'The model chose no skill in these turns, so there is none that it should have left alone.';
    refuse('SKILL_UNKNOWN', null, message, 'Leave out --unwanted.');
  }
  const root = plugin.kind === 'project' ? (skill?.dir ?? plugin.root) : plugin.root;
  const dir = caseFolder(root, request.name);
  const skillFolders = [
    ...plugin.skills.map((each) => each.dir ?? each.file),
    ...turns.flatMap(({ skills }) => skills.flatMap((each) => each.dir ?? [])),
  ];
  // An author may work in the skill's own folder, with the inputs beside it.
  const provided = [
    dirname(dir),
    ...plugin.skills.map(({ file }) => file),
    ...skillFolders.filter((each) => !isWithin(each, conversation.cwd)),
  ];
  const instructions = conversation.turns.slice(0, request.to).flatMap((turn) => turn.instructions);
  const { include = [], expect: statements = [] } = request;
  const { files, leftOut } = await inputsOf({ turns, instructions, cwd: conversation.cwd, include, provided }, env);
  const typed = conversation.turns.flatMap((turn) => [turn.text, ...turn.answers.flatMap(Object.values)]);
  const withoutSecrets = await secretRemover([...typed.map(String), ...statements].map(plainText), env);
  const { messages, answers, gaps } = dialogueOf(turns, conversation.cwd, withoutSecrets);
  const used = new Set(turns.flatMap(({ tools }) => tools));
  const tools = [...WORK_TOOLS, ...WEB_TOOLS].filter((tool) => used.has(tool));
  const expect = statements.map((text) => withoutSecrets(plainText(text)));
  const header = headerOf(turns, subject, tools);
  const pages = capturedFiles({
    name: request.name,
    prompt: messages[0] ?? '',
    turns: messages.slice(1),
    answers,
    expect,
    judgesWork: WORK_TOOLS.some((tool) => used.has(tool)),
    // A typed or preloaded skill makes no Skill call, and a hidden skill has no other way in.
    choice: skill && subject.how === 'chosen' && !skill.hidden ? { skill, wanted: !request.unwanted } : null,
    hasInputs: files.length > 0,
    header,
  });
  const isInstructions = ({ path }: InputFile): boolean =>
    instructions.some((each) => each.path === join(conversation.cwd, path));
  const original = {
    ...request,
    prompt: messages[0] ?? '',
    files,
    instructions: files.filter(isInstructions),
    model: header.model,
    tools,
  };
  const drafted = request.siblings ? await siblingsOf(request.siblings, original, subject) : [];
  const siblings = drafted.map((each) => ({ ...each, dir: caseFolder(root, each.name, dir) }));
  const own = [...Object.keys(pages), ...files.map(({ path }) => join(INPUTS_FOLDER, path))];
  const ofSiblings = siblings.flatMap((each) => Object.keys(each.files).map((path) => join(each.dir, path)));
  const rule = await ignoringRule([...own.map((path) => join(dir, path)), ...ofSiblings], env);
  const written = !request.dryRun && expect.length > 0;
  if (written) writeCase(dir, pages, files);
  if (written) for (const each of siblings) writeCase(each.dir, each.files, []);
  return {
    conversation: { id: conversation.id, file: conversation.file },
    dir,
    written,
    target: plugin.name,
    skill: skill?.name ?? null,
    turns: conversation.turns.map((turn, index) => ({
      number: index + 1,
      text: withoutSecrets(plainText(turn.text)),
      kept: turns.includes(turn),
    })),
    answers,
    expect,
    files: files.map(({ path, content, note }) => ({ path, bytes: content.length, note })),
    left_out: leftOut,
    not_reproduced: [
      ...new Set([...turns.flatMap((turn) => turn.gaps), ...gaps, ...surroundings(turns, subject, used)]),
    ],
    siblings: siblings.map((each) => each.dir),
    allow_tools: [...new Set([...tools, ...siblings.flatMap((each) => each.tools)])],
    warnings: [
      ...(skill ? [] : [`No skill of ${plugin.name} loaded. If one should have, name it with --skill.`]),
      ...(rule ? [`The rule "${rule.pattern}" in ${rule.file} makes git ignore files of the case.`] : []),
    ],
  };
}

function chosenTurns({ turns }: PastConversation, { from = 1, to = turns.length }: CaptureRequest): PastTurn[] {
  if (from <= to && to <= turns.length) return turns.slice(from - 1, to);
  const message = `The conversation has ${plural(turns.length, 'turn')}, so turns ${from} to ${to} cannot be kept.`;
  return refuse('TURNS_INVALID', null, message, 'See their numbers with --dry-run alone.');
}

function caseFolder(root: string, name: string, taken?: string): string {
  const dir = join(evalDirOf(root), name);
  if (dir === taken || lstatSync(dir, { throwIfNoEntry: false }))
    refuse('CASE_EXISTS', { file: dir }, 'This already exists, and is left as it is.', 'Choose another name.');
  if (!isWithin(realPath(root), realPath(dir)))
    refuse(
      'LINK_OUTSIDE',
      { file: dirname(dir) },
      'This is a link out of the plugin, so nothing is written.',
      'Make it a folder.',
    );
  return dir;
}

/** The limits leave room for a fixed skill to do more than the conversation did, within what the format allows. */
function headerOf(
  turns: PastTurn[],
  { skill }: Subject,
  tools: string[],
): Record<string, unknown> & { model?: string } {
  return {
    description: 'Captured from a conversation that went wrong.',
    tags: [skill?.name ?? [], 'captured'].flat(),
    model: turns.findLast(({ model }) => model)?.model ?? undefined,
    max_turns: Math.min(200, Math.max(30, 2 * sum(turns.map(({ steps }) => steps)))),
    timeout_seconds: Math.min(3600, 600 * turns.length),
    allowed_tools: ['Read', 'Glob', 'Grep', 'Skill', ...tools],
  };
}

/** What the conversation had around it, and a trial will not. */
function surroundings(turns: PastTurn[], { plugin }: Subject, used: Set<string>): string[] {
  const others = turns.flatMap(({ skills }) => skills).filter(({ name }) => !findSkill(plugin, name));
  const servers = [...used].flatMap((tool) => /^mcp__(.+?)__/.exec(tool)?.[1] ?? []);
  return [
    ...others.map(({ name }) => `The skill ${name}, which is not part of ${plugin.name}.`),
    ...servers.map((name) => `The MCP server ${name}: give the case a mock of it.`),
    ...(used.has('Bash')
      ? ['The rest of the folder and its git history, which commands may have read. --include adds files.']
      : []),
    ...(WEB_TOOLS.some((tool) => used.has(tool)) ? ['The web as it then was.'] : []),
  ];
}

function writeCase(dir: string, pages: Record<string, string>, inputs: InputFile[]): void {
  mkdirSync(dirname(dir), { recursive: true });
  // This fails if the folder has appeared meanwhile, so what is removed below is ours.
  mkdirSync(dir);
  try {
    for (const { path, content, executable } of inputs)
      writeNewFile(join(dir, INPUTS_FOLDER, path), content, executable);
    for (const [path, content] of Object.entries(pages)) writeNewFile(join(dir, path), content);
  } catch (error) {
    removeTree(dir);
    throw error;
  }
}
