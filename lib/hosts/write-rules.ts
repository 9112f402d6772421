import { sep } from 'node:path';
import picomatch from 'picomatch';
import { isWithin, lstatOf, relativePath } from '../system/paths.ts';
import { kindOfOutside, type Objection } from './refusals.ts';

/** Where a trial's file tools may write, on any host. */
export interface WriteRules {
  cwd: string;
  /** Where a path leads for a trial that has a /tmp of its own. */
  realPath?: (path: string) => string;
  writable: string[];
  /** Closed even where they lie below one of those. */
  forbidden?: string[];
  /** The user's own folders. A try at one is the trial's own doing. */
  hidden: string[];
  /** Not to be written, even where they lie below a writable folder, since programs outside the sandbox obey them. */
  readOnly?: string[];
  /** Under `--no-sandbox` the shell can write those, and so can the file tools. */
  unconfined: boolean;
  /** Globs from the working directory, where writing was granted only with path patterns. Otherwise null. */
  writePatterns: string[] | null;
}

/** What every host's guard goes by. */
export interface GuardRules extends WriteRules {
  answers: Record<string, string>;
  /** For a probe, in which no skill runs: whether a call of this skill ends the session. */
  stopAtSkill: ((skill: string) => boolean) | null;
}

export const OUTSIDE: Objection = { kind: 'outside', why: 'the path is outside the workspace.' };

/** `path` has its links resolved. */
export function whyNotWrite(path: string, rules: WriteRules): Objection | null {
  const { cwd, writable, forbidden = [], hidden, readOnly = [], unconfined, writePatterns: patterns } = rules;
  const holds = (folder: string): boolean => isWithin(folder, path);
  if (!writable.some(holds) || forbidden.some(holds))
    return unconfined ? OUTSIDE : { ...OUTSIDE, kind: kindOfOutside(path, hidden) };
  // Links have been resolved as far as they can be, so one that is left leads nowhere.
  if (lstatOf(path)?.isSymbolicLink())
    return { kind: 'outside', why: 'the path is a link to a file that does not exist.' };
  // On macOS a file opens under any case of its name. Git runs outside the sandbox, so its configuration is obeyed.
  const lower = path.toLowerCase();
  const isObeyed = readOnly.some((each) => isWithin(each.toLowerCase(), lower)) || lower.split(sep).includes('.git');
  if (isObeyed && !unconfined) return { kind: 'guarded-file', why: 'programs outside the sandbox obey this file.' };
  return !patterns || matchesAny(patterns, cwd, path)
    ? null
    : { kind: 'tool', why: `writing has been granted only for ${patterns.join(', ')}.` };
}

function matchesAny(patterns: string[], cwd: string, path: string): boolean {
  return patterns.some((pattern) =>
    picomatch(pattern, { dot: true, basename: !pattern.includes('/') })(relativePath(cwd, path)),
  );
}
