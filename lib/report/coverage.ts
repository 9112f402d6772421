import type { Scorecard } from '../model/scorecard.ts';
import { measuredTrials } from '../score/case-result.ts';
import { plural } from '../system/text.ts';

const NAMES_SHOWN = 8;

/** For each of the targets' agents that ran: how, on which model and with which tools. */
export function agentLines({ cases }: Scorecard): string[] {
  const uses = cases
    .flatMap(({ arms }) => measuredTrials(arms.with))
    .flatMap(({ agents }) => agents.filter(({ own }) => own));
  const opening = ({ name, via }: (typeof uses)[number]): string =>
    `Agent ${name} ${via === 'main' ? 'ran as the main agent' : 'was delegated to'}`;
  return [...new Set(uses.map(opening))].map((start) => {
    const same = uses.filter((use) => opening(use) === start);
    const models = [...new Set(same.map(({ model }) => model ?? 'an unknown model'))].join(' and ');
    const tools = [...new Set(same.flatMap((use) => use.tools))].join(', ') || 'no tool';
    return `${start} in ${plural(same.length, 'trial')}, on ${models}, and called ${tools}.`;
  });
}

/** The line that names what no case exercised, unless there is nothing to name or the run measured nothing or stopped early. */
export function untestedLine({ untested, cases, stop }: Scorecard): string[] {
  const several = new Set(cases.map(({ target }) => target)).size > 1;
  // A skill that has cases and never loaded has a line of its own.
  const hasCases = new Set(
    cases.flatMap(({ target, subject, selection }) =>
      selection.some(({ expect }) => expect === 'quiet') ? [] : `${target} ${subject.kind} ${subject.name}`,
    ),
  );
  const lists = (['skill', 'agent', 'hook'] as const).flatMap((kind) => {
    const names = untested.flatMap((each) =>
      each[`${kind}s`]
        .filter((name) => kind === 'hook' || !hasCases.has(`${each.target} ${kind} ${name}`))
        .map((name) => (several ? `${each.target}:${name}` : name)),
    );
    const more = names.length > NAMES_SHOWN ? ` and ${names.length - NAMES_SHOWN} more` : '';
    return names.length > 0
      ? [`${kind}${names.length > 1 ? 's' : ''} ${names.slice(0, NAMES_SHOWN).join(', ')}${more}`]
      : [];
  });
  return lists.length > 0 && !stop && cases.some(({ verdict }) => verdict)
    ? [`No case in this run exercised: ${lists.join('; ')}.`]
    : [];
}
