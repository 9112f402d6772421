import { basename, dirname } from 'node:path';
import type { Problem } from '../model/problem.ts';
import type { Loaded } from '../suite/reader.ts';
import { checkShapes } from '../suite/skill-lab-shape.ts';
import type { Targets } from '../target/locate.ts';
import type { ErrorUnder, RuleViolation } from './rules/table.ts';

/** Notes on how a run would go, and guesses about a prompt's words. They are no fault of a file, and `evaluate` gives them. */
const OF_A_RUN =
  `CASE_DISABLED CASE_NAME_REPEATED CASE_REPEATED CHECK_NEEDS_SKILL FILE_UNUSED INPUT_NOT_STAGED INPUT_WITHHELD KEY_IGNORED
  LINE_BREAK_ESCAPED PROBE_SLASH PROMPT_EMPTY PROMPT_PLACEHOLDER SERVER_NOT_STARTED SETUP_NOT_RUN SUITE_OF_OTHER_TOOL
  SUITE_UNPLACED SUITE_UNREAD TOOL_NOT_GRANTED`.split(/\s+/);
/** What a case seems to lack may stand under a key that is not mapped yet, and that has a finding of its own. */
const UNTIL_MAPPED = ['CHECKS_MISSING', 'PROMPT_MISSING'];

export interface SuiteFaults {
  faults: RuleViolation[];
  /** The suite files that were read. */
  files: string[];
  cases: number;
}

/** What would stop a case from loading or running, and the shape rules of Skill Lab's own two formats. */
export async function checkSuites(
  paths: string[],
  targets: Targets,
  depth: 'all' | 'shape' | 'none',
): Promise<SuiteFaults> {
  if (depth === 'none') return { faults: [], files: [], cases: 0 };
  const loaded: Loaded = depth === 'all' ? await loadAll(paths, targets) : { cases: [], problems: [] };
  const { cases, problems } = loaded;
  const files = new Set([...cases, ...problems].flatMap(({ file }) => file ?? []));
  const folders = [...files]
    .filter((file) => basename(dirname(file)) === 'evals')
    .map((file) => dirname(dirname(file)));
  // Other tools give the same two names to suites of another shape.
  const foreign = new Set(cases.map(({ file }) => file));
  for (const { file, format } of cases) if (/^(trigger|output)-evals$/.test(format)) foreign.delete(file);
  for (const { file } of problems) foreign.delete(file ?? '');
  const shapes = [...new Set([...paths, ...folders])]
    .flatMap(checkShapes)
    .flatMap((each) => (foreign.has(each.path) ? [] : each.problems));
  // The shape rules cover the same ground as the reader, so a file gets one set of findings or the other.
  const misshapen = new Set(shapes.map(({ file }) => file));
  const asFaults = (list: Problem[], errorUnder: ErrorUnder): RuleViolation[] =>
    list.map((each) => ({
      ...each,
      impact: 'portability',
      file: each.file ?? paths[0] ?? '',
      line: each.line ?? 1,
      errorUnder,
      isIdle: each.code === 'TOO_MANY_FAULTS',
    }));
  const warnings = [
    ...cases.flatMap(({ skip, warnings, unknownKeys }) =>
      skip && !(unknownKeys && UNTIL_MAPPED.includes(skip.code)) ? [skip, ...warnings] : warnings,
    ),
    ...(loaded.warnings ?? []),
  ].filter(({ code }) => !OF_A_RUN.includes(code));
  const others = (list: Problem[]): Problem[] => list.filter(({ file }) => !misshapen.has(file));
  return {
    faults: [...asFaults([...shapes, ...others(problems)], 'default'), ...asFaults(others(warnings), 'never')],
    files: [...files],
    cases: cases.length,
  };
}

/** The readers are loaded on demand, since the shape rules need none. */
async function loadAll(paths: string[], targets: Targets): Promise<Loaded> {
  const [{ loadSuites }, { checkSchemas }] = await Promise.all([
    import('../suite/load.ts'),
    import('../suite/check-schemas.ts'),
  ]);
  return checkSchemas(loadSuites(paths, targets));
}
