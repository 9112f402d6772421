import { hookTestReader } from './hook-test.ts';
import type { Reader } from './reader.ts';
import { rubricReader } from './rubric.ts';

/** Every format. The first reader that claims a file reads it. */
export const READERS: Reader[] = [rubricReader, hookTestReader];

/** For the message that says no suite was found. */
export const SUITE_FILES = 'test.md or hook-test.md';
