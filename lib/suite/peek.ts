import { UserError } from '../model/problem.ts';
import { readText } from '../system/text.ts';

/** A file's text, for telling whether it is a suite. One that cannot be read gives no sign of being one. */
export function peek(file: string): string {
  try {
    return readText(file);
  } catch (error) {
    if (error instanceof UserError) return '';
    throw error;
  }
}
