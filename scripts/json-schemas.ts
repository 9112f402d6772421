import * as z from 'zod';
import {
  armResultSchema,
  caseResultSchema,
  graderInfoSchema,
  intervalSchema,
  trialResultSchema,
} from '../lib/model/case-result.ts';
import { comparisonSchema, tasksSchema } from '../lib/model/comparison.ts';
import { dryRunSchema } from '../lib/model/dry-run.ts';
import { findingSchema, validationSchema } from '../lib/model/finding.ts';
import { groupResultSchema } from '../lib/model/model-group.ts';
import { FILE_KEYS, PROJECT_KEYS, schemaFor } from '../lib/model/option-schema.ts';
import { problemSchema } from '../lib/model/problem.ts';
import { routingSchema } from '../lib/model/routing.ts';
import { criterionSchema, scorecardSchema } from '../lib/model/scorecard.ts';
import { statusSchema } from '../lib/model/status.ts';

const PUBLISHED = {
  scorecard: { schema: scorecardSchema, title: 'What `skill-lab evaluate --json` prints' },
  'dry-run': { schema: dryRunSchema, title: 'What `skill-lab evaluate --dry-run --json` prints' },
  models: { schema: groupResultSchema, title: 'What `skill-lab evaluate --models a,b --json` prints' },
  status: { schema: statusSchema, title: 'What `skill-lab status --json` prints' },
  validation: { schema: validationSchema, title: 'What `skill-lab validate --json` prints' },
};

/** These stand once under `$defs`, which gives generated types their names. */
export const NAMED = {
  Arm: armResultSchema,
  Case: caseResultSchema,
  Comparison: comparisonSchema,
  Criterion: criterionSchema,
  Finding: findingSchema,
  Grader: graderInfoSchema,
  Interval: intervalSchema,
  Problem: problemSchema,
  Routing: routingSchema,
  Tasks: tasksSchema,
  Trial: trialResultSchema,
};

/** The published schemas, by file name. */
export function jsonSchemas(): Record<string, object> {
  const metadata = z.registry<{ id: string }>();
  for (const [id, schema] of Object.entries(NAMED)) metadata.add(schema, { id });
  const entries = Object.entries(PUBLISHED).map(([name, { schema, title }]) => {
    const { $schema, ...rest } = z.toJSONSchema(schema, { metadata, override: ({ jsonSchema }) => loosen(jsonSchema) });
    return [`${name}.schema.json`, { $schema, title, ...rest }];
  });
  const file = z.toJSONSchema(schemaFor(FILE_KEYS.filter(({ row }) => row.file !== 'never')).extend(PROJECT_KEYS));
  return { ...Object.fromEntries(entries), 'skill-lab.schema.json': { ...file, title: 'skill-lab.yaml' } };
}

/** A later release may add fields. The bounds of a safe integer are zod's, and say nothing about the format. */
function loosen(schema: z.core.JSONSchema.BaseSchema): void {
  if (schema.additionalProperties === false) delete schema.additionalProperties;
  if (schema.minimum === Number.MIN_SAFE_INTEGER) delete schema.minimum;
  if (schema.maximum === Number.MAX_SAFE_INTEGER) delete schema.maximum;
}
