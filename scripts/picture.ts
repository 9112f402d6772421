// Makes the README's picture from the latest run, which should be that of `npm run demo`.
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { HTML_REPORT, Store } from '../lib/store/store.ts';
import { launchBrowser } from './browser.ts';
import { ROOT } from './harness.ts';

/** Leaves the answer, and one case opened to its arms. */
const ARRANGE = `new Promise((resolve) => {
  const shown = [...document.querySelectorAll('.case')].find((each) => each.querySelector('.name b').textContent === 'only-what-users-notice');
  for (const each of document.querySelectorAll('.case, main > :not(#cases), .case-list > h3, footer')) each.hidden = each !== shown;
  shown.addEventListener('toggle', () => resolve());
  shown.open = true;
})`;

const run = new Store(join(ROOT, '.skill-lab')).findRun('latest');
const browser = await launchBrowser();
const page = await browser.newPage({ viewport: { width: 1100, height: 600 } });
await page.goto(pathToFileURL(run.path(HTML_REPORT)).href);
await page.evaluate(ARRANGE);
await page.screenshot({ path: join(ROOT, 'docs', 'report.png'), fullPage: true });
await browser.close();
