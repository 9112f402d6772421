import { Command, CommanderError } from '@commander-js/extra-typings';
import { quietContext, withContext } from '../cli/context.ts';
import { reportError } from '../cli/errors.ts';
import { EXIT } from '../cli/exit-code.ts';
import { sharedFlag } from '../cli/flags.ts';
import { print, tell } from '../cli/output.ts';
import { expandPrefixes, parse } from '../cli/parse.ts';
import { runOptionsSchema } from '../model/options.ts';
import { messageOf, UserError } from '../model/problem.ts';
import { placeOf } from '../report/problems.ts';
import { realPath } from '../system/paths.ts';
import { resultPath, runHookTest, type SingleTest, storedTrial, tellWorkspace } from './single-test.ts';

const OWN_FLAGS = [
  'test-dir',
  'plugin-dir',
  'repo-root',
  'timeout',
  'keep-workspace',
  'write-result',
  'no-write-result',
].map((name) => `--${name}`);

export async function run(args: string[]): Promise<number> {
  try {
    return await runChecked(args);
  } catch (error) {
    if (error instanceof CommanderError && error.exitCode === 0) throw error;
    if (!(error instanceof CommanderError)) reportError(error);
    const place = error instanceof UserError && error.problems[0] ? placeOf(error.problems[0]) : '';
    return infra([place, messageOf(error)].filter(Boolean).join(': '));
  }
}

function infra(error: string): number {
  print(JSON.stringify({ verdict: 'INFRA', error }));
  return EXIT.unmeasured;
}

async function runChecked(args: string[]): Promise<number> {
  const command = new Command('run-hook-test')
    .requiredOption('--test-dir <dir>', 'the folder that holds hook-test.md', realPath)
    .option('--plugin-dir <dir>', 'what CLAUDE_PLUGIN_ROOT names (default: the plugin that holds the hook)', realPath)
    .option(
      '--repo-root <dir>',
      'what `hook:` is relative to (default: the current folder, or one above the test)',
      realPath,
    )
    .addOption(sharedFlag('timeout', 'limit for the set-up and for the hook (default: 30)'))
    .option('--keep-workspace', 'do not remove the workspace afterwards')
    .option('--write-result', 'write result.md beside the test (default)')
    .option('--no-write-result', 'leave result.md as it is')
    .addOption(sharedFlag('claude', 'the Claude Code program, for a wired test'))
    .option('--no-sandbox', "run a wired test's Bash call unconfined")
    .option('--allow-tools <tools...>', "let a wired test's call use these tools, such as WebFetch")
    .addOption(sharedFlag('store'));
  const flags = parse(
    command,
    expandPrefixes(command, args, OWN_FLAGS),
    'Runs one hook-test.md, and prints one line of JSON.',
  ).opts();
  const options = runOptionsSchema.parse({ ...flags, timeoutSeconds: flags.timeout, reuse: 'fresh' });
  return withContext(flags, async (context) => {
    const quiet = { ...context, listener: quietContext(flags).listener };
    const test = await runHookTest(
      flags.testDir,
      { pluginDir: flags.pluginDir, repoRoot: flags.repoRoot },
      options,
      quiet,
    );
    if (options.keepWorkspace) tellWorkspace(test);
    return summarise(test, flags.testDir, options.writeResult);
  });
}

function summarise(test: SingleTest, testDir: string, writeResult: boolean): number {
  const [result] = test.scorecard.cases;
  if (!result?.verdict) return infra(result?.reason ?? 'The test was not measured.');
  const verdicts = new Map(result.arms.with.trials[0]?.verdicts.map((each) => [each.grader, each]));
  const failed = result.graders.filter(({ name }) => verdicts.get(name)?.result !== 'pass');
  for (const { name, text } of failed) tell(JSON.stringify(`${text}: ${verdicts.get(name)?.explanation}`).slice(1, -1));
  print(
    JSON.stringify({
      test: testDir,
      title: test.case.title,
      verdict: result.verdict,
      checks_passed: result.graders.length - failed.length,
      checks_total: result.graders.length,
      hook_exit: storedTrial(test)?.hook?.exit ?? null,
      result_md: resultPath(test, writeResult),
      failures: failed.map(({ text }) => text),
    }),
  );
  return result.verdict === 'PASS' ? EXIT.pass : EXIT.fail;
}
