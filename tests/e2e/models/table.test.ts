import assert from 'node:assert/strict';
import { test } from 'node:test';
import { fileURLToPath } from 'node:url';
import { renderGroupMarkdown } from '../../../lib/report/models/markdown.ts';
import { open, overflowing, skip } from '../../support/browser.ts';
import { fakeLab } from '../../support/fake-lab.ts';
import { ONCE, onModels, two } from '../../support/on-models.ts';
import { read } from '../../support/project.ts';

test("the page fits a phone, keeps a model's name as text, and leads to each model's outputs", { skip }, async (t) => {
  const models = ['<img src=x>|*a*', `arn:aws:bedrock:us-east-1:123456789012:inference-profile/${'x'.repeat(30)}`];
  const { result, folder } = await onModels(fakeLab(two), { ...ONCE, models });
  assert.match(renderGroupMarkdown(result), /^\| Skill \| \\<img src=x\\>\\\|\\\*a\\\* \| arn/m);
  const page = await open(t, folder.path('report.html'), { viewport: { width: 390, height: 844 } });
  assert.deepEqual(await overflowing(page), []);
  assert.deepEqual(await page.locator('thead a').allTextContents(), [...models, ...models]);
  const { y, height } = await page.locator('.next').boundingBox();
  assert.ok(y + height < 844);
  const link = new URL(
    await page
      .locator('td a')
      .last()
      .evaluate(({ href }) => href),
  );
  assert.ok(link.pathname.includes(result.models[1].run_id));
  assert.ok(read(fileURLToPath(link)).includes(`id="${link.hash.slice(1)}"`));
});
