import { InvalidArgumentError } from '@commander-js/extra-typings';
import { withContext } from '../cli/context.ts';
import { EXIT, exitCodeOf } from '../cli/exit-code.ts';
import { repeated } from '../cli/flags.ts';
import { printJson, tell, terminalOf } from '../cli/output.ts';
import { expandPrefixes, parse } from '../cli/parse.ts';
import { commandFor, givenTo } from '../cli/request.ts';
import { runOptionsSchema } from '../model/options.ts';
import { refuse } from '../model/problem.ts';
import { projectGrants, toRunOptions } from '../model/request.ts';
import { REHEARSAL_NOTICE } from '../report/answer.ts';
import { renderProblems } from '../report/problems.ts';
import { inert } from '../report/terminal-text.ts';
import { requireTrust } from '../runs/trust.ts';
import { absolute, isDirectory, realPath } from '../system/paths.ts';
import { readText } from '../system/text.ts';
import { resolveRequest } from '../target/project-file.ts';
import { pointsOf } from './outputs/result-md.ts';
import { resultPath, runRubricTest, type SingleTest, tellWorkspace } from './single-test.ts';

const OWN_FLAGS = [
  'test-dir',
  'plugin-dir',
  'target-model',
  'judge-model',
  'judge-prompt',
  'workspace-root',
  'keep-workspace',
  'env',
  'timeout',
  'isolate-config',
  'isolate-plugins',
  'marketplace-source',
  'project-dir',
  'write-result',
  'no-write-result',
].map((name) => `--${name}`);

function source(text: string, earlier: Record<string, string> | undefined): Record<string, string> {
  const [, name, value] = /^([^=]+)=(.+)$/.exec(text) ?? [];
  if (!name || !value) throw new InvalidArgumentError('Write NAME=SOURCE.');
  return { ...earlier, [name]: value };
}

export async function run(args: string[]): Promise<number> {
  const command = commandFor('run-test')
    .optionsGroup('The test:')
    .requiredOption('--test-dir <dir>', 'the folder that holds test.md')
    .requiredOption('--plugin-dir <dir>', 'a plugin to load, or the folder above its category; repeatable', repeated)
    .option('--target-model <model>', "the model under test (default: the test's own, else haiku)")
    .option('--judge-prompt <file>', "text to add to the judge's instructions")
    .option('--workspace-root <dir>', 'where to make the workspace', absolute)
    .option('--keep-workspace', 'do not remove the workspace afterwards')
    .option('--project-dir <dir>', 'work in this folder, which the trial may change', absolute)
    .option('--isolate-config', "keep Claude Code's configuration in the workspace")
    .option('--isolate-plugins', 'install name@marketplace dependencies into the workspace')
    .option('--marketplace-source <name=source>', 'where a marketplace comes from; repeatable', source);
  const flags = parse(
    command,
    expandPrefixes(command, args, OWN_FLAGS),
    'Runs one test.md, and prints its summary as JSON.',
  ).opts();
  if (flags.projectDir && !isDirectory(flags.projectDir))
    refuse('PATH_MISSING', { file: flags.projectDir }, 'There is no such folder.', 'Correct --project-dir.');
  const request = resolveRequest('run-test', {
    ...givenTo(command),
    ...(flags.targetModel && { model: flags.targetModel }),
  });
  const { workspaceRoot, keepWorkspace, projectDir, isolateConfig } = flags;
  const options = runOptionsSchema.parse({
    ...toRunOptions(request),
    ...{ workspaceRoot, keepWorkspace, projectDir, isolateConfig },
    judgePrompt: flags.judgePrompt && readText(flags.judgePrompt),
    marketplaceSources: flags.isolatePlugins ? (flags.marketplaceSource ?? {}) : undefined,
    reuse: 'fresh',
  });
  return withContext(request.options, async (context) => {
    await requireTrust({ cases: [], projectGrants: projectGrants(options) }, context);
    const testDir = realPath(flags.testDir);
    return summarise(await runRubricTest(testDir, flags.pluginDir, options, context), testDir, options);
  });
}

function summarise(
  test: SingleTest,
  testDir: string,
  options: { writeResult: boolean; keepWorkspace: boolean },
): number {
  const { scorecard } = test;
  const [result] = scorecard.cases;
  const trial = result?.arms.with.trials[0];
  const code = exitCodeOf(scorecard);
  if (options.keepWorkspace) tellWorkspace(test);
  if (scorecard.scripted) tell(REHEARSAL_NOTICE);
  if (!result?.verdict || !trial) {
    const message = result?.reason ?? 'The test was not measured.';
    tell(
      renderProblems(
        [{ code: 'NOT_MEASURED', file: null, line: null, message, fix: '' }],
        'error',
        terminalOf('stderr'),
      ),
    );
    return code === EXIT.refused ? code : EXIT.unmeasured;
  }
  const gates = scorecard.criteria.filter(({ severity, passed }) => severity === 'hard' && !passed);
  for (const note of [
    result.reason ?? [],
    gates.map(({ observed }) => `A hard gate failed: ${String(observed)}`),
  ].flat())
    tell(inert(note));
  const { points, maximum } = pointsOf(result, trial);
  printJson({
    test_dir: testDir,
    verdict: gates.length > 0 ? 'FAIL' : result.verdict,
    score_points: points,
    score_max: maximum,
    score_pct: Math.round((trial.score ?? 0) * 1000) / 10,
    target_model: result.model,
    judge_model: result.judge_model,
    target_duration_ms: trial.duration_ms,
    target_cost_usd: trial.cost_usd,
    target_denials: trial.denials.length,
    result_md: resultPath(test, options.writeResult),
    judge_cost_usd: trial.judge_cost_usd,
    scripted: scorecard.scripted,
    run_id: scorecard.run_id,
  });
  return code;
}
