import assert from 'node:assert/strict';
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { pathToFileURL } from 'node:url';
import fc from 'fast-check';
import { h } from 'preact';
import { renderToString } from 'preact-render-to-string';
import stringWidth from 'string-width';
import { markQuotes, passageOf, Text } from '../../../lib/report/html/passage.tsx';
import { findChromium, launchBrowser } from '../../../scripts/browser.ts';
import { evaluate, lab, until } from '../../support/lab.ts';
import { scriptedModel, steps } from '../../support/model.ts';
import { demoPlugin, project, read, rubric, write } from '../../support/project.ts';

const MARKUP = '</pre><script>document.title="owned"</script><img src="http://127.0.0.1:9/x"> \u001b[31mred';
const NAME = '挨拶 <b>&';

/** Two runs of one suite: a pass with a quote, an unverified pass, and an outage. */
async function evaluated(t) {
  const cwd = project(
    demoPlugin({
      [`evals/${NAME}/test.md`]: rubric('/greet the crew', ['PASS: Greets <i>warmly</i>']),
      [`evals/${NAME}/fixtures/log.txt`]: 'day one\n',
      'evals/invented/test.md': rubric('Invent', ['PASS: invented']),
      'evals/down/test.md': rubric('Down'),
    }),
  );
  const greet = steps(
    { tool: 'Bash', input: { command: 'echo "day two" >> log.txt' } },
    { tool: 'Read', input: { file_path: '/etc/hosts' } },
    `**Ahoy** there, crew! ${MARKUP}`,
  );
  const model = await scriptedModel(t, {
    agent: (request) =>
      request.prompt === 'Down'
        ? { error: { status: 400 } }
        : request.text.includes('Begin the greeting')
          ? greet(request)
          : 'Hello.',
    judge: ({ criteria: [{ id, text }], evidence }) => {
      const passes = text === 'invented' || evidence.includes('Ahoy');
      return {
        json: {
          criteria: [
            { id, reasoning: MARKUP, basis: 'quote', quotes: ['ahoy there, crew'], result: passes ? 'PASS' : 'FAIL' },
          ],
          notes: '',
        },
      };
    },
  });
  await evaluate(cwd, model, ['--ablation', 'with-without']);
  const { card } = await evaluate(cwd, model, ['--ablation', 'with-without']);
  return { cwd, file: join(cwd, '.skill-lab/runs', card.run_id, 'report.html') };
}

test('a run is told in report.html and in the terminal', async (t) => {
  const { cwd, file } = await evaluated(t);

  await t.test(
    'in a browser a case opens to its highlighted quote, with no error and no request',
    { skip: !findChromium() && !process.env.CI && 'Chromium is not installed' },
    async () => {
      const browser = await launchBrowser();
      t.after(() => browser.close());
      const page = await browser.newPage({ viewport: { width: 360, height: 700 } });
      const [errors, requests] = [[], []];
      page
        .on('console', (message) => errors.push(message.text()))
        .on('pageerror', (error) => errors.push(error.message));
      page.on('request', (request) => requests.push(request.url()));
      await page.goto(pathToFileURL(file).href);

      const greeting = page.locator('details.case', { hasText: NAME });
      assert.equal(await greeting.locator('mark').isVisible(), false);
      await greeting.locator('> summary').focus();
      await page.keyboard.press('Enter');
      assert.deepEqual(
        [await greeting.locator('mark').isVisible(), await greeting.locator('mark').textContent()],
        [true, 'Ahoy** there, crew'],
      );
      const text = await greeting.innerText();
      for (const shown of [
        'With the plugin',
        '/demo:greet the crew',
        'Without it',
        'Greet the crew',
        'Greets <i>warmly</i>',
        'echo "day two"',
        '/etc/hosts',
        '<script>document.title',
        'reused',
      ]) {
        assert.ok(text.includes(shown), shown);
      }
      assert.equal((await greeting.locator('.added').textContent()).trim(), '+day two');
      assert.equal(await page.locator('.case.unmeasured > summary b').textContent(), 'down');
      assert.equal(await page.locator('.case:has(> summary .unverified) > summary b').textContent(), 'invented');
      assert.equal(await page.locator('svg.trend circle').count(), 2);

      await page.locator('.plot a', { hasText: 'invented' }).click();
      assert.equal(await page.locator('details.case[open]').count(), 2);
      assert.equal(await page.evaluate('document.documentElement.scrollWidth'), 360, 'it fits a phone');
      assert.equal(await page.locator('script, img').count(), 0);
      assert.deepEqual([errors, requests], [[], [pathToFileURL(file).href]]);
    },
  );

  await t.test('report --case tells it within 80 columns, and the table lines up', async () => {
    const { code, stdout } = await lab(['report', '--case', NAME], { cwd });
    assert.equal(code, 0);
    assert.match(
      stdout,
      /With the plugin: 100%.*> \/demo:greet the crew.*Bash echo "day two".*Read \/etc\/hosts \(denied.*\| \*\*Ahoy\*\*.*\| \+day two.*PASS c1.*Without it: 0%/s,
    );
    assert.doesNotMatch(stdout, /[^\P{Cc}\n]/u);
    assert.deepEqual(
      stdout.split('\n').filter((line) => stringWidth(line) > 80),
      [],
    );
    const rows = (await lab(['report'], { cwd })).stdout
      .split('\n')
      .filter((line) => /^(Test|挨拶|invented) .* (Verdict|PASS|PARTIAL) /.test(line));
    assert.deepEqual([rows.length, new Set(rows.map((row) => stringWidth(row))).size], [3, 1]);
    assert.match((await lab(['report', '--case', 'nope'], { cwd })).text, /no case called "nope"\. Choose from:/);
  });

  await t.test('report --open hands the file to the browser', async () => {
    write(cwd, { browser: '#!/bin/sh\necho "$1" > opened.tmp; mv opened.tmp opened\n' });
    await lab(['report', '--open'], { cwd, env: { BROWSER: join(cwd, 'browser') } });
    await until(() => existsSync(join(cwd, 'opened')));
    assert.equal(read(cwd, 'opened').trim(), file);
  });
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
