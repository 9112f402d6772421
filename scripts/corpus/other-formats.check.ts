import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { readJudgeRequest } from '../../lib/grade/judge-prompt.ts';
import type { Respond } from '../../lib/llm/scripted-model.ts';
import { copyTree, walkFiles, writeAtomic } from '../../lib/system/files.ts';
import type { CorpusCheck } from './main.ts';
import { evaluateWith } from './scripted-run.ts';

const SOURCES = ['tessl', 'query-json', 'waza', 'nvidia'];
/** It has each word that waza's examples look for. */
const REPLY =
  'In Python and JavaScript for the web: a recursive factorial with a base case, async fetch with await, a list comprehension, and a join of users.';
/** Each asks for something that only waza's own host can tell. */
const SKIPPED = {
  'action-sequence-demo-001': 'expected_workflow',
  'code-demo-001': 'output_validation',
  'skill-invocation-001': 'exact_orchestration_flow',
};

/** The corpus leaves out waza's fixtures, which are code, and its second example names a skill that it does not bring. */
function supplyStandIns(examples: string): void {
  for (const { path } of walkFiles(examples).filter(({ relative }) => relative.includes('/tasks/'))) {
    const [inputs = ''] = readFileSync(path, 'utf8').split(/^expected:/m);
    for (const [, name = ''] of inputs.matchAll(/^\s+- path: (\S+)/gm))
      writeAtomic(join(dirname(path), '..', 'fixtures', name), '\n');
  }
  const skill = '---\nname: grader-showcase\ndescription: Use when asked to write code.\n---\nWrite the code.\n';
  writeAtomic(join(examples, 'grader-showcase', 'SKILL.md'), skill);
}

/** Counts the criteria without Skill Lab's readers, so that the two can disagree. */
function criteriaIn(root: string): { text: string; points: number }[][] {
  return walkFiles(root)
    .filter(({ relative }) => /criteria\.json$|evaluations\/.*\.json$|evals\.json$/.test(relative))
    .flatMap(({ path }) => [JSON.parse(readFileSync(path, 'utf8'))].flat())
    .map(({ checklist, expected_behavior }) =>
      checklist
        ? checklist.map((item: { description: string; max_score: number }) => ({
            text: item.description,
            points: item.max_score,
          }))
        : expected_behavior.map((text: string) => ({ text, points: 1 })),
    );
}

/** Runs every case once. The scripted judge fails the first criterion of each, so that a score shows the weights. */
export const check: CorpusCheck = async (corpus, folder) => {
  const cwd = join(folder, 'suites');
  for (const name of SOURCES) copyTree(join(corpus, name), join(cwd, name));
  supplyStandIns(join(cwd, 'waza', 'examples'));
  const written = criteriaIn(cwd);
  const leaks = new Set<string>();
  const respond: Respond = ({ schema, prompt, text, skills, step }) => {
    const judged = schema && readJudgeRequest(prompt);
    if (judged) {
      const isFirst = (criterion: string): boolean =>
        written.some(([first]) => first && criterion.includes(first.text));
      const verdict = { explanation: 'Scripted.', basis: 'quote', quotes: [REPLY] };
      const criteria = judged.criteria.map(({ id, text }) => ({
        id,
        ...verdict,
        result: isFirst(text) ? 'FAIL' : 'PASS',
      }));
      return { json: { criteria, notes: '' } };
    }
    for (const each of written.flat()) if (text.includes(each.text)) leaks.add(each.text);
    const skill = Object.keys(skills).find((name) => name.includes(':'));
    return skill && step === 0 ? { tool: 'Skill', input: { skill } } : REPLY;
  };
  const card = await evaluateWith(respond, {
    folder,
    cwd,
    flags: ['--runs', '1', '--ablation', 'none', '--keep-going'],
  });
  assert.deepEqual([card.problems, [...leaks]], [[], []]);

  for (const criteria of written) {
    const [first] = criteria;
    const result = card.cases.find(({ graders }) => first && graders[0]?.text.includes(first.text));
    const total = criteria.reduce((sum, { points }) => sum + points, 0);
    assert.equal(result?.graders.length, criteria.length, first?.text);
    assert.equal(
      result.arms.with.score?.toFixed(4),
      (1 - (first?.points ?? 0) / total).toFixed(4),
      `${result.id}: ${result.reason}`,
    );
  }
  const skipped = card.cases.filter(({ status }) => status !== 'measured');
  assert.deepEqual(
    Object.fromEntries(
      skipped.map(({ name, reason }) => [name, /grader (\S+) cannot be honoured/.exec(reason ?? '')?.[1] ?? reason]),
    ),
    SKIPPED,
  );
  const tasks = card.cases.filter(({ format, status }) => format === 'waza' && status === 'measured');
  const probes = card.cases.filter(({ action }) => action === 'probe');
  assert.deepEqual([written.length, tasks.length, probes.length, card.cases.length], [8, 7, 16, 34]);
  // The scripted reply writes no README, one task has limits that are not mapped, and the scripted model chooses the skill for every request.
  assert.deepEqual(
    tasks.filter(({ verdict }) => verdict !== 'PASS').map(({ name }) => name),
    ['behavior-demo-001', 'file-demo-001'],
  );
  assert.equal(probes.filter(({ verdict }) => verdict === 'PASS').length, 8);
  return `${card.cases.length - skipped.length} of ${card.cases.length} cases of ${SOURCES.join(', ')} ran against a scripted model, with their weights; ${skipped.length} waza tasks were skipped, each naming its grader`;
};
