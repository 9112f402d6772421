import { basename, join } from 'node:path';
import * as z from 'zod';
import type { Place } from '../../model/problem.ts';
import { checked, type Document, isRecord, type KeyPath, placeIn, valueAt } from '../../system/documents.ts';
import { listFolder } from '../../system/files.ts';
import { isFile } from '../../system/paths.ts';
import { peek } from '../peek.ts';
import { type Faults, readPage } from './faults.ts';
import { BODY_KEY, GRADER_SCHEMAS, type GraderType, OUR_KEYS, OUR_TYPES, type Written } from './grader-schemas.ts';
import { entryIn } from './layout.ts';

export interface Entry {
  written: Written;
  placeOf(...path: KeyPath): Place;
}

const typeSchema = z.looseObject({ type: z.enum(Object.keys(GRADER_SCHEMAS) as GraderType[]) });

/** The list in case.yaml, then `graders/*.md` by name, then the list under `skill_lab:`. */
export function readEntries(dir: string, yaml: Document | undefined, faults: Faults): Entry[] {
  const before = faults.problems.length;
  const listed = (...base: string[]): Entry[] => {
    const list = valueAt(yaml?.value, base);
    if (!yaml || !Array.isArray(list)) return [];
    return list.flatMap((_, index) => faults.attempt(() => readEntry(yaml, [...base, index], faults)) ?? []);
  };
  const folder = entryIn(dir, 'graders');
  const files = folder ? listFolder(folder).map(({ name }) => join(folder, name)) : [];
  const bare: string[] = [];
  const filed = files
    .filter((file) => /\.md$/i.test(file) && isFile(file))
    .flatMap((file) => faults.attempt(() => readGraderFile(file, bare, faults)) ?? []);
  const entries = [...listed('graders'), ...filed, ...listed('skill_lab', 'graders')];

  const none = entries.length === 0 && faults.problems.length === before;
  const ignored = (how: 'stop' | 'warn', file: string, why: string, fix: string): void =>
    faults[how]('GRADER_IGNORED', { file, line: 1 }, `${why}, so it is not a grader.`, fix);
  for (const file of bare.filter((each) => none || !/^readme/i.test(basename(each)))) {
    const fix = 'To have a judge apply its text, begin it with the three lines `---`, `type: llm` and `---`.';
    ignored(none ? 'stop' : 'warn', file, 'It has no frontmatter', fix);
  }
  for (const file of files.filter((each) => !/\.md$/i.test(each) && isFile(each))) {
    if (/^type *: *\S/m.test(peek(file).slice(0, 2000)))
      ignored('warn', file, 'Its name does not end in .md', 'Rename it.');
  }
  const names = new Set<string>();
  for (const { written, placeOf } of entries) {
    if (names.has(written.name))
      faults.stop('GRADER_REPEATED', placeOf('name'), `Two graders are named ${written.name}.`, 'Rename one.');
    names.add(written.name);
  }
  return entries;
}

function readGraderFile(file: string, bare: string[], faults: Faults): Entry | undefined {
  const { header, hasHeader, body, bodyPlace } = readPage(file);
  if (!hasHeader) {
    bare.push(file);
    return undefined;
  }
  const given = checked(typeSchema, header);
  const key = BODY_KEY[given.type];
  const fromBody = key && body && !(key in given) ? key : undefined;
  if (key === 'criteria' && body && !fromBody) {
    const message = 'The judge is given `criteria`, and not this text.';
    faults.warn('GRADER_BODY_IGNORED', bodyPlace, message, 'Keep one of the two.');
  }
  const value = { name: basename(file).slice(0, -3), ...given, ...(fromBody ? { [fromBody]: body } : {}) };
  const lineOf = (path: KeyPath): number => (fromBody && path[0] === fromBody && bodyPlace.line) || header.lineOf(path);
  return readEntry({ file, value, lineOf }, [], faults);
}

function readEntry(document: Document, base: KeyPath, faults: Faults): Entry {
  const schema = GRADER_SCHEMAS[checked(typeSchema, document, base).type];
  const written = checked<Written>(schema, document, base, Object.keys(schema.shape));
  const placeOf = (...path: KeyPath): Place => placeIn(document, ...base, ...path);
  const given = valueAt(document.value, base);
  const key = OUR_TYPES.includes(written.type) ? 'type' : OUR_KEYS.find((each) => isRecord(given) && each in given);
  if (key && base[0] !== 'skill_lab') {
    faults.warn(
      'GRADER_NOT_PORTABLE',
      placeOf(key),
      `\`claude plugin eval\` does not know \`${key === 'type' ? `type: ${written.type}` : key}\`, and will refuse this case.`,
      'Move the grader to `skill_lab.graders` in case.yaml, where both tools accept it.',
    );
  }
  return { written, placeOf };
}
