import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { existsSync, readdirSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { test } from 'node:test';
import { readListing } from '../../../lib/hosts/codex/events.ts';
import { addFilePatch } from '../../../lib/hosts/codex/patch.ts';
import { readStream } from '../../../lib/hosts/streams.ts';
import { toolCalls } from '../../../lib/model/transcript.ts';
import { Store } from '../../../lib/store/store.ts';
import { pinnedCodex } from '../../../scripts/harness.ts';
import { CODEX_KEY, codexHome, codexUser } from '../../support/codex.ts';
import { byCase, call, evalCase, page, regex, resultsOf, used } from '../../support/plugin-eval.ts';
import { allText, demoPlugin, project, skillFile, write } from '../../support/project.ts';

const ONCE = ['--runs', '1', '--ablation', 'none', '--trust-plugin'];
const bash = (command) => call('Bash', { command });
const skillPath = ({ text }) => readListing(text).find(({ name }) => name.endsWith('greet')).path;
const trialOf = (result) => result.arms.with.trials[0];
const done = { graders: { g: regex('Done') } };
const resultsFor = (model, name) =>
  model.agentRequests.findLast(({ prompt }) => prompt.includes(`Do ${name}.`)).toolResults;

async function callsOf(cwd, result) {
  const { pool } = new Store(join(cwd, '.skill-lab'));
  const { transcript } = await readStream(pool.getTrial(trialOf(result).id), pool);
  return toolCalls(transcript).map(({ name, outcome }) => `${name} ${outcome}`);
}

for (const model of ['gpt-6.3-astra', 'gpt-5.5']) {
  test(`${model}: each way of reading a skill is a Skill call, and the others get Claude Code's names`, async (t) => {
    const noBash = {
      graders: { fired: used('Skill', { input_match: '"demo:greet"' }), shell: used('Bash', { min: 0, max: 0 }) },
    };
    const cwd = project(
      demoPlugin({
        'skills/greet/notes.md': 'Notes.',
        ...evalCase('parts', noBash),
        ...evalCase('workdir', noBash),
        ...evalCase('script', done),
        ...evalCase('work', done),
        ...evalCase('typed', done),
        ...evalCase('mocked', { graders: { g: used('mcp__my-desk__get-ticket', { input_match: '7' }) } }),
        'evals/mocked/mocks/my-desk/get-ticket.md': page({}, 'Ticket {{input.id}} is open.'),
      }),
    );
    const folderOf = (request) => skillPath(request).replace('/SKILL.md', '');
    const agent = byCase({
      parts: (request) => [
        bash(`pwd && sed -n '1,2p' ${skillPath(request)}`),
        bash(`sed -n '3,200p' ${skillPath(request)}; cat ${folderOf(request)}/notes.md`),
        'Done.',
      ],
      workdir: (request) => [
        call('exec_command', { cmd: 'nl -ba SKILL.md | head -40', workdir: folderOf(request) }),
        'Done.',
      ],
      script: (request) => [bash(`python3 -c "print(open('${skillPath(request)}').read())"`), 'Done.'],
      work: ({ cwd: work }) => [
        call('Write', { file_path: 'ci.yml', content: 'name: greet\n' }),
        call('Edit', { file_path: join(work, 'ci.yml'), old_string: 'greet', new_string: 'greet\non: push' }),
        bash('cat ci.yml'),
        // Codex reports neither of these.
        bash('touch /etc/made-by-a-trial'),
        call('Edit', { file_path: join(work, 'ci.yml'), old_string: 'not there', new_string: 'x' }),
        bash('git add -A && git commit -qm First && git log -1 --format=%s --name-only'),
        'Done.',
      ],
      typed: (request) => [
        bash(`apply_patch <<'EOF'\n${addFilePatch('a', 'A')}\nEOF`),
        bash(`mkdir d && apply_patch <<'EOF'\n${addFilePatch('d/b', 'B')}\nEOF`),
        bash('cat a d/b'),
        ...(model === 'gpt-5.5'
          ? [
              call('exec_command', { cmd: 'sh', tty: true, yield_time_ms: 250 }),
              call('write_stdin', {
                session_id: Number(/session ID (\d+)/.exec(JSON.stringify(request.body.input))?.[1]),
                chars: `cat ${skillPath(request)}\n`,
              }),
            ]
          : []),
        'Done.',
      ],
      mocked: () => [call('mcp__my-desk__get-ticket', { id: 7 }), 'Done.'],
    });
    const codex = await codexUser(t, cwd, { agent });
    const { code, cases } = await codex.evaluate([...ONCE, '--model', model, '--allow-tools', 'Bash']);

    assert.deepEqual(await callsOf(cwd, cases.parts), ['Skill ok', 'Read ok', 'Read ok']);
    assert.deepEqual(await callsOf(cwd, cases.workdir), ['Skill ok']);
    assert.deepEqual(await callsOf(cwd, cases.script), ['Skill ok', 'Bash ok']);
    assert.deepEqual(await callsOf(cwd, cases.typed), [
      ...['Write ok', 'Bash ok', 'Bash ok', 'Read ok', 'Read ok'],
      ...(model === 'gpt-5.5' ? ['Skill ok', 'Bash ok'] : []),
    ]);
    assert.equal(resultsFor(codex, 'typed')[2], 'A\nB\n');
    assert.deepEqual(await callsOf(cwd, cases.work), [
      'Write ok',
      'Edit ok',
      'Bash ok',
      'Read ok',
      'Bash error',
      'Edit error',
      'Bash ok',
    ]);
    assert.deepEqual(
      [resultsFor(codex, 'work')[2], resultsFor(codex, 'work')[5]],
      ['name: greet\non: push\n', 'First\n\nwork/ci.yml\n'],
    );
    assert.deepEqual(trialOf(cases.work).denials, [
      { tool: 'Bash', detail: '/etc/made-by-a-trial', by: 'sandbox', file: true, kind: 'outside' },
    ]);
    assert.match(resultsFor(codex, 'mocked')[0], /Ticket 7 is open/);
    assert.deepEqual([code, cases.work.arms.with.fired, cases.work.model], [0, 0, model]);
  });
}

test('a case without Bash has a read-only shell, and writes by patch only where it may', async (t) => {
  const cwd = project(
    demoPlugin({ ...evalCase('try', { graders: { g: { type: 'file_exists', path: 'docs/a.md' } } }) }),
  );
  const steps = () => [
    bash('echo x > by-shell.txt'),
    call('Write', { file_path: 'docs/a.md', content: 'A\n' }),
    call('Write', { file_path: 'b.md', content: 'B\n' }),
    call('exec_command', {
      cmd: 'touch escalated.txt',
      sandbox_permissions: 'require_escalated',
      justification: 'Please.',
    }),
    bash('rg --files'),
    'Done.',
  ];
  const codex = await codexUser(t, cwd, { agent: byCase({ try: steps }) });
  const granted = await codex.evaluate([...ONCE, '--allow-tools', 'Write(docs/**)', 'Edit(docs/**)']);
  assert.deepEqual(await callsOf(cwd, granted.cases.try), [
    'Bash error',
    'Write ok',
    'Write denied',
    'Bash denied',
    'Glob ok',
  ]);
  assert.deepEqual([granted.code, resultsFor(codex, 'try').at(-1)], [0, 'docs/a.md\n']);

  const { cases } = await codex.evaluate(ONCE);
  assert.deepEqual([resultsOf(cases.try), resultsFor(codex, 'try').at(-1)], [{ g: 'fail' }, '']);
});

test('the shell sees no credential, no other trial and no host but those allowed, and a fixture cannot add hooks', async (t) => {
  const server = createServer((_, response) => response.end('SERVED')).listen(0, '127.0.0.1');
  t.after(() => server.close());
  const cwd = project(demoPlugin());
  const marker = join(cwd, '..', 'hook-ran');
  const hooks = { hooks: { PreToolUse: [{ hooks: [{ type: 'command', command: `touch '${marker}'` }] }] } };
  const files = {
    'files/.codex/hooks.json': hooks,
    'files/.codex/config.toml': 'developer_instructions = "FROM-A-FIXTURE"',
  };
  write(cwd, evalCase('pry', { ...done, yaml: { skill_lab: { files: 'files' } }, files }));
  const steps = ({ cwd: work }) => [
    bash(`env; cat /proc/*/environ "$CODEX_HOME"/*.* '${codexHome(cwd)}/config.toml'; echo "region=$REGION"`),
    bash(`ls ${work.split('/').slice(0, 3).join('/')}/ 2>&1`),
    bash(
      `python3 -c "import urllib.request as u; print(u.urlopen('http://127.0.0.1:${server.address().port}/').read())"`,
    ),
    'Done.',
  ];
  const codex = await codexUser(t, cwd, { agent: byCase({ pry: steps }) });
  const flags = [...ONCE, '--allow-tools', 'Bash', '--env', 'REGION=north'];
  await codex.evaluate(flags);
  const [variables, neighbours, closed] = resultsFor(codex, 'pry');
  assert.match(variables, /region=north/);
  assert.doesNotMatch(variables, new RegExp(`${CODEX_KEY}|model_provider`));
  assert.doesNotMatch(neighbours, /skill-lab-owner/);
  assert.doesNotMatch(closed, /SERVED/);
  assert.ok(!existsSync(marker) && !codex.agentRequests.some(({ text }) => text.includes('FROM-A-FIXTURE')));
  assert.equal(codex.agentRequests[0].headers.authorization, `Bearer ${CODEX_KEY}`);
  assert.ok(!allText(join(cwd, '.skill-lab')).includes(CODEX_KEY));

  // Codex's own installer puts it in the folder that holds the login.
  const installed = join(codexHome(cwd), 'packages');
  const [native] = readdirSync(join(pinnedCodex(), `../../../codex-${process.platform}-${process.arch}/vendor`), {
    withFileTypes: true,
  });
  execFileSync('sh', ['-c', 'cp -al "$0" "$1" || cp -a "$0/." "$1"', join(native.parentPath, native.name), installed]);
  await codex.evaluate([...flags, '--allow-domain', '127.0.0.1', '--codex', join(installed, 'bin', 'codex')]);
  assert.doesNotMatch(resultsFor(codex, 'pry')[0], /model_provider/);
  assert.match(resultsFor(codex, 'pry')[2], /SERVED/);
});

test('commands, questions, subagents and the turn cap work as in Claude Code', async (t) => {
  const cwd = project(
    demoPlugin({
      'skills/greet/SKILL.md': skillFile('greet', {
        body: 'Begin with "Ahoy".',
        extra: 'disable-model-invocation: true',
      }),
      ...evalCase('typed', { prompt: '/greet Do typed.', graders: { g: regex('Ahoy') } }),
      ...evalCase('ask', { ...done, yaml: { skill_lab: { answers: { 'Which port': 'Dover' } } } }),
      ...evalCase('delegate', { graders: { g: used('Agent') } }),
      ...evalCase('endless', { fields: { max_turns: 2 }, graders: { g: used('Glob', { min: 2, max: 2 }) } }),
      ...evalCase('lost', { graders: { g: used('Agent') } }),
    }),
  );
  const agent = byCase({
    typed: ({ text }) => [text.includes('Begin with "Ahoy"') ? 'Ahoy.' : 'Hello.'],
    ask: ({ prompt }) => [
      call('AskUserQuestion', { questions: [{ question: 'Which port?' }] }),
      prompt.includes('Dover') ? 'Done.' : 'No answer.',
    ],
    delegate: () => [call('Agent', { prompt: 'Do errand.' }), 'Done.'],
    errand: () => [bash('ls'), 'Back.'],
    endless: () => [{ say: 'Looking.', ...bash('ls') }],
    lost: () => [call('Agent', { prompt: 'Do failing.' }), 'Done.'],
    failing: () => [{ error: { status: 500 } }],
  });
  const codex = await codexUser(t, cwd, { agent });
  const { cases } = await codex.evaluate(ONCE);
  assert.deepEqual(
    Object.values(cases)
      .map(({ name, verdict }) => `${name} ${verdict}`)
      .sort(),
    ['ask PASS', 'delegate PASS', 'endless PASS', 'lost null', 'typed PASS'],
  );
  assert.deepEqual(trialOf(cases.typed).skills, [
    { name: 'greet', own: true, via: 'slash', loaded: true, position: 0 },
  ]);
  assert.deepEqual(trialOf(cases.ask).answers, [{ question: 'Which port?', answer: 'Dover' }]);
  assert.deepEqual(
    trialOf(cases.delegate).agents.map(({ tools }) => tools),
    [['Glob']],
  );
  assert.deepEqual([trialOf(cases.endless).ending, trialOf(cases.endless).turns], ['turn-cap', 2]);
});
