import { type JsonSchemaGrader, type Verdict, verdictOf } from '../model/grader.ts';
import { messageOf } from '../model/problem.ts';
import { compileSchema } from '../system/json-schema.ts';
import { withinRegexLimit } from '../system/regex.ts';
import { excerpt } from '../system/text.ts';
import type { Evidence } from './evidence.ts';
import { gradeText } from './source-text.ts';

export function gradeJsonSchema(grader: JsonSchemaGrader, evidence: Evidence): Promise<Verdict> {
  return gradeText(grader, evidence, (text) => checkJson(grader, text), true);
}

function checkJson({ target, schema }: JsonSchemaGrader, text: string): Verdict {
  // A reply may put its JSON in a code fence; a file may not.
  const fenced = target.source === 'file' ? undefined : /^```(?:json)?\n(.*?)\n```$/ims.exec(text)?.[1];
  let value: unknown;
  try {
    value = JSON.parse(fenced ?? text);
  } catch (error) {
    return verdictOf(false, `It is not JSON: ${excerpt(messageOf(error))}`);
  }
  const validate = compileSchema(schema);
  if (withinRegexLimit(() => validate(value))) return verdictOf(true, 'It fits the schema.');
  const errors = (validate.errors ?? [])
    .slice(0, 5)
    .map(({ instancePath, message }) => `${instancePath || 'the value'} ${message}`);
  return verdictOf(false, `${errors.join('; ')}.`);
}
