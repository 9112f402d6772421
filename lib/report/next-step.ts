import { isProbe, isWork, withoutProbes } from '../model/actions.ts';
import { type CaseResult, trialsOf } from '../model/case-result.ts';
import { decidingCases, lossesIn, untestedIn } from '../model/comparison.ts';
import { hostIdOf, unlessUsual } from '../model/host.ts';
import { fileLines } from '../model/option-schema.ts';
import type { Options } from '../model/option-table.ts';
import { grantFor, type Restriction, type Setback } from '../model/reason.ts';
import { addedTo } from '../model/request.ts';
import type { Scorecard } from '../model/scorecard.ts';
import { known } from '../stats/summary.ts';
import { plural } from '../system/text.ts';
import { PROJECT_FILE } from '../target/project-root.ts';
import { commandLine, evaluateCommand, reportCommand, requestOf, resumeCommand, searchCommand } from './commands.ts';
import { byScore, listed } from './format.ts';
import { sawOnlyNames } from './host-words.ts';
import { confirmCommand } from './shortfalls.ts';
import type { SkillAnswer } from './skill-answer.ts';

/** The one thing to do after this run. */
export interface NextStep {
  text: string;
  /** Null only where there is nothing to run until a test is written. */
  command: string | null;
  /** The ids of the cases that it names. */
  cases: string[];
}

interface Run {
  card: Scorecard;
  skills: SkillAnswer[];
  nameOf(result: CaseResult): string;
}

type Rule = (run: Run) => NextStep | null;

function step(text: string, command: string | null, cases: CaseResult[] = []): NextStep | null {
  return command === null ? null : { text, command, cases: cases.map(({ id }) => id) };
}

function read({ card, nameOf }: Run, result: CaseResult | undefined, why: string): NextStep | null {
  return result
    ? step(`See why ${nameOf(result)} ${why}.`, reportCommand(card, '--case', nameOf(result)), [result])
    : null;
}

const fellShort = ({ verdict }: CaseResult): boolean => verdict !== null && verdict !== 'PASS';

const stopped: Rule = ({ card }) =>
  card.stop && step('Finish the run. Its trials so far are kept.', resumeCommand(card));

const failedGate: Rule = (run) => {
  const { card } = run;
  const failed = (gate: string): boolean =>
    card.criteria.some(({ criterion_id, passed }) => criterion_id === `gate:${gate}` && !passed);
  const check = evaluateCommand(card, { dryRun: true });
  if (failed('suites-load')) return step('Fix the files that did not load, then check them for free.', check);
  if (failed('package-valid')) return step('Fix the errors that validation found, then check again for free.', check);
  if (failed('target-unchanged')) return step('Run it again, and edit nothing meanwhile.', evaluateCommand(card));
  const escaped = card.cases.find((each) => trialsOf(each).some(({ escapes }) => escapes.length > 0));
  return read(run, escaped, 'reached outside its workspace');
};

const untested: Rule = ({ card }) => {
  if (card.cases.length > 0) return null;
  if (card.shard) return { text: 'Merge this shard with the others.', command: null, cases: [] };
  if (card.not_run?.length) {
    const [part] = untestedIn(card);
    if (part) return { text: `Write a case that tests ${part.name}, then evaluate again.`, command: null, cases: [] };
    return step('Nothing is needed. To run every case all the same:', evaluateCommand(card, { changed: undefined }));
  }
  const { fix, command = null } = card.warnings.find(({ code }) => code === 'NO_TESTS') ?? {};
  const text = command ? 'Write a starter suite.' : (fix ?? 'Write a case, then evaluate again.');
  return { text, command, cases: [] };
};

/** A search for a description needs probes. Without them the author rewords it. */
function fixDescription({ card, skills }: Run, skill: SkillAnswer, problem: string): NextStep | null {
  const { subject, target } = skill;
  const canNarrow = subject.kind !== 'plugin' && skills.length > 1 && !requestOf(card).options.skill;
  const again = evaluateCommand(card, canNarrow ? { skill: [subject.name] } : {});
  if (sawOnlyNames(card))
    return step(
      `${subject.name}'s name does not get it chosen. Rename it to say when to use it, then run again.`,
      evaluateCommand(card),
    );
  return (
    step(`${problem} Search for a better one.`, searchCommand(card, 'tune', target, subject.name)) ??
    step(`${problem} Reword it, then run again.`, again)
  );
}

function losesTo({ label, subject, loading }: SkillAnswer): string {
  const owner = subject.kind === 'plugin' ? `The description of a skill of ${label}` : `${subject.name}'s description`;
  const rival = loading?.takenBy[0]?.skill;
  return rival ? `${owner} loses to ${rival}'s.` : `${owner} does not get it chosen.`;
}

