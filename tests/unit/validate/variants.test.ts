import assert from 'node:assert/strict';
import { test } from 'node:test';
import { validate } from '../../../lib/validate/validate.ts';
import { readVariants, SETS, writeVariant } from '../../../scripts/variants/variants.ts';
import { project } from '../../support/project.ts';

// `npm run variants` checks these labels against the real Claude Code.
for (const { id, note, verdict, errors, warnings, ...variant } of SETS.flatMap(readVariants)) {
  test(`${id} (${note}): ${[...errors, ...warnings].join(', ') || 'no finding'}`, async () => {
    const { findings } = await validate([writeVariant(variant, project())], { profile: 'claude-code', suites: 'none' });
    const codes = (wanted) => [
      ...new Set(findings.filter(({ severity }) => severity === wanted).map(({ code }) => code)),
    ];
    assert.deepEqual({ errors: codes('error'), warnings: codes('warning') }, { errors, warnings });
    assert.ok(verdict === 'broken' || errors.length === 0, 'A variant that works must not be called broken.');
  });
}
