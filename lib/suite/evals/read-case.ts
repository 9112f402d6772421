import { basename } from 'node:path';
import {
  type Case,
  conversation,
  DEFAULT_SETTINGS,
  makeCase,
  type SelectionRule,
  type Subject,
} from '../../model/case.ts';
import type { Source } from '../../model/grader.ts';
import { findSkill } from '../../model/plugin.ts';
import { scoredAlone } from '../checks.ts';
import type { Field } from '../field.ts';
import { skillAround } from '../probes/probe.ts';
import { probeReader } from '../probes/triggers.ts';
import { UnusedKeys } from '../unused-keys.ts';
import { CaseKeys } from './case-keys.ts';
import type { SkillConfig } from './config.ts';
import type { Entry } from './entries.ts';
import { readExpectations } from './expectations.ts';
import { readSelection, rulesOf, type Selection } from './selection.ts';
import { readSetting } from './setting.ts';
import { identities, type JsonSuite } from './suite-file.ts';

/** The keys to suggest for a misspelt one. */
const USUAL_KEYS = [
  ...['assertions', 'expectations', 'expected_behavior', 'prompt', 'expected_output', 'result_shape'],
  ...['files', 'fixture', 'answers', 'turns', 'should_trigger', 'expected_skill'],
];

/** Gives the function that reads each entry of one file. */
export function caseReader(
  suite: JsonSuite,
  entries: Entry[],
  config: SkillConfig | null,
): (entry: Entry, index: number) => Case {
  const { root, file, target } = suite;
  const identify = identities(suite);
  const readProbe = probeReader(suite, entries);
  const isOneCase = entries[0]?.field.value === root.value;
  const shared = root
    .unclaimed(isOneCase ? [] : root.words.case.keys('global_assertions', 'assertions'))
    .filter(
      (list) =>
        list.keys().length === 0 &&
        !['criteria', 'rubric', 'evaluation_criteria', 'success_criteria'].includes(list.key),
    );
  const evidence: Source = config ? { source: 'output' } : { source: 'output', actions: true };
  const around =
    suite.subject.kind === 'skill' || basename(file).toLowerCase() === 'evals.json' ? null : skillAround(file, target);
  const byPlace: Subject = around ? { kind: 'skill', name: around } : suite.subject;

  return (entry, index) => {
    const unusedKeys = new UnusedKeys(USUAL_KEYS);
    const keys = new CaseKeys(entry.field);
    const selection = readSelection(suite, keys, entry, unusedKeys);
    const { written, workspace, ...given } = readSetting(suite, keys, config?.fixtureRoot ?? null, unusedKeys);
    const named: Subject | null = selection.about && target ? { kind: 'skill', name: selection.about } : null;
    const role = roleOf(entry.field, selection);
    const probe = readProbe(selection);
    // In a trigger set, a sentence beside the expected choice only explains it.
    const hasList = Array.isArray(entry.field.peek('assertions', 'expectations').value);
    const isChoiceOnly = suite.isProbeSet && probe && (selection.fires || selection.expected) && !hasList && !isOneCase;
    const context = {
      evidence,
      unusedKeys,
      shared: (hasOwn: boolean) => (hasOwn || !probe ? shared.map((list) => root.take(list)) : []),
      named,
      fixtures: workspace.fixtures,
      isGuardrail: role === 'guardrail',
    };
    const graders = isChoiceOnly ? [] : readExpectations(keys, context);
    if (keys.get('skip').value || entry.field.flag('enabled') === false) {
      unusedKeys.cannotTake('CASE_DISABLED', entry.field.place, 'The suite switches this case off.', '');
    }
    // A trial tells only its target's skills apart, so the one next door becomes the target, with this one beside it.
    const { nextDoor, accepted, forbidden } = selection;
    const isLeftOut = (name: string): boolean => nextDoor !== undefined && !findSkill(nextDoor, name);
    const companions = target?.skills.some(({ name }) => isLeftOut(name)) ? [target] : [];
    const loads = nextDoor ? { target: nextDoor, companions } : {};
    if (nextDoor && [...accepted, ...(graders.length > 0 ? forbidden : [])].some(isLeftOut)) {
      const message = `The case has rules on skills of both ${nextDoor.name} and ${target?.name}.`;
      unusedKeys.cannotTake('SKILL_UNKNOWN', entry.field.place, message, 'Put them into one plugin, or keep one rule.');
    }
    if (graders.length === 0 && probe) {
      return { ...probe(entry, index, { ...given, written, workspace }, unusedKeys), ...loads };
    }

    const identity = identify(entry.field, index, unusedKeys);
    const [first] = selection.expected ?? [];
    const subject: Subject =
      (nextDoor ? null : named) ??
      (first && target && selection.fires !== 'quiet' ? { kind: 'skill', name: first } : byPlace);
    const home = subject.kind === 'skill' ? subject.name : null;
    unusedKeys.account(entry.field.unread());
    if (!graders.some(({ weight }) => weight > 0)) {
      const fix =
        unusedKeys.unknownKeys.length > 0
          ? 'Map the keys that hold them.'
          : suite.isProbeSet
            ? 'Add `"should_trigger"`, or `"expected_skill"`.'
            : 'Add `"assertions"`: a list of sentences that are true of a good reply.';
      unusedKeys.cannotTake('CHECKS_MISSING', entry.field.place, 'The case has no checks, so it cannot pass.', fix);
    }
    return makeCase({
      ...identity,
      format: 'evals-json',
      tags: [...identity.tags, ...(role ? ROLE_TAGS[role] : [])],
      subject: role === 'control' && target ? { kind: 'plugin', name: target.name } : subject,
      action: conversation({
        ...given,
        ...(config ? { baselinePrompt: config.baselinePrompt, tools: config.tools } : {}),
      }),
      workspace,
      graders: scoredAlone(graders),
      selection: role ? rulesOfRole(role, home) : rulesOf(selection, home),
      settings: config?.settings ?? DEFAULT_SETTINGS,
      ...loads,
      ...unusedKeys.outcome,
    });
  };
}

type Role = 'positive' | 'control' | 'guardrail';

const ROLE_TAGS: Record<Role, string[]> = {
  positive: ['positive'],
  control: ['negative'],
  guardrail: ['negative', 'guardrail'],
};

/**
 * In the dialect in which one file covers a plugin, a positive case's skill must fire. A negative case with no skill
 * allows none; one that names a skill tests its guardrail, and says nothing of whether it fires.
 */
function roleOf(entry: Field, { about, fires, expected }: Selection): Role | null {
  const type = entry.peek('type').label()?.toLowerCase();
  const isDialect = entry.peek('skill').value !== undefined || entry.peek('expect', 'result_shape').labels().length > 0;
  if (!isDialect || fires || expected) return null;
  return type === 'positive' ? type : type === 'negative' ? (about ? 'guardrail' : 'control') : null;
}

function rulesOfRole(role: Role, home: string | null): SelectionRule[] {
  if (role === 'guardrail') return [];
  return [role === 'control' ? { expect: 'quiet', skills: [] } : { expect: 'fire', skills: home ? [home] : [] }];
}
