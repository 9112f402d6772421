import assert from 'node:assert/strict';
import { existsSync, readFileSync } from 'node:fs';
import { createServer } from 'node:net';
import { join } from 'node:path';
import { test } from 'node:test';
import { pathToFileURL } from 'node:url';
import fc from 'fast-check';
import stringWidth from 'string-width';
import { calibrate } from '../../../lib/commands/calibrate/calibrate.ts';
import { answerOf } from '../../../lib/report/answer.ts';
import { renderGroupMarkdown } from '../../../lib/report/models/markdown.ts';
import { IMPROVE } from '../../../lib/search/improve/improve.ts';
import { runSearch } from '../../../lib/search/run.ts';
import { lacks, open, overflowing, saved, skip, violations } from '../../support/browser.ts';
import { fakeLab } from '../../support/fake-lab.ts';
import { hostileText } from '../../support/hostile-text.ts';
import { evaluate, lab, until } from '../../support/lab.ts';
import { scriptedModel, steps } from '../../support/model.ts';
import { ONCE, onModels, two } from '../../support/on-models.ts';
import { demoPlugin, project, read, rubric, write } from '../../support/project.ts';
import * as runs from '../../support/report-runs.ts';
import { improved, trimmed } from '../../support/search-runs.ts';
import { isSound, ON_A_SEARCH, ON_AN_EDIT, ofCase, shownNames, USING } from './journeys.ts';

const MARKUP = '</pre><script>document.title="owned"</script><img src="http://127.0.0.1:9/x"> \u001b[31mred';
const NAME = '挨拶 <b>&';
const GUARD = 'if grep -q "git push"; then echo No. >&2; exit 2; fi';
const PUSH = '```json\n{ "tool_name": "Bash", "tool_input": { "command": "git push" } }\n```';

