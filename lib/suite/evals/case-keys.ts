import { isRecord } from '../../system/documents.ts';
import type { Field } from '../field.ts';
import { SPELLINGS } from './spellings.ts';

/** The keys of a case, with those that it keeps in a map such as `expected` or `inputs`. */
export class CaseKeys {
  readonly entry: Field;
  readonly maps: Field[];

  constructor(entry: Field) {
    const nested = [...SPELLINGS.nested, 'skill_lab'].map((key) => entry.peek(key)).filter(holdsKeys);
    this.entry = entry;
    this.maps = [entry, ...nested.map((map) => entry.take(map))];
    // Each is looked into, so that a key which nobody asks for is reported.
    for (const map of nested) map.get('_');
  }

  /** The first of these keys that is still to be read and whose value `fits`; an absent field if there is none. */
  get(names: readonly string[], fits: (field: Field) => boolean = () => true): Field {
    const found = this.maps.flatMap((map) =>
      map.unclaimed(names).flatMap((field) => (fits(field) ? [{ map, field }] : [])),
    );
    const first = found.find(({ field }) => !field.blank) ?? found[0];
    return first ? first.map.take(first.field) : this.entry.absent(names[0] ?? '');
  }

  /** Takes each key that is still to be read and that `read` makes something of. */
  takeEach<T>(read: (field: Field) => T[] | null): T[] {
    return this.maps.flatMap((map) =>
      map.rest().flatMap((field) => {
        const result = field.blank ? null : read(field);
        if (result) map.take(field);
        return result ?? [];
      }),
    );
  }
}

/** A lone `{"text": "…"}` under `assertions` is one check, and `{"tone": "Is warm"}` is a list of named ones. */
function holdsKeys(field: Field): boolean {
  if (!isRecord(field.value) || field.blank) return false;
  if (!/^(assertions|expectations|checks)$/i.test(field.key)) return true;
  const isOneCheck = !field.peek(...SPELLINGS.check.sentence, ...SPELLINGS.check.type).blank;
  return !isOneCheck && field.rest().some(({ value }) => typeof value !== 'string');
}
