import * as z from 'zod';
import { ignoreSchema, profileSchema } from './finding.ts';
import { HOST_IDS } from './host.ts';

const strings = z.array(z.string()).default([]);

/** What a run took from skill-lab.yaml, by the names in the table of options. */
export const projectFileUseSchema = z.object({
  path: z.string(),
  /** The options that came from the file, and those of the file that a flag replaced. */
  used: z.array(z.string()),
  overridden: z.array(z.string()),
});

/** Everything that shapes a run. The manifest keeps it, so that `--resume` can finish a run as it began. */
export const runOptionsSchema = z.object({
  paths: strings,
  cases: strings,
  scenarios: strings,
  tags: strings,
  skills: strings,
  shard: z.object({ index: z.number(), count: z.number() }).optional(),
  shardBySkill: z.boolean().optional(),
  changed: z.boolean().optional(),

  runs: z.number().optional(),
  ablation: z.enum(['none', 'with-without', 'skill']).optional(),
  /** A git ref, or a folder. */
  against: z.string().optional(),
  /** What that ref named when the run began. */
  againstCommit: z.string().optional(),
  minDelta: z.number().optional(),
  maxRuns: z.number().optional(),
  /** Claude Code, if absent. */
  host: z.enum(HOST_IDS).optional(),
  model: z.string().optional(),
  effort: z.string().optional(),
  /** The entries of `--models`. Each has a run of its own, and they share the error rate. */
  models: z.array(z.string()).optional(),
  /** `HOST:MODEL` where the judge runs on another host than the trials. */
  judgeModel: z.string().optional(),
  /** Text added to the judge's instructions. */
  judgePrompt: z.string().optional(),
  votes: z.number().optional(),
  criteriaPerCall: z.number().optional(),
  threshold: z.number().optional(),
  /** Which findings fail the package gate. */
  profile: profileSchema.optional(),
  /** The findings that skill-lab.yaml silences. */
  ignore: ignoreSchema.optional(),
  /** Run the trials that a broken finding would skip. */
  keepGoing: z.boolean().optional(),

  concurrency: z.number().default(4),
  timeoutSeconds: z.number().optional(),
  maxCostUsd: z.number().optional(),
  /** `fresh` reuses nothing; `regrade` runs no trial. */
  reuse: z.enum(['reuse', 'fresh', 'regrade']).default('reuse'),
  /** Keep whole cases from an earlier patch release of the host. */
  reuseAcrossUpdates: z.boolean().optional(),

  /** Below each plugin, the folder of its `claude plugin eval` cases. */
  evalDir: z.string().optional(),
  scaffold: z.boolean().default(true),
  mocks: z.enum(['record', 'off']).default('record'),
  allowRealServers: z.boolean().default(false),
  /** Where to write aggregate-result.json. */
  outputDir: z.string().optional(),

  allowTools: strings,
  disallowTools: strings,
  allowDomains: strings,
  allowSockets: z.boolean().default(false),
  /** The author means the trials to have no network, so a refused host is part of the task. */
  offline: z.boolean().default(false),
  /** `NAME=VALUE`, for the plugins' `userConfig`. */
  pluginOptions: strings,
  /** `NAME` or `NAME=VALUE`. A secret's value is never stored. */
  env: strings,
  sandbox: z.boolean().default(true),
  /** Plugins that load in every arm, beside the target. */
  alongside: strings,
  /** From a marketplace's name to its source, from which dependencies are installed. */
  marketplaceSources: z.record(z.string(), z.string()).optional(),
  isolateConfig: z.boolean().default(false),
  workspaceRoot: z.string().optional(),
  keepWorkspace: z.boolean().default(false),
  /** An existing folder to work in, in place of a fresh one. */
  projectDir: z.string().optional(),

  writeResult: z.boolean().default(true),
  claude: z.string().optional(),
  codex: z.string().optional(),
  modelScript: z.string().optional(),
  projectFile: projectFileUseSchema.optional(),
});
export type RunOptions = z.infer<typeof runOptionsSchema>;
