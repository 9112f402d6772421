import * as z from 'zod';
import type { Case } from '../../model/case.ts';
import { refuse } from '../../model/problem.ts';
import { isRecord } from '../../system/documents.ts';
import { hashValue } from '../../system/hash.ts';
import { AT_TOP } from '../evals/entries.ts';
import { type JsonSuite, readCases, skillNamed } from '../evals/suite-file.ts';
import type { Field } from '../field.ts';
import type { Loaded } from '../reader.ts';
import { UnusedKeys } from '../unused-keys.ts';
import { probeCase, splitOf, warnOfHidden } from './probe.ts';

const wordsSchema = z.string().regex(/\S/, 'expected some text');
const promptsSchema = z.record(z.string(), z.array(wordsSchema));

/** The form of `routing.json` that gives, for each skill or for none, requests by language. */
export function isRoutingTable(root: Field): boolean {
  return root
    .peek('cases')
    .items()
    .some((entry) => isRecord(entry.peek('prompts').value));
}

export function readRouting(suite: JsonSuite): Loaded {
  const tags = suite.root.get('tags').labels();
  const counts = new Map<string, number>();
  const nextName = (stem: string): string => {
    counts.set(stem, (counts.get(stem) ?? 0) + 1);
    return `${stem}-${counts.get(stem)}`;
  };
  const fields = suite.root.list('cases');
  const entries = fields.map((field) => ({ field, ...AT_TOP, list: null }));
  const loaded = readCases(suite, entries, ({ field }) => readEntry(suite, field, tags, nextName));
  return { ...loaded, cases: warnOfHidden(loaded.cases) };
}

function readEntry(suite: JsonSuite, entry: Field, fileTags: string[], nextName: (stem: string) => string): Case[] {
  const { target } = suite;
  const named = entry.get('skill');
  const stated = named.as(wordsSchema.nullable());
  const skill = stated !== null && target ? skillNamed(target, named).name : stated;
  const byLanguage = entry.get('prompts');
  const lists = Object.entries(byLanguage.as(promptsSchema));
  if (lists.every(([, prompts]) => prompts.length === 0)) {
    refuse('PROBE_EMPTY', byLanguage.place, 'This entry has no prompt.', 'Add one, as in "prompts": {"en": ["…"]}.');
  }
  const labels = { tags: [...fileTags, ...entry.get('tags').labels()], split: splitOf(entry.get('split')) };
  const unusedKeys = new UnusedKeys(['tags', 'split']);
  unusedKeys.account(entry.unread());
  return lists.flatMap(([language, prompts]) =>
    prompts.map((prompt, position) => {
      // Lists of one length are taken to translate each other line by line.
      const twins = lists.filter(([, other]) => other.length === prompts.length).map(([, other]) => other[position]);
      const probe = probeCase(suite, {
        ...labels,
        key: null,
        name: nextName(`${skill ?? 'none'}-${language}`),
        format: 'routing',
        prompt,
        expect: skill ? 'fire' : 'quiet',
        skill,
        language,
        group: twins.length > 1 ? `twins-${hashValue([target?.name, twins[0]]).slice(0, 8)}` : null,
        place: () => (byLanguage.peek(language).items()[position] ?? byLanguage).place,
      });
      return { ...probe, ...unusedKeys.outcome, skip: probe.skip };
    }),
  );
}
