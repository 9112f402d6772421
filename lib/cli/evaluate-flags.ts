import { Command, InvalidArgumentError, Option } from '@commander-js/extra-typings';
import { parseModelName } from '../model/model-name.ts';
import { optionsWhere } from '../model/option-roles.ts';
import { type RunOptions, runOptionsSchema } from '../model/options.ts';
import { inert } from '../report/terminal-text.ts';
import { optionsOf } from '../runs/resume.ts';
import type { RunFolder } from '../store/store.ts';
import { currentCaller } from '../system/caller.ts';
import { absolute } from '../system/paths.ts';
import { numberIn, repeated, seconds, toolRules, wholeNumberIn } from './flags.ts';
import { CLAUDE_FLAG, CODEX_FLAG, hostOption } from './host-flags.ts';
import { tell } from './output.ts';
import { evalDir, targetPath } from './plugin-eval-flags.ts';
import { profileOption } from './profile-flag.ts';
import { JUNIT_FLAG, MARKDOWN_FLAG, REPORT_FLAG, VERBOSE_FLAG } from './report-flags.ts';

function shard(text: string): { index: number; count: number } {
  const [index = 0, count = 0] = /^\d+\/\d+$/.test(text) ? text.split('/').map(Number) : [];
  if (index < 1 || index > count) throw new InvalidArgumentError('Write I/N, with I from 1 to N.');
  return { index, count };
}

function lastModel(name: string, earlier: string | undefined): string {
  if (earlier !== undefined && earlier !== name)
    tell(
      inert(`warning: --model ${name} replaces --model ${earlier}. To run on both, use --models ${earlier},${name}.`),
    );
  return name;
}

function modelList(text: string, earlier: string[] | undefined): string[] {
  const names = text.split(',').flatMap((name) => name.trim() || []);
  if (names.length === 0)
    throw new InvalidArgumentError('Name the models with commas between them, as in haiku,sonnet.');
  return [...new Set([...(earlier ?? []), ...names])];
}

/** The flags of every command that makes trials. */
export function trialCommand(name: string) {
  return new Command(name)
    .optionsGroup('Isolation:')
    .option('--allow-tools <tools...>', 'grant more tools, such as WebFetch', toolRules)
    .option('--disallow-tools <tools...>', 'remove tools from every case', toolRules)
    .option('--allow-domain <host>', 'let Bash reach a host; repeatable', repeated)
    .option('--allow-sockets', 'let Bash use Unix sockets, and on macOS the ports of this machine')
    .option('--offline', 'the task is meant to have no network, so grade a trial that was refused a host')
    .option('--env <name[=value]>', 'pass a variable to the trials; repeatable', repeated)
    .option('--no-sandbox', 'run Bash unconfined, as you')
    .optionsGroup('Set-up:')
    .option('--effort <level>', "how hard the model under test thinks (default: the case's own, or the host's)")
    .option('--plugin-option <name=value>', "set an option of the plugin's userConfig; repeatable", repeated)
    .option('--timeout <seconds>', 'limit for each trial, and for each call of the judge', seconds)
    .addOption(hostOption())
    .option(...CLAUDE_FLAG)
    .option(...CODEX_FLAG)
    .option('--store <dir>', 'where trials and runs are kept (default: ./.skill-lab)')
    .option('--model-script <file>', 'rehearse for free against a scripted model', absolute);
}

export type TrialFlags = ReturnType<ReturnType<typeof trialCommand>['opts']>;

export function trialOptions(flags: TrialFlags): Partial<RunOptions> {
  const { allowTools, disallowTools, allowDomain, env, sandbox, timeout, host, claude, codex, modelScript } = flags;
  return {
    allowTools,
    disallowTools,
    allowDomains: allowDomain,
    allowSockets: flags.allowSockets,
    offline: flags.offline,
    effort: flags.effort,
    pluginOptions: flags.pluginOption,
    env,
    sandbox,
    timeoutSeconds: timeout,
    // Claude Code is the default, and a run that names it is the same run.
    host: host === 'claude' ? undefined : host,
    claude,
    codex,
    modelScript,
  };
}

