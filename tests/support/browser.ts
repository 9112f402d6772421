import assert from 'node:assert/strict';
import { join } from 'node:path';
import { after } from 'node:test';
import { pathToFileURL } from 'node:url';
import { findChromium, launchBrowser } from '../../scripts/browser.ts';
import { project } from './project.ts';

export const skip = !findChromium() && !process.env.CI && 'Chromium is not installed';

let browser = null;
after(async () => (await browser)?.close());

/** Opens a file in the test file's one browser. The test fails if the page logs anything or asks for anything else. */
export async function open(t, file, { hash = '', init, ...options } = {}) {
  browser ??= launchBrowser();
  const page = await (await browser).newPage(options);
  const address = pathToFileURL(file).href;
  const faults = [];
  page.on('console', (message) => faults.push(message.text()));
  page.on('pageerror', (error) => faults.push(error.message));
  page.on('request', (request) => request.url().startsWith(address) || faults.push(request.url()));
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

/** Presses a control that saves a file, and gives that file's path. */
export async function saved(page, control) {
  const [download] = await Promise.all([page.waitForEvent('download'), control.click()]);
  const file = join(project(), download.suggestedFilename());
  await download.saveAs(file);
  return file;
}
