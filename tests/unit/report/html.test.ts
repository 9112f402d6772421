import assert from 'node:assert/strict';
import { test } from 'node:test';
import fc from 'fast-check';
import { h } from 'preact';
import { renderToString } from 'preact-render-to-string';
import { answerOf } from '../../../lib/report/answer.ts';
import { headingsOf, renderCase } from '../../../lib/report/html/case.tsx';
import { renderPage } from '../../../lib/report/html/page.tsx';
import { markQuotes, passageOf, Text } from '../../../lib/report/html/passage.tsx';
import { Prose } from '../../../lib/report/html/prose.tsx';
import { SCRIPT } from '../../../lib/report/html/script.ts';
import { renderSearchPage } from '../../../lib/report/html/search-page.tsx';
import { Attachments } from '../../../lib/runs/attachments.ts';
import { readTrialView } from '../../../lib/runs/trial-views.ts';
import { Pool } from '../../../lib/store/pool.ts';
import { hostileText } from '../../support/hostile-text.ts';
import { project } from '../../support/project.ts';
import { saying } from '../../support/report-runs.ts';
import { improved, trimmed } from '../../support/search-runs.ts';

const TEXT_FIELDS = new Set('name skill_name text prompt explanation quotes path file grader reason output'.split(' '));

/** A copy in which every field that a suite, a trial or the judge wrote holds `text`. */
function filled(value, text, fields = TEXT_FIELDS, field = '') {
  if (typeof value === 'string') return fields.has(field) ? text : value;
  if (Array.isArray(value)) return value.map((each) => filled(each, text, fields, field));
  if (value === null || typeof value !== 'object') return value;
  return Object.fromEntries(Object.entries(value).map(([key, each]) => [key, filled(each, text, fields, key)]));
}

/** Our sentences gain the three that are dropped where they hold a case's name or backticks, or a quote is found. */
function tagsOf(page) {
  return page
    .replace(SCRIPT, '')
    .replace(/<(a href="#[\w-]+"|mark id="[\w-]+"|code|\/a|\/mark|\/code)>/g, '')
    .match(/<[^\s>]*(?: [\w-]+(?:="[^"<]*")?)*\/?>|</g)
    .map((tag) => tag.replace(/="[^"]*"/g, ''));
}

test('no text of a suite, a trial or the judge adds a tag or an attribute to the page', async () => {
  const { card, run } = await saying(['A note.']);
  const { id } = card.cases[0].arms.with.trials[0];
  const stored = await readTrialView(id, run.pool());
  const markupOf = (text) => {
    const [own, view] = [filled(card, text), filled(stored, text)];
    const [answer, [result]] = [answerOf(own), own.cases];
    const attachments = new Map(view.files.map((file) => [file, { base64: '', notice: text, documentText: text }]));
    const content = { views: new Map([[id, view]]), attachments, budget: 10_000 };
    const rendered = new Map([[result, renderCase(result, headingsOf(answer)(result), content)]]);
    const hunk = { oldStart: 1, newStart: 1, lines: [` ${text}`, `+${text}`] };
    const edit = [[hunk], text].map((changes) => ({ path: text, change: 'changed', changes }));
    return tagsOf(renderPage(own, { answer, edit, trend: [], rendered, notices: [] }));
  };
  const plain = markupOf('plain');
  assert.ok(plain.includes('<article id class data-trial>') && !plain.includes('<'));
  fc.assert(
    fc.property(hostileText, (text) => assert.deepEqual(markupOf(`x${text}x`), plain)),
    { seed: 19, numRuns: 30 },
  );
  assert.doesNotMatch(SCRIPT, /<\/script/i);
});

test("nor does any text of a skill, a case or the proposer, on a search's page", async () => {
  const results = [(await improved()).json, (await trimmed()).json];
  const fields = new Set('skill file text old new explanation message check models notes resume_command'.split(' '));
  const markupOf = (text) =>
    results.flatMap((result) => {
      const names = Object.fromEntries(Object.keys(result.names).map((id) => [id, text]));
      const line = text.replace(/[\n\r\v\f\x85]/g, ' ');
      const own = { ...filled({ ...result, notes: [''] }, text, fields), names, files: { [text]: `a\n${text}\nb` } };
      // The second patch cannot be parsed.
      return [`--- a\n+++ a\n@@ -1 +1,2 @@\n ${line}\n+${line}\n`, `@@ -1,9 +1,9 @@\n?${text}`].flatMap((diff) =>
        tagsOf(renderSearchPage({ ...own, diff }, { rendered: new Map(), notices: [] })),
      );
    });
  const plain = markupOf('plain');
  assert.ok(plain.includes('<div class data-line>') && plain.includes('<td>') && !plain.includes('<'));
  fc.assert(
    fc.property(hostileText, (text) => assert.deepEqual(markupOf(`x${text}x`), plain)),
    { seed: 19, numRuns: 30 },
  );
});

test('a case is linked where its name stands alone', () => {
  const about = Object.entries({ one: 'ads 1', eleven: 'ads 11', odd: 'a+b (c)', tags: 'tags' }).map(([id, name]) => ({
    id,
    name,
  }));
  const text = 'ads 11, ads 1 and a+b (c): see tags/a.md, `tags`, price-tags, ads 12 or tags.';
  const html = renderToString(h(Prose, { text, about }));
  assert.equal(
    html.replace(/<a href="#case-(\w+)-\w+">.*?<\/a>/g, '[$1]'),
    '[eleven], [one] and [odd]: see tags/a.md, <code>tags</code>, price-tags, ads 12 or [tags].',
  );
});

test('a file over the budget is left out, and the page says why and where it is', async () => {
  const pool = new Pool(`${project()}/pool`);
  const attachments = new Attachments(pool, { fileBytes: 2_000_000, pageBytes: 3_000_000, documents: 0 });
  const read = (size, path = 'a.bin') => attachments.read({ path, size, hash: pool.putObject('abc') });
  assert.deepEqual([(await read(2_000_000)).base64, attachments.notice()], ['YWJj', []]);
  assert.match((await read(2_000_001)).notice, /over 2 MB\. The store has it as `pool\/objects\/ba\/ba78/);
  assert.match((await read(1_000_001)).notice, /its 3 MB are spent/);
  assert.match((await read(3, 'a.pdf')).notice, /^Its text is not shown/);
  assert.match((await attachments.read({ hash: null, unread: 'too large' })).notice, /not kept: too large/);
  assert.match(attachments.notice()[0], /^2 files cannot be saved/);
});

test('a long text keeps every quote, and says what it leaves out', () => {
  const words = Array.from({ length: 3000 }, (_, index) => `w${index}<`);
  fc.assert(
    fc.property(fc.array(fc.nat(2990), { maxLength: 5 }), (starts) => {
      const passage = passageOf(words.join(' '));
      const quotes = starts.map((start) => words.slice(start, start + 4).join(' '));
      const anchors = markQuotes([passage], quotes, 'a');
      const html = renderToString(h(Text, { passage, limit: 500 }));
      const shown = html.replace(/<span class="cut">.*?<\/span>|<[^>]*>/gs, '').replaceAll('&lt;', '<');
      const cut = [...html.matchAll(/… ([\d,]+) characters/g)].reduce(
        (total, [, count]) => total + Number(count.replace(',', '')),
        0,
      );
      assert.equal(shown.length + cut, passage.text.length);
      assert.ok(shown.length < 4000);
      for (const quote of quotes)
        assert.ok(shown.includes(quote) && html.includes(`<mark id="${anchors.get(quote)}">`));
    }),
    { seed: 1 },
  );
});
