// How long the HTML report of a large run takes to render and to open. One real trial is stored 1,800 times over.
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
import { measure, met, middle, printTable } from './measure.ts';

const [CASES, TRIALS, SAMPLES] = [300, 3, 5];
const REPLY = 'I added the fix to CHANGELOG.md, under Unreleased.';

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

  // Each copy has a stream of its own, with a reply of about 3 kB.
  const armOf = (slot: string): ArmResult => {
    const trials = Array.from({ length: TRIALS }, (_, repeat) => {
      const own = pool.putObject(
        stream.replaceAll(REPLY, REPLY + ` A further sentence of ${slot}, trial ${repeat}.`.repeat(70)),
      );
      return { ...result, repeat, id: pool.putTrial(slot, { ...trial, repeat, stream: own }).id };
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
  const opens = [];
  for (let count = 0; count < SAMPLES; count++) {
    const page = await browser.newPage();
    const start = performance.now();
    await page.goto(pathToFileURL(run.path(HTML_REPORT)).href);
    await page.evaluate('new Promise((resolve) => requestAnimationFrame(() => setTimeout(resolve)))');
    opens.push(performance.now() - start);
    assert.equal(await page.evaluate('document.querySelectorAll(".trial:has(mark)").length'), 2 * CASES * TRIALS);
  }
  await browser.close();

  const [renderMs, openMs] = [middle(renders, ({ wallMs }) => wallMs), middle(opens, (ms) => ms)];
  printTable(
    [
      `${CASES} cases, ${2 * CASES * TRIALS} trials, ${(statSync(run.path(HTML_REPORT)).size / 1e6).toFixed(0)} MB`,
      `Median of ${SAMPLES}`,
      'Target',
      '',
    ],
    [
      [
        '`skill-lab report`, from start to exit',
        `${(renderMs / 1000).toFixed(2)} s`,
        'under 3 s',
        met(renderMs < 3000),
      ],
      [
        'Chromium, until the first frame after load',
        `${(openMs / 1000).toFixed(2)} s`,
        'under 2 s',
        met(openMs < 2000),
      ],
    ],
  );
};
