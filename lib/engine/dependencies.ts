// What a finished trial depends on, from what the system recorded and what its transcript shows.
import { hashPackages } from '../cache/contents.ts';
import type { Lookup } from '../cache/lookup.ts';
import { isProbe } from '../model/actions.ts';
import type { Dependencies, StartUp } from '../model/dependencies.ts';
import { type PlannedArm, type PlannedCase, pluginsOf } from '../model/experiment.ts';
import type { Agent, Plugin, Skill } from '../model/plugin.ts';
import { isShellRule } from '../model/tools.ts';
import { type Transcript, toolCalls } from '../model/transcript.ts';
import type { TrialRecord } from '../model/trial.ts';
import { isWithin, relativePath } from '../system/paths.ts';
import { currentRedactor } from '../system/redactor.ts';
import { definitionOf } from '../target/plugin.ts';
import { type Opens, readsIn, recorderHere } from '../workspace/reads.ts';

/** What was seen of a session, beside its record. */
export interface Seen {
  transcript: Transcript;
  startUp: StartUp;
  /** Null where they were not recorded, or the recorder has failed its test. */
  opens: Opens | null;
  ranCode?: boolean;
  codeFromMs?: number;
}

const SLASH_COMMAND = /(?<=^|[\s"])\/[^\s"/\\]+(?!\S*\/)/g;
/** These describe a skill or an agent. Any other key may name one to load with it. */
const DESCRIPTIVE = /^(name|description|when[_-]to[_-]use|metadata|argument-hint)$/;

export function dependenciesOf(
  record: TrialRecord,
  planned: PlannedCase,
  arm: PlannedArm & { plugin: Plugin },
  seen: Seen,
  lookup: Lookup,
): Dependencies {
  const { plugin } = arm;
  const { transcript, startUp, opens } = seen;
  const calls = toolCalls(transcript).filter(({ outcome }) => outcome !== 'denied');
  const loaded = loadedIn(record, planned, arm, seen);
  const hasShell = planned.grants.rules.some(isShellRule);
  const ranCode =
    Boolean(seen.ranCode) ||
    pluginsOf(arm).some(({ hooks, servers }) => hooks.length + servers.length > 0) ||
    transcript.some(({ kind }) => kind === 'hook') ||
    loaded.some((each) => 'readsUnseen' in each && each.readsUnseen) ||
    calls.some(({ role }) => role === 'shell' || (role === 'other' && hasShell));
  // Packages may be a link, so a path that leads anywhere else may have led to them.
  const looksAround = calls.some(
    ({ role, path = '' }) => role === 'read' && /^[/~]|\.\./.test(path) && !isWithin(record.workspace, path),
  );
  const { snapshot } = lookup.snapshotOf(plugin);
  const isWhole = (path: string): boolean => !snapshot[currentRedactor().text(path)]?.head;
  return {
    reads:
      opens && startUp.opens
        ? { kind: 'recorded', by: recorderHere(), files: readsIn(opens, startUp.opens, seen.codeFromMs) }
        : { kind: 'unknown' },
    ran_code: ranCode,
    bodies: loaded.flatMap(({ file }) => (isWithin(plugin.root, file) ? relativePath(plugin.root, file) : [])).sort(),
    start_up: { hash: startUp.hash, files: startUp.opens && Object.keys(startUp.opens).filter(isWhole) },
    packages: ranCode || looksAround ? { hash: hashPackages(plugin, lookup) } : undefined,
  };
}

/** The host keeps every body in memory and loads one by its name, so each counts that anything in the trial has named. */
function loadedIn(
  record: TrialRecord,
  planned: PlannedCase,
  arm: PlannedArm & { plugin: Plugin },
  { transcript, startUp }: Seen,
): (Skill | Agent)[] {
  const all = pluginsOf(arm).flatMap(({ skills, agents }) => [...skills, ...agents]);
  const fitting = (name: string): (Skill | Agent)[] =>
    all.filter((each) => [each.name, 'alias' in each && each.alias].some((own) => own && plain(own) === plain(name)));
  // A probe ends before its choice loads.
  const calls = isProbe(planned.case.action.kind) ? [] : toolCalls(transcript);
  const called = calls.flatMap(({ role, input }) =>
    role === 'skill' || role === 'agent' ? String(input.skill ?? input.subagent_type ?? '') : [],
  );
  const said = transcript.flatMap((step) =>
    step.kind === 'user' ? step.text : step.kind === 'hook' ? step.stdout : [],
  );
  const names = [
    ...called,
    ...[arm.prompt, ...arm.turns, ...said].flatMap((text) => text.match(SLASH_COMMAND) ?? []),
    ...[...record.skills.filter((each) => each.loaded), ...record.agents].map(({ name }) => name),
  ];
  // These can ask for any name out of sight: a workflow, a hook that is an agent, and a project's own skills and agents.
  const isHidden =
    calls.some(({ name }) => name === 'Workflow') ||
    pluginsOf(arm).some(({ hooks }) => hooks.some(({ type }) => type === 'agent')) ||
    (record.files.some(({ path }) => /(^|\/)\.claude\/(skills|agents|commands)\//.test(path)) &&
      names.some((name) => name && fitting(name).length === 0));
  if (isHidden) return all;
  const presented = all.filter(({ file }) => startUp.presented.includes(relativePath(arm.plugin.root, file)));
  const loaded = new Set([...presented, ...names.flatMap(fitting)]);
  for (const each of loaded) {
    const values = Object.entries(definitionOf(each).fields).flatMap(([key, value]) =>
      DESCRIPTIVE.test(key) ? [] : value,
    );
    const words = values.flatMap((value) => [String(value), ...String(value).split(/[\s,()]+/)]);
    for (const named of words.flatMap(fitting)) loaded.add(named);
  }
  return [...loaded];
}

/** Without a plugin's prefix, and however the model spelt it. */
function plain(name: string): string {
  return name
    .replace(/^.*:/, '')
    .toLowerCase()
    .replace(/[^\p{L}\p{N}]/gu, '');
}
