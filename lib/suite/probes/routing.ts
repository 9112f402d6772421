import { basename, dirname } from 'node:path';
import * as z from 'zod';
import type { Case } from '../../model/case.ts';
import type { Plugin } from '../../model/plugin.ts';
import { refuse } from '../../model/problem.ts';
import { checked, type Document, parseJson } from '../../system/documents.ts';
import { hashValue } from '../../system/hash.ts';
import { readText } from '../../system/text.ts';
import type { Reader } from '../reader.ts';
import { peek } from './peek.ts';
import { probeCase, readEntries, skillNamed, splitSchema, tagsSchema, wordsSchema } from './probe.ts';

const fileSchema = z.object({ cases: z.array(z.unknown()), tags: tagsSchema });
const entrySchema = z.object({
  skill: wordsSchema.nullable(),
  prompts: z.record(z.string(), z.array(wordsSchema)),
  tags: tagsSchema,
  split: splitSchema,
});

/** `routing.json`: for each skill, or for none, requests by language. */
export const routingReader: Reader = {
  // Web frameworks use the name too, so outside `evals/` the content decides.
  claims: (file) =>
    basename(file).toLowerCase() === 'routing.json' &&
    (basename(dirname(file)) === 'evals' || /["“]prompts["”]/.test(peek(file))),
  owns: (file) => [file],
  read(file, { target }) {
    const document = parseJson(readText(file), file);
    const { cases, tags } = checked(fileSchema, document);
    const counts = new Map<string, number>();
    const nextName = (stem: string): string => {
      counts.set(stem, (counts.get(stem) ?? 0) + 1);
      return `${stem}-${counts.get(stem)}`;
    };
    return readEntries(file, cases.length, (index) =>
      readEntry(document, index, { target, tags: tags ?? [], nextName }),
    );
  },
};

interface Shared {
  target: Plugin | null;
  tags: string[];
  nextName(stem: string): string;
}

function readEntry(document: Document, index: number, { target, tags, nextName }: Shared): Case[] {
  const { file } = document;
  const entry = checked(entrySchema, document, ['cases', index]);
  const at = (...path: PropertyKey[]) => ({ file, line: document.lineOf(['cases', index, ...path]) });
  const skill = entry.skill === null ? null : skillNamed(entry.skill, target, () => at('skill'));
  const lists = Object.entries(entry.prompts);
  if (lists.every(([, prompts]) => prompts.length === 0)) {
    refuse('PROBE_EMPTY', at('prompts'), 'This entry has no prompt.', 'Add one, as in "prompts": {"en": ["…"]}.');
  }
  return lists.flatMap(([language, prompts]) =>
    prompts.map((prompt, position) => {
      // Lists of one length are taken to translate each other line by line.
      const twins = lists.filter(([, other]) => other.length === prompts.length).map(([, other]) => other[position]);
      return probeCase(
        {
          key: null,
          name: nextName(`${skill ?? 'none'}-${language}`),
          format: 'routing',
          prompt,
          expect: skill ? 'fire' : 'quiet',
          skill,
          language,
          tags: [...tags, ...(entry.tags ?? [])],
          split: entry.split ?? null,
          group: twins.length > 1 ? `twins-${hashValue([target?.name, twins[0]]).slice(0, 8)}` : null,
          place: () => at('prompts', language, position),
        },
        file,
        target,
      );
    }),
  );
}
