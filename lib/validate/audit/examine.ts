import { readFileSync } from 'node:fs';
import { basename, dirname } from 'node:path';
import type { AuditCriterion, Audited } from '../../model/audit.ts';
import type { Agent, Plugin, Skill } from '../../model/plugin.ts';
import type { Problem } from '../../model/problem.ts';
import { walkFiles } from '../../system/files.ts';
import { hashOf } from '../../system/hash.ts';
import { statOf } from '../../system/paths.ts';
import { excerpt, MAX_FILE_BYTES } from '../../system/text.ts';
import { isVirtualEnvironment } from '../../target/bounds.ts';
import { AGENT_RULES } from './agent-rules.ts';
import { readPage } from './page.ts';
import { SKILL_RULES } from './skill-rules.ts';

export interface Part {
  kind: Audited['kind'];
  definition: Skill | Agent;
  plugin: Plugin;
  siblings: (Skill | Agent)[];
}

/** A skill's reference files are part of its instructions. Its suites are not. */
function quotableFiles(file: string): string[] {
  if (basename(file) !== 'SKILL.md') return [file];
  const skip = (path: string, name: string): boolean =>
    /^(\.|(evals|tests|node_modules)$)/.test(name) || isVirtualEnvironment(path);
  const isPage = (path: string): boolean => path.endsWith('.md') && (statOf(path)?.size ?? 0) <= MAX_FILE_BYTES;
  const pages = walkFiles(dirname(file), { skip }).filter(({ path }) => isPage(path));
  return [...new Set([file, ...pages.map(({ path }) => path)])];
}

function loadCriterion(file: string, broken: Problem[]): AuditCriterion {
  return {
    criterion_id: 'loads',
    expected: 'Claude Code loads it as it was meant',
    status: broken.length > 0 ? 'missing' : 'met',
    observed: broken.map(({ message }) => message).join(' ') || 'Validation finds nothing broken.',
    evidence: broken.map((each) => ({ file: each.file ?? file, line: each.line ?? 1, quote: '' })),
    decided_by: 'code',
    judgeable: false,
    severity: 'hard',
    priority: 1,
    fix: broken.map(({ fix }) => fix).join(' '),
  };
}

/** Every mechanical check of one skill or agent. `broken` is what validation found that stops it from loading whole. */
export function examine({ kind, definition, plugin, siblings }: Part, house: boolean, broken: Problem[]): Audited {
  const { name, file } = definition;
  const subject = { name, page: readPage(file), siblings, house };
  const criteria = (kind === 'skill' ? SKILL_RULES : AGENT_RULES).flatMap((rule): AuditCriterion[] => {
    const found = rule.houseStyle && !house ? null : rule.check(subject);
    if (!found) return [];
    const { status, observed, line, judgeable } = found;
    return [
      {
        criterion_id: rule.id,
        expected: rule.expected,
        status,
        observed,
        evidence: line ? [{ file, line: line.number, quote: excerpt(line.text, 160) }] : [],
        decided_by: status === 'open' ? null : 'code',
        judgeable,
        severity: rule.houseStyle ? 'info' : 'quality',
        priority: rule.priority,
        fix: rule.fix,
      },
    ];
  });
  return {
    id: plugin.kind === 'plugin' ? `${plugin.name}:${name}` : name,
    kind,
    file,
    hashes: Object.fromEntries(quotableFiles(file).map((each) => [each, hashOf(readFileSync(each))])),
    criteria: [loadCriterion(file, broken), ...criteria],
  };
}
