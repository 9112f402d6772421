import type { SelectionRule } from '../../model/case.ts';
import { findSkill, type Plugin } from '../../model/plugin.ts';
import { type Field, simpleKey } from '../field.ts';
import type { UnusedKeys } from '../unused-keys.ts';
import type { CaseKeys } from './case-keys.ts';
import type { Entry } from './entries.ts';
import { type JsonSuite, skillNamed } from './suite-file.ts';

/** What a case says of the choice of skill. */
export interface Selection {
  /** The skill that the case, or a list that holds it, says it is about. */
  about: string | null;
  fires: 'fire' | 'quiet' | null;
  /** What a case with no checks means by a label such as "negative", or by naming a skill or none. */
  implied: 'fire' | 'quiet' | 'none' | null;
  /** Null where the case does not say. Empty means none. */
  expected: string[] | null;
  accepted: string[];
  forbidden: string[];
  /** Where the skill that it expects is not its target's, the plugin or skill next door that has it. */
  nextDoor?: Plugin;
}

/** The values that say whether a skill fires. */
const FIRES = 'true yes positive trigger triggered should_trigger activate fire invoke'.split(' ').map(simpleKey);
const QUIET = [
  ...'false no none null neither no_skill negative near_miss'.split(' '),
  ...'no_trigger not_trigger not_triggered anti_trigger should_not_trigger'.split(' '),
].map(simpleKey);

function selectionNamed(value: string): 'fire' | 'quiet' | null {
  return QUIET.includes(simpleKey(value)) ? 'quiet' : FIRES.includes(simpleKey(value)) ? 'fire' : null;
}

const isNone = (field: Field): boolean => field.value === null || selectionNamed(field.label() ?? '') === 'quiet';
const isNames = (field: Field): boolean => field.items().every((each) => each.label() !== null);
const isYesOrNo = ({ value }: Field): boolean => typeof value !== 'object' && selectionNamed(String(value)) !== null;
/** Elsewhere, "negative" or "no" may be about anything. */
const OF_SELECTION = /trig|activ|fire|invoke/i;

