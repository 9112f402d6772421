import { basename, join, sep } from 'node:path';
import { tell } from '../cli/output.ts';
import { installPlugins } from '../hosts/claude/marketplace.ts';
import type { Case } from '../model/case.ts';
import type { RunOptions } from '../model/options.ts';
import { leadingCommand, type Plugin } from '../model/plugin.ts';
import { refuse, UserError } from '../model/problem.ts';
import type { Trial } from '../model/trial.ts';
import type { CommandContext } from '../runs/context.ts';
import { type FinishedRun, writeOutputs } from '../runs/outputs.ts';
import { makePlan, type PlanRequest, pluginAt } from '../runs/plan.ts';
import { scoreRun, startRun } from '../runs/run.ts';
import { hookTestReader } from '../suite/hook-test.ts';
import { readSuite, type Suites } from '../suite/load.ts';
import type { ReadContext, Reader } from '../suite/reader.ts';
import { rubricReader } from '../suite/rubric.ts';
import { listFolder } from '../system/files.ts';
import { isDirectory, isFile, isWithin, realPath } from '../system/paths.ts';
import type { Env } from '../system/process.ts';
import { readText } from '../system/text.ts';
import { resolveDependencies } from '../target/dependencies.ts';
import { Targets } from '../target/locate.ts';
import { MANIFEST } from '../target/plugin.ts';
import { temporaryFolders } from '../workspace/scratch.ts';

export interface SingleTest extends FinishedRun {
  case: Case;
}

function testFile(dir: string, reader: Reader, name: string): string {
  const file = listFolder(dir)
    .map((entry) => join(dir, entry.name))
    .find((each) => reader.claims(each));
  return (
    file ??
    refuse(
      'PATH_MISSING',
      { file: dir },
      `There is no ${name} in this folder.`,
      'Give --test-dir the folder that holds it.',
    )
  );
}

/** Unlike `evaluate`, these runners take a test that does not load as an error, not as a failed gate. */
function loadOne(file: string, reader: Reader, context: ReadContext): Suites & { only: Case } {
  const { cases, problems } = readSuite({ file, reader }, context);
  const [only] = cases;
  if (!only) throw new UserError(...problems);
  return { only, cases, problems, paths: reader.owns(file) };
}

/** A folder without a manifest may be a marketplace's `plugins/`, below which the test's own path leads to its plugin. */
function pluginsFrom(given: string, testDir: string, targets: Targets): Plugin[] {
  const dir = realPath(given);
  if (!isDirectory(dir)) refuse('PATH_MISSING', { file: given }, 'There is no such folder.', 'Correct --plugin-dir.');
  if (isFile(join(dir, MANIFEST))) return [pluginAt(dir, targets)];
  const segments = testDir.split(sep);
  const candidates = segments.flatMap((name, index) => [
    join(dir, name, segments[index + 1] ?? ''),
    join(dir, 'plugins', name, segments[index + 1] ?? ''),
    join(dir, name),
  ]);
  const derived = candidates.find((each) => isFile(join(each, MANIFEST)));
  const found = [derived && targets.at(derived), targets.at(dir) ?? targets.at(join(dir, '.claude'))].flatMap(
    (each) => each || [],
  );
  return found.length > 0 ? found : [pluginAt(dir, targets)];
}

