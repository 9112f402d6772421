// All that grading takes from the program that ran the trial, in one place.
export type { Ask, Part } from '../claude/ask.ts';
export { plainEnvironment } from '../claude/environment.ts';
export { fileAccess } from '../claude/guard.ts';
export { blockMessage, decisionOf, type Ruling } from '../claude/hook-decision.ts';
export { readStream } from '../claude/observer.ts';
