// Which cases bear on a skill's description, and how.

import { isProbe } from '../model/actions.ts';
import { type Case, promptOf } from '../model/case.ts';
import type { Skill } from '../model/plugin.ts';
import { orElse, refuse } from '../model/problem.ts';
import { probeCase } from '../suite/probes/probe.ts';
import { splitProbes, type TuneProbe, type Unsplit } from './probe-splits.ts';

export function probesFor(cases: Case[], skill: Skill): Case[] {
  return cases.flatMap(asProbe).filter((each) => !each.skip && roleOf(each, skill));
}

/** Whether these cases of the skill's plugin hold enough probes for a search. */
export function canTune(cases: Case[], skill: Skill): boolean {
  if (skill.hidden || !skill.description) return false;
  const probes = (): Unsplit[] => distinct(probesFor(cases, skill), skill).flatMap((each) => unsplit(each, skill));
  return orElse(() => splitProbes(probes(), skill.name), null) !== null;
}

/** A conversation in which no skill may fire serves as a probe too. */
function asProbe(testCase: Case): Case[] {
  if (isProbe(testCase.action.kind)) return [testCase];
  if (!testCase.selection.some(({ expect, skills }) => expect === 'quiet' && skills.length === 0)) return [];
  const { name, format, tags, language, split, group, file, workspace, skip } = testCase;
  const labels = { name, format, tags, language, split, group, key: null, place: () => ({ file }) };
  const probe = probeCase(testCase, { ...labels, prompt: promptOf(testCase), expect: 'quiet', skill: null });
  return [{ ...probe, workspace, skip: skip ?? probe.skip }];
}

function roleOf({ selection: [rule] }: Case, skill: Skill): TuneProbe['role'] | null {
  const named = rule?.skills ?? [];
  const isNamed = named.includes(skill.name);
  if (rule?.expect !== 'fire') return isNamed || named.length === 0 ? 'negative' : null;
  // A probe that a sibling may also answer says nothing of this description.
  if (isNamed) return named.length === 1 ? 'positive' : null;
  return named.length > 0 ? 'sibling' : null;
}

/** A request that two suites hold could be learnt from in one and held out in the other. */
export function distinct(cases: Case[], skill: Skill): Case[] {
  const kept = new Map<string, Case>();
  for (const each of cases) {
    const words = promptOf(each).replace(/\s+/g, ' ').trim().toLowerCase();
    const first = kept.get(words);
    if (first && (roleOf(first, skill) === 'positive') !== (roleOf(each, skill) === 'positive')) {
      const message = `${first.name} and ${each.name} are the same request, and only one expects ${skill.name}.`;
      refuse('PROBE_CONFLICT', { file: each.file }, message, 'Remove one of them.');
    }
    kept.set(words, first ?? each);
  }
  return [...kept.values()];
}

export function unsplit(testCase: Case, skill: Skill): Unsplit[] {
  const [role, prompt] = [roleOf(testCase, skill), promptOf(testCase)];
  return role ? [{ id: testCase.id, prompt, role, unit: testCase.group ?? prompt, split: testCase.split }] : [];
}