const neverLoaded: Rule = (run) => {
  const skill = run.skills.find(({ kind }) => kind === 'never-loaded');
  return skill ? fixDescription(run, skill, losesTo(skill)) : null;
};

const regressed: Rule = (run) => {
  const { comparison, cases } = run.card;
  const worse = new Set(run.skills.flatMap((each) => (each.kind === 'worse' ? each.cases : [])));
  const lower = comparison?.worse_cases.find(({ id }) => comparison.verdict === 'worse' || worse.has(id))?.id;
  const broke = comparison?.worse?.[0];
  const why = broke ? 'broke' : comparison?.baseline === 'old' ? 'got worse' : 'scores lower with the skill';
  return read(
    run,
    cases.find(({ id }) => id === (broke ?? lower)),
    why,
  );
};

const suspected: Rule = ({ card }) =>
  card.comparison && card.decision.max_runs !== null && lossesIn(card.comparison, 'suspected').length > 0
    ? step(
        'Let it add trials until that is settled. Those already made are reused.',
        evaluateCommand(card, { maxRuns: undefined }),
      )
    : null;

const untestedEdit: Rule = ({ card }) => {
  const [edit] = card.comparison?.untested_edits ?? [];
  return edit
    ? { text: `Run a case of ${edit.name}, or write one with \`skill-lab init\`.`, command: null, cases: [] }
    : null;
};

/** The options that grant what was refused, and the sentence that says how to keep them, if the project's file can. */
export function grantAdvice(card: Scorecard, refused: Restriction[]): { grant: Options; keep: string[] } {
  const grant = addedTo(requestOf(card), grantFor(refused));
  const lines = fileLines(grant).map((line) => `\`${line}\``);
  return {
    grant,
    keep: lines.length > 0 ? [`To grant it in every run, put ${listed(lines)} in ${PROJECT_FILE}.`] : [],
  };
}

const restricted: Rule = ({ card }) => {
  const trials = card.complete ? [] : card.cases.flatMap(trialsOf);
  const refused = trials.flatMap(({ hampered, restrictions }) => (hampered && restrictions) || []);
  if (refused.length === 0) return null;
  const { grant, keep } = grantAdvice(card, refused);
  return step(['Run it again with what was refused.', ...keep].join(' '), evaluateCommand(card, grant));
};

/** An older record has no tag. */
function afterSetback(card: Scorecard, tag: Setback | undefined): NextStep | null {
  // What is fixed outside the target is in no key, so those trials would be reused.
  const names = card.cases.flatMap((each) => (trialsOf(each).some(({ hampered }) => hampered) ? each.name : []));
  const afresh = evaluateCommand(card, { case: names, fresh: true });
  if (tag?.kind === 'server-down')
    return step(`Fix what kept the MCP server ${tag.server} from starting, then run its cases afresh.`, afresh);
  if (tag?.kind === 'project-nested')
    return step(`Have the trials work outside the folder that holds ${tag.path}, then run them afresh.`, afresh);
  if (tag?.kind === 'project-widens')
    return step(`Take ${tag.keys.join(', ')} out of the fixture's ${tag.file}, then run again.`, evaluateCommand(card));
  if (tag?.kind === 'policy-denied' && tag.removed) {
    const disallowTools = [...(requestOf(card).options.disallowTools ?? []), ...tag.tools];
    return step('Measure it without the tools that the policy denies.', evaluateCommand(card, { disallowTools }));
  }
  const host = unlessUsual(hostIdOf(card.provenance));
  return step('Check this machine.', commandLine('doctor', ...(host ? ['--host', host] : [])));
}

const unmapped: Rule = ({ card }) => {
  const held = card.cases.filter(({ reason_tag }) => reason_tag?.kind === 'keys-unmapped');
  const text =
    'Map the unknown keys in skill-lab.yaml, then run again. For a check or a remark, the trials are reused.';
  return held.length > 0 ? step(text, evaluateCommand(card)) : null;
};

const unmeasured: Rule = ({ card }) => {
  const trials = card.cases.flatMap(trialsOf);
  if (trials.some(({ score }) => score === null))
    return step('Retry the trials that were not measured. The others are kept.', resumeCommand(card));
  if (card.complete) return null;
  const hampered = trials.find((each) => each.hampered_tag || (each.hampered && !each.restrictions));
  if (hampered) return afterSetback(card, hampered.hampered_tag);
  // Nothing that the author could fix would let such a case run.
  if (card.cases.every(({ verdict, host_lacks }) => verdict !== null || host_lacks)) return null;
  return step('Fix what kept some cases from running, then run again.', evaluateCommand(card));
};