/** The hidden flags let a `claude plugin eval` command line carry over. Nothing is published, and every trace is kept. */
export function evaluateCommand() {
  return trialCommand('evaluate')
    .argument('[path...]', 'a marketplace, plugin, skill, suite or case, or a folder above them (default: .)')
    .optionsGroup('Which cases:')
    .option('--case <glob>', 'by name or id; repeatable', repeated)
    .option('--scenario <slug>', 'by the slug of a case in evals.json; repeatable', repeated)
    .option('--tag <tag...>', 'by tag')
    .option('--skill <name>', 'by the skill or agent under test; repeatable', repeated)
    .option('--shard <i/n>', 'a stable share of the cases, for a CI matrix', shard)
    .optionsGroup('How they run:')
    .option('--runs <n>', "trials per case and arm (default: the case's own)", wholeNumberIn(1, 1000))
    .addOption(
      new Option('--ablation <mode>', 'whether to run without the target too').choices([
        'none',
        'with-without',
      ] as const),
    )
    .option('--against <ref|dir>', "run the target's old version too: at a git ref, or in a folder")
    .option(
      '--min-delta <-1..1>',
      '0.1 demands a gain of 10 points, and -0.1 rules out a loss of more than 10; `worse` fails either way',
      numberIn(-1, 1),
    )
    .option('--max-runs <n>', 'add trials, up to n, until the comparison is settled', wholeNumberIn(1, 1000))
    .option('--model <model>', 'the model under test', lastModel)
    .option(
      '--models <a,b,…>',
      'run on each of these, side by side; codex:MODEL or claude:MODEL names a host',
      modelList,
    )
    .option('--judge-model <model>', 'the model that grades; codex:MODEL or claude:MODEL names its host')
    .option('--votes <n>', 'votes of the judge on each criterion', wholeNumberIn(1, 15))
    .option('--alongside <plugin...>', 'load other plugins too, in every arm')
    .option('--threshold <0..1>', "the lowest score that passes (default: the format's own)", numberIn(0, 1))
    .addOption(profileOption())
    .option('--keep-going', 'run the trials of a broken skill or plugin too')
    .option('--trust-plugin', "run the target's hooks, servers and scripts without asking, and remember that")
    .optionsGroup('For `claude plugin eval` suites:')
    .option('--eval-dir <dir>', "the cases' folder below the plugin (default: the manifest's, else evals)", evalDir)
    .option('--scaffold', "run each case's scaffold_script (the default, once the plugin is trusted)")
    .option('--no-scaffold', 'run the cases without their scaffold_script')
    .addOption(
      new Option('--mocks <mode>', 'off starts the real MCP servers in place of mocks').choices([
        'record',
        'off',
      ] as const),
    )
    .option('--allow-real-servers', 'start the MCP servers that have no mock')
    .option('--output-dir <dir>', 'write aggregate-result.json there', absolute)
    .addOption(new Option('--no-publish').hideHelp())
    .addOption(new Option('--publish-report').hideHelp())
    .optionsGroup('Cost:')
    .option('--dry-run', 'check everything and print the plan; start nothing')
    .option('--drafts <file>', 'with --dry-run: plan the cases that `init --from` would write for the skill')
    .option('-j, --concurrency <n>', 'trials at once (default: 4)', wholeNumberIn(1, 1000))
    .option('--max-cost-usd <usd>', 'stop at this cost; the run can be resumed', numberIn(0, 1_000_000))
    .addOption(new Option('--fresh', 'reuse no stored trial').conflicts('regrade'))
    .option('--reuse-across-updates', 'keep the cases that ran on an earlier patch release of the host')
    .option('--regrade', 'grade stored trials only')
    .option('--resume [run]', 'finish a run with the options it began with (default: the latest)')
    .optionsGroup('Output:')
    .option('--json [file]', 'the scorecard as JSON, on stdout or in a .json file')
    .option(...VERBOSE_FLAG)
    .option(...REPORT_FLAG)
    .option(...JUNIT_FLAG)
    .option(...MARKDOWN_FLAG)
    .option('--no-write-result', 'leave each result.md as it is')
    .option('--keep-temp', "keep each trial's workspace");
}

export type EvaluateFlags = ReturnType<ReturnType<typeof evaluateCommand>['opts']>;

export function runOptions(paths: string[], flags: EvaluateFlags): RunOptions {
  const { host, model } = parseModelName(flags.model ?? '');
  return runOptionsSchema.parse({
    ...flags,
    ...trialOptions(flags),
    ...(host && { host, model: model || undefined }),
    paths: (paths.length > 0 ? paths : ['.']).map(targetPath),
    cases: flags.case,
    scenarios: flags.scenario,
    tags: flags.tag,
    skills: flags.skill,
    alongside: flags.alongside?.map(absolute),
    reuse: flags.fresh ? 'fresh' : flags.regrade ? 'regrade' : 'reuse',
    keepWorkspace: flags.keepTemp,
  });
}

/** The options that the run began with. Only its limits and secrets can be given anew, since they do not change what is measured. */
export function resumedOptions(
  resumed: RunFolder,
  flags: TrialFlags & Pick<EvaluateFlags, 'concurrency' | 'maxCostUsd'>,
): RunOptions {
  const options = optionsOf(resumed, currentCaller().cwd);
  // A secret is stored by its name alone.
  const restored = (stored: string[], given: string[] = []): string[] =>
    stored.flatMap((entry, index) => {
      const values = given.filter((each) => each.split('=')[0] === entry);
      return values.length === 0 ? entry : stored.indexOf(entry) === index ? values : [];
    });
  return {
    ...options,
    ...optionsWhere({ ...flags, ...trialOptions(flags) }, ({ shapes }) => shapes === 'limit'),
    env: restored(options.env, flags.env),
    pluginOptions: restored(options.pluginOptions, flags.pluginOption),
  };
}
