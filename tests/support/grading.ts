// A stored trial made by hand, and a judge that is a function, for tests of grading that start no host.
import { Evidence } from '../../lib/grade/evidence.ts';
import { gradeTrial } from '../../lib/grade/grade-trial.ts';
import { readJudgeRequest } from '../../lib/grade/judge-prompt.ts';
import { conversation, makeCase } from '../../lib/model/case.ts';
import { Pool } from '../../lib/store/pool.ts';
import { temporaryFolder } from './project.ts';

export const WORKSPACE = '/scratch/workspace';
export const PLUGIN = '/scratch/1/plugins/demo';

function eventsOf(step, id) {
  const assistant = (block) => ({ type: 'assistant', message: { content: [block] } });
  if (typeof step === 'string') return [assistant({ type: 'text', text: step })];
  if (step.user) return [{ type: 'user', isReplay: true, message: { content: step.user } }];
  const result = { type: 'tool_result', tool_use_id: id, content: step.output ?? '' };
  return [
    assistant({ type: 'tool_use', id, name: step.tool, input: step.input }),
    { type: 'user', message: { content: [result] } },
  ];
}

export const bash = (command, output) => ({ tool: 'Bash', input: { command }, output });

/** `steps` are texts, tool calls and `{ user }`. A file is its content, or `{ content, ...fields of a stored file }`. */
export function storedTrial(given = {}) {
  const { prompt = 'Do it.', steps = ['Done.'], files = {}, skill = '', script = '', file, ...more } = given;
  const pool = new Pool(temporaryFolder());
  const entry = (text) => ({ hash: pool.putObject(text), executable: false });
  const events = [
    { type: 'system', subtype: 'init', plugins: [{ name: 'demo', path: PLUGIN }] },
    ...[{ user: prompt }, ...steps].flatMap((step, index) => eventsOf(step, `call${index}`)),
  ];
  const stored = Object.entries(files).map(([path, given]) => {
    const { content = '', ...fields } =
      typeof given === 'string' || Buffer.isBuffer(given) ? { content: given } : given;
    const size = Buffer.byteLength(content);
    return { path, hash: pool.putObject(content), size, type: 'file', change: 'created', ...fields };
  });
  const trial = {
    id: 'slot/trial',
    question: null,
    answers: [],
    replies: [steps.findLast((step) => typeof step === 'string') ?? ''],
    stream: pool.putObject(events.map((event) => JSON.stringify(event)).join('\n')),
    workspace: WORKSPACE,
    cwd: '.',
    files: stored,
    snapshot: pool.putObject(JSON.stringify({ 'SKILL.md': entry(skill), 'check.py': entry(script) })),
    ...more,
  };
  return new Evidence(
    makeCase({ file: file ?? '/suite/case.yaml', graders: [], action: conversation({ prompt }) }),
    trial,
    pool,
  );
}

export const criterion = (text, evidence = { source: 'output' }) => ({
  type: 'judge',
  text,
  evidence,
  partialCredit: 0,
  reference: null,
});

/** Passes on a text that is in the evidence, and fails on its absence. */
export const looksFor = (text) => (seen) =>
  seen.evidence.includes(text) ? { quotes: [text] } : { result: 'FAIL', basis: 'absence' };

/** Gives each grader's verdict, and what the judge saw in each call. `reply(seen, call)` is its entry for a criterion. */
export async function grade(evidence, graders, reply = () => ({ basis: 'absence' })) {
  const calls = [];
  const ask = async ({ shared, parts }) => {
    const texts = [shared, ...parts.flatMap(({ text }) => text ?? [])];
    const seen = { ...readJudgeRequest(texts.join('\n')), pictures: parts.filter(({ type }) => type === 'image') };
    calls.push(seen);
    const criteria = seen.criteria.map(({ id, text }) => ({
      ...{ id, explanation: 'Scripted.', basis: 'quote', quotes: [], result: 'PASS' },
      ...reply({ ...seen, criterion: text }, calls.length),
    }));
    return { value: { criteria, notes: '' }, failure: null, costUsd: 0 };
  };
  const named = graders.map((grader, index) => ({ name: `g${index}`, ...grader }));
  const context = {
    newFolder: temporaryFolder,
    callerEnv: { PATH: process.env.PATH },
    isolation: { sandbox: false, variables: {} },
  };
  const byName = await gradeTrial(
    named,
    evidence,
    { ask, model: 'judge', votes: 1, criteriaPerCall: 10, timeoutMs: 1000 },
    context,
  );
  const verdicts = named.map(({ name }) => byName.get(name));
  return { verdicts, results: verdicts.map(({ result }) => result), calls };
}
