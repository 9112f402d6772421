import assert from 'node:assert/strict';
import { test } from 'node:test';
import fc from 'fast-check';
import { Redactor } from '../../../lib/system/redactor.ts';
import { isSecret } from '../../../lib/system/secrets.ts';
import { excerpt } from '../../../lib/system/text.ts';

test('tokens and passwords are secrets, and ordinary settings are not', () => {
  const secrets = `API_TOKEN=abcd DB_PASSWORD=hunter PGPASSWORD=text PIN=1234 SESSION_ID=k3j4h5 AUTHORIZATION=Basic-xyz
    STRIPE_APIKEY=hush-hush DB=postgres://u:p@localhost/db X=ghp_1234567890abcdef X=AKIAIOSFODNN7EXAMPLE
    X=xoxb-1234567890-1234567890-abcdefgh X=0b8e7a52-1c3d-4e5f-8a9b-0c1d2e3f4a5b TOKEN_NAME=sk-a1B2c3D4e5F6g7
    SLACK_WEBHOOK=https://hooks.example.com/T0/B0/abc`;
  const settings = `GIT_AUTHOR_NAME=Alice GIT_AUTHOR_EMAIL=a@example.com REGION=ap-southeast-2 SESSION_ROLE=assistant
    AUTH_FORMAT=text AUTH=true MAX_TOKENS=4096 MODEL=claude-haiku-4-5 TOKEN_FILE=/run/token KEYBOARD=dvorak
    BYPASS_CACHE=always DIR=/srv/data/2026/q1 MODE=strict`;
  const wrong = (list, expected) => list.split(/\s+/).filter((each) => isSecret(...each.split('=')) !== expected);
  assert.deepEqual([wrong(secrets, true), wrong(settings, false)], [[], []]);
});

const secret = fc.string({ unit: fc.constantFrom(...'XYZ"\\é$.\n '), minLength: 4 }).map((text) => `Q${text}Q`);

test('text and bytes lose the secrets, and are restored exactly', () => {
  const pieces = fc.array(fc.nat(9));
  fc.assert(
    fc.property(secret, secret, pieces, (a, b, picks) => {
      const redactor = new Redactor({ A: a, B: b }, { MODE: 'strict' });
      const parts = [a, b, JSON.stringify(a), '[redacted:A]', '[redacted:B!]', '[redacted:', ']', 'Q', 'strict', 'é'];
      const text = picks.map((index) => parts[index]).join('');
      const bytes = Buffer.concat([Buffer.from([0xff, 0]), Buffer.from(text)]);
      for (const form of [a, b, JSON.stringify(a).slice(1, -1)])
        assert.ok(!redactor.text(text).includes(form) && !redactor.bytes(bytes).includes(form));
      assert.equal(redactor.restoreText(redactor.text(text)), text);
      assert.deepEqual(redactor.restoreBytes(redactor.bytes(bytes)), bytes);
    }),
    { seed: 1, numRuns: 300 },
  );
});

test('a value is restored though this run does not take it for a secret', () => {
  const stored = new Redactor({ REGION: 'ap-southeast-2' }).text('in ap-southeast-2');
  assert.equal(stored, 'in [redacted:REGION]');
  assert.equal(new Redactor({}, { REGION: 'ap-southeast-2' }).restoreText(stored), 'in ap-southeast-2');
});

test('a message gives away no piece of a secret that an excerpt cut or respaced', () => {
  const { message } = new Redactor({ TOKEN: 'ghp_1234567890abcdef', KEY: 'BEGIN\nabc\nEND' });
  for (let length = 10; length < 30; length++)
    assert.match(message(excerpt('It is ghp_1234567890abcdef, I think', length)), /^It is \[redacted:TOKEN\]/);
  assert.equal(message('…abcdef and BEGIN abc END'), '…[redacted:TOKEN] and [redacted:KEY]');
  assert.equal(message('[redacted:TOKEN] is 123…'), '[redacted:TOKEN] is 123…');
});
