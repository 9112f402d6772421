import type { DryRun } from '../model/dry-run.ts';
import type { RunOptions } from '../model/options.ts';
import { refuse } from '../model/problem.ts';
import type { RunFolder, Store } from '../store/store.ts';
import { checkSchemas } from '../suite/check-schemas.ts';
import { filterCases } from '../suite/filter.ts';
import { loadSuites } from '../suite/load.ts';
import { Targets } from '../target/locate.ts';
import { prepareAgainst, withFolders } from './against.ts';
import { describe } from './describe.ts';
import { execute, type Finished, type Host } from './run.ts';
import { applyPackageGates, type Gated, writeEvaluations } from './package-gates.ts';
import { writePluginEvalOutput } from '../compat/outputs/plugin-eval.ts';
import type { Prepared } from './plan.ts';
import { checkComparisonFlags } from './rounds.ts';
import { survey } from './survey.ts';
import { ownCodeOf, rememberTrust } from './trust.ts';
import { readVariables } from '../plan/variables.ts';

export interface EvaluateHost extends Host {
  /** Asks whether this code may run as the user. */
  confirmTrust(ownCode: DryRun['own_code']): Promise<boolean>;
}

async function load(options: RunOptions, dry: boolean, newFolder: () => string): Promise<Gated> {
  const targets = new Targets();
  const suites = await checkSchemas(loadSuites(options.paths, targets, options));
  const cases = suites.cases.length > 0 ? filterCases(suites.cases, options, suites.problems) : [];
  const prepared = await prepareAgainst(
    { ...suites, cases },
    { workflow: 'evaluate', options, targets, dry },
    newFolder,
  );
  const gated = applyPackageGates(prepared, targets);
  checkComparisonFlags(prepared);
  return gated;
}

/** Loads and checks everything that a run would, and starts nothing. */
export async function dryRun(options: RunOptions, store: Store, resume?: RunFolder): Promise<DryRun> {
  readVariables(options.env);
  if (options.modelScript) {
    const { isScriptModule, readModelScript } = await import('./model-script.ts');
    if (!isScriptModule(options.modelScript)) readModelScript(options.modelScript);
  }
  return withFolders(async (newFolder) => {
    const prepared = await load(options, true, newFolder);
    return describe(prepared, survey(prepared, resume?.store() ?? store, resume));
  });
}

export async function evaluate(options: RunOptions, host: EvaluateHost, resume?: RunFolder): Promise<Finished> {
  // A run that is complete has nothing left to do, and is not rewritten by today's files.
  const earlier = resume?.tryScorecard();
  if (resume && earlier?.complete) return { scorecard: earlier, run: resume };
  return withFolders(async (newFolder) => {
    const prepared = await load(options, false, newFolder);
    await requireTrust(prepared, host);
    const finished = await execute(prepared, host, { resume });
    writeEvaluations(finished.run, prepared);
    writePluginEvalOutput(prepared, finished);
    return finished;
  });
}

export async function requireTrust({ plan }: Prepared, host: EvaluateHost): Promise<void> {
  const untrusted = ownCodeOf(plan).filter(({ trusted }) => !trusted);
  if (untrusted.length === 0) return;
  if (!(await host.confirmTrust(untrusted))) {
    refuse(
      'UNTRUSTED',
      null,
      'Nothing was run, because the code listed above is not trusted yet.',
      'If you would run it yourself, pass --trust-plugin. The answer is remembered.',
    );
  }
  rememberTrust(untrusted.map(({ folder }) => folder));
}
