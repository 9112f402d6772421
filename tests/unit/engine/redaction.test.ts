import assert from 'node:assert/strict';
import { join } from 'node:path';
import { test } from 'node:test';
import fc from 'fast-check';
import { RestoringPool } from '../../../lib/engine/redaction.ts';
import { Evidence } from '../../../lib/grade/evidence.ts';
import { gradeByCode } from '../../../lib/grade/graders.ts';
import { conversation, makeCase } from '../../../lib/model/case.ts';
import { Pool } from '../../../lib/store/pool.ts';
import { asCaller } from '../../../lib/system/caller.ts';
import { redacted, redactedReversibly, redactLine, restored, restoreRecord } from '../../../lib/system/redaction.ts';
import { hideSecrets } from '../../../lib/system/redactor.ts';
import { Targets } from '../../../lib/target/locate.ts';
import { stage } from '../../../lib/workspace/stage.ts';
import { allText, demoPlugin, project, temporaryFolder } from '../../support/project.ts';

const testCase = makeCase({ id: 'a', graders: [], action: conversation({ prompt: 'Go.' }) });
const literal = (text) => text.replace(/[^\w]/g, (character) => `[\\${character}]`).replaceAll('\\é', 'é');

/** Does some work as a command of its own, which knows these secrets. */
const knowing = (secrets, work) => asCaller({ cwd: '/', env: {} }, () => hideSecrets(secrets) ?? work());

/** Stores a trial in which each place holds the secret or an ordinary word, as a run would. */
function store(pool, [reply, name, content, key, input]) {
  const blocks = [
    { type: 'tool_use', id: 't1', name: 'Bash', input: { [key]: input, pin: Number(input) || 0 } },
    { type: 'text', text: `It is ${reply}.` },
  ];
  const events = [
    { type: 'assistant', message: { role: 'assistant', model: 'm', content: blocks } },
    { type: 'user', message: { role: 'user', content: [{ type: 'tool_result', tool_use_id: 't1', content }] } },
    { type: 'result', subtype: 'success', is_error: false, result: reply },
  ];
  const stream = pool.openStream(join(temporaryFolder(), 'stream'));
  for (const event of events) stream.add(JSON.stringify(event));
  const hash = pool.putObject(JSON.stringify({ content }));
  const record = {
    ...{ format_version: 1, run_id: 'r', repeat: 0, started_at: '', duration_ms: 0, cost_usd: 0, tokens: 0, turns: 1 },
    ...{ failure: null, ending: 'completed', question: null, hook: null, snapshot: null, workspace: '/w', cwd: '.' },
    ...{ skills: [], agents: [], denials: [], escapes: [], opened: [], replies: [`It is ${reply}.`] },
    stream: stream.close(),
    files: [{ path: `${name}.json`, hash, size: 1, type: 'file', change: 'created' }],
  };
  return pool.getTrial(pool.putTrial('slot', record).id);
}

async function verdicts(secret, places) {
  const pool = new Pool(temporaryFolder());
  const trial = store(pool, places);
  const view = new RestoringPool(pool);
  const evidence = new Evidence(testCase, restoreRecord(trial), view);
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
      const open = await knowing({}, () => verdicts(secret, places));
      const hidden = await knowing({ PASSWORD: secret }, () => verdicts(secret, places));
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
  const line = knowing({ A: 'text', B: 'assistant' }, () => redactLine(JSON.stringify(event)));
  assert.equal(line, JSON.stringify(event).replace('a text', 'a [redacted:A]'));
});

test("a target's file that holds a secret is not stored, and graders still know its text", () =>
  knowing({ PASSWORD: 'Ahoy' }, () => {
    const pool = new Pool(temporaryFolder());
    const plugin = new Targets().at(project(demoPlugin()));
    const { snapshot, unstored } = stage(plugin, { newFolder: temporaryFolder, pool, hidden: [] });
    const { hash } = snapshot['skills/greet/SKILL.md'];
    const view = new RestoringPool(pool, (hash) => unstored.get(hash));
    assert.match(view.startOf(hash, 1000).toString(), /"Ahoy"/);
    assert.doesNotMatch(allText(pool.root), /Ahoy/);
  }));

test('a token is hidden in any field of a document, and what is kept comes back exactly', () => {
  const token = 'q8Zr41"LmNx0Pw7';
  const text = fc
    .array(fc.constantFrom(token, 'pass', ' ', '/', '[redacted:T]', '!', 'x'))
    .map((each) => each.join(''));
  const field = fc.constantFrom('id', 'file', 'options', 'new', 'anything', token);
  const document = fc.dictionary(field, fc.oneof(text, fc.array(text), fc.dictionary(field, text)));
  const check = (given) => {
    const plain = JSON.parse(JSON.stringify(given));
    const [final, kept] = [redacted(plain), redactedReversibly(plain)];
    assert.doesNotMatch(JSON.stringify([final, kept]), /q8Zr41/);
    assert.deepEqual(redacted(final), final);
    assert.deepEqual(restored(kept), plain);
  };
  knowing({ T: token, PASSWORD: 'pass' }, () => fc.assert(fc.property(document, check), { seed: 1 }));
});

test('a password that is a word is hidden in what was written, and left in names, which must still work', () => {
  const names = { result: 'pass', id: 'pass 1', options: { paths: ['my pass'] }, origin: '/my pass' };
  assert.deepEqual(
    knowing({ P: 'pass' }, () => redacted({ ...names, pattern: 'pass', anything: 'a pass' })),
    { ...names, pattern: '[redacted:P]', anything: 'a [redacted:P]' },
  );
});
