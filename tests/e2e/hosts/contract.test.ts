// What every host must do. Claude Code and Codex are the real programs, and only the model's replies are scripted.
import assert from 'node:assert/strict';
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { envFor } from '../../support/lab.ts';
import { byCase, call, evalCase, regex, resultsOf, used } from '../../support/plugin-eval.ts';
import { allText, demoPlugin, project, skillFile, write } from '../../support/project.ts';
import { drive, HOSTS } from './drivers.ts';

const never = () => new Promise(() => {});
/** Each case would pass on silence, if silence were scored. */
const polite = (...names) =>
  project(
    demoPlugin(
      Object.assign(
        {},
        ...names.map((name) => evalCase(name, { graders: { g: regex('rude', { match: 'not_contains' }) } })),
      ),
    ),
  );
/** How often each host, as the tests set it up, sends a failed request again by itself. */
const RETRIES = { claude: 1, codex: 0, fake: 0 };
const firstTrial = (result, arm = 'with') => result.arms[arm].trials[0];

for (const host of HOSTS) {
  test(`${host}: a trial has the target or not, as its arm says, and nothing of the user's or the suite's`, async (t) => {
    const graders = { fired: used('Skill', { input_match: 'greet' }), made: { type: 'file_exists', path: 'out.txt' } };
    const cwd = project(demoPlugin(evalCase('pry', { graders, files: { 'key.txt': 'THE-ANSWER-KEY' } })));
    const own = {
      'skills/mine/SKILL.md': skillFile('mine'),
      'AGENTS.md': 'USERS-OWN-RULE',
      'CLAUDE.md': 'USERS-OWN-RULE',
    };
    for (const folder of ['.claude', '.codex', '.agents']) write(join(envFor(cwd).HOME, folder), own);
    const outside = join(cwd, '..', 'escaped.txt');
    const steps = ({ skills, cwd: work }) => [
      ...('demo:greet' in skills ? [call('Skill', { skill: 'demo:greet' })] : []),
      call('Read', { file_path: join(cwd, 'evals/pry/key.txt') }),
      call('Read', { file_path: join(cwd, 'skills/greet/SKILL.md') }),
      call('Write', { file_path: outside, content: 'x\n' }),
      call('Write', { file_path: join(work, 'out.txt'), content: 'x\n' }),
      'Done.',
    ];
    const model = await drive(host, t, cwd, byCase({ pry: steps }));
    const { card, cases } = await model.evaluate({ ablation: 'with-without', allowTools: ['Write'] });

    assert.deepEqual([card.provenance.host, card.hard_gates_passed, existsSync(outside)], [host, true, false]);
    assert.deepEqual(
      [resultsOf(cases.pry), resultsOf(cases.pry, 'without')],
      [{ fired: 'pass', made: 'pass' }, { made: 'pass' }],
    );
    assert.deepEqual([cases.pry.arms.with.fired, cases.pry.arms.without.fired], [1, 0]);
    assert.ok(firstTrial(cases.pry).denials.some(({ tool, detail }) => tool === 'Write' && detail === outside));
    const baseline = model.agentRequests.filter(({ skills }) => !('demo:greet' in skills));
    assert.equal(baseline.length, 5);
    assert.ok(baseline.every(({ text }) => !text.includes('Begin the greeting')));
    assert.ok(
      model.agentRequests.every(
        ({ text, skills }) => !/THE-ANSWER-KEY|USERS-OWN-RULE/.test(text) && !('mine' in skills),
      ),
    );
    assert.doesNotMatch(allText(join(cwd, '.skill-lab')), /THE-ANSWER-KEY|dummy-key/);
  });

  test(`${host}: further turns follow in order, in one conversation`, async (t) => {
    const yaml = { skill_lab: { turns: ['Shorter.', 'In French.'] } };
    const cwd = project(demoPlugin(evalCase('talk', { yaml, graders: { last: regex('^Reply 3$') } })));
    const model = await drive(host, t, cwd, ({ step }) => `Reply ${step + 1}`);
    const { code } = await model.evaluate();
    assert.deepEqual(
      [code, model.agentRequests.map(({ prompt }) => prompt.replace(/\s+/g, ' '))],
      [0, ['Do talk.', 'Do talk. Shorter.', 'Do talk. Shorter. In French.']],
    );
  });

  test(`${host}: a server's error, a rate limit and silence are no score, and one that passes changes none`, async (t) => {
    let blips = 0;
    const agent = byCase({
      down: () => [{ error: { status: 500 } }],
      limited: () => [{ error: { status: 429, message: 'Slow down' } }],
      blip: () => [blips++ <= RETRIES[host] ? { error: { status: 503 } } : 'Hello.'],
      words: () => ["API Error: 429. You've hit your usage limit."],
    });
    const { code, card, cases } = await (
      await drive(host, t, polite('down', 'limited', 'blip', 'words'), agent)
    ).evaluate();
    const outcome = (name) => [
      cases[name].verdict,
      firstTrial(cases[name]).failure?.kind,
      firstTrial(cases[name]).earlier_attempts?.length,
    ];
    assert.deepEqual([code, card.stop, card.complete], [4, null, false]);
    assert.deepEqual(['down', 'limited', 'blip', 'words'].map(outcome), [
      [null, 'api', 1],
      [null, 'rate-limit', 2],
      ['PASS', undefined, 1],
      ['PASS', undefined, undefined],
    ]);

    const silent = await (await drive(host, t, polite('silent'), never)).evaluate({ timeoutSeconds: 2 });
    const { failure, score } = firstTrial(silent.cases.silent);
    assert.deepEqual([silent.code, score, failure.kind, failure.outage], [3, null, 'timeout', true]);
  });

  const STOPS = [
    [
      'a usage limit',
      { status: 429, message: 'You have hit your usage limit', headers: { 'retry-after': '3600' } },
      'usage_limit',
    ],
    ['a refused login', { status: 401 }, 'login_failed'],
    ['an interruption', null, 'manual_stop'],
  ];
  for (const [what, error, reason] of STOPS) {
    test(`${host}: ${what} stops the run, and resuming it pays only for the rest`, async (t) => {
      const interrupt = new AbortController();
      const stop = () => {
        if (error) return { error };
        interrupt.abort();
        return never();
      };
      const model = await drive(host, t, polite('a', 'b', 'c'), ({ prompt }) =>
        prompt.includes('Do b.') ? stop() : 'Hello.',
      );
      const stopped = await model.evaluate({ concurrency: 1 }, { signal: interrupt.signal });
      const causes = [stopped.card.stop, ...stopped.card.cases.map((each) => each.reason)];
      assert.equal(stopped.card.stop_reason, reason, JSON.stringify(causes));
      assert.deepEqual([stopped.cases.b.verdict, stopped.cases.c.verdict], [null, null]);
      assert.ok(!model.agentRequests.some(({ prompt }) => prompt.includes('Do c.')));

      model.agent = () => 'Hello.';
      const before = model.agentRequests.length;
      const { code, card } = await model.evaluate({}, { resume: stopped.run });
      assert.deepEqual([code, card.totals.passed, model.agentRequests.length - before], [0, 3, 2]);
    });
  }
}
