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
import { Attachments } from '../../../lib/runs/attachments.ts';
import { readTrialView } from '../../../lib/runs/trial-views.ts';
import { Pool } from '../../../lib/store/pool.ts';
import { hostileText } from '../../support/hostile-text.ts';
import { project } from '../../support/project.ts';
import { saying } from '../../support/report-runs.ts';

const TEXT_FIELDS = new Set('name skill_name text prompt explanation quotes path file grader reason output'.split(' '));

/** A copy in which every field that a suite, a trial or the judge wrote holds `text`. */
function filled(value, text, field = '') {
  if (typeof value === 'string') return TEXT_FIELDS.has(field) ? text : value;
  if (Array.isArray(value)) return value.map((each) => filled(each, text, field));
  if (value === null || typeof value !== 'object') return value;
  return Object.fromEntries(Object.entries(value).map(([key, each]) => [key, filled(each, text, key)]));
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
    const page = renderPage(own, { answer, edit, trend: [], rendered, notices: [] }).split(SCRIPT).join('');
    // Our sentences gain these three where they hold a case's name or backticks, or a quote is found.
    return page
      .replace(/<(a href="#[\w-]+"|mark id="[\w-]+"|code|\/a|\/mark|\/code)>/g, '')
      .match(/<[^\s>]*(?: [\w-]+(?:="[^"<]*")?)*\/?>|</g)
      .map((tag) => tag.replace(/="[^"]*"/g, ''));
  };
  const plain = markupOf('plain');
  assert.ok(plain.includes('<article id class data-trial>') && !plain.includes('<'));
  fc.assert(
    fc.property(hostileText, (text) => assert.deepEqual(markupOf(`x${text}x`), plain)),
    { seed: 19, numRuns: 30 },
  );
  assert.doesNotMatch(SCRIPT, /<\/script/i);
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
