import * as z from 'zod';

export const problemSchema = z.object({
  code: z.string(),
  file: z.string().nullable(),
  line: z.number().int().nullable(),
  /** What was found. */
  message: z.string(),
  /** How to fix it. */
  fix: z.string(),
  /** The command that `fix` names, where a report offers it as the next step. */
  command: z.string().optional(),
});
export type Problem = z.infer<typeof problemSchema>;

export interface Place {
  file: string;
  line?: number | null;
}

export function problem(code: string, place: Place | null, message: string, fix: string): Problem {
  return { code, file: place?.file ?? null, line: place?.line ?? null, message, fix };
}

/** A fault that the user can fix. It is printed without a stack trace. */
export class UserError extends Error {
  readonly problems: Problem[];

  constructor(...problems: Problem[]) {
    super(problems.map((each) => `${each.message} ${each.fix}`.trim()).join('\n'));
    this.name = 'UserError';
    this.problems = problems;
  }
}

export function refuse(code: string, place: Place | null, message: string, fix: string): never {
  throw new UserError(problem(code, place, message, fix));
}

/** What `work` gives, or what `otherwise` makes of its faults. Any other error is a bug, and is thrown on. */
export function unlessRefused<T, U>(work: () => T, otherwise: (problems: Problem[]) => U): T | U {
  try {
    return work();
  } catch (error) {
    if (error instanceof UserError) return otherwise(error.problems);
    throw error;
  }
}

/** Gathers faults, so that one does not hide the next. Undefined where the work was refused. */
export function gathering<T>(problems: Problem[], work: () => T): T | undefined {
  return unlessRefused(work, (found) => void problems.push(...found));
}

/** What `work` gives, or `fallback` where its faults are reported elsewhere, or do not matter. */
export function orElse<T, U>(work: () => T, fallback: U): T | U {
  return unlessRefused(work, () => fallback);
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

/** A refusal by the operating system, such as a full disk, as opposed to a bug of ours. */
export function isSystemError(error: unknown): error is NodeJS.ErrnoException {
  return error instanceof Error && 'syscall' in error;
}
