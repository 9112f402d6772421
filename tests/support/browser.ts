import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { after } from 'node:test';
import { pathToFileURL } from 'node:url';
import { findBrowser, launchBrowser } from '../../scripts/browser.ts';
import { ROOT } from '../../scripts/harness.ts';
import { project } from './project.ts';

export const lacks = (name) => !findBrowser(name) && `${name} is not installed`;
export const skip = !process.env.CI && lacks('chromium');

const browsers = {};
after(() => Promise.all(Object.values(browsers).map(async (each) => (await each).close())));

/** A test file starts each browser once. The test fails if the page logs anything or asks for anything but a report. */
export async function open(t, file, { browser = 'chromium', hash = '', init, ...options } = {}) {
  browsers[browser] ??= launchBrowser(browser);
  const page = await (await browsers[browser]).newPage(options);
  const address = pathToFileURL(file).href;
  const faults = [];
  page.on('console', (message) => faults.push(message.text()));
  page.on('pageerror', (error) => faults.push(error.message));
  page.on('request', (request) => /^file:.*\/report\.html(#|$)/.test(request.url()) || faults.push(request.url()));
  t.after(async () => {
    await page.close();
    assert.deepEqual(faults, []);
  });
  if (init) await page.addInitScript(init);
  await page.goto(address + hash);
  return page;
}

/** The elements that reach beyond the window, or beyond the row or card that holds them. */
export function overflowing(page) {
  return page.evaluate(`[...document.querySelectorAll('body *')]
    .filter((each) => each.checkVisibility() && !each.parentElement.closest('.scroll, .name'))
    .filter((each) => {
      const own = each.getBoundingClientRect();
      const holder = each.matches('[popover]') ? null : each.parentElement.closest('summary, .arm, .case, .card');
      const outer = holder?.getBoundingClientRect() ?? { left: 0, right: innerWidth };
      return own.width > 0 && (own.left < outer.left - 1 || own.right > outer.right + 1);
    })
    .map((each) => each.outerHTML.slice(0, 120))`);
}

/** What breaks any of axe's default rules, in the page as it stands. A preview is the model's work, and is left out. */
export async function violations(page) {
  if (await page.evaluate('!window.axe'))
    await page.evaluate(`${readFileSync(join(ROOT, 'scripts/tools/node_modules/axe-core/axe.min.js'), 'utf8')};0`);
  return page.evaluate(`axe.run({ iframes: false, preload: false, resultTypes: ['violations'] }).then(({ violations }) =>
    violations.flatMap(({ id, nodes }) => nodes.map(({ html }) => id + ': ' + html.slice(0, 120))))`);
}

/** Presses a control that saves a file, and gives that file's path. */
export async function saved(page, control) {
  const [download] = await Promise.all([page.waitForEvent('download'), control.click()]);
  const file = join(project(), download.suggestedFilename());
  await download.saveAs(file);
  return file;
}
