import { dirname } from 'node:path';
import type { Plugin } from '../model/plugin.ts';
import { readStart } from '../system/files.ts';
import { fileBehind, isWithin, statOf } from '../system/paths.ts';

const HEAD_BYTES = 16_384;
const LOG = /\.(log|txt|out|err)$/i;

/** How each of our reports is known by its first bytes. */
const REPORTS: { name: RegExp; head: RegExp }[] = [
  {
    name: /\.(json|log|txt|out)$/i,
    head: /^\{\s+"format_version": \d+,\s+"(run_id|old_run|audit_id)": "\d{8}T\d{6}Z-/,
  },
  {
    name: /\.json$/i,
    head: /^\{\s+"cases": \[\s+\{\s+"id": ".*",\s+"name": ".*",\s+("label": ".*",\s+)?"format": ".*",\s+"prompt": /,
  },
  { name: /\.json$/i, head: /^\{\s+"schemaVersion": 1,\s+"claudeVersion": .*,\s+"startedAt": / },
  { name: /\.json$/i, head: /^\{\s*"skill_dir": ?".*",\s*"skill_name":/ },
  { name: /\.(sarif|json)$/i, head: /^\{[^[]*"runs": \[\s*\{\s*"tool": \{\s*"driver": \{\s*"name": "skill-lab"/ },
  { name: /\.html?$/i, head: /^<!doctype html>\n.*<title>[^<]*: Skill Lab report/ },
  { name: /\.xml$/i, head: /^<\?xml [^>]*>\s*<testsuites name="[^"]*\d{8}T\d{6}Z-/ },
  { name: /\.md$/i, head: /^## Skill Lab: .+, ([a-z ]+|\d+ trials?\b.*)\n/ },
  { name: LOG, head: /^Old: \d{8}T\d{6}Z-.*\nNew: / },
  { name: LOG, head: /^Plan: \d+ cases?( on \d+ models?)?, \d+ trials?/m },
  { name: LOG, head: /^.+: \d+ (case|probe).*\n(Shard .*\n)?.*pass from \d+%/m },
  { name: LOG, head: /^.+: \d+ (case|probe).*, \d+ trials?\b[^$]{0,200}(\$\d|cost\s+unknown|tokens\s+at\s+no)/m },
];

/**
 * Whether a file in the target's folder is a report or a log of ours. It is no part of the target: it would show a
 * trial the rubric, and count as an edit on every run. What lies in a skill's own folders is the skill's.
 */
export function isOwnOutput(path: string, plugin: Plugin): boolean {
  const stat = statOf(path);
  if (!stat?.isFile()) return false;
  if ([fileBehind(1), fileBehind(2)].some((each) => each?.ino === stat.ino && each.dev === stat.dev)) return true;
  const kinds = REPORTS.filter(({ name }) => name.test(path));
  if (kinds.length === 0) return false;
  if (dirname(path) !== plugin.root && plugin.skills.some(({ dir }) => dir && isWithin(dir, path))) return false;
  const text = readStart(path, HEAD_BYTES).toString();
  return kinds.some(({ head }) => head.test(text));
}