function failing(run: Run, cases: CaseResult[]): NextStep | null {
  const { card, nameOf } = run;
  const failed = byScore(withoutProbes(cases)).filter(fellShort);
  const [worst] = failed;
  if (!worst) return null;
  const skill = run.skills.find((each) => each.cases.includes(worst.id));
  const confirm = `${nameOf(worst)} fell short in its only trial. Confirm that before editing anything.`;
  // `improve` learns from some failures and proves its edit on others.
  const used = failed.filter(
    ({ id, action, arms }) => skill?.cases.includes(id) && isWork(action) && arms.with.fired > 0,
  );
  const improve = used.length > 1 ? searchCommand(card, 'improve', worst.target, worst.subject.name) : null;
  const isUnused = skill?.caveat && worst.arms.with.fired === 0 && worst.subject.kind !== 'plugin';
  return (
    step(confirm, confirmCommand(worst, nameOf(worst), card) ?? null, [worst]) ??
    (isUnused ? fixDescription(run, skill, losesTo(skill)) : null) ??
    step(`Search for an edit that fixes ${worst.subject.name}'s ${plural(used.length, 'failing case')}.`, improve) ??
    read(run, worst, 'fell short')
  );
}

const wrongChoice: Rule = (run) => {
  const probe = byScore(run.card.cases).find((each) => isProbe(each.action) && fellShort(each));
  if (!probe) return null;
  const skill = run.skills.find(({ cases }) => cases.includes(probe.id));
  const isListed =
    (probe.listed?.state ?? 'whole') === 'whole' || (probe.listed?.state === 'dropped' && sawOnlyNames(run.card));
  return skill && isListed && probe.selection[0]?.expect === 'fire' && probe.subject.kind === 'skill'
    ? fixDescription(run, skill, losesTo(skill))
    : read(run, probe, 'chose wrongly');
};

const rehearsed: Rule = ({ card }) => {
  const { options, project_file } = requestOf(card);
  // No flag undoes a script that the project file names.
  const isByFlag = options.modelScript !== undefined && !project_file?.used.includes('modelScript');
  if (!isByFlag || !card.cases.some(({ model }) => model)) return null;
  const real = evaluateCommand(card, { modelScript: undefined, dryRun: true });
  return step('The rehearsal works. See what a run on a real model would cost.', real);
};

const unsettled: Rule = ({ card, skills }) => {
  const { comparison } = card;
  if (!comparison) return null;
  const again = (runs: number, text: string): NextStep | null =>
    step(`${text} Those already made are reused.`, evaluateCommand(card, { runs, maxRuns: undefined }));
  // The gate needs every line settled. Without one, the nearest answer is worth the most.
  const gated = [comparison, ...comparison.skills].filter(({ min_delta }) => min_delta === 'straddled');
  const most = Math.max(...known(gated.map(({ runs_needed }) => runs_needed)));
  if (most > 0) return again(most, `About ${most} trials a case should settle it.`);
  const told = skills.filter(({ routine }) => !routine);
  const [nearest] = (told.length > 0 ? told : skills)
    .flatMap(({ label, compared }) => (compared?.runs_needed ? { label, runs: compared.runs_needed } : []))
    .sort((a, b) => a.runs - b.runs);
  if (!nearest) return null;
  const whose = skills.length > 1 ? `${nearest.label}'s` : 'the';
  return again(nearest.runs, `If ${whose} difference is real, about ${nearest.runs} trials a case should settle it.`);
};

const noGain: Rule = ({ card, skills }) => {
  const marked = new Set(card.cases.flatMap(({ id, no_gain }) => (no_gain ? id : [])));
  const skill = skills.find(({ cases }) => cases.every((id) => marked.has(id)));
  const text = `Every case of ${skill?.label} passes as well without it. Compare the outputs, and ask for what only it does.`;
  return skill ? step(text, reportCommand(card, '--open')) : null;
};

const uncompared: Rule = ({ card }) => {
  const canCompare = !card.comparison && !card.decision.staging && card.cases.some(({ action }) => isWork(action));
  return canCompare && !requestOf(card).options.ablation
    ? step(
        'To learn whether it helps, run the same cases without it too.',
        evaluateCommand(card, { ablation: 'with-without' }),
      )
    : null;
};

/** The first that applies is the next step. What makes the figures untrustworthy comes before what they show. */
const RULES: Rule[] = [
  stopped,
  failedGate,
  untested,
  unmapped,
  restricted,
  neverLoaded,
  regressed,
  unmeasured,
  suspected,
  untestedEdit,
  (run) => failing(run, decidingCases(run.card.cases, run.card.decision)),
  wrongChoice,
  rehearsed,
  noGain,
  unsettled,
  (run) => failing(run, run.card.cases),
  uncompared,
];

export function nextStep(run: Run): NextStep {
  for (const rule of RULES) {
    const found = rule(run);
    if (found) return found;
  }
  const text = 'Read a few of the outputs, to see whether you agree with their grades.';
  return { text, command: reportCommand(run.card, '--open'), cases: [] };
}
