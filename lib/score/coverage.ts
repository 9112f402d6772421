import { isProbe } from '../model/actions.ts';
import type { CaseResult, Parts } from '../model/case-result.ts';
import type { MeasuredCase } from '../model/measurement.ts';
import type { Hook, Plugin } from '../model/plugin.ts';
import type { Provenance, Scorecard } from '../model/scorecard.ts';
import { attempt } from '../system/attempt.ts';
import { excerpt } from '../system/text.ts';

const distinct = (names: string[]): string[] => [...new Set(names)];

/** A hook has no name of its own, so it goes by its script and the event that it is wired to. */
function hookName({ event, matcher, command }: Hook): string {
  const script = /CLAUDE_PLUGIN_ROOT\}?["']?\/([^\s"';|&]+)/.exec(command)?.[1] ?? excerpt(command, 40);
  return `${script} (${event}${matcher ? ` ${matcher}` : ''})`;
}

export function partsOf({ skills, agents, hooks }: Plugin): Parts {
  return {
    skills: distinct(skills.map(({ name }) => name)),
    agents: distinct(agents.map(({ name }) => name)),
    hooks: distinct(hooks.map(hookName)),
  };
}

/** Claude Code reports a run as `Event` or `Event:subject`, and never says which command it was. */
function fits({ event, matcher }: Hook, run: string): boolean {
  const subject = run.slice(event.length + 1);
  if (run !== event && !run.startsWith(`${event}:`)) return false;
  if (!subject || !matcher || matcher === '*') return true;
  if (/^[\w\s,|-]+$/.test(matcher)) return matcher.split(/[,|]/).some((name) => name.trim() === subject);
  return attempt(() => new RegExp(matcher).test(subject)) ?? false;
}

/** The parts of its target that a case's trials used. A probe's choice of a skill counts. */
export function exercisedBy({ planned, arms }: MeasuredCase): Parts {
  const { target, action } = planned.case;
  const graded = arms[0]?.trials ?? [];
  const trials = graded.flatMap(({ trial, failure }) => (trial && !failure ? [trial] : []));
  const ran = (hook: Hook): boolean =>
    action.kind === 'hook-call'
      ? trials.length > 0 && hook.command === action.command && hook.event === (action.event ?? hook.event)
      : trials.some(({ hooks_run }) => hooks_run.some((run) => fits(hook, run)));
  const skills = trials
    .flatMap((trial) => trial.skills)
    .filter(({ own, loaded }) => own && (loaded || isProbe(action.kind)));
  const agents = trials.flatMap((trial) => trial.agents).filter(({ own }) => own);
  return {
    skills: distinct(skills.map(({ name }) => name)),
    agents: distinct(agents.map(({ name }) => name)),
    hooks: distinct((target?.hooks ?? []).filter(ran).map(hookName)),
  };
}

/** It follows from the cases and from what each target has, so it holds for merged shards too. */
export function untestedParts({ targets }: Provenance, cases: CaseResult[]): Scorecard['untested'] {
  const current = new Map(targets.filter(({ arm }) => arm === 'with').map(({ name, parts }) => [name, parts]));
  return [...current].flatMap(([target, parts]) => {
    const left = (kind: keyof Parts): string[] => {
      const used = new Set(cases.flatMap((each) => (each.target === target ? each.exercised[kind] : [])));
      return parts[kind].filter((name) => !used.has(name));
    };
    const untested = { skills: left('skills'), agents: left('agents'), hooks: left('hooks') };
    return Object.values(untested).flat().length > 0 ? [{ target, ...untested }] : [];
  });
}
