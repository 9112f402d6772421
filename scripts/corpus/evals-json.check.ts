import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { type JudgeMessage, readJudgeRequest } from '../../lib/grade/judge-prompt.ts';
import type { Respond } from '../../lib/llm/scripted-model.ts';
import type { ModelRequest } from '../../lib/llm/scripted-request.ts';
import { copyTree, walkFiles } from '../../lib/system/files.ts';
import type { CorpusCheck } from './main.ts';
import { evaluateWithHabits } from './scripted-run.ts';

const SOURCES = { advisors: 15, marketingskills: 31, 'cc-skills-golang': 64 };
/** Of two paragraphs, so that a reply can come in two text blocks. */
const AIDED = ['A reply made with the skill.', 'It goes on as the skill says.'];
const UNAIDED = ['A reply made without it.', 'It goes on by guesswork.'];

interface Written {
  skill: string;
  /** The longest plain line of the skill's body. */
  body: string;
  name: string;
  prompt: string;
  assertions: number;
  answers: string[];
}

/** Reads the suites without Skill Lab's reader, so that the two can disagree. */
function readWritten(root: string): Written[] {
  const suites = walkFiles(root).filter(({ relative }) => relative.endsWith('/evals/evals.json'));
  return suites.flatMap(({ path, relative }) => {
    const text = readFileSync(join(dirname(path), '..', 'SKILL.md'), 'utf8');
    const lines = text.slice(text.indexOf('\n---', 3)).split('\n');
    const [body = ''] = lines.filter((line) => !line.includes('$')).sort((a, b) => b.length - a.length);
    const parsed = JSON.parse(readFileSync(path, 'utf8'));
    const entries: Record<string, string | undefined>[] = parsed.evals ?? parsed;
    return entries.map((entry) => ({
      skill: relative.split('/').at(-3) ?? '',
      body: body.trim(),
      name: String(entry.slug ?? entry.name ?? entry.id),
      prompt: (entry.prompt ?? '').trim(),
      assertions: entry.assertions?.length ?? 0,
      answers: [entry.expected_output ?? [], entry.trap ?? []].flat(),
    }));
  });
}

function judge({ criteria, evidence }: JudgeMessage): unknown {
  const verdict = AIDED.every((paragraph) => evidence.includes(paragraph))
    ? { basis: 'quote', quotes: AIDED, result: 'PASS' }
    : { basis: 'absence', quotes: [], result: 'FAIL' };
  const rows = criteria.map(({ id }) => ({ id, explanation: 'Scripted.', ...verdict }));
  return { criteria: rows, notes: '' };
}

/** Runs every case once in each arm. The scripted reply says whether a skill's body was in the request. */
export const check: CorpusCheck = async (corpus, folder) => {
  const cwd = join(folder, 'suites');
  for (const [name, count] of Object.entries(SOURCES)) {
    copyTree(join(corpus, name), join(cwd, name));
    assert.equal(readWritten(join(cwd, name)).length, count, name);
  }
  const written = readWritten(cwd);
  const finals: string[] = [];
  const leaks: string[] = [];
  const reply = ({ text, skills, step }: ModelRequest) => {
    leaks.push(...written.flatMap(({ answers }) => answers).filter((answer) => text.includes(answer)));
    const skill = Object.keys(skills).find((name) => written.some((each) => name.endsWith(`:${each.skill}`)));
    if (skill && step === 0) return { tool: 'Skill', input: { skill } };
    finals.push(text);
    return (written.some(({ body }) => text.includes(body)) ? AIDED : UNAIDED).join('\n\n');
  };
  const model: Respond = (request) => {
    const judged = request.schema && readJudgeRequest(request.prompt);
    return judged ? { json: judge(judged) } : reply(request);
  };
  const { card, habits } = await evaluateWithHabits(model, { folder, cwd, flags: ['--runs', '1'] });

  assert.deepEqual([card.cases.length, card.problems, leaks], [written.length, [], []]);
  for (const { skill, body, name, prompt, assertions } of written) {
    const label = `${skill} ${name}`;
    const result = card.cases.find((each) => each.subject.name === skill && each.name === name);
    assert.equal(result?.status, 'measured', `${label}: ${result?.reason}`);
    const { with: aided, without } = result.arms;
    assert.deepEqual([result.graders.length, aided.fired, aided.score, without?.score], [assertions, 1, 1, 0], label);
    assert.ok(
      finals.some((text) => text.includes(prompt) && text.includes(body)),
      `${label}: its body never came`,
    );
    if (result.target !== 'advisors') continue;
    assert.equal(aided.prompt, `/advisors:${skill} ${prompt}`);
    const baselines = finals.filter((text) => text.includes(without?.prompt ?? ''));
    assert.ok(without?.prompt.endsWith(`\n\n${prompt}`) && baselines.length === 1, `${label}: no baseline prompt`);
    assert.ok(!baselines.some((text) => text.includes(body) || text.includes('advisors:')), `${label}: aided baseline`);
  }
  const assertions = written.reduce((total, each) => total + each.assertions, 0);
  return `${written.length} cases with ${assertions} assertions ran in both arms against a scripted model; each skill's body reached it in \`with\` and never in \`without\`, and no expected output or trap did; ${habits}`;
};
