// One row for each option. The flags and their help, the keys of skill-lab.yaml, the library's options, what `--resume`
// accepts and every printed command come from here. A row's name is its long flag in camelCase.

import * as z from 'zod';
import { ignoreSchema, profileSchema } from './finding.ts';
import { HOST_IDS } from './host.ts';

export interface Row {
  /** A list is a flag that may be repeated, and a boolean is a switch. */
  value: z.ZodType;
  /** How the help shows its value. With `...`, the flag takes several words. */
  arg?: string;
  /** Without it there is no flag, only a key in the project file. */
  help?: string;
  short?: string;
  /** `--help` shows it. The rest are left to `--help-all`. */
  everyday?: true;
  group: string;
  commands: readonly string[];
  /**
   * `cases` picks the cases. `trials` is part of a trial's key, and `verdicts` shapes how one is graded or gated.
   * `amount` says how much is measured, and `limit` bounds the work. `place` says where a run works and writes.
   * `call` belongs to one call of a command, and is not stored with the run.
   */
  shapes: 'cases' | 'trials' | 'verdicts' | 'amount' | 'limit' | 'place' | 'call';
  /** Its field in `RunOptions` or in a search's settings, where that has another name. */
  stored?: string;
  /** A switch that is on unless `--no-…` is given. */
  on?: true;
  /** The help for a switch's other form, which is otherwise hidden. */
  undo?: string;
  /** What separates several values in one word. */
  split?: RegExp;
  /** `program` is a path only if it has a slash. */
  path?: 'read' | 'write' | 'program';
  /** What the project file may say of it. `trust` lets it through once the user has agreed. */
  file?: 'never' | 'trust';
  /** `--resume` applies it, though it changes what is measured, since it is how a run that was refused something goes on. */
  grant?: true;
  /** The shards of a run may differ in it, as they may in any path. */
  local?: true;
  /** A command that carries on from a run leaves it out. */
  once?: true;
}

const text = z.string();
const texts = z.array(text);
const yesNo = z.boolean();
function number(low: number, high: number): z.ZodNumber {
  const error = `Give a number from ${low} to ${high}`;
  return z.number(error).min(low, error).max(high, error);
}
export function whole(low: number, high: number): z.ZodNumber {
  const error = `Give a whole number from ${low} to ${high}`;
  return z.number(error).int(error).min(low, error).max(high, error);
}
const shard = text.refine((given) => {
  const [index = 0, count = 0] = /^\d+\/\d+$/.test(given) ? given.split('/').map(Number) : [];
  return index >= 1 && index <= count;
}, 'Write I/N, with I from 1 to N');
const below = text.regex(/^(?![\\/]|\w:)(?!(.*[\\/])?\.\.([\\/]|$))./, 'Give a folder below the plugin, without `..`');
const models = texts.min(1, 'Name the models with commas between them, as in haiku,sonnet');
/** Takes `Read,Write` as well as `Read Write`, and leaves the commas of `Bash(a, b)` alone. */
export const TOOL_RULE = /[^\s,()]+(\([^)]*\))?/g;
/** Claude Code cuts a listed description here. */
const LONGEST_LISTED = 1536;
export const MOST_ROUNDS = 500;

const EVALUATE = ['evaluate'] as const;
const SEARCHES = ['improve', 'tune', 'trim'] as const;
const GRADED = ['improve', 'trim'] as const;
const MEASURES = [...EVALUATE, ...SEARCHES] as const;
const TRIALS = [...MEASURES, 'run-test'] as const;

