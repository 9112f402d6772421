// Makes the README's picture from the latest run, which should be that of `npm run demo`.
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { HTML_REPORT, Store } from '../lib/store/store.ts';
import { launchBrowser } from './browser.ts';
import { ROOT } from './harness.ts';

/** Leaves the verdict, the plot, and one case opened to its arms. */
const ARRANGE = `
  const shown = [...document.querySelectorAll('.case')].find((each) => each.querySelectorAll('.arms > div').length > 1 && each.querySelector('mark'));
  shown.open = true;
  for (const each of document.querySelectorAll('.case, section:not(:has(.plot)), main > h2:last-of-type, footer')) each.hidden = each !== shown;
`;

const run = new Store(join(ROOT, '.skill-lab')).findRun('latest');
const browser = await launchBrowser();
const page = await browser.newPage({ viewport: { width: 1100, height: 600 } });
await page.goto(pathToFileURL(run.path(HTML_REPORT)).href);
await page.evaluate(ARRANGE);
await page.screenshot({ path: join(ROOT, 'docs', 'report.png'), fullPage: true });
await browser.close();