/** Two runs of one suite: a pass with a quote, an unverified pass, and an outage. */
async function evaluated(t) {
  const cwd = project(
    demoPlugin({
      [`evals/${NAME}/test.md`]: rubric('/greet the crew', ['PASS: Greets <i>warmly</i>']),
      [`evals/${NAME}/fixtures/log.txt`]: 'day one\n',
      'evals/invented/test.md': rubric('Invent', ['PASS: invented']),
      'evals/down/test.md': rubric('Down'),
      'hooks/hooks.json': {
        hooks: { PreToolUse: [{ matcher: 'Bash', hooks: [{ type: 'command', command: GUARD }] }] },
      },
      'tests/hooks/guard/push/hook-test.md': `---\nkind: hook\n---\n\n# A push is stopped\n\n## Tool call\n\n${PUSH}\n\n## Assertions\n\n- tool blocked\n`,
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
  await evaluate(cwd, model, ['--ablation', 'with-without', '--trust-plugin']);
  const { card } = await evaluate(cwd, model, ['--ablation', 'with-without', '--trust-plugin']);
  return { cwd, file: join(cwd, '.skill-lab/runs', card.run_id, 'report.html') };
}

test('a run is told in report.html and in the terminal', async (t) => {
  const { cwd, file } = await evaluated(t);

  await t.test('in a browser a case opens to its quote, and a wanted block is not red', { skip }, async (t) => {
    const page = await open(t, file, { viewport: { width: 360, height: 700 } });
    const greeting = page.locator('.case', { hasText: NAME });
    await greeting.locator('> summary').focus();
    await page.keyboard.press('Enter');
    await greeting.locator('.markdown').first().waitFor();
    assert.equal((await greeting.locator('mark:visible').allTextContents()).join(''), 'Ahoy there, crew');
    await greeting.locator('.steps > summary').first().click();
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
    assert.equal(await page.locator('.case.unmeasured .name b').textContent(), 'down');
    assert.equal(await page.locator('.case:has(> summary .unverified) .name b').textContent(), 'invented');
    assert.equal(await page.locator('svg.trend circle').count(), 2);
    await page.locator('.plot a', { hasText: 'invented' }).click();
    await page.locator('.case[open]', { hasText: 'invented' }).waitFor();

    const hook = page.locator('.case', { hasText: 'A push is stopped' });
    await hook.locator('> summary').click();
    assert.equal(await hook.locator('.step .badge.plain').textContent(), 'blocked');
    assert.equal(await hook.locator('.fail').count(), 0);
    assert.equal(await page.evaluate('document.documentElement.scrollWidth'), 360, 'it fits a phone');
    assert.equal(await page.locator('main :is(script, img)').count(), 0);
  });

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
      .filter((line) => /^(Case|挨拶|invented)[ :].* (Result|PASS|PARTIAL) /.test(line));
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

const WIDE = { width: 1280, height: 720 };
const PHONE = { width: 390, height: 844 };
const reportOf = ({ run }) => run.path('report.html');

test('a run of two skills, one of which never loaded', { skip }, async (t) => {
  const made = await runs.neverLoaded();
  const answer = answerOf(made.card);

  await t.test('the first screen has each result, the counts and the next step, and nothing overflows', async (t) => {
    const page = await open(t, reportOf(made));
    await page.locator('.case > summary').first().click();
    await page.locator('.markdown table').first().waitFor();
    await page.evaluate('scrollTo(0, 0)');
    for (const viewport of [WIDE, PHONE]) {
      await page.setViewportSize(viewport);
      const backgrounds = new Set();
      for (const colorScheme of ['light', 'dark']) {
        await page.emulateMedia({ colorScheme });
        backgrounds.add(await page.evaluate('getComputedStyle(document.body).backgroundColor'));
        const box = await page.locator('.answer').boundingBox();
        assert.ok(box.y >= 0 && box.y + box.height <= viewport.height);
        assert.deepEqual(await overflowing(page), []);
      }
      assert.equal(backgrounds.size, 2);
    }
    const text = await page.locator('.answer').textContent();
    for (const said of [...answer.skills.map((each) => each.text), answer.counts.text, answer.next.command])
      assert.ok(text.includes(said), said);
    assert.match(text, /ad-creativeNever loaded: Claude chose ab-testing in all 22 trials.*4 of 72 trials/s);
    assert.doesNotMatch(await page.locator('.plot').textContent(), /ad-creative/);
    assert.equal(await page.locator('.case > summary', { hasText: 'never loaded' }).count(), 11);
  });

  await t.test('filter, search, links and terms', async (t) => {
    const page = await open(t, reportOf(made), { viewport: PHONE, hasTouch: true });
    await page.locator('.filter label', { hasText: 'No verdict' }).click();
    assert.deepEqual(await shownNames(page), ['ad-creative 11']);
    await page.locator('.result a', { hasText: 'ab-testing' }).click();
    assert.equal(await page.locator('.filter output').textContent(), '7 of 18 shown');
    await page.getByRole('searchbox').fill('WE HAVE  3,000');
    assert.deepEqual(await shownNames(page), ['ab-testing 2']);
    await page.getByRole('searchbox').fill('Watch: `signup');
    const weak = made.card.cases.filter(({ subject, arms }) => subject.name === 'ab-testing' && arms.with.score < 1);
    assert.ok(weak.length > 0);
    assert.deepEqual((await shownNames(page)).sort(), weak.map(({ id }) => answer.names.get(id)).sort());

    await page.locator('.attention a:visible', { hasText: 'ad-creative 11' }).first().click();
    const lost = page.locator('.case[open]');
    await lost.getByText('Trial 1 of 2 was not measured.').first().waitFor();
    assert.equal((await shownNames(page)).length, 18, 'a link shows what the filter hid');
    await lost.getByRole('button', { name: 'Without it' }).click();
    await lost.locator('.tabs a:visible', { hasText: 'Trial 2' }).click();
    const { hash } = new URL(page.url());
    assert.match(hash, /^#case-ad-creative-11-[0-9a-f]{8}-without-2$/);

    const { run } = await made.lab.evaluate({ runs: 2, votes: 1, cases: ['ad-creative 11'] });
    const other = await open(t, run.path('report.html'), { viewport: PHONE, hash });
    assert.equal(await other.locator('.trial:visible').getAttribute('id'), hash.slice(1), 'it holds in another run');

    await page.locator('.answer .term').first().tap();
    assert.match(await page.locator(':popover-open').textContent(), /^Interval\./);
    assert.deepEqual(await overflowing(page), []);
  });

  await t.test('without a script every trial can be read', async (t) => {
    const page = await open(t, reportOf(made), { javaScriptEnabled: false });
    await page.locator('.case > summary').first().click();
    assert.equal(await page.locator('.trial:visible').count(), 4);
    assert.match(await page.locator('.case[open]').innerText(), /States a hypothesis.*## Test plan.*keep the winner/s);
    assert.equal(await page.locator('.filter').isVisible(), false);
  });

  await t.test("the author's verdicts and notes last, and calibrate and improve read them", async (t) => {
    const page = await open(t, reportOf(made));
    const note = 'Say "two weeks": always.\n# 二週間 \u2028 \\ <b>';
    await ofCase(page, 'ad-creative 1').locator('> summary').click();
    await ofCase(page, 'ad-creative 1').getByRole('textbox').first().fill('Of the other skill.');
    const names = made.card.cases.flatMap(({ id, subject }) =>
      subject.name === 'ab-testing' ? answer.names.get(id) : [],
    );
    const chosen = ofCase(page, names[0]);
    await chosen.locator('> summary').click();
    const choice = (arm, index, name) =>
      chosen
        .locator(`.arm[data-arm=${arm}] .trial.shown .verdicts li`)
        .nth(index)
        .getByRole('button', { name, exact: true });
    await choice('with', 0, 'Agree').click();
    await choice('with', 1, 'Disagree').click();
    await choice('without', 1, 'Disagree').click();
    await choice('without', 2, 'Agree').dblclick();
    await chosen.getByRole('textbox').first().fill(note);
    await chosen.getByRole('textbox').last().fill('Too vague.');

    await page.reload();
    assert.equal(await choice('with', 1, 'Disagree').getAttribute('aria-pressed'), 'true');
    assert.equal(await chosen.getByRole('textbox').first().inputValue(), note);
    assert.match(await page.locator('.review').innerText(), /^Your review: 3 verdicts, 3 notes\.\s+The list/);
    const labels = await saved(page, page.getByRole('button', { name: 'Export' }));

    const { lab: fake } = made;
    const { accuracy } = await calibrate(made.run, { labels }, fake.context(), () => {});
    const counts = accuracy.flatMap(({ arm, judge, sensitivity, specificity }) =>
      judge === 'first' ? [[arm, ...[sensitivity, specificity].map(({ hits, of }) => `${hits}/${of}`)]] : [],
    );
    assert.deepEqual(counts, [
      ['with', '1/1', '0/1'],
      ['without', '0/1', '0/0'],
    ]);

    const proposals = [];
    fake.trial = () => ({ skill: 'ab-testing', say: 'Just ship it.' });
    fake.judge = (judged, question) =>
      judged ? runs.judge(judged) : proposals.push(question) && { json: { edits: [], explanation: '' } };
    const settings = { file: join(fake.cwd, 'skills/ab-testing/SKILL.md'), rounds: 1, proposerModel: 'sonnet', labels };
    const options = fake.options({ runs: 1, votes: 1, reuse: 'fresh', cases: [names[0]] });
    await runSearch(IMPROVE, { settings, options }, fake.context(), () => {});
    const asked = proposals.flatMap(({ shared, parts }) => [shared, ...parts.map(({ text }) => text)]).join();
    for (const each of [note, 'About an output made without the skill: Too vague.'])
      assert.ok(asked.includes(JSON.stringify(each)), each);
    assert.doesNotMatch(asked, /Of the other skill/);
  });

  await t.test('where storage is refused the page says so, and still exports', async (t) => {
    const init = `Object.defineProperty(window, 'localStorage', { get() { throw new DOMException('', 'SecurityError'); } })`;
    const page = await open(t, reportOf(made), { init });
    await page.locator('.case > summary').first().click();
    await page.getByRole('textbox').first().fill('Kept in memory.');
    assert.match(await page.getByRole('alert').textContent(), /refuses to store it/);
    const file = await saved(page, page.getByRole('button', { name: 'Export' }));
    assert.deepEqual(
      JSON.parse(read(file)).map(({ note }) => note),
      ['Kept in memory.'],
    );
  });
});

async function showsOutputs(t, browser) {
  let connections = 0;
  const server = createServer((socket) => socket.destroy(void connections++));
  await new Promise((resolve) => server.listen(0, '127.0.0.1', resolve));
  t.after(() => server.close());
  const address = `http://127.0.0.1:${server.address().port}`;
  const files = runs.producedFiles(address);
  const page = await open(t, reportOf(await runs.outputs(files)), { browser, viewport: WIDE });
  await page.locator('.case > summary').click();
  const [own, baseline] = ['with', 'without'].map((arm) => page.locator(`.arm[data-arm=${arm}] .trial:visible`));
  await own.locator('.markdown').first().waitFor();
  assert.match(await own.innerText(), /^Trial 1 of 2 scored 67%; the mean is 83%\./);
  assert.equal((await own.boundingBox()).y, (await baseline.boundingBox()).y, 'side by side');
  assert.deepEqual(await page.locator('.assertions tbody td').allTextContents(), ['✓✓', '✓✓', '✓✓', '✗✗', '✗✓', '✗✗']);
  assert.deepEqual(await own.locator('.markdown th').allTextContents(), ['Variant', 'Headline', 'Visitors']);

  const file = (name) => own.locator('.file', { hasText: name });
  assert.match(await file('brief.docx').innerText(), /The brief, as a Word document\./);
  assert.equal(
    await file('chart.png')
      .locator('img')
      .evaluate((img) => img.naturalWidth),
    240,
  );
  assert.equal(await file('notes.md').locator('h1').textContent(), 'Notes');
  assert.ok((await file('notes.md').innerText()).includes(`<img src="${address}/i">`));
  assert.equal(await page.locator('.markdown :is(a, img)').count(), 0);

  const frame = file('landing.html').locator('iframe');
  assert.equal(await frame.getAttribute('sandbox'), '');
  const body = frame.contentFrame().locator('body');
  await body.getByText('Sign up').click();
  assert.match(await body.innerText(), /^Plan your week – café\s+Sign up$/);
  assert.equal(await body.locator('h1').evaluate((h1) => getComputedStyle(h1).color), 'rgb(200, 0, 100)');

  for (const [name, content] of Object.entries(files)) {
    const copy = await saved(page, file(name).getByRole('link', { name: 'Save' }));
    assert.ok(copy.endsWith(name) && readFileSync(copy).equals(Buffer.from(content)), name);
  }
  await page.setViewportSize(PHONE);
  assert.deepEqual(await overflowing(page), []);
  await page.locator('.assertions tbody tr').last().getByTitle('Trial 2: pass').click();
  await page.locator('li.targeted').getByRole('link').click();
  assert.match(await page.locator('.markdown mark.targeted:visible').textContent(), /^Primary metric/);
  assert.equal(connections, 0);
}

for (const browser of ['chromium', 'firefox'])
  test(`outputs are rendered, previewed and saved in ${browser}, and reach no server`, { skip: lacks(browser) }, (t) =>
    showsOutputs(t, browser),
  );

test('whatever a trial says stays text, in the source and in the rendered view', { skip }, async (t) => {
  const texts = fc.sample(hostileText, { seed: 19, numRuns: 60 }).map((text) => `x ${text} x`);
  const page = await open(t, reportOf(await runs.saying(texts)));
  await page.locator('.case > summary').click();
  await page.locator('.file .markdown').first().waitFor({ state: 'attached' });
  const sources = await page.locator('.file > .view > pre').allTextContents();
  assert.deepEqual(sources, texts);
  const found = await page
    .locator('.markdown *')
    .evaluateAll((all) =>
      all.flatMap((each) => [each.localName, ...each.getAttributeNames().map((name) => `@${name}`)]),
    );
  const inert =
    /^(div|p|span|u|em|strong|del|code|pre|blockquote|h[1-6r]|br|[ou]l|li|table|t(head|body|[rhd])|mark|@class|@start|@data-source|@aria-level|@tabindex)$/;
  assert.deepEqual(
    found.filter((name) => !inert.test(name)),
    [],
  );
  assert.ok(['u', 'code', 'table', 'li'].every((name) => found.includes(name)));
});

test('the check of accessibility can fail, and routing reports and dark colours pass it', { skip }, async (t) => {
  const page = await open(t, reportOf(await runs.routing()), { viewport: PHONE, colorScheme: 'dark' });
  await page.locator('.case > summary').first().click();
  await page.locator('.assertions').waitFor();
  await isSound(page);
  const explained = await page.locator('.term').allTextContents();
  assert.ok(['probes', 'Recall', 'Precision', '95% interval'].every((term) => explained.includes(term)));
  const dead = await page
    .locator('a[href^="#"]')
    .evaluateAll((links) => links.map(({ hash }) => hash).filter((hash) => !document.querySelector(hash)));
  assert.deepEqual(dead, []);
  await page.evaluate(`document.querySelector('main').append(document.createElement('button'))`);
  assert.deepEqual(await violations(page), ['button-name: <button></button>']);
});

const MODELS = ['<img src=x>|*a*', `arn:aws:bedrock:us-east-1:123456789012:inference-profile/${'x'.repeat(30)}`];

/** Only the first model meets the pass mark. The run has hook tests too. */
function twoModels() {
  const trial = ({ model, arm }) => ({
    skill: 'greet',
    say: /arn/.test(model) && /two/.test(arm.prompt) ? 'Hi.' : 'Ahoy.',
  });
  return onModels(fakeLab({ ...two, ...runs.HOOKS }, { trial }), { ...ONCE, threshold: 0.8, models: MODELS });
}

let made = null;
for (const [browser, input, viewport] of [
  ['chromium', 'mouse', WIDE],
  ['chromium', 'keyboard', PHONE],
  ['firefox', 'mouse', PHONE],
  ['firefox', 'keyboard', WIDE],
]) {
  test(`in ${browser}, by ${input}, ${viewport.width} pixels wide`, { skip: lacks(browser) }, async (t) => {
    made ??= Promise.all([runs.edit(), twoModels(), improved(), trimmed()]);
    const [edit, { result, folder }, improve, trim] = await made;
    const use = USING[input];
    const page = await open(t, reportOf(edit), { browser, viewport });
    for (const [name, journey] of Object.entries(ON_AN_EDIT))
      await t.test(name, () => journey(page, use, viewport === PHONE));

    for (const [command, search] of Object.entries({ improve, trim }))
      await t.test(`the page of ${command} gives the verdict and the diff, and leads to the trials`, async () => {
        await page.goto(pathToFileURL(search.page).href);
        await ON_A_SEARCH[command](page, use, viewport === PHONE);
      });

    await t.test('the page of several models says who meets the pass mark, and hook tests stand apart', async () => {
      await page.goto(pathToFileURL(folder.path('report.html')).href);
      await isSound(page);
      assert.deepEqual(await page.locator('thead').first().locator('a').allTextContents(), MODELS);
      assert.match(renderGroupMarkdown(result), /^\| Skill \| \\<img src=x\\>\\\|\\\*a\\\* \| arn/m);
      const mark = page.locator('tr', { hasText: 'Pass mark: 80%' }).first();
      assert.deepEqual(await mark.locator('td').allTextContents(), ['Met', 'Missed in 1 case']);
      assert.deepEqual(await page.locator('h2').allTextContents(), ['Skills', 'Cases', 'Hook tests']);
      const { y, height } = await page.locator('.next').boundingBox();
      assert.ok(y + height < viewport.height);
      await use(page.getByRole('link', { name: 'FAIL 0%' }).first());
      await page.locator('.case[open]', { hasText: 'Greet two.' }).waitFor();
      assert.ok(page.url().includes(result.models[1].run_id));
      const hookTests = page.locator('.case-list', { has: page.getByRole('heading', { name: 'Hook tests' }) });
      assert.deepEqual((await shownNames(hookTests)).sort(), ['forced', 'short']);
    });
  });
}
