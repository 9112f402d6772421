import assert from 'node:assert/strict';
import { readdirSync, rmSync } from 'node:fs';
import { dirname } from 'node:path';
import { test } from 'node:test';
import { RunFolder } from '../../../lib/store/store.ts';
import { lab } from '../../support/in-process.ts';
import { read } from '../../support/project.ts';
import { improved, PARTS, trimmed } from '../../support/search-runs.ts';

const bodyOf = (page) => read(page).match(/<body>(.*)<\/footer>/s)[1];
const wordsOf = (html) => html.replace(/<[^>]*>/g, '').replaceAll('&lt;', '<');

test('the terminal names the page, which `report` makes again and `--apply` keeps true', async () => {
  const { cwd, json, page } = await improved();
  const first = read(page);
  assert.match(wordsOf(bodyOf(page)), /No file was changed\..*--apply/);
  rmSync(page);
  await lab(['report', json.run_id], { cwd });
  assert.equal(read(page), first);
  const { text } = await lab(['improve', '--resume', '--apply'], { cwd });
  assert.ok(text.includes(`Report: .skill-lab/runs/${json.run_id}/report.html`), text);
  assert.match(wordsOf(bodyOf(page)), /Applied to skills\/greet\/SKILL\.md\./);
  assert.doesNotMatch(bodyOf(page), /No file was changed/);
});

test('a search that found nothing, or stopped, says so and shows no edit', async () => {
  const endings = [
    [improved('--rounds', '1'), /every candidate was rejected\..*The case is Cy\..*The cases, with no edit/s],
    [
      trimmed({ args: ['--max-cost-usd', '0.03', '-j', '1'] }),
      /Stopped early, with no result\..*Resume with:.*undecided/s,
    ],
  ];
  for (const [search, words] of endings) {
    const text = wordsOf(bodyOf((await search).page));
    assert.match(text, words);
    assert.doesNotMatch(text, /The edit|Before and now|removes it|--apply/);
  }
});

test("each part keeps its own text and status after a hidden secret, and all the run's files can be pruned", async () => {
  const secret = `ghp_${'a1B2c3'.repeat(9)}`;
  const opening = `# Greeting ${secret}\n\n## ${PARTS[1]}\n\nThe token is ${secret}.`;
  const { json, page } = await trimmed({ opening, args: ['--env=API_TOKEN'], env: { API_TOKEN: secret } });
  const last = json.parts.at(-1);
  assert.notEqual(json.files['SKILL.md'].slice(last.start, last.end), last.text);
  const shown = [...bodyOf(page).matchAll(/(?:<div class="part (\w+)"><pre>|<pre class="soft">)([^<]*)/g)];
  assert.deepEqual(
    shown.map(([, status, text]) => [status, wordsOf(text).replace(/^---.*---\s+/s, '')]),
    [
      [undefined, `# Greeting [redacted:API_TOKEN]\n\n## ${PARTS[1]}`],
      ['untested', 'The token is [redacted:API_TOKEN].'],
      ...json.parts.slice(1).map(({ status }, index) => [status, PARTS[index]]),
    ],
  );
  assert.ok(!read(page).includes(secret.slice(0, 12)));
  assert.equal(new RunFolder(dirname(page)).ownEntries().length, readdirSync(dirname(page)).length);
});
