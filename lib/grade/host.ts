// All that grading takes from the program that ran the trial, in one place.
export type { Ask, Part } from '../llm/ask.ts';
export { plainEnvironment } from '../hosts/claude/environment.ts';
export { fileAccess } from '../hosts/claude/guard.ts';
export { blockMessage, decisionOf, type Ruling } from '../target/hook-decision.ts';
export { readStream } from '../hosts/claude/observer.ts';
