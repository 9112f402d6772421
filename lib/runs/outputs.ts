// The one place where a run's results are written.

import { readFileSync } from 'node:fs';
import { writeEvaluations } from '../compat/outputs/evaluations.ts';
import { outputPaths, writePluginEvalOutput } from '../compat/outputs/plugin-eval.ts';
import { writeResultFile } from '../compat/outputs/result-files.ts';
import type { Case } from '../model/case.ts';
import { mocksAskModel } from '../model/experiment.ts';
import type { RunOptions } from '../model/options.ts';
import { isSystemError, messageOf, type Problem, refuse } from '../model/problem.ts';
import type { Scorecard } from '../model/scorecard.ts';
import { resumeCommand } from '../report/commands.ts';
import { HTML_REPORT, type RunFolder } from '../store/store.ts';
import { writeAtomic } from '../system/files.ts';
import { isFile, relocated } from '../system/paths.ts';
import { redacted } from '../system/redaction.ts';
import type { Plan } from './plan.ts';

export interface FinishedRun {
  scorecard: Scorecard;
  run: RunFolder;
}

/** Copies for CI, by the flag that names each file. */
export interface ReportCopies {
  junit?: string;
  markdown?: string;
  report?: string;
}

export async function writeOutputs(plan: Plan, scored: Scorecard, run: RunFolder, cwd: string): Promise<FinishedRun> {
  const [card, cases] = [redacted(scored), casesOf(plan)];
  // A result.md that cannot be written is told of in the scorecard, so those come first.
  const unwritten: Problem[] = [];
  // A result.md has room for one model.
  const { writeResult, models } = plan.options;
  for (const result of writeResult && !models && !card.scripted ? card.cases : []) {
    const testCase = cases.get(result.id);
    const fault = testCase && (await writeResultFile(testCase, result, run.pool()));
    if (fault) unwritten.push(fault);
  }
  const scorecard = { ...card, warnings: [...card.warnings, ...relocated(unwritten, cwd)] };
  await writeScorecard({ scorecard, run });
  writeForOtherTools(plan, { scorecard, run }, cwd);
  return { scorecard, run };
}

/** Writes whatever a complete run lacks. What it has is not rewritten from today's files. */
export async function restoreOutputs(
  finished: FinishedRun,
  options: RunOptions,
  plan: () => Promise<Plan>,
  cwd: string,
): Promise<FinishedRun> {
  const { run } = finished;
  if (!isFile(run.path(HTML_REPORT))) await writeScorecard(finished);
  if (![run.path('evaluations', 'package.json'), ...outputPaths(options).slice(0, 1)].every(isFile))
    writeForOtherTools(await plan(), finished, cwd);
  return finished;
}

/** The scorecard, and the page that shows it. */
export async function writeScorecard({ scorecard, run }: FinishedRun): Promise<void> {
  try {
    const written = run.write('scorecard.json', scorecard);
    await (await import('./html-report.ts')).writeHtmlReport(written, run);
  } catch (error) {
    if (!isSystemError(error)) throw error;
    const message = `The scorecard or its report could not be written: ${messageOf(error)}.`;
    const fix = `The trials that were stored are kept. Make room, then run \`${resumeCommand(scorecard)}\`.`;
    refuse('STORE_UNWRITABLE', { file: run.dir }, message, fix);
  }
}

export async function writeCopies(
  { junit, markdown, report }: ReportCopies,
  { scorecard, run }: FinishedRun,
): Promise<void> {
  if (report) writeAtomic(report, readFileSync(run.path(HTML_REPORT)));
  if (junit) writeAtomic(junit, (await import('../report/junit.ts')).renderJunit(scorecard));
  if (markdown) writeAtomic(markdown, (await import('../report/markdown.ts')).renderMarkdown(scorecard));
}

function writeForOtherTools(plan: Plan, { scorecard, run }: FinishedRun, cwd: string): void {
  const { validation, unsharded, problems, options, experiment } = plan;
  if (!validation) return;
  writeEvaluations(run, validation, unsharded, problems);
  const asksModel = experiment.cases.some(mocksAskModel);
  writePluginEvalOutput({ cases: [...casesOf(plan).values()], options, asksModel, cwd }, scorecard, run);
}

/** By id. A suite may spell a secret out to check for it, and a page's escapes could disguise that from the writer. */
function casesOf({ experiment }: Plan): Map<string, Case> {
  const cases = experiment.cases.map(({ case: each }) => ({
    ...redacted({ ...each, target: null }),
    target: each.target,
  }));
  return new Map(cases.map((each) => [each.id, each]));
}
