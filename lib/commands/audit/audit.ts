import { basename } from 'node:path';
import { type Audited, type AuditScorecard, auditScorecardSchema } from '../../model/audit.ts';
import { USUAL_HOST } from '../../model/host.ts';
import { type Problem, refuse } from '../../model/problem.ts';
import { auditScorecard } from '../../score/audit.ts';
import { RunFolder, type Store } from '../../store/store.ts';
import { tryReadJson } from '../../system/files.ts';
import { displayPath } from '../../system/paths.ts';
import { Targets } from '../../target/locate.ts';
import { examine } from '../../validate/audit/examine.ts';
import { checkTargets } from '../../validate/validate.ts';
import { findParts } from './find-parts.ts';
import { applyJudgements } from './judgements.ts';

export const JUDGEMENTS_FILE = 'skill-lab-judgements.json';

export interface AuditOptions {
  kind?: Audited['kind'];
  preset?: NonNullable<AuditScorecard['preset']>;
}

export interface Audit {
  scorecard: AuditScorecard;
  folder: RunFolder;
  /** Judgements that did not count. */
  refused: Problem[];
}

/** Makes every mechanical check, and stores a scorecard in which the rest is open. It executes nothing. */
export function audit(words: string[], { kind, preset }: AuditOptions, store: Store): Audit {
  const targets = new Targets();
  const found = words.flatMap((word) => findParts(word, kind, targets));
  const parts = [...new Map(found.map((part) => [part.definition.file, part])).values()];
  const plugins = [...new Set(parts.map(({ plugin }) => plugin))];
  const faults = new Map(
    checkTargets({ plugins, holds: () => true }, undefined, USUAL_HOST).map((each) => [each.plugin, each.faults]),
  );
  const examined = parts.map((part) => {
    const broken = (faults.get(part.plugin) ?? []).filter(
      ({ impact, file, refusesPlugin }) => refusesPlugin || (impact === 'broken' && file === part.definition.file),
    );
    return examine(part, preset === 'house-style', broken);
  });
  const subjects = examined.map((each) =>
    examined.some((other) => other !== each && other.id === each.id) ? { ...each, id: displayPath(each.file) } : each,
  );
  const folder = store.createRun('audit', parts.length > 1 ? 'all' : (parts[0]?.definition.name ?? ''), 'audits');
  const scorecard = auditScorecard(folder.id, preset ?? null, subjects);
  folder.write('scorecard.json', scorecard);
  return { scorecard, folder, refused: [] };
}

/** Adds judgements to an audit. It can be called again with more of them, or with fixed ones. */
export function foldAudit(dir: string, file: string | undefined): Audit {
  const folder = new RunFolder(dir);
  const before =
    auditScorecardSchema.safeParse(tryReadJson(folder.path('scorecard.json'))).data ??
    refuse(
      'AUDIT_MISSING',
      { file: dir },
      'There is no audit here.',
      'Give the folder that `skill-lab audit` printed.',
    );
  const refused = applyJudgements(before.subjects, file ?? folder.path(JUDGEMENTS_FILE));
  const scorecard = auditScorecard(basename(dir), before.preset, before.subjects);
  folder.write('scorecard.json', scorecard);
  return { scorecard, folder, refused };
}
