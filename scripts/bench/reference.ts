// The plugin and the scripted model on which Skill Lab is compared with `claude plugin eval`.
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { readJudgeRequest } from '../../lib/grade/judge-prompt.ts';
import { type ScriptedReply, startScriptedModel } from '../../lib/llm/scripted-model.ts';
import type { ModelRequest } from '../../lib/llm/scripted-request.ts';
import { writeAtomic } from '../../lib/system/files.ts';
import { type RecordedRequest, recorded } from './prompt-cache.ts';

export type Files = Record<string, string>;

export const REPLY = 'Hear ye, the notice is posted.';
const MANIFEST = manifest('1.0.0');

export function manifest(version: string): Files {
  return { '.claude-plugin/plugin.json': JSON.stringify({ name: 'crier', version, description: 'Notices.' }) };
}

export function skill(name: string, body = 'Open the notice with "Hear ye".'): Files {
  return {
    [`skills/${name}/SKILL.md`]: `---\nname: ${name}\ndescription: Use when asked to ${name}.\n---\n\n${body}\n`,
  };
}

export function styleGrader(id: string, criterion = 'The reply sounds like a town crier.'): Files {
  return { [`evals/${id}/graders/style.md`]: `---\ntype: llm\n---\n\n${criterion}\n` };
}

function promptFile(id: string, prompt: string): Files {
  return { [`evals/${id}/prompt.md`]: `---\nallowed_tools: [Skill]\n---\n\n${prompt}\n` };
}

function positiveCase(name: string, topic: string): Files {
  const id = `${name}-${topic}`;
  return {
    ...promptFile(id, `Please ${name} the ${topic}.`),
    [`evals/${id}/graders/fired.md`]: `---\ntype: tool_used\ntool: Skill\ninput_match: ${name}\n---\n`,
    [`evals/${id}/graders/opening.md`]: '---\ntype: regex\npattern: Hear ye\n---\n',
    ...styleGrader(id),
  };
}

/** One skill, two cases that call for it, and one that must leave it alone. */
export const ONE_SKILL: Files = {
  ...MANIFEST,
  ...skill('announce'),
  ...positiveCase('announce', 'fair'),
  ...positiveCase('announce', 'election'),
  ...promptFile('capital', 'What is the capital of Peru?'),
  'evals/capital/graders/lima.md': '---\ntype: regex\npattern: Lima\n---\n',
  'evals/capital/graders/quiet.md': '---\ntype: tool_used\ntool: Skill\nmin: 0\nmax: 0\narm: both\n---\n',
};
export const PROMPTS = ['Please announce the fair.', 'Please announce the election.', 'What is the capital of Peru?'];

/** Skills named `announce0` and so on, with three cases each. */
export function manySkills(count: number): Files {
  const names = Array.from({ length: count }, (_, index) => `announce${index}`);
  const parts = names.flatMap((name) => [
    skill(name),
    ...['fair', 'election', 'flood'].map((topic) => positiveCase(name, topic)),
  ]);
  return Object.assign({}, MANIFEST, ...parts);
}

/** A skill that has the model run a script from its own folder. */
export function scriptedSkill(name: string, opening = 'Open the notice with "Hear ye".'): Files {
  return {
    ...skill(name, `Run \`sh "\${CLAUDE_SKILL_DIR}/post.sh"\`. ${opening}`),
    [`skills/${name}/post.sh`]: 'cat "$(dirname "$0")/notice.txt" > notice.txt && ls && date && mktemp -u\n',
    [`skills/${name}/notice.txt`]: `A notice, by way of ${name}.\n`,
  };
}

/** `manySkills` as plugins are really built: with hooks, a README, and a script for each skill. Each prints a time and a random name. */
export function hookedSkills(count: number): Files {
  const hook = (script: string) => [{ type: 'command', command: `sh "\${CLAUDE_PLUGIN_ROOT}/scripts/${script}"` }];
  const hooks = {
    SessionStart: [{ hooks: hook('welcome.sh') }],
    PreToolUse: [{ matcher: 'Bash', hooks: hook('guard.sh') }],
  };
  const cases = Object.entries(manySkills(count)).map(([path, text]) => [
    path,
    text.replace('[Skill]', '[Skill, Bash]'),
  ]);
  return Object.assign(
    Object.fromEntries(cases),
    ...Array.from({ length: count }, (_, index) => scriptedSkill(`announce${index}`)),
    {
      'README.md': '# Crier\n',
      'customs.md': 'Notices are posted on the town hall door.\n',
      'hooks/hooks.json': JSON.stringify({ hooks }),
      'scripts/welcome.sh': 'cat "$CLAUDE_PLUGIN_ROOT/customs.md"; date; mktemp -u\n',
      'scripts/guard.sh': 'if grep -q "rm -rf"; then echo "Not here." >&2; exit 2; fi\n',
    },
  );
}

export function writeFiles(root: string, files: Files): string {
  for (const [path, content] of Object.entries(files)) writeAtomic(join(root, path), content);
  return root;
}

export interface ReferenceModel {
  url: string;
  latencyMs: number;
  /** Requests so far. */
  counts: { agent: number; judge: number };
  requests: RecordedRequest[];
  close(): Promise<void>;
}

function agentReply({ prompt, skills, step, text, body, toolResults }: ModelRequest): ScriptedReply {
  const wanted = /Please (\S+) the/.exec(prompt)?.[1];
  if (!wanted) return { say: 'Lima.' };
  if (!(`crier:${wanted}` in skills)) {
    const looksAround = step === 0 && body.tools?.some(({ name }) => name === 'Bash');
    return looksAround ? { tool: 'Bash', input: { command: 'ls' } } : { say: 'There is a notice.' };
  }
  if (step === 0) return { tool: 'Skill', input: { skill: `crier:${wanted}` } };
  const command = /Run `(sh .+?post\.sh")`/.exec(text)?.[1];
  if (command && step === 1) return { tool: 'Bash', input: { command } };
  return { say: command && !toolResults.at(-1)?.includes('notice.txt') ? 'The script failed.' : REPLY };
}

/** Skill Lab's judge asks for JSON, and the built-in's for one word. */
export function judgeReply({ prompt, schema }: ModelRequest): ScriptedReply {
  const judged = schema && readJudgeRequest(prompt);
  const result = prompt.includes(REPLY) ? 'PASS' : 'FAIL';
  if (!judged) return { say: result };
  const proof = result === 'PASS' ? { basis: 'quote', quotes: [REPLY] } : { basis: 'absence', quotes: [] };
  return {
    json: {
      criteria: judged.criteria.map(({ id }) => ({ id, explanation: 'Scripted.', ...proof, result })),
      notes: '',
    },
  };
}

/** It uses a skill when that is listed and asked for, and as a judge it passes the replies that follow the skill. */
export async function referenceModel(): Promise<ReferenceModel> {
  const state = { latencyMs: 0, counts: { agent: 0, judge: 0 }, requests: [] as RecordedRequest[] };
  const respond = recorded(state.requests, async (request) => {
    const role = request.body.tools?.length && !request.schema ? 'agent' : 'judge';
    state.counts[role]++;
    await sleep(state.latencyMs);
    return role === 'agent' ? agentReply(request) : judgeReply(request);
  });
  return Object.assign(state, await startScriptedModel(respond));
}
