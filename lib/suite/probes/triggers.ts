import { basename } from 'node:path';
import type { Case } from '../../model/case.ts';
import { findSkill } from '../../model/plugin.ts';
import { refuse } from '../../model/problem.ts';
import { isRecord } from '../../system/documents.ts';
import { isCheckKey } from '../evals/check-lists.ts';
import { type Entry, promptField } from '../evals/entries.ts';
import { probeRulesOf, type Selection } from '../evals/selection.ts';
import type { Setting } from '../evals/setting.ts';
import { type JsonSuite, skillNamed, statedSkill } from '../evals/suite-file.ts';
import { caseId } from '../reader.ts';
import type { UnusedKeys } from '../unused-keys.ts';
import { probeCase, skillAround, splitOf } from './probe.ts';

const SPLIT_BY_NAME: [RegExp, Case['split']][] = [
  [/^train/i, 'train'],
  [/^validation/i, 'validation'],
  [/^held[-_]?out/i, 'held-out'],
];

type ReadProbe = (entry: Entry, index: number, setting: Setting, unusedKeys: UnusedKeys) => Case;

/** Makes probes of a file's entries. It gives null for an entry that says nothing of which skill should be chosen. */
export function probeReader(suite: JsonSuite, entries: Entry[]): (selection: Selection) => ReadProbe | null {
  const { file, target, root } = suite;
  const home = skillOfFile(suite, entries);
  const stated = statedSkill(root);
  const fileTags = root.get('tags').labels();
  const ids = entries.map(({ field }) => field.peek('id').label());
  const twins = entries.map(({ field }) => field.peek('twin').label());
  const firstWithId = new Map([...ids.entries()].reverse().map(([index, id]) => [id, index]));
  const twinned = new Set(twins);

  const keyOf = ({ field, list }: Entry, index: number): string | null => {
    const id = field.get('id').label();
    const first = firstWithId.get(id) ?? index;
    if (id === null || first === index) return id;
    // Lists of positives and of negatives may each count from 1.
    if (entries[first]?.list !== list) return null;
    return refuse('ID_DUPLICATE', field.get('id').place, `The id "${id}" is used twice.`, 'Give each probe its own.');
  };
  const groupOf = ({ field }: Entry, id: string | null): string | null => {
    const twin = field.get('twin').label();
    const fix = 'Name the probe that this translates.';
    if (twin && !firstWithId.has(twin))
      refuse('TWIN_UNKNOWN', field.get('twin').place, `No probe here has the id "${twin}".`, fix);
    const first = twin ? firstTwin(twin, (each) => twins[firstWithId.get(each) ?? -1]) : id && twinned.has(id) && id;
    return first ? `${caseId(file, target)}#${first}` : null;
  };

  return (selection) => {
    const [rule, ...further] = probeRulesOf(selection, selection.about ?? home);
    if (!rule) return null;
    return (entry, index, { written, prompt, workspace, turns }, unusedKeys) => {
      const { field } = entry;
      const [skill = null, ...others] = rule.skills;
      if (target && !skill && selection.fires && stated && stated !== target.name)
        skillNamed(target, root.peek('skill_name', 'skill', 'skill_path'));
      if (target && !skill && selection.fires && !field.peek('query').blank) {
        const fix = 'Move it to <skill>/evals/, or wrap the list as {"skill_name": "…", "queries": […]}.';
        const message = `Nothing says which skill of ${target.name} these queries test.`;
        refuse('SKILL_UNKNOWN', { file, line: 1 }, message, fix);
      }
      const key = keyOf(entry, index);
      const isNested = isRecord(field.peek('expected').value);
      const probe = probeCase(suite, {
        key,
        name: key ?? `${skill ?? 'query'}-${rule.expect === 'fire' ? 'yes' : 'no'}-${index + 1}`,
        format: selection.fires ? (isNested ? 'trigger-evals' : 'trigger-queries') : 'routing',
        prompt: prompt === written.trim() ? written : prompt,
        expect: rule.expect,
        skill,
        others,
        language: field.get('language', 'lang').label(),
        tags: [...fileTags, ...field.get('tags').labels()],
        split: splitOf(field.get('split')) ?? SPLIT_BY_NAME.find(([name]) => name.test(basename(file)))?.[1] ?? null,
        group: groupOf(entry, key),
        place: () => (promptField(field).blank ? field : promptField(field)).place,
      });
      if (turns.length > 0) unusedKeys.ignore('turns', field.place);
      const unread = field.unread();
      // In a trigger set, a check only explains the expected choice.
      const explaining = unread.filter((each) => suite.isProbeSet && isCheckKey(each));
      for (const { key, place } of explaining) {
        const message = `\`${key}\` is not checked, since a probe ends at the choice of skill.`;
        unusedKeys.warn('KEY_IGNORED', place, message, 'To have the work graded too, give the case `assertions`.');
      }
      unusedKeys.account(unread.filter((each) => !explaining.includes(each)));
      const skip = probe.skip ?? unusedKeys.skip;
      return { ...probe, selection: [...probe.selection, ...further], workspace, ...unusedKeys.outcome, skip };
    };
  };
}

/** The skill of an entry that names none. */
function skillOfFile({ file, target, root }: JsonSuite, entries: Entry[]): string | null {
  const stated = statedSkill(root);
  if (!target) return stated;
  const [sole, ...others] = new Set(
    entries.flatMap(({ field }) => field.peek('expected').peek('target_skill').label() ?? []),
  );
  const byEntries = others.length === 0 && sole ? findSkill(target, sole)?.name : undefined;
  const byName = stated ? (findSkill(target, stated) ?? findSkill(target, stated.toLowerCase()))?.name : undefined;
  return byName ?? skillAround(file, target) ?? byEntries ?? null;
}

/** Follows `twin` from probe to probe. Where they name each other, the lowest id stands for them all. */
function firstTwin(id: string, twinOf: (id: string) => string | null | undefined): string {
  const chain = [id];
  for (;;) {
    const last = chain.at(-1) ?? id;
    const next = twinOf(last);
    if (!next) return last;
    if (chain.includes(next)) return chain.slice(chain.indexOf(next)).sort()[0] ?? next;
    chain.push(next);
  }
}
