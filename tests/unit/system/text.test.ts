import assert from 'node:assert/strict';
import { join } from 'node:path';
import { test } from 'node:test';
import { decodeText, readText } from '../../../lib/system/text.ts';
import { project } from '../../support/project.ts';

test('UTF-16 is read by its byte-order mark, and without one the message names the cause', () => {
  const [marked, bare] = ['\uFEFFname: Ёж', 'name: Ёж'].map((text) => Buffer.from(text, 'utf16le'));
  assert.equal(decodeText(marked), 'name: Ёж');
  assert.equal(decodeText(Buffer.from(marked).swap16()), 'name: Ёж');
  assert.equal(decodeText(bare), null);
  assert.throws(() => readText(join(project({ bare }), 'bare')), /no byte-order mark that makes it UTF-16/);
});
