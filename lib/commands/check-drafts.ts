import { join } from 'node:path';
import { emptyCheckWarnings, findEmptyChecks } from '../grade/empty-checks.ts';
import type { Skill } from '../model/plugin.ts';
import { type Place, type Problem, problem, UserError, unlessRefused } from '../model/problem.ts';
import { ENOUGH_PROBES, heldOutLimits, splitProbes, type TuneProbe } from '../plan/probe-splits.ts';
import { copyFinder } from '../suite/copied-words.ts';
import type { DraftProbe, Drafts } from '../suite/drafts.ts';
import { loadSuites } from '../suite/load.ts';
import { draftedCases } from '../suite/starter.ts';
import { writeAtomic } from '../system/files.ts';
import { readText } from '../system/text.ts';
import { Targets } from '../target/locate.ts';
import { locateSkill } from '../target/locate-skill.ts';
import { temporaryFolders } from '../workspace/scratch.ts';

/** Writes drafted cases into a temporary folder, aimed at their skill, so that they can be loaded. Gives their folders. */
export function previewDrafts(given: string, drafts: Drafts, folder: string): string[] {
  const { plugin, skill } = locateSkill(given);
  return draftedCases(plugin, skill, drafts.cases, { plugins: [plugin.root] }).map(({ name, files }) => {
    for (const [path, content] of Object.entries(files)) writeAtomic(join(folder, name, path), content);
    return join(folder, name);
  });
}

/** Refuses drafts that could not tell a skill from no skill, with all their faults at once. It is free, and changes nothing. */
export async function checkDrafts(given: string, drafts: Drafts): Promise<void> {
  const { skill } = locateSkill(given);
  const faults = [...copies(skill, drafts), ...tooFewProbes(skill, drafts)];
  using folders = temporaryFolders();
  for (const [index, dir] of previewDrafts(given, drafts, folders.newFolder()).entries()) {
    const { cases, problems } = loadSuites([dir], new Targets());
    const neverFail = cases.flatMap(({ warnings }) => warnings.filter(({ code }) => code === 'GRADER_NEVER_FAILS'));
    const found = [...problems, ...neverFail, ...emptyCheckWarnings(await findEmptyChecks(cases))];
    faults.push(...found.map(({ code, message, fix }) => problem(code, drafts.placeOf('cases', index), message, fix)));
  }
  if (faults.length > 0) throw new UserError(...faults);
}

function copies(skill: Skill, { cases, probes, placeOf }: Drafts): Problem[] {
  const copiedIn = copyFinder(readText(skill.file));
  const fault = (what: string, text: string, place: Place): Problem[] => {
    const words = copiedIn(text);
    const fix = 'Write it as a user who has never read the skill would. Leave the rule out, and do not just reword it.';
    return words ? [problem('DRAFT_COPIES_SKILL', place, `${what} repeats the skill's words: "${words}".`, fix)] : [];
  };
  return [
    ...cases.flatMap(({ name, prompt, files }, index) => [
      ...fault(`The prompt of ${name}`, prompt, placeOf('cases', index, 'prompt')),
      ...Object.entries(files).flatMap(([path, text]) =>
        fault(`${path} in ${name}`, text, placeOf('cases', index, 'files', path)),
      ),
    ]),
    ...probes.flatMap(({ id, prompt }, index) => fault(`The probe ${id}`, prompt, placeOf('probes', index, 'prompt'))),
  ];
}

/** Each with the split that `tune` would give it. */
export function withSplits(probes: DraftProbe[], skill: Skill): TuneProbe[] {
  const unsplit = probes.map(({ id, prompt, should_trigger, twin, split = null }) => ({
    id,
    prompt,
    split,
    unit: twin ?? id,
    role: should_trigger ? ('positive' as const) : ('negative' as const),
  }));
  return splitProbes(unsplit, skill.name);
}

function tooFewProbes(skill: Skill, { probes, placeOf }: Drafts): Problem[] {
  if (probes.length === 0) return [];
  const fix = `Draft ${ENOUGH_PROBES} that should trigger it and as many near misses, with no \`split\`. Twins count once.`;
  const fault = (message: string): Problem => problem('TOO_FEW_PROBES', placeOf('probes'), message, fix);
  const limits = () => heldOutLimits(withSplits(probes, skill));
  return unlessRefused(limits, (problems) => problems.map(({ message }) => message)).map(fault);
}
