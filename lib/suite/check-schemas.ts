import type { Case } from '../model/case.ts';
import { messageOf, type Problem, problem } from '../model/problem.ts';
import { excerpt } from '../system/text.ts';
import type { Loaded } from './reader.ts';

/** Drops each case whose JSON Schema does not compile. Readers cannot do this: the compiler is large, and loads on demand. */
export async function checkSchemas<T extends Loaded>(loaded: T): Promise<T> {
  if (!loaded.cases.some(({ graders }) => graders.some(({ type }) => type === 'json_schema'))) return loaded;
  const { compileSchema } = await import('../system/json-schema.ts');
  const faultsOf = ({ graders, file, name }: Case): Problem[] =>
    graders.flatMap((grader) => {
      try {
        if (grader.type === 'json_schema') compileSchema(grader.schema);
        return [];
      } catch (error) {
        const message = `In the case ${name}, the schema of ${grader.name} is not valid: ${excerpt(messageOf(error), 200)}.`;
        return [problem('SCHEMA_INVALID', { file }, message, 'Correct the schema.')];
      }
    });
  const faults = loaded.cases.map(faultsOf);
  const cases = loaded.cases.filter((_, index) => faults[index]?.length === 0);
  return { ...loaded, cases, problems: [...loaded.problems, ...faults.flat()] };
}
