// What a reader does with a page. Each journey runs in every browser, by mouse and by keyboard, wide and narrow.
import assert from 'node:assert/strict';
import { overflowing, violations } from '../../support/browser.ts';

export const shownNames = (page) => page.locator('.case:visible .name b').allTextContents();
export const ofCase = (page, name) =>
  page.locator('.case', { has: page.locator('.name b', { hasText: RegExp(`^${name}$`) }) });

/** By keyboard, a control must be a stop of the Tab key. */
export const USING = {
  mouse: (control) => control.click(),
  async keyboard(control, key = 'Enter') {
    assert.ok(await control.evaluate((each) => each.tabIndex >= 0 && each.checkVisibility()));
    await control.press(key);
  },
};

const focused = (page) => page.evaluate('document.activeElement.id || document.activeElement.textContent');
/** In the window, with nothing on top of it. */
const isInSight = (locator) =>
  locator.evaluate((each) => {
    const { left, top } = each.getClientRects()[0];
    return each.contains(document.elementFromPoint(left + 6, top + 6));
  });
/** Playwright's `goBack` waits for a load, which a step within one page never gives in Firefox. */
const back = (page) =>
  page.evaluate(`new Promise((resolve) => {
    addEventListener('popstate', () => setTimeout(() => requestAnimationFrame(resolve)));
    history.back();
  })`);

export async function isSound(page) {
  assert.deepEqual([await violations(page), await overflowing(page)], [[], []]);
}

/** These go on from one another, on the page of `runs.edit`. */
export const ON_AN_EDIT = {
  async 'it opens with the verdict, the diff, and the cases that broke or were fixed'(page) {
    const top = page.locator('h1, header > div:not(.card), .hunk :is(ins, del)');
    assert.match(
      (await top.allTextContents()).join('|'),
      /^Worse: the edit broke 1 case\.\|Broke: ab-testing 2 .*\|Fixed: ad-creative 1, ad-creative 2\|one\|primary\|metric\|<b>what\|to\|watch<\/b>$/,
    );
    assert.ok(await isInSight(top.last()));
    assert.deepEqual(await page.locator('.case-list > :is(h3, summary), .case:visible .name b').allTextContents(), [
      ...['Broke', 'ab-testing 2', 'Fixed', 'ad-creative 1', 'ad-creative 2'],
      ...['Other cases', 'ab-testing 1', 'ab-testing 3', '2 cases that the edit could not reach'],
    ]);
  },

  async 'one link shows before beside now, with the check that flipped, and takes the focus'(page, use, isPhone) {
    await use(page.locator('header a', { hasText: 'ab-testing 2' }).first());
    assert.match(await focused(page), /^PARTIALab-testing 2.*100% before67% now$/);
    const broke = ofCase(page, 'ab-testing 2');
    const flipped = broke.locator('.assertions tr', { hasText: 'flipped' });
    assert.match(await flipped.textContent(), /^Names one primary metric.*[^✓✗]✓+✗+$/);
    assert.ok(await isInSight(flipped.locator('th')));
    const [before, now] = ['old', 'with'].map((arm) => broke.locator(`.arm[data-arm=${arm}] .trial:visible`));
    assert.match(await now.innerText(), /Watch: signup_rate/);
    if (isPhone) await use(broke.getByRole('button', { name: 'Before' }));
    else assert.equal((await before.boundingBox()).y, (await now.boundingBox()).y);
    assert.match(await before.innerText(), /Primary metric: signup_rate/);
    assert.doesNotMatch(await page.locator('body').innerText(), /with the plugin|without(?! its scripts)|old version/i);
  },

  async 'the focus follows a link to a verdict, and the Tab key goes on from there'(page, use) {
    await use(page.locator('.case[open] .sign.fail').nth(1));
    assert.match(await focused(page), /-with-2-v3$/);
    assert.ok(await isInSight(page.locator('li.targeted')));
    await page.keyboard.press('Tab');
    assert.equal(await focused(page), 'flipped');
  },

  async 'a Markdown file reads as on GitHub, and an HTML file fills the window, still inert'(page, use) {
    const trial = page.locator('.arm[data-arm=with] .trial:visible');
    assert.equal(
      (await trial.locator('.file .markdown').innerText()).trim(),
      'One line and the next, with the guide (https://example.com/guide).\nA hard break.',
    );
    await use(trial.getByRole('button', { name: 'Fill the window' }));
    const frame = page.locator('dialog iframe');
    const [box, window] = [await frame.boundingBox(), page.viewportSize()];
    assert.ok(box.width > window.width - 20 && box.height > window.height - 80);
    assert.equal(await frame.getAttribute('sandbox'), '');
    assert.equal(await frame.contentFrame().locator('body').innerText(), 'Prices');
    await use(page.getByRole('button', { name: 'Close' }));
    await frame.waitFor({ state: 'detached' });
    assert.equal(await focused(page), 'Fill the window');
  },

  async 'search matches what was said, also in folded cases, and none of our labels'(page) {
    const found = (phrases) =>
      page.getByRole('searchbox').evaluate(
        (field, all) =>
          all.map((value) => {
            Object.assign(field, { value }).dispatchEvent(new Event('input', { bubbles: true }));
            return [...document.querySelectorAll('.case')].filter((each) => each.checkVisibility()).length;
          }),
        phrases,
      );
    const ours = [
      'trial',
      'score',
      'pass',
      'prompt',
      'before',
      'skill',
      'interval',
      'flipped',
      'link to',
      'quot;',
      '$0',
    ];
    assert.deepEqual(await found(ours), Array(ours.length).fill(0));
    const said = ['seo 2', 'PRICING  page', 'sitemap', 'Names one primary', 'brief.md', 'append("ran")</script>', ''];
    assert.deepEqual(await found(said), [1, 1, 2, 7, 1, 1, 5]);
  },

  async "the reader's notes are listed, and filter the cases"(page, use) {
    await page.locator('.arm[data-arm=with] .trial:visible textarea').fill('Name the <metric>.');
    await use(ofCase(page, 'ab-testing 2').locator('> summary'));
    await use(page.getByLabel('In your review'), 'Space');
    assert.deepEqual(await shownNames(page), ['ab-testing 2']);
    await use(page.locator('.review summary'));
    assert.equal(await page.locator('.review li').innerText(), 'ab-testing 2: Name the <metric>.');
    await use(page.locator('.review li a'));
    assert.match(await focused(page), /-with-2$/);
    await isSound(page);
  },

  async 'Back and reload keep the filter, the open case and its trial'(page, use) {
    await page.getByRole('searchbox').fill('pricing');
    const link = page.locator('header a', { hasText: 'ad-creative 1' }).first();
    await use(link);
    assert.equal((await shownNames(page)).length, 5, 'a link shows what the filter hid');
    const place = async () => [
      await page.getByRole('searchbox').inputValue(),
      await page.getByLabel('In your review').isChecked(),
      await shownNames(page),
      (await page.locator('.arm.shown .trial:visible').getAttribute('id')).slice(-6),
    ];
    const kept = ['pricing', true, ['ab-testing 2'], 'with-2'];
    await back(page);
    assert.deepEqual([await place(), await focused(page), await isInSight(link)], [kept, 'ad-creative 1', true]);
    await page.reload();
    assert.deepEqual(await place(), kept);
  },

  async "a link to a trial, opened afresh, shows its case's prompt and result"(page) {
    const id = await ofCase(page, 'seo 2').getAttribute('id');
    const address = `${page.url().split('#')[0]}#${id}-with-1`;
    await page.goto('about:blank');
    await page.goto(address);
    const row = ofCase(page, 'seo 2').locator('> summary');
    assert.match(await row.innerText(), /^PASS\s+seo 2 Audit our shop\..*100%\s+now$/s);
    for (const each of [row.locator('.badge').first(), row.locator('.hint'), page.locator('.trial.targeted')])
      assert.ok(await isInSight(each));
    assert.equal(await focused(page), `${id}-with-1`);
  },
};

