import type { Meaning } from '../../model/key-table.ts';
import { isRecord } from '../../system/documents.ts';
import type { Field } from '../field.ts';
import { isOneCheck } from './check.ts';

/** The keys of a case, with those that it keeps in a map such as `expected` or `inputs`. */
export class CaseKeys {
  readonly entry: Field;
  readonly maps: Field[];

  constructor(entry: Field) {
    this.entry = entry;
    this.maps = [entry, ...mapsIn(entry, 'expected', 'assertions', 'inputs')];
  }

  /** The first key of that meaning that is still to be read and whose value `fits`; an absent field if there is none. */
  get(meaning: Meaning<''>, fits: (field: Field) => boolean = () => true): Field {
    return this.named(this.entry.words.case.keys(meaning), fits);
  }

  named(names: string[], fits: (field: Field) => boolean = () => true): Field {
    const found = this.maps.flatMap((map) =>
      map.unclaimed(names).flatMap((field) => (fits(field) ? [{ map, field }] : [])),
    );
    const first = found.find(({ field }) => !field.blank) ?? found[0];
    return first ? first.map.take(first.field) : this.entry.absent(names[0] ?? '');
  }

  /** Takes each key that is still to be read and that `read` makes something of. */
  takeEach<T>(read: (field: Field, meaning: Meaning<''>) => T[] | null): T[] {
    return this.maps.flatMap((map) =>
      map.rest().flatMap((field) => {
        const meaning = field.words.case.meaning(field.key);
        const result = meaning && !field.blank ? read(field, meaning) : null;
        if (result) map.take(field);
        return result ?? [];
      }),
    );
  }
}

function mapsIn(outer: Field, ...meanings: Meaning<''>[]): Field[] {
  const nested = outer.unclaimed(outer.words.case.keys(...meanings)).filter(holdsKeys);
  // Each is looked into, so that a key which nobody asks for is reported.
  for (const map of nested) outer.take(map).get('_');
  return nested.flatMap((map) => [map, ...mapsIn(map, 'inputs')]);
}

/** A lone `{"text": "…"}` under `assertions` is one check, and `{"tone": "Is warm"}` is a list of named ones. */
function holdsKeys(field: Field): boolean {
  if (!isRecord(field.value) || field.blank) return false;
  if (field.words.case.meaning(field.key) !== 'assertions') return true;
  return !isOneCheck(field) && field.rest().some(({ value }) => typeof value !== 'string');
}
