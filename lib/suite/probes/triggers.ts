import { basename, dirname } from 'node:path';
import * as z from 'zod';
import type { Case } from '../../model/case.ts';
import type { Plugin } from '../../model/plugin.ts';
import { refuse } from '../../model/problem.ts';
import { checked, type Document, isRecord, type KeyPath, parseJson, valueAt } from '../../system/documents.ts';
import { readText } from '../../system/text.ts';
import { caseId, type Reader } from '../reader.ts';
import { peek } from './peek.ts';
import { probeCase, readEntries, skillAround, skillNamed, splitSchema, tagsSchema, wordsSchema } from './probe.ts';

const idSchema = z.union([wordsSchema, z.number()], 'expected a string').transform(String);
const labels = { tags: tagsSchema, split: splitSchema, language: wordsSchema.nullish(), twin: idSchema.nullish() };

const headerSchema = z.object({ skill_name: wordsSchema.nullish(), tags: tagsSchema });
const caseSchema = z.object({
  ...labels,
  id: idSchema,
  prompt: wordsSchema,
  expected: z.object({ should_trigger: z.boolean(), target_skill: wordsSchema.nullish() }),
});
const querySchema = z
  .object({ ...labels, id: idSchema.nullish(), query: wordsSchema, should_trigger: z.boolean() })
  .transform(({ query, should_trigger, ...rest }) => ({
    ...rest,
    prompt: query,
    expected: { should_trigger, target_skill: null },
  }));

/** Files with these names are suites whatever they hold, so that a broken one is reported. */
const KNOWN_NAMES = /^(trigger[-_]evals?|(eval|train|validation)[-_]queries)\.json$/i;
const LIKELY_NAMES = /trigger|quer(y|ies)|eval/i;
const SPLIT_BY_NAME: [RegExp, Case['split']][] = [
  [/^train/i, 'train'],
  [/^validation/i, 'validation'],
  [/^held[-_]?out/i, 'held-out'],
];

/** Skill Lab's `trigger-evals.json` and skill-creator's query sets. They share file names, so the content decides. */
export const triggerReader: Reader = {
  claims(file) {
    const name = basename(file);
    if (!/\.json$/i.test(name)) return false;
    const inEvals = basename(dirname(file)) === 'evals';
    if (KNOWN_NAMES.test(name) || (inEvals && name === 'eval_set.json')) return true;
    return (inEvals || LIKELY_NAMES.test(name)) && holdsProbes(peek(file));
  },
  owns: (file) => [file],
  read(file, { target }) {
    const document = parseJson(readText(file), file);
    const { value } = document;
    const list = listPath(value);
    const entries = checked(z.array(z.unknown()), document, list);
    const header = isRecord(value) ? checked(headerSchema, document) : {};
    const skill = header.skill_name
      ? skillNamed(header.skill_name, target, () => ({ file, line: document.lineOf(['skill_name']) }))
      : (skillAround(file, target) ?? soleSkillNamedIn(entries, target));
    const isQuerySet = entries.some((entry) => isRecord(entry) && 'query' in entry);
    if (isQuerySet && target && !skill) {
      const fix = 'Move it to <skill>/evals/, or wrap the list as {"skill_name": "…", "queries": […]}.';
      refuse('SKILL_UNKNOWN', { file, line: 1 }, `Nothing says which skill of ${target.name} these queries test.`, fix);
    }
    const ids = entries.map((entry) => (isRecord(entry) && entry.id != null ? String(entry.id) : null));
    const twins = entries.map((entry) => (isRecord(entry) && entry.twin != null ? String(entry.twin) : null));
    const suite = { document, list, target, skill, isQuerySet, ids, twins, tags: header.tags ?? [] };
    return readEntries(file, entries.length, (index) => [readEntry(suite, index)]);
  },
};

function listPath(value: unknown): KeyPath {
  return isRecord(value) ? ['queries' in value ? 'queries' : 'cases'] : [];
}

/** The results of skill-creator's own runs have the same keys, and a trigger rate beside them. */
function holdsProbes(text: string): boolean {
  if (!text.includes('should_trigger') || text.includes('"trigger_rate"')) return false;
  try {
    const value: unknown = JSON.parse(text);
    const entries = valueAt(value, listPath(value));
    return (
      Array.isArray(entries) &&
      entries.some((entry) => isRecord(entry) && ('query' in entry || isRecord(entry.expected)))
    );
  } catch {
    return /"query"\s*:/.test(text);
  }
}

function soleSkillNamedIn(entries: unknown[], target: Plugin | null): string | null {
  const [name, ...others] = new Set(entries.flatMap((entry) => valueAt(entry, ['expected', 'target_skill']) ?? []));
  return (others.length === 0 && target?.skills.find((skill) => skill.name === name)?.name) || null;
}

interface Suite {
  document: Document;
  list: KeyPath;
  target: Plugin | null;
  /** The skill of an entry that names none. */
  skill: string | null;
  isQuerySet: boolean;
  /** Each entry's id, and the id of its twin. */
  ids: (string | null)[];
  twins: (string | null)[];
  tags: string[];
}

function readEntry(suite: Suite, index: number): Case {
  const { document, list, target, ids } = suite;
  const { file } = document;
  const base = [...list, index];
  const at = (...path: PropertyKey[]) => ({ file, line: document.lineOf([...base, ...path]) });
  const entry = suite.isQuerySet ? checked(querySchema, document, base) : checked(caseSchema, document, base);
  const { id = null, twin, expected } = entry;
  if (id && ids.indexOf(id) !== index)
    refuse('ID_DUPLICATE', at('id'), `The id "${id}" is used twice.`, 'Give each probe its own.');
  if (twin && !ids.includes(twin))
    refuse('TWIN_UNKNOWN', at('twin'), `No probe here has the id "${twin}".`, 'Name the probe that this translates.');
  const named = expected.target_skill;
  const skill = named ? skillNamed(named, target, () => at('expected', 'target_skill')) : suite.skill;
  const first = id && suite.twins.includes(id) && !twin ? id : twin && firstTwin(suite, twin);
  return probeCase(
    {
      key: id,
      name: id ?? `${skill ?? 'query'}-${expected.should_trigger ? 'yes' : 'no'}-${index + 1}`,
      format: suite.isQuerySet ? 'trigger-queries' : 'trigger-evals',
      prompt: entry.prompt,
      expect: expected.should_trigger ? 'fire' : 'quiet',
      skill,
      language: entry.language ?? null,
      tags: [...suite.tags, ...(entry.tags ?? [])],
      split: entry.split ?? SPLIT_BY_NAME.find(([name]) => name.test(basename(file)))?.[1] ?? null,
      group: first ? `${caseId(file, target)}#${first}` : null,
      place: () => at(suite.isQuerySet ? 'query' : 'prompt'),
    },
    file,
    target,
  );
}

/** Follows `twin` from probe to probe. Where they name each other, the lowest id stands for them all. */
function firstTwin({ ids, twins }: Suite, id: string): string {
  const chain = [id];
  for (;;) {
    const last = chain.at(-1) ?? id;
    const next = twins[ids.indexOf(last)];
    if (!next) return last;
    if (chain.includes(next)) return chain.slice(chain.indexOf(next)).sort()[0] ?? next;
    chain.push(next);
  }
}