const shownReplies = (page) => page.locator('.trial:visible .output .markdown').allInnerTexts();

/** By the command whose page each is on. The searches are those of support/search-runs.ts. */
export const ON_A_SEARCH = {
  async improve(page, use, isPhone) {
    const top = page.locator('h1, .hunk ins, header p:has(> b)');
    assert.deepEqual(await top.allTextContents(), [
      'Better.',
      ' Close with <b>fair winds</b>.',
      "The proposer's explanation: The failing replies have no send-off.",
    ]);
    assert.ok(await isInSight(top.last()));
    const decided = page.locator('.case > summary').first();
    assert.match(await decided.textContent(), /0% before100% now$/);
    await use(decided);
    await page.locator('.assertions tr', { hasText: 'flipped' }).waitFor();
    if (isPhone) await use(page.getByRole('button', { name: 'Before' }));
    assert.deepEqual(await shownReplies(page), isPhone ? ['ahoy.'] : ['ahoy.', 'ahoy, fair winds.']);
    const rejected = page.locator('main > .card').first();
    await use(rejected.locator('summary'));
    assert.match(await rejected.innerText(), /is rejected\..*The case is Cy\..*replies ramble\..*\+ ahoy\. Be curt/s);
    await isSound(page);
  },

  async trim(page, use) {
    assert.match(
      await page.locator('header').innerText(),
      /Shorter\..*saves about 10 of 22 tokens.*a loss of up to \d+ points.* on claude-sonnet.*- Never sign it\./s,
    );
    const parts = page.locator('.part');
    assert.deepEqual(await parts.locator('pre, .badge').allTextContents(), [
      ...['Open with ahoy.', 'needed', 'Use the <b>name</b>.', 'redundant'],
      ...['Never sign it.', 'harmful', 'Think of the sea.', 'untested'],
    ]);
    const colours = await parts.evaluateAll((all) => all.map((each) => getComputedStyle(each).backgroundColor));
    assert.equal(new Set(colours).size, 4);
    assert.match(await parts.nth(2).innerText(), /4 tokens · line 12 · the edit removes it.*0 of 5 trials with it/s);
    await use(parts.nth(2).getByRole('link', { name: 'Ann' }));
    assert.match(await focused(page), /^PASSAnn.*67% before100% now$/);
    assert.ok((await shownReplies(page)).includes('ahoy, name, signed.'));
    await isSound(page);
  },
};