export function readSelection(suite: JsonSuite, keys: CaseKeys, entry: Entry, unusedKeys: UnusedKeys): Selection {
  const { target, isProbeSet } = suite;
  const resolve = (field: Field): string => (target ? skillNamed(target, field).name : (field.text() ?? ''));
  const isSkill = (field: Field): boolean => !target || findSkill(target, field.label() ?? '') !== undefined;
  const areSkills = (field: Field): boolean => target !== null && !field.blank && field.items().every(isSkill);
  const all = (field: Field, holder?: Plugin): string[] =>
    unusedKeys.attempt(() =>
      field
        .items()
        .filter((each) => !isNone(each))
        .map((each) => (holder ? skillNamed(holder, each).name : resolve(each))),
    );

  const own = keys.get('skill', isNames);
  const named = own.value === undefined ? entry.skill : own;
  const listed = Array.isArray(named?.value) ? all(named.items().find(isSkill) ?? named)[0] : undefined;
  const byHeading = target && entry.heading ? findSkill(target, entry.heading)?.name : undefined;
  if (target && entry.isSkillHeading && !byHeading) {
    const message = `${target.name} has no skill "${entry.heading}".`;
    unusedKeys.cannotTake('SKILL_UNKNOWN', entry.field.place, message, 'Correct the name.');
  }

  // `expected` is the skill in a routing set, yes or no in a trigger set, and the answer elsewhere.
  const isNoSkill = ({ value }: Field): boolean => /^(none|null|neither|no.skill)$/i.test(String(value));
  const flag = keys.get('should_trigger', (field) => field.key === 'should_trigger' || isYesOrNo(field));
  const word = keys.get(
    'expected',
    (field) => isYesOrNo(field) && !isNoSkill(field) && (isProbeSet || OF_SELECTION.test(String(field.value))),
  );
  const denied = keys.get('should_not_trigger', ({ value }) => typeof value === 'boolean').value;
  const byList = OF_SELECTION.test(entry.field.key) ? entry.expect : null;
  const fires = firesIn(flag) ?? firesIn(word) ?? (denied === undefined ? byList : denied ? 'quiet' : 'fire');

  const isOneWord = (field: Field): boolean => isNames(field) && field.labels().every((each) => !/\s/.test(each));
  const stated = keys.get('expected_skill', isNames);
  const expected =
    stated.value === undefined
      ? keys.get('expected', (field) => areSkills(field) || (isProbeSet && isOneWord(field)))
      : stated;
  const label = ['type', 'kind', 'category', 'label']
    .map((key) => selectionNamed(entry.field.peek(key).label() ?? ''))
    .find(Boolean);
  const wanted = fires === 'quiet' ? [] : expected.items().filter((each) => !isNone(each));
  const names = wanted.flatMap((each) => each.labels());
  const nextDoor = wanted.every(isSkill)
    ? undefined
    : (suite.targetWith(...names, suite.subject.name) ?? suite.targetWith(...names));
  /** Any other may be another plugin's, and so cannot fire here. */
  const known = (field: Field): string[] =>
    field
      .labels()
      .flatMap((name) =>
        target ? ((findSkill(target, name) ?? (nextDoor && findSkill(nextDoor, name)))?.name ?? []) : name,
      );
  const isRouting = isProbeSet || entry.field.label() !== null;
  // To name a skill is to expect it only where there is no other, and no key is left that may say otherwise.
  const mayTell = ({ key, words, blank }: Field): boolean =>
    !blank && (words.case.meaning(key) ?? 'should_trigger') === 'should_trigger';
  const isSole = named && named.items().length < 2 && !keys.maps.some((map) => map.rest().some(mayTell));
  const byName = isSole ? (isNone(named) ? 'none' : 'fire') : null;
  return {
    about: (named?.label() && !isNone(named) ? resolve(named) : null) ?? listed ?? byHeading ?? null,
    fires,
    implied: entry.expect ?? (isRouting ? (label ?? byName) : null),
    // A request that this skill must leave alone may name the skill, of any plugin, that should take it.
    expected:
      expected.value === undefined || expected.value === ''
        ? null
        : fires === 'quiet'
          ? known(expected)
          : all(expected, nextDoor),
    accepted: known(keys.get('acceptable_skills', isNames)),
    forbidden: keys.takeEach((field, meaning) =>
      (meaning === 'forbidden_skills' && isNames(field)) || (meaning === 'should_not_trigger' && isOneWord(field))
        ? known(field)
        : null,
    ),
    nextDoor,
  };
}

function firesIn(field: Field): 'fire' | 'quiet' | null {
  if (field.blank) return null;
  return selectionNamed(String(field.value)) ?? field.reject('true or false', 'Correct the value.');
}

/** The rules of a case that is run to its end. `home` is the skill that the case is about, if there is one. */
export function rulesOf({ fires, expected, accepted, forbidden }: Selection, home: string | null): SelectionRule[] {
  const own = home ? [home] : [];
  const avoided: SelectionRule[] = forbidden.length > 0 ? [{ expect: 'quiet', skills: forbidden }] : [];
  if (fires === 'quiet' || (fires === null && expected?.length === 0))
    return [{ expect: 'quiet', skills: own }, ...avoided];
  const needed = expected?.length ? expected.map((name) => [name]) : fires ? [own] : [];
  return [...needed.map((skills): SelectionRule => ({ expect: 'fire', skills: [...skills, ...accepted] })), ...avoided];
}

/** The rules of a probe, which ends at the first choice. The first rule is the one that it is scored on. */
export function probeRulesOf(selection: Selection, home: string | null): SelectionRule[] {
  const { expected, accepted, forbidden, implied } = selection;
  const fires = selection.fires ?? (expected ? null : implied);
  const avoided: SelectionRule[] = forbidden.length > 0 ? [{ expect: 'quiet', skills: forbidden }] : [];
  if (fires === 'quiet') return [{ expect: 'quiet', skills: home ? [home] : (expected ?? []) }];
  if (fires === 'fire' || expected?.length) {
    const skills = expected?.length ? expected : home ? [home] : [];
    return [{ expect: 'fire', skills: [...new Set([...skills, ...accepted])] }, ...avoided];
  }
  return fires === 'none' || expected ? [{ expect: 'quiet', skills: [] }] : avoided;
}
