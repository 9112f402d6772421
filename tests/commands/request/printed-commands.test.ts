// Each kind of command that a report prints is read by a shell, and run.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { test } from 'node:test';
import { ahoyCase } from '../../support/cases.ts';
import { lab } from '../../support/in-process.ts';
import { script } from '../../support/model.ts';
import { NEEDS_SHELL } from '../../support/platform.ts';
import { demoPlugin, project, under, write } from '../../support/project.ts';
import { scriptedHost } from '../../support/scripted-host.ts';

const ONE_ARM = ['--ablation', 'none'];
const several = (...names) => Object.assign({}, ...names.map((name) => ahoyCase(name, `Greet ${name}.`)));
const loadsThen = (reply) => (asked) =>
  asked.step === 0 ? { tool: 'Skill', input: { skill: 'demo:greet' } } : reply(asked);

/** A user who types a command, and then the one that it printed after `lead`. */
function user(files, agent = loadsThen(() => 'Ahoy.'), more = {}) {
  const [cwd, model] = [project(files), script({ agent: (asked) => self.agent(asked) })];
  const self = {
    cwd,
    agent,
    type: (...args) => lab(args, { cwd, model, ...more }),
    async follow({ stdout, stderr }, expected, lead = 'Next:') {
      const [, line] = new RegExp(`${lead}[^]*?(?:^ {2}| )skill-lab (.*)$`, 'm').exec(stdout + stderr) ?? [];
      assert.match(line ?? stdout + stderr, expected);
      return self.type(
        ...execFileSync('sh', ['-c', `printf '%s\\0' ${line}`], { encoding: 'utf8' })
          .split('\0')
          .slice(0, -1),
      );
    },
  };
  return self;
}

/** The fake host, which refuses a trial what `denial` names until it is granted. */
function refusing(model, denial, isGranted) {
  return () => {
    const host = scriptedHost(model());
    const connect = async (...args) => {
      const connection = await host.connect(...args);
      const run = async (request) => ({
        ...(await connection.run(request)),
        ...(!isGranted(request) && { replies: ['No.'], denials: [denial] }),
      });
      return { ...connection, run };
    };
    return { ...host, connect };
  };
}

test('after --regrade with nothing stored', NEEDS_SHELL, async () => {
  const { type, follow } = user(demoPlugin(several('a')));
  const regraded = await type('evaluate', '--regrade', '--max-cost-usd', '5', ...ONE_ARM);
  assert.equal((await follow(regraded, /^evaluate --ablation none --max-cost-usd 5$/)).code, 0);
});

test('after a merge of shards, of which one stopped', NEEDS_SHELL, async () => {
  const { type, follow } = user(demoPlugin(several('a', 'b', 'c', 'd')));
  const flags = ['--runs', '2', '-j', '1', ...ONE_ARM];
  await type('evaluate', '--shard', '1/2', '--store', 's1', ...flags, '--max-cost-usd', '0.01');
  await type('evaluate', '--shard', '2/2', '--store', 's2', ...flags);
  for (const store of [[], ['--store', 'merged']]) {
    const merged = await type('report', 's1', 's2', ...store);
    const resumed = await follow(merged, new RegExp(['^evaluate --resume \\S+', ...store, '--max-cost-usd'].join(' ')));
    assert.match(resumed.text, /4 passed/);
  }
});

