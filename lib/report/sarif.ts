import { pathToFileURL } from 'node:url';
import type { Log } from 'sarif';
import type { Validation } from '../model/finding.ts';
import { currentCaller } from '../system/caller.ts';
import { isWithin, relativePath } from '../system/paths.ts';
import { type Code, RULES } from '../validate/rules/table.ts';

/** SARIF 2.1.0. Paths are relative to the current folder, which code scanning takes for the repository's root. */
export function renderSarif({ findings }: Validation, version: string): Log {
  const codes = [...new Set(findings.map(({ code }) => code))];
  const rules = codes.map((id) => ({
    id,
    shortDescription: { text: RULES[id as Code]?.[2] ?? 'A suite has a fault' },
  }));
  // Code scanning marks each line, and tracks each by itself.
  const places = findings.flatMap((each) => [each, ...(each.others ?? []).map((other) => ({ ...each, ...other }))]);
  const results = places.map(({ code, severity, message, fix, impact, file, line }) => ({
    ruleId: code,
    ruleIndex: codes.indexOf(code),
    level: severity,
    // In a SARIF message, square brackets make a link.
    message: { text: `${message} ${fix}`.trim().replace(/[[\]]/g, '\\$&') },
    locations: [{ physicalLocation: { artifactLocation: { uri: uriOf(file) }, region: { startLine: line } } }],
    properties: { impact },
  }));
  return {
    $schema: 'https://json.schemastore.org/sarif-2.1.0.json',
    version: '2.1.0',
    runs: [{ tool: { driver: { name: 'skill-lab', version, rules } }, results }],
  };
}

function uriOf(file: string): string {
  if (!isWithin(currentCaller().cwd, file)) return pathToFileURL(file).href;
  return relativePath(currentCaller().cwd, file).split('/').map(encodeURIComponent).join('/');
}
