import type { AuditCriterion } from '../../model/audit.ts';
import type { Line, Page } from './page.ts';

/** A skill or agent under audit. */
export interface AuditedPart {
  name: string;
  page: Page;
  /** The others of its kind in its plugin. */
  siblings: { name: string; description: string | null }[];
  /** Whether the house-style preset is on. */
  house: boolean;
}

/** What code can say of a criterion. */
export interface Observation {
  status: AuditCriterion['status'];
  observed: string;
  line: Line | undefined;
  judgeable: boolean;
}

export interface Rule {
  id: string;
  expected: string;
  fix: string;
  /** From 1, the first to fix. */
  priority: number;
  /** One marketplace's convention, which a good skill need not follow. */
  houseStyle?: true;
  /** Null where the criterion is not for this subject at all. */
  check(subject: AuditedPart): Observation | null;
}

/** Proved by code: no judgement changes it. */
export function settled(status: Observation['status'], observed: string, line?: Line): Observation {
  return { status, observed, line, judgeable: false };
}

/** Code's reading of words, which a judgement with a quote may overturn. */
export function suspected(status: Observation['status'], observed: string, line?: Line): Observation {
  return { status, observed, line, judgeable: true };
}

export function open(observed = '', line?: Line): Observation {
  return suspected('open', observed, line);
}

/** Where a thing is there, its quality is to be judged. Its absence is a fault only in house style. */
export function presence({ page, house }: AuditedPart, what: string, line: Line | undefined): Observation {
  if (line) return open(`Found ${what}.`, line);
  if (!page.body.some(({ text }) => text.trim() && !text.startsWith('#')))
    return settled('missing', 'The file has no instructions.');
  return suspected(house ? 'missing' : 'open', `Found no ${what.replace(/^an? /, '')}.`);
}
