// A script names Claude Code's tools. This gives the calls with which a model on Codex does the same.
import { readFileSync } from 'node:fs';
import { resolve } from 'node:path';
import type { ModelRequest } from '../../llm/scripted-request.ts';
import { isRecord } from '../../system/documents.ts';
import { isFile, shellQuote } from '../../system/paths.ts';
import { scriptName } from './calls.ts';
import { readListing } from './events.ts';
import { addFilePatch, updateFilePatch } from './patch.ts';
import type { ResponsesBody } from './scripted-request.ts';

type Input = Record<string, unknown>;
/** The longest that Codex waits for a command before it lets the model go on. */
const WAIT_MS = 30_000;

function skillFile(name: string, { text }: ModelRequest): string {
  const bare = (each: string): string => each.replace(/^.*:/, '');
  const listed = readListing(text);
  const found =
    listed.find((each) => each.name === name) ??
    listed.find((each) => bare(each.name) === bare(name) || each.path.endsWith(`/${bare(name)}/SKILL.md`));
  return found?.path ?? `${bare(name)}/SKILL.md`;
}

/** A patch replaces whole lines, so it needs the lines around the text. */
function editPatch(path: string, from: string, to: string): string {
  const text = isFile(path) ? readFileSync(path, 'utf8') : '';
  const at = text.indexOf(from);
  if (at === -1) return updateFilePatch(path, from, to);
  const end = `${text}\n`.indexOf('\n', at + from.length - 1);
  const lines = `${text.slice(text.lastIndexOf('\n', at - 1) + 1, end)}\n`;
  const [before, after] = [lines, lines.replace(from, () => to)].map((each) => each.replace(/\n$/, ''));
  return updateFilePatch(path, before ?? '', after ?? '');
}

function nativeOf(tool: string, input: Input, request: ModelRequest): [name: string, input: unknown] {
  const [file, folder] = [String(input.file_path), String(input.path ?? '.')];
  const run = (cmd: string): [string, Input] => ['exec_command', { cmd, yield_time_ms: WAIT_MS }];
  if (tool === 'Bash') return run(String(input.command));
  if (tool === 'Skill') return run(`cat ${shellQuote(skillFile(String(input.skill), request))}`);
  if (tool === 'Read') return run(`cat ${shellQuote(file)}`);
  if (tool === 'Glob') return run(`rg --files -g ${shellQuote(String(input.pattern))} ${shellQuote(folder)}`);
  if (tool === 'Grep') return run(`rg ${shellQuote(String(input.pattern))} ${shellQuote(folder)}`);
  if (tool === 'Write') return ['apply_patch', addFilePatch(file, String(input.content))];
  if (tool === 'Edit')
    return ['apply_patch', editPatch(resolve(request.cwd, file), String(input.old_string), String(input.new_string))];
  return [scriptName(tool), tool === 'apply_patch' ? input.input : input];
}

/** The items of a reply for one scripted call, without their ids. */
export function callItems(tool: string, input: Input, request: ModelRequest, body: ResponsesBody): Input[] {
  const direct = (name: string, given: unknown, namespace?: string): Input =>
    typeof given === 'string'
      ? { type: 'custom_tool_call', name, namespace, input: given }
      : { type: 'function_call', name, namespace, arguments: JSON.stringify(given) };
  if (tool === 'Agent') {
    const task = { task_name: `task_${request.step}`, message: input.prompt, fork_turns: 'none' };
    return [direct('spawn_agent', task, 'collaboration')];
  }
  if (tool === 'AskUserQuestion') {
    const questions = [input.questions]
      .flat()
      .filter(isRecord)
      .map(({ question }) => ({ title: question }));
    return [direct('request_user_input_async', { questions }, 'functions')];
  }
  if (tool === 'exec') return [direct('exec', input.input, 'functions')];
  const [name, given] = nativeOf(tool, input, request);
  // Most models have one tool, which runs JavaScript, and call the others from there.
  if (body.tools !== undefined) {
    const [, server, own] = /^(mcp__.+?)__(.+)$/.exec(name) ?? [];
    return [direct(own ?? name, given, server)];
  }
  const script = `const result = await tools.${name}(${JSON.stringify(given)});\ntext(result.output ?? result.content?.map(({ text }) => text).join('\\n') ?? result);`;
  return [direct('exec', script, 'functions')];
}