const cases = { group: 'Which cases:', shapes: 'cases', commands: EVALUATE } as const;
const amount = { group: 'How they run:', shapes: 'amount', commands: EVALUATE } as const;
const grading = { ...amount, shapes: 'verdicts' } as const;
const setUp = { group: 'Set-up:', shapes: 'trials', commands: TRIALS } as const;
const grants = { group: 'Isolation:', shapes: 'trials', commands: TRIALS, grant: true } as const;
const pluginEval = { group: 'For `claude plugin eval` suites:', shapes: 'trials', commands: EVALUATE } as const;
const search = { group: 'The search:', shapes: 'amount', commands: SEARCHES } as const;
const cost = { group: 'Cost:', shapes: 'limit', commands: MEASURES, local: true } as const;
const call = { ...cost, shapes: 'call', file: 'never' } as const;
const output = { group: 'Output:', shapes: 'call', commands: EVALUATE, local: true } as const;

// biome-ignore format: a row's facts on one line, and its help on the next
export const OPTIONS = {
  case: { ...cases, everyday: true, value: texts, arg: '<glob>', stored: 'cases', commands: ['evaluate', ...GRADED],
    help: 'by name or id; repeatable' },
  scenario: { ...cases, value: texts, arg: '<slug>', stored: 'scenarios',
    help: 'by the slug of a case in evals.json; repeatable' },
  tag: { ...cases, value: texts, arg: '<tag...>', stored: 'tags', commands: MEASURES,
    help: 'by tag' },
  skill: { ...cases, everyday: true, value: texts, arg: '<name>', stored: 'skills',
    help: 'by the skill or agent under test; repeatable' },
  changed: { ...cases, everyday: true, value: yesNo,
    help: 'those that your edit can reach, against the old version (default: where the branch began)' },
  shard: { ...cases, value: shard, arg: '<i/n>', file: 'never', local: true, once: true,
    help: 'a stable share of the cases, for a CI matrix' },
  shardBySkill: { ...cases, value: yesNo, once: true,
    help: "keep a skill's cases in one shard, as --against does" },
  suite: { ...cases, value: texts, arg: '<path>', path: 'read', commands: GRADED,
    help: 'a suite or case (default: all in the plugin); repeatable' },
  probes: { ...cases, everyday: true, value: texts, arg: '<path>', path: 'read', commands: ['tune'],
    help: 'a probe file or folder (default: all in the plugin); repeatable' },

  against: { ...amount, everyday: true, value: text, arg: '<ref|dir>', local: true,
    help: "run the target's old version too: at a git ref, or in a folder" },
  minDelta: { ...amount, value: number(-1, 1), arg: '<-1..1>', commands: ['evaluate', 'compare', 'trim'],
    help: '0.1 demands a gain of 10 points, and -0.1 rules out a loss of more than 10, as both do for trim; `worse` fails either way' },
  runs: { ...amount, everyday: true, value: whole(1, 1000), arg: '<n>', commands: MEASURES,
    help: "trials per case and arm (default: the case's own); with --against, the fewest" },
  maxRuns: { ...amount, value: whole(1, 1000), arg: '<n>',
    help: 'add trials, up to n, until the comparison is settled (with --against: 12)' },
  host: { ...setUp, group: amount.group, value: z.enum(HOST_IDS), arg: '<host>', commands: [...TRIALS, 'validate', 'doctor'],
    help: 'the agent program (default: claude)' },
  models: { ...amount, value: models, arg: '<a,b,…>', split: /[^\s,]([^,]*[^\s,])?/g,
    help: 'run on each of these, side by side; codex:MODEL or claude:MODEL names a host' },
  model: { ...amount, everyday: true, value: text, arg: '<model>', shapes: 'trials', commands: [...TRIALS, 'validate'],
    help: 'the model under test' },
  judgeModel: { ...grading, value: text, arg: '<model>', commands: ['evaluate', ...GRADED, 'run-test'],
    help: 'the model that grades; codex:MODEL or claude:MODEL names its host' },
  ablation: { ...grading, value: z.enum(['none', 'with-without', 'skill']), arg: '<mode>',
    help: "the baseline: no plugin, or with `skill` the plugin less each case's skill" },
  votes: { ...grading, value: whole(1, 15), arg: '<n>',
    help: 'votes of the judge on each criterion (default: 1, and more where trials disagree)' },
  criteriaPerCall: { ...grading, value: whole(1, 1000), arg: '<n>', commands: ['evaluate', ...GRADED],
    help: 'the most criteria in one call of the judge (default: 10)' },
  threshold: { ...grading, value: number(0, 1), arg: '<0..1>',
    help: "the lowest score that passes (default: the format's own)" },
  profile: { ...grading, value: profileSchema, arg: '<profile>', commands: ['evaluate', 'validate'],
    help: 'which findings are errors: with claude-code, only what fails to load; portable adds the agentskills.io specification' },
  ignore: { ...grading, value: ignoreSchema, commands: ['evaluate', 'validate'] },
  keepGoing: { ...grading, value: yesNo,
    help: 'run the trials of a broken skill or plugin too' },

  rounds: { ...search, everyday: true, value: whole(1, MOST_ROUNDS), arg: '<n>',
    help: 'the most candidates to try (default: 3; for trim, all that it needs)' },
  proposerModel: { ...search, value: text, arg: '<model>',
    help: 'the model that writes them (default: sonnet)' },
  labels: { ...search, everyday: true, value: text, arg: '<file>', path: 'read', commands: ['improve'],
    help: 'your notes on cases and trials, for the model that proposes edits' },
  candidate: { ...search, everyday: true, value: texts, arg: '<text>', stored: 'candidates', file: 'never', commands: ['tune'],
    help: 'test your own description, and ask the model for none; repeatable' },
  maxChars: { ...search, value: whole(1, LONGEST_LISTED), arg: '<n>', commands: ['tune'],
    help: 'the longest description to try (default: 600)' },
  apply: { ...search, everyday: true, value: yesNo, shapes: 'call', file: 'never',
    help: 'write the change that is found into the skill' },

  allowTools: { ...grants, value: texts, arg: '<tools...>', split: TOOL_RULE, file: 'trust',
    help: 'grant more tools, such as WebFetch' },
  disallowTools: { ...grants, value: texts, arg: '<tools...>', split: TOOL_RULE,
    help: 'remove tools from every case' },
  allowDomain: { ...grants, value: texts, arg: '<host>', stored: 'allowDomains', file: 'trust',
    help: 'let Bash reach a host; repeatable' },
  allowSockets: { ...grants, value: yesNo, file: 'trust',
    help: 'let Bash use Unix sockets, and on macOS the ports of this machine' },
  offline: { ...grants, value: yesNo, shapes: 'verdicts',
    help: 'the task is meant to have no network, so grade a trial that was refused a host' },
  env: { ...grants, value: texts, arg: '<name[=value]>', file: 'trust', local: true,
    help: 'pass a variable to the trials; repeatable' },
  sandbox: { ...grants, value: yesNo, on: true, file: 'never',
    help: 'run Bash unconfined, as you' },
  trustPlugin: { ...call, value: yesNo, group: grants.group, commands: TRIALS,
    help: "run the target's hooks, servers and scripts without asking, and remember that" },

  effort: { ...setUp, value: text, arg: '<level>',
    help: "how hard the model under test thinks (default: the case's own, or the host's)" },
  pluginOption: { ...setUp, value: texts, arg: '<name=value>', stored: 'pluginOptions', file: 'trust', grant: true,
    help: "set an option of the plugin's userConfig; repeatable" },
  alongside: { ...setUp, value: texts, arg: '<plugin...>', path: 'read', commands: MEASURES,
    help: 'load other plugins too, in every arm' },
  timeout: { ...setUp, value: number(0.001, 604_800), arg: '<seconds>', stored: 'timeoutSeconds', shapes: 'limit',
    help: 'limit for each trial, and for each call of the judge' },
  claude: { ...setUp, value: text, arg: '<path>', path: 'program', shapes: 'limit', file: 'never',
    help: 'the Claude Code program' },
  codex: { ...setUp, value: text, arg: '<path>', path: 'program', shapes: 'limit', file: 'never',
    help: 'the Codex program' },
  modelScript: { ...setUp, value: text, arg: '<file>', path: 'read',
    help: 'rehearse for free against a scripted model' },
  store: { ...setUp, value: text, arg: '<dir>', path: 'write', shapes: 'call', commands: [...TRIALS, 'compare'],
    help: "where trials and runs are kept (default: the project's .skill-lab)" },

  evalDir: { ...pluginEval, value: below, arg: '<dir>', shapes: 'cases',
    help: "the cases' folder below the plugin (default: the manifest's, else evals)" },
  scaffold: { ...pluginEval, value: yesNo, on: true,
    help: 'run the cases without their scaffold_script',
    undo: "run each case's scaffold_script (the default, once the plugin is trusted)" },
  mocks: { ...pluginEval, value: z.enum(['record', 'off']), arg: '<mode>',
    help: 'off starts the real MCP servers in place of mocks' },
  allowRealServers: { ...pluginEval, value: yesNo, file: 'trust', grant: true,
    help: 'start the MCP servers that have no mock' },
  outputDir: { ...pluginEval, value: text, arg: '<dir>', path: 'write', shapes: 'place', once: true,
    help: 'write aggregate-result.json there' },

  dryRun: { ...call, everyday: true, value: yesNo,
    help: 'check everything and print the plan; start nothing' },
  drafts: { ...call, value: text, arg: '<file>', path: 'read', commands: EVALUATE,
    help: 'with --dry-run: plan the cases that `init --from` would write for the skill' },
  concurrency: { ...cost, value: whole(1, 1000), arg: '<n>', short: '-j',
    help: 'trials at once (default: 4)' },
  maxCostUsd: { ...cost, everyday: true, value: number(0, 1_000_000), arg: '<usd>', commands: [...MEASURES, 'calibrate'],
    help: 'stop at this cost; the run can be resumed' },
  fresh: { ...cost, value: yesNo, shapes: 'amount', file: 'never', once: true,
    help: 'reuse no stored trial' },
  reuseAcrossUpdates: { ...cost, value: yesNo, commands: EVALUATE,
    help: 'keep the cases that ran on an earlier patch release of the host' },
  regrade: { ...cost, value: yesNo, shapes: 'amount', file: 'never', once: true, commands: EVALUATE,
    help: 'grade stored trials only' },
  resume: { ...call, everyday: true, value: z.union([text, yesNo]), arg: '[run]',
    help: 'finish a run with the options it began with (default: the latest)' },

  verbose: { ...output, value: yesNo,
    help: 'print the whole report: every case, list and routing table' },
  report: { ...output, value: text, arg: '<file>', path: 'write',
    help: "write a copy of the run's report.html" },
  junit: { ...output, value: text, arg: '<file>', path: 'write',
    help: 'write JUnit XML, in which an outage is an error and not a failure' },
  markdown: { ...output, value: text, arg: '<file>', path: 'write',
    help: 'write a summary for a CI job or a pull request' },
  writeResult: { ...output, value: yesNo, on: true, shapes: 'place', commands: ['evaluate', 'run-test'],
    help: 'leave each result.md as it is',
    undo: 'write result.md beside each test.md (the default)' },
  keepTemp: { ...output, value: yesNo, stored: 'keepWorkspace', shapes: 'place', once: true,
    help: "keep each trial's workspace" },
} as const satisfies Record<string, Row>;

export type OptionName = keyof typeof OPTIONS;

/** Options by their names in the table. `paths` are the command's arguments. */
export type Options = { -readonly [Name in OptionName]?: z.infer<(typeof OPTIONS)[Name]['value']> } & {
  paths?: string[];
};

export const ROWS = Object.entries(OPTIONS) as [OptionName, Row][];

export function rowsOf(command: string): [OptionName, Row][] {
  return ROWS.filter(([, { commands }]) => commands.includes(command));
}

/** The long flag without its dashes, which is also the key in the project file. */
export function keyOf(name: string): string {
  return name.replace(/[A-Z]/g, (letter) => `-${letter.toLowerCase()}`);
}