/** Of several plugins, the one that the test is about. */
function chooseTarget(plugins: Plugin[], testDir: string, file: string): Plugin | null {
  const prefix = leadingCommand(/^##\s+prompt\s+(\S+)/im.exec(readText(file))?.[1] ?? '')?.name.split(':')[0];
  const signs: ((plugin: Plugin) => boolean)[] = [
    ({ root }) => isWithin(root, testDir),
    ({ root }) => testDir.split(sep).includes(basename(root)),
    ({ name }) => name === prefix,
    (plugin) => !plugins.some(({ dependencies }) => dependencies.some((each) => each.split('@')[0] === plugin.name)),
  ];
  return signs.map((sign) => plugins.find(sign)).find(Boolean) ?? plugins[0] ?? null;
}

export async function runRubricTest(
  testDir: string,
  pluginDirs: string[],
  options: RunOptions,
  context: CommandContext,
): Promise<SingleTest> {
  const targets = new Targets();
  const file = testFile(testDir, rubricReader, 'test.md');
  const plugins = [...new Set(pluginDirs.flatMap((dir) => pluginsFrom(dir, testDir, targets)))];
  const target = chooseTarget(plugins, testDir, file);
  const suites = loadOne(file, rubricReader, { targets, target });
  const alongside = plugins.filter((each) => each !== target).map(({ root }) => root);
  using folders = temporaryFolders();
  const found =
    options.marketplaceSources &&
    (await installDependencies(plugins, options, targets, context.env, folders.newFolder()));
  const request = {
    workflow: 'run-test',
    options: { ...options, alongside, paths: [file] },
    targets,
    installed: found && { cache: found.cache, plugins: found.folders.map((folder) => pluginAt(folder, targets)) },
    dependencyFix: 'Pass its folder as another --plugin-dir, or use --isolate-plugins with --marketplace-source.',
  };
  return await runOne(suites, request, context);
}

async function runOne(
  suites: Suites & { only: Case },
  request: Omit<PlanRequest, 'mayStart'>,
  context: CommandContext,
): Promise<SingleTest> {
  const plan = await makePlan(suites, { ...request, mayStart: true }, context);
  await using run = await startRun(plan, context);
  const card = scoreRun(run, await run.lab.measure(plan.experiment));
  return { ...(await writeOutputs(plan, card, run.folder, context.cwd)), case: suites.only };
}

/** Installs each `name@marketplace` dependency, unless it is at hand and no source was given for its marketplace. */
async function installDependencies(
  plugins: Plugin[],
  options: RunOptions,
  targets: Targets,
  callerEnv: Env,
  folder: string,
): ReturnType<typeof installPlugins> {
  const sources = options.marketplaceSources ?? {};
  const unmet = plugins.flatMap((plugin) => resolveDependencies(plugin, plugins, targets).unmet);
  const sourced = plugins
    .flatMap(({ dependencies }) => dependencies)
    .filter((id) => (id.split('@')[1] ?? '') in sources);
  const ids = [...new Set([...unmet, ...sourced])].filter((id) => id.includes('@'));
  return installPlugins(options.claude, callerEnv, ids, sources, folder);
}

export async function runHookTest(
  testDir: string,
  where: { pluginDir?: string; repoRoot?: string },
  options: RunOptions,
  context: CommandContext,
): Promise<SingleTest> {
  const targets = new Targets();
  const file = testFile(testDir, hookTestReader, 'hook-test.md');
  const target = where.pluginDir ? targets.at(where.pluginDir) : null;
  const suites = loadOne(file, hookTestReader, { targets, target, ...where });
  return runOne(suites, { workflow: 'run-hook-test', options: { ...options, paths: [file] }, targets }, context);
}

export function storedTrial({ scorecard, run }: SingleTest): Trial | null {
  const id = scorecard.cases[0]?.arms.with.trials[0]?.id;
  return id ? run.pool().getTrial(id) : null;
}

export function tellWorkspace(test: SingleTest): void {
  const trial = storedTrial(test);
  if (trial) tell(`Workspace kept at ${trial.workspace}`);
}

/** The `result.md` that this run wrote, if it wrote one. */
export function resultPath({ scorecard, case: testCase }: SingleTest, writeResult: boolean): string | null {
  const failed = scorecard.warnings.find(({ code }) => code === 'RESULT_UNWRITABLE');
  if (failed) tell(failed.message);
  return writeResult && !scorecard.scripted && !failed ? testCase.resultFile : null;
}
