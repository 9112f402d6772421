// Whole searches on the fake host. Each gives its project, what `--json` printed, and its page.
import { join } from 'node:path';
import { lab } from './in-process.ts';
import { script } from './model.ts';
import { demoPlugin, project, skillFile } from './project.ts';

/** Each case's checks are words that the reply must hold. */
async function searched(args, { body, cases, agent, env }) {
  const suites = Object.entries(cases).map(([name, words]) => {
    const graders = words.map((word) => ({ name: word, type: 'regex', pattern: word }));
    const execution = { prompt: `/demo:greet ${name}` };
    return [`evals/${name}/case.yaml`, { schema_version: '1.0', name, execution, skill_lab: { graders } }];
  });
  const files = { 'skills/greet/SKILL.md': skillFile('greet', { body }), ...Object.fromEntries(suites) };
  const cwd = project(demoPlugin(files));
  const { json } = await lab([...args, '--runs', '1', '--json'], { cwd, env, model: script({ agent }) });
  return { cwd, json, page: join(cwd, '.skill-lab/runs', json.run_id, 'report.html') };
}

/** The first candidate breaks Cy, and the second fixes Ann and Bo. */
export function improved(...args) {
  const proposals = [
    ['Be curt, and close with <b>fair winds</b>.', 'The replies ramble.'],
    ['Close with <b>fair winds</b>.', 'The failing replies have no send-off.'],
  ].map(([rule, explanation]) => ({ edits: [{ file: 'SKILL.md', old: 'ahoy.', new: `ahoy. ${rule}` }], explanation }));
  return searched(['improve', 'greet', ...args], {
    body: 'Open with ahoy.',
    cases: { Ann: ['winds'], Bo: ['winds'], Cy: ['ahoy'] },
    agent: ({ schema, text }) =>
      schema
        ? { json: proposals.shift() }
        : `${/Be curt/.test(text) ? 'Hi' : 'ahoy'}${/fair winds/.test(text) ? ', fair winds' : ''}.`,
  });
}

export const PARTS = ['Open with ahoy.', 'Use the <b>name</b>.', 'Never sign it.', 'Think of the sea.'];

/** The parts are needed, redundant, harmful and untested. */
export function trimmed({ args = [], opening = '# Greeting', env } = {}) {
  const links = ['ahoy', 'name', 'signed'].map((check, index) => ({ quote: PARTS[index], case: 'Ann', check }));
  return searched(['trim', 'greet', '--min-delta', '-0.6', ...args], {
    body: [opening, ...PARTS].join('\n\n'),
    cases: { Ann: ['ahoy', 'name', 'signed'] },
    agent: ({ schema, text }) =>
      schema
        ? { json: { links } }
        : `${text.includes(PARTS[0]) ? 'ahoy' : 'Hi'}, name${text.includes(PARTS[2]) ? '' : ', signed'}.`,
    env,
  });
}