test('with two spaces in a name', NEEDS_SHELL, async () => {
  const { type, follow } = user(
    under('my  plugin', demoPlugin(several('a  b'))),
    loadsThen(() => 'No.'),
  );
  const first = await type('evaluate', 'my  plugin', '--max-cost-usd', '5', ...ONE_ARM);
  const second = await follow(first, /^evaluate 'my {2}plugin\/.* --runs 3 .*--max-cost-usd 5$/);
  assert.match((await follow(second, /^report \S+ --case 'a {2}b'$/)).text, /Greet a b\./);
});

test('after a stop, on one model, on several, and on Codex', NEEDS_SHELL, async () => {
  for (const flags of [[], ['--models', 'haiku,codex:b'], ['--host', 'codex']]) {
    const { type, follow } = user(demoPlugin(several('a', 'b')));
    const stopped = await type(
      'evaluate',
      ...flags,
      '--runs',
      '3',
      '-j',
      '1',
      '--max-cost-usd',
      '0.02',
      '--store',
      'my store',
      ...ONE_ARM,
    );
    const resumed = await follow(stopped, /^evaluate --resume \S+ --store 'my store' --max-cost-usd [\d.]+$/);
    assert.equal(resumed.code, 0, resumed.text);
  }
});

test('for several models, and for Codex, where the project file names another host', NEEDS_SHELL, async () => {
  const { cwd, type, follow } = user(demoPlugin(several('a')));
  const plan = async (flags, expected) =>
    (await follow(await type('evaluate', ...flags, '--regrade', ...ONE_ARM), expected)).text;
  assert.match(await plan(['--models', 'a,codex:b'], /--models a,codex:b/), /on 2 models, 2 trials/);
  assert.match(await plan(['--model', 'codex:c'], /--host codex --model c/), /1 passed/);
  write(cwd, { 'skill-lab.yaml': 'host: codex\n' });
  await plan(['--host', 'claude', '--models', 'd,e'], /--host claude --models d,e/);
  assert.deepEqual(
    (await type('report', '--json')).json.models.map(({ host }) => host),
    ['claude', 'claude'],
  );
});

test('with a grant, which the project file or --resume can give too', NEEDS_SHELL, async () => {
  const hostFor = refusing(
    () => script({ agent: loadsThen(() => 'Ahoy.') }),
    { kind: 'host', tool: 'Bash', by: 'sandbox', detail: 'b.example' },
    ({ isolation }) => isolation.allowDomains.includes('b.example'),
  );
  const files = demoPlugin({ ...several('a'), 'skill-lab.yaml': 'allow-domain: a.example\nablation: none\n' });
  const { type, follow } = user(files, undefined, { hostFor });
  const refused = await type('evaluate', '--trust-plugin');
  assert.match(refused.text, /put `allow-domain: \[a\.example, b\.example\]` in skill-lab\.yaml/);
  const offline = await type('evaluate', '--resume', '--offline', '--json');
  assert.deepEqual([offline.code, offline.json.cost_usd], [2, 0.01]);
  assert.equal((await follow(refused, /^evaluate --allow-domain a\.example --allow-domain b\.example$/)).code, 0);
  await type('evaluate', '--fresh');
  assert.equal((await type('evaluate', '--resume', '--allow-domain', 'b.example')).code, 0);

  const stopped = await type('improve', 'greet', '--json');
  assert.ok(stopped.json.stop);
  const { json } = await type('improve', '--resume', '--allow-domain', 'b.example', '--json');
  assert.deepEqual([json.run_id, json.stop], [stopped.json.run_id, null]);
});

test('to a search that stopped for want of a tool', NEEDS_SHELL, async () => {
  const proposal = { edits: [{ file: 'SKILL.md', old: '', new: 'Be a sailor.' }], explanation: '' };
  const agent = loadsThen(({ text }) => (text.includes('Be a sailor') ? 'Ahoy.' : 'Hi.'));
  const hostFor = refusing(
    () => script({ agent: (asked) => (asked.schema ? { json: proposal } : agent(asked)) }),
    { kind: 'tool', tool: 'Bash', by: 'permissions', detail: 'date' },
    ({ planned }) => planned.grants.rules.includes('Bash'),
  );
  const anyTools = (name) => ahoyCase(name, '', { 'prompt.md': `---\nruns: 1\n---\nGreet ${name}.\n` });
  const { type, follow } = user(demoPlugin({ ...anyTools('a'), ...anyTools('b') }), undefined, { hostFor });
  const stopped = await type('improve', 'greet');
  assert.match(stopped.text, /Stopped early.* refused Bash.* put `allow-tools: \[Bash\]` in skill-lab\.yaml/);
  const finished = await follow(stopped, /^improve --resume \S+ --allow-tools Bash$/, 'Resume with:');
  assert.deepEqual([stopped.code, finished.code], [3, 0]);
  assert.match(finished.text, /Better\. Candidate 1/);
  assert.doesNotMatch(finished.text, /skill-lab\.yaml/);
});

test('a flag that --resume cannot apply is refused, with the command that can', NEEDS_SHELL, async () => {
  const { type, follow } = user(demoPlugin(several('a', 'b')));
  const flags = ['--runs', '3', '--model', 'codex:b', '-j', '1', ...ONE_ARM];
  await type('evaluate', ...flags, '--max-cost-usd', '0.02');
  const refused = await type('evaluate', '--resume', '--runs', '2', '--max-cost-usd', '9');
  assert.match(refused.text, /--resume cannot change --runs\./);
  assert.equal((await type('evaluate', '.', '--resume', ...flags, '--max-cost-usd', '9')).code, 0);
  assert.match((await type('evaluate', '--resume', '--allow-tools', 'Bash')).text, /has finished.*--allow-tools Bash/);
  const anew = await follow(
    refused,
    /^evaluate --runs 2 --host codex --model b .*--max-cost-usd 9$/,
    'Start a new run',
  );
  assert.match(anew.text, /0 trials to run, 4 reused/);
  assert.match((await type('evaluate', 'evals/a', '--resume')).text, /cannot change the path/);
});

test('to improve and tune, on either host, and to resume each', NEEDS_SHELL, async () => {
  const probes = ['Greet Ada.', 'Greet Bo.', 'Greet Cy.', 'Greet Di.', 'Add 2 and 2.', 'Add 3 and 3.'].map((query) => ({
    query,
    should_trigger: query.startsWith('Greet'),
  }));
  const searches = {
    improve: [
      Object.assign({}, ...['a', 'b', 'c'].map((name) => ahoyCase(name, `/demo:greet ${name}`))),
      () => 'No.',
      { edits: [{ file: 'SKILL.md', old: '', new: 'Be kind.' }], explanation: '' },
    ],
    tune: [{ 'skills/greet/evals/trigger-evals.json': probes }, () => 'No.', { description: 'Greets anyone.' }],
  };
  for (const [name, [files, agent, proposal]] of Object.entries(searches)) {
    for (const host of ['claude', 'codex']) {
      const { type, follow } = user(demoPlugin(files), (asked) => (asked.schema ? { json: proposal } : agent(asked)));
      const evaluated = await type('evaluate', '--host', host, '--runs', '2', '--max-cost-usd', '50', ...ONE_ARM);
      const expected = `^${name} skills/greet ${host === 'codex' ? '--host codex ' : ''}--max-cost-usd 50$`;
      const searched = await follow(evaluated, new RegExp(expected));
      assert.equal(searched.code, 0, searched.text);
      if (host === 'codex') continue;
      const stopped = await type(name, 'greet', '--fresh', '-j', '1', '--max-cost-usd', '0.02');
      const refused = await type(name, '--resume', '--rounds', '1', '--max-cost-usd', '50');
      assert.equal((await follow(stopped, /--resume \S+ --max-cost-usd/, 'Resume with:')).code, 0);
      assert.equal((await follow(refused, /--rounds 1/, 'Start a new run')).code, 0);
    }
  }
});

test('compare, given one run, asks for the other', async () => {
  const { type } = user(demoPlugin(several('a')));
  const { code, text } = await type('compare', (await type('evaluate', '--json')).json.run_id);
  assert.deepEqual([code, /missing required argument 'new'/.test(text)], [3, true]);
});
