// How long the HTML report of a large run takes to render and to open. One real trial is stored 1,800 times over,
// each time with a reply and a file of its own.
import assert from 'node:assert/strict';
import { statSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import type { ArmResult } from '../../lib/model/case-result.ts';
import { buildScorecard } from '../../lib/score/scorecard.ts';
import { HTML_REPORT, Store } from '../../lib/store/store.ts';
import { copyTree } from '../../lib/system/files.ts';
import { launchBrowser } from '../browser.ts';
import { isolatedEnv, ROOT, SKILL_LAB } from '../harness.ts';
import type { Benchmark } from './main.ts';
import { type Measured, measure, met, middle, printTable } from './measure.ts';

type Times = Pick<Measured, 'wallMs' | 'cpuMs'>;

const [CASES, TRIALS, SAMPLES] = [300, 3, 5];
const REPLY = 'I added the fix to CHANGELOG.md, under Unreleased.';
/** Trials that have a marked quote. A case's body is text until the case is opened. */
const COUNT_TRIALS = `[...document.querySelectorAll('noscript')]
  .flatMap((body) => body.textContent.split('<article')).filter((trial) => trial.includes('<mark')).length`;
const OPEN_A_CASE = `new Promise((resolve) => {
  Object.assign(document.querySelector('.case'), { open: true }).addEventListener('toggle', () => resolve());
})`;
/** The first has to gather the text of every case, the second matches nothing, and the last shows every case again. */
const SEARCHES = { 'of without-299, trial 2': 1, 'no such words': 0, '': CASES };
const search = (phrase: string): string => `{
  Object.assign(document.querySelector('[type=search]'), { value: '${phrase}' })
    .dispatchEvent(new Event('input', { bubbles: true }));
  document.body.offsetHeight;
}`;

/** About 3 kB of Markdown, with headings, lists and tables. */
function markdownFor(owner: string): string {
  const section = (n: number): string =>
    `\n\n## Part ${n} of ${owner}\n\nA **further** sentence, with \`code\` in it.\n\n- One point\n- Another point\n\n| Trial | Part |\n| --- | --- |\n| ${owner} | ${n} |`;
  return Array.from({ length: 18 }, (_, n) => section(n)).join('');
}

export const benchmark: Benchmark = async (folder) => {
  const where = { cwd: join(folder, 'project'), env: isolatedEnv(folder) };
  copyTree(join(ROOT, 'examples'), where.cwd);
  const test = 'release-kit/tests/skills/changelog';
  await measure(
    SKILL_LAB,
    ['evaluate', test, '--ablation', 'with-without', '--trust-plugin', '--model-script', 'rehearsal.yaml'],
    where,
  );
  const run = new Store(join(where.cwd, '.skill-lab')).findRun('latest');
  const [card, pool] = [run.scorecard(), run.pool()];
  const [model] = card.cases;
  const result = model?.arms.with.trials[0];
  const trial = result?.id ? pool.getTrial(result.id) : null;
  assert.ok(model && result && trial?.stream);
  const stream = pool.getObject(trial.stream).toString();

  const armOf = (slot: string): ArmResult => {
    const trials = Array.from({ length: TRIALS }, (_, repeat) => {
      const owner = `${slot}, trial ${repeat}`;
      const own = pool.putObject(stream.replaceAll(REPLY, REPLY + JSON.stringify(markdownFor(owner)).slice(1, -1)));
      const files = trial.files.map((file) => {
        if (file.change !== 'changed') return file;
        const content = `${pool.getObject(file.hash)}- Written by ${owner}.\n`;
        return { ...file, hash: pool.putObject(content), size: Buffer.byteLength(content) };
      });
      return { ...result, repeat, id: pool.putTrial(slot, { ...trial, repeat, stream: own, files }).id };
    });
    return { ...model.arms.with, measured: TRIALS, trials };
  };
  const cases = Array.from({ length: CASES }, (_, n) => ({
    ...model,
    id: `case-${n}`,
    name: `case-${n}`,
    arms: { with: armOf(`with-${n}`), without: armOf(`without-${n}`) },
  }));
  const { criteria: _criteria, totals: _totals, comparison: _comparison, ...facts } = card;
  run.write('scorecard.json', buildScorecard({ ...facts, cases, gates: [] }));

  const renders = [];
  for (let count = 0; count < SAMPLES; count++) renders.push(await measure(SKILL_LAB, ['report'], where));
  const browser = await launchBrowser();
  const [opens, cased] = [[], []] as [Times[], Times[]];
  const searches = Object.entries(SEARCHES).map(([phrase, shown]) => ({ phrase, shown, times: [] as Times[] }));
  for (let count = 0; count < SAMPLES; count++) {
    const page = await browser.newPage();
    const devTools = await page.context().newCDPSession(page);
    await devTools.send('Performance.enable');
    const threadMs = async (): Promise<number> =>
      1000 *
      ((await devTools.send('Performance.getMetrics')).metrics.find(({ name }) => name === 'ThreadTime')?.value ??
        Number.NaN);
    const timed = async (action: () => Promise<unknown>): Promise<Times> => {
      const [cpu, start] = [await threadMs(), performance.now()];
      await action();
      await page.evaluate('new Promise((resolve) => requestAnimationFrame(() => setTimeout(resolve)))');
      return { wallMs: performance.now() - start, cpuMs: (await threadMs()) - cpu };
    };
    opens.push(await timed(() => page.goto(pathToFileURL(run.path(HTML_REPORT)).href)));
    for (const { phrase, shown, times } of searches) {
      times.push(await timed(() => page.evaluate(search(phrase))));
      assert.equal(await page.evaluate('document.querySelectorAll(".case:not([hidden])").length'), shown);
    }
    assert.equal(await page.evaluate(COUNT_TRIALS), 2 * CASES * TRIALS);
    cased.push(await timed(() => page.evaluate(OPEN_A_CASE)));
    assert.equal(await page.evaluate('document.querySelectorAll(".markdown table").length'), 2 * 18);
    await page.close();
  }
  await browser.close();

  // A busy machine stretches the wall time, and work on several threads adds up in the CPU time, so the lesser counts.
  const row = (what: string, samples: Times[], limitMs?: number): string[] => {
    const times = [middle(samples, ({ wallMs }) => wallMs), middle(samples, ({ cpuMs }) => cpuMs)];
    const target = limitMs ? [`under ${limitMs} ms`, met(Math.min(...times) < limitMs)] : [];
    return [what, ...times.map((ms) => `${ms.toFixed(0)} ms`), ...target];
  };
  printTable(
    [
      `${CASES} cases, ${2 * CASES * TRIALS} trials, ${(statSync(run.path(HTML_REPORT)).size / 1e6).toFixed(0)} MB`,
      `Wall, median of ${SAMPLES}`,
      'CPU',
      'Target',
      '',
    ],
    [
      row('`skill-lab report`, from start to exit', renders, 1500),
      row('Chromium, until the first frame after load', opens, 2000),
      ...searches.map(({ shown, times }) => row(`A search that leaves ${shown}, until the next frame`, times, 100)),
      row('Opening one case', cased),
    ],
  );
};
