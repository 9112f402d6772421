import { lstatSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { MODEL_WRITTEN } from '../../model/case.ts';
import { refuse } from '../../model/problem.ts';
import { checkOf, type ProposedCheck } from '../../model/review.ts';
import type { RunFolder } from '../../store/store.ts';
import { draftsOf } from '../../suite/drafts.ts';
import { loadSuites } from '../../suite/load.ts';
import { markdown } from '../../suite/starter.ts';
import { writeAtomic } from '../../system/files.ts';
import { hashOf } from '../../system/hash.ts';
import { Targets } from '../../target/locate.ts';
import { checkDrafts } from '../check-drafts.ts';
import { initSuite, pathsOf } from '../init.ts';
import { skillUnderReview } from './scope.ts';

/** Writes the check that a review proposed for one of its findings. It replaces nothing. */
export async function addCheck(run: RunFolder, id: string): Promise<{ written: string[]; kept: string[] }> {
  const card = run.scorecard();
  const offers = (card.review?.opinions ?? []).filter(checkOf);
  const offer = offers.find(({ criterion_id }) => criterion_id === id);
  if (!offer?.check) {
    const others = offers.map(({ criterion_id }) => criterion_id).join(', ');
    const none = card.review ? 'It proposes none.' : `Get one with \`skill-lab review ${run.id} --ask\`.`;
    const message = `No review of this run proposes a check for ${id}.`;
    refuse('CHECK_NOT_PROPOSED', null, message, others ? `Choose from: ${others}.` : none);
  }
  const { check } = offer;
  // Reviews share their ids, so the check's content tells one finding from a later one.
  const words = id.toLowerCase().match(/[a-z0-9]{1,12}/g) ?? [];
  const name = ['review', ...words.slice(0, 2), hashOf(JSON.stringify(check)).slice(0, 6)].join('-');
  const { options } = run.manifest();
  const targets = new Targets();
  if (check.case) {
    const { cases } = loadSuites(options.paths, targets, options);
    const named = cases.filter((each) => each.name === check.case);
    const owner = cases.find((each) => each.id === check.case) ?? (named.length === 1 ? named[0] : undefined);
    if (owner?.format !== 'plugin-eval') {
      const message = `${check.case} ${owner ? 'has no graders folder' : 'names no one case'}, so nothing was written.`;
      refuse('CHECK_NOT_ADDED', owner ?? null, message, `Add this to a case yourself: ${check.expect}`);
    }
    return writeGrader(join(dirname(owner.file), 'graders', `${name}-${MODEL_WRITTEN}.md`), check);
  }
  const skill = skillUnderReview(options, card, targets)?.skill;
  if (!skill) refuse('TARGET_CHANGED', null, 'The skill is no longer where it was.', 'Evaluate it again.');
  const files = Object.fromEntries(check.files.map(({ path, content }) => [path, content]));
  const value = {
    cases: [{ name, prompt: check.prompt, files, expect: [check.expect], file: check.file ?? undefined }],
  };
  const drafts = draftsOf({ file: run.path('scorecard.json'), value, lineOf: () => 1 });
  await checkDrafts(skill.file, drafts);
  return pathsOf(initSuite(skill.file, { drafts }));
}

function writeGrader(path: string, { expect, file }: ProposedCheck): { written: string[]; kept: string[] } {
  if (lstatSync(path, { throwIfNoEntry: false })) return { written: [], kept: [path] };
  writeAtomic(path, markdown({ type: 'llm', focus: file ? { source: 'file', path: file } : undefined }, expect));
  return { written: [path], kept: [] };
}
