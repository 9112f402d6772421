import assert from 'node:assert/strict';
import { test } from 'node:test';
import fc from 'fast-check';
import * as redaction from '../../../lib/engine/redaction.ts';
import { Evidence } from '../../../lib/grade/evidence.ts';
import { gradeByCode } from '../../../lib/grade/graders.ts';
import { conversation, makeCase } from '../../../lib/model/case.ts';
import { Pool } from '../../../lib/store/pool.ts';
import { Redactor } from '../../../lib/system/redactor.ts';
import { Targets } from '../../../lib/target/locate.ts';
import { stage } from '../../../lib/workspace/stage.ts';
import { allText, demoPlugin, project, temporaryFolder } from '../../support/project.ts';

const testCase = makeCase({ id: 'a', graders: [], action: conversation({ prompt: 'Go.' }) });
const literal = (text) => text.replace(/[^\w]/g, (character) => `[\\${character}]`).replaceAll('\\é', 'é');

/** Stores a trial in which each place holds the secret or an ordinary word, as a run would. */
function store(pool, redactor, [reply, name, content, key, input]) {
  const blocks = [
    { type: 'tool_use', id: 't1', name: 'Bash', input: { [key]: input, pin: Number(input) || 0 } },
    { type: 'text', text: `It is ${reply}.` },
  ];
  const events = [
    { type: 'assistant', message: { role: 'assistant', model: 'm', content: blocks } },
    { type: 'user', message: { role: 'user', content: [{ type: 'tool_result', tool_use_id: 't1', content }] } },
    { type: 'result', subtype: 'success', is_error: false, result: reply },
  ];
  const lines = events.map((event) => redaction.redactLine(JSON.stringify(event), redactor));
  const hash = pool.putObject(redactor.bytes(Buffer.from(JSON.stringify({ content }))));
  const record = {
    ...{ format_version: 1, run_id: 'r', repeat: 0, started_at: '', duration_ms: 0, cost_usd: 0, tokens: 0, turns: 1 },
    ...{ failure: null, ending: 'completed', question: null, hook: null, snapshot: null, workspace: '/w', cwd: '.' },
    ...{ skills: [], agents: [], denials: [], escapes: [], opened: [], replies: [`It is ${reply}.`] },
    stream: pool.putObject(lines.join('\n')),
    files: [{ path: `${name}.json`, hash, size: 1, type: 'file', change: 'created' }],
  };
  return pool.getTrial(pool.putTrial('slot', redaction.redactRecord(record, redactor)).id);
}

async function verdicts(secret, places, redactor) {
  const pool = new Pool(temporaryFolder());
  const trial = store(pool, redactor, places);
  const view = new redaction.RestoringPool(pool, redactor);
  const evidence = new Evidence(testCase, redaction.restoreRecord(trial, redactor), view);
  const sources = ['last_message', 'trace', 'files', 'output'].map((source) => ({ source }));
  const found = [await evidence.transcript()];
  for (const source of [...sources, { source: 'file', path: `${places[1]}.json` }]) {
    for (const match of ['contains', 'not_contains']) {
      const verdict = await gradeByCode(
        { type: 'regex', pattern: literal(secret), flags: '', match, target: source },
        evidence,
      );
      view.putVerdict(trial.id, String(found.push(verdict)), verdict);
    }
  }
  return { found, stored: allText(pool.root) };
}

test('verdicts are equal with and without redaction, and the store never holds the value', async () => {
  const tokens = fc.string({ unit: fc.constantFrom(...'XYZ"$-'), minLength: 4 }).map((text) => `Q${text}Q`);
  const words = ['text', 'assistant', 'type', 'result', 'completed', 'file', 'pass', 'Bash'];
  const secrets = fc.oneof(tokens, fc.constantFrom(...words), fc.constant('48151623'));
  const leaks = fc.array(fc.boolean(), { minLength: 5, maxLength: 5 });
  const results = new Set();
  await fc.assert(
    fc.asyncProperty(secrets, leaks, async (secret, leaked) => {
      const places = leaked.map((leak) => (leak ? secret : 'plain'));
      const open = await verdicts(secret, places, new Redactor());
      const hidden = await verdicts(secret, places, new Redactor({ PASSWORD: secret }));
      assert.deepEqual(hidden.found, open.found);
      for (const { result } of open.found.slice(1)) results.add(result);
      // These words stay where they are the structure's own.
      if (words.includes(secret)) return;
      for (const form of [secret, JSON.stringify(secret).slice(1, -1)]) assert.ok(!hidden.stored.includes(form));
    }),
    { seed: 1, numRuns: 30 },
  );
  assert.deepEqual([...results].sort(), ['fail', 'pass']);
});

test("a secret that is a word of the stream's structure is hidden only in its content", () => {
  const event = { type: 'assistant', message: { role: 'assistant', content: [{ type: 'text', text: 'a text' }] } };
  const line = redaction.redactLine(JSON.stringify(event), new Redactor({ A: 'text', B: 'assistant' }));
  assert.equal(line, JSON.stringify(event).replace('a text', 'a [redacted:A]'));
});

test("a target's file that holds a secret is not stored, and graders still know its text", () => {
  const pool = new Pool(temporaryFolder());
  const redactor = new Redactor({ PASSWORD: 'Ahoy' });
  const plugin = new Targets().at(project(demoPlugin()));
  const { snapshot, unstored } = stage(plugin, { newFolder: temporaryFolder, pool, redactor, hidden: [] });
  const { hash } = snapshot['skills/greet/SKILL.md'];
  const view = new redaction.RestoringPool(pool, redactor, (hash) => unstored.get(hash));
  assert.match(view.startOf(hash, 1000).toString(), /"Ahoy"/);
  assert.doesNotMatch(allText(pool.root), /Ahoy/);
});
