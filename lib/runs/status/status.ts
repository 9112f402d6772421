import { needsModel, totalled } from '../../model/actions.ts';
import { type Case, DEFAULT_SETTINGS } from '../../model/case.ts';
import type { CaseResult } from '../../model/case-result.ts';
import type { Options } from '../../model/option-table.ts';
import type { RunOptions } from '../../model/options.ts';
import type { History } from '../../model/past-conversation.ts';
import { refuse } from '../../model/problem.ts';
import { toRunOptions } from '../../model/request.ts';
import type { Status, StatusRow } from '../../model/status.ts';
import { namedParts } from '../../plan/own-skill.ts';
import { attribute } from '../../score/attribution.ts';
import { estimateOf } from '../../score/estimate.ts';
import { pairOf } from '../../score/pairs.ts';
import { groupBy, known, mean } from '../../stats/summary.ts';
import { loadSuites, type Suites } from '../../suite/load.ts';
import { isResultFolder } from '../../suite/passed-over.ts';
import { displayPath, relocated } from '../../system/paths.ts';
import { estimatedTokens } from '../../system/text.ts';
import { fitListing, listingBudget, listingEntry, listingOf } from '../../target/listing.ts';
import { ownAgents, Targets } from '../../target/locate.ts';
import { definitionOf } from '../../target/plugin.ts';
import { resolveRequest } from '../../target/project-file.ts';
import { survey } from '../../validate/survey.ts';
import { existingPaths } from '../../validate/validate.ts';
import type { CommandContext } from '../context.ts';
import { lastResults, type Tested } from './last-results.ts';
import { nextStep } from './next.ts';
import { type Doubt, doubtsAbout } from './standing.ts';
import { usageOf } from './usage.ts';

/** The options that change what a suite's cases are. */
const READ_BY_SUITES = ['evalDir', 'scaffold', 'mocks', 'allowRealServers'];

export async function statusOf(given: string[], context: CommandContext, history?: History): Promise<Status> {
  const paths = existingPaths(given.length > 0 ? given : ['.']);
  const optionsWith = (flags: Options): RunOptions => toRunOptions(resolveRequest('evaluate', { ...flags, paths }));
  const [targets, options] = [new Targets(), optionsWith({})];
  const suites = loadSuites(paths, targets, options);
  const runnable = suites.cases.filter(({ action, skip }) => needsModel(action.kind) && !skip);
  const parts = partsIn(paths, runnable, suites, targets);
  const unnamed = runnable.filter((each) => namedParts(each).length === 0);
  const wholes = groupBy(unnamed, ({ target }) => target?.root ?? '').flatMap((cases) =>
    cases[0].target ? { plugin: cases[0].target, cases } : [],
  );
  const all: Tested[] = [...parts, ...wholes];
  if (all.length === 0) {
    const fix = 'Give a skill, agent, plugin or marketplace, or a folder above them.';
    refuse('NO_SKILLS', { file: paths[0] ?? '.' }, 'There is no skill or agent here.', fix);
  }
  const results = lastResults(
    all.map(({ cases }) => cases),
    context.store,
  );
  const tested = all.map((each, index): Tested => ({ ...each, last: results[index] }));

  // Each result is judged under the flags of its own run, so that only a change since then makes it stale.
  const doubts = new Map<Tested, Doubt[]>();
  const measured = tested.filter(({ last }) => last);
  for (const alike of groupBy(measured, ({ last }) => JSON.stringify(last?.flags))) {
    const flags = alike[0].last?.flags ?? {};
    const own = optionsWith(flags);
    const readsAlike = !READ_BY_SUITES.some((name) => name in flags);
    const ids = new Set(alike.flatMap(({ cases }) => cases.map(({ id }) => id)));
    const loaded = readsAlike ? suites : loadSuites(paths, targets, own);
    const cases = loaded.cases.filter(({ id }) => ids.has(id));
    const byId = new Map(alike.flatMap(({ last }) => [...(last?.byCase ?? [])].map(([{ id }, each]) => [id, each])));
    const found = await doubtsAbout({ ...loaded, cases }, byId, { options: own, targets }, context);
    const doubtOf = ({ id, name }: Case): Doubt | [] =>
      found.has(id) ? (found.get(id) ?? []) : { reason: `${name} is not in the suite of its last run` };
    for (const each of alike) doubts.set(each, each.cases.flatMap(doubtOf));
  }

  const used = history && usageOf(parts, history);
  const rows = tested.map((each) => ({ ...each, row: rowOf(each, doubts.get(each) ?? []) }));
  const model = options.model ?? DEFAULT_SETTINGS.model;
  const { dropped, ...fit } = fitListing(
    listingOf(...new Set(parts.map(({ plugin }) => plugin))),
    listingBudget(model),
  );
  const isPredicted = !context.hostFor(options).mayOmitDescriptions;
  const listing = isPredicted ? { model, ...fit, names_only: dropped.map(({ name }) => name) } : null;
  return {
    format_version: 1,
    skills: rows.flatMap(({ row, part }) =>
      !part ? [] : used && row.kind === 'skill' ? { ...row, uses: used.uses.get(part) } : row,
    ),
    plugins: rows.flatMap(({ row, part }) => (part ? [] : row)),
    listing,
    problems: relocated(suites.problems, context.cwd),
    usage: used?.usage,
    next: nextStep(rows, { problems: suites.problems, listing }, paths, context.store),
  };
}

function partsIn(paths: string[], cases: Case[], suites: Suites, targets: Targets): Required<Omit<Tested, 'last'>>[] {
  const owned = new Set(suites.paths);
  const { plugins, holds } = survey(paths, targets, (folder) => owned.has(folder) || isResultFolder(folder));
  const byFile = new Map<string, Case[]>();
  for (const each of cases)
    for (const { file } of namedParts(each)) byFile.set(file, [...(byFile.get(file) ?? []), each]);
  const parts = [...new Set([...plugins, ...cases.flatMap(({ target }) => target ?? [])])].flatMap((plugin) =>
    [...plugin.skills, ...ownAgents(plugin)].map((part) => ({ plugin, part, cases: byFile.get(part.file) ?? [] })),
  );
  const held = parts.filter(({ part }) => holds(part.file));
  // The path of a suite stands for what it tests.
  return held.length > 0 ? held : parts.filter((each) => each.cases.length > 0);
}

function rowOf({ plugin, part, cases, last }: Tested, doubts: Doubt[]): StatusRow {
  const found = [...(last?.byCase.values() ?? [])];
  const scored = totalled(cases.map((each) => ({ each, action: each.action.kind })));
  const counted = scored.flatMap(({ each }) => last?.byCase.get(each)?.result ?? []);
  const doubt = doubts.find(({ unverified }) => !unverified) ?? doubts[0];
  const isSkill = part && 'dir' in part;
  return {
    name: (part ?? plugin).name,
    kind: isSkill ? 'skill' : part ? 'agent' : 'plugin',
    target: plugin.name,
    path: displayPath((isSkill && part.dir) || (part?.file ?? plugin.root)),
    state: cases.length === 0 ? 'untested' : !last ? 'never-run' : doubt ? 'stale' : 'current',
    reason: doubt?.reason ?? null,
    unverified: doubt?.unverified ?? false,
    cases: cases.length,
    measured: found.length,
    passed: found.filter(({ result }) => result.verdict === 'PASS').length,
    score: mean(known(counted.map(({ arms }) => arms.with.score))),
    ...gainOf(counted),
    model: found[0]?.result.model ?? null,
    run_id: found[0]?.run.run_id ?? null,
    description_tokens: estimatedTokens((isSkill ? listingEntry(plugin, part)?.line : part?.description) ?? ''),
    body_tokens: part ? estimatedTokens(definitionOf(part).body.trim()) : 0,
  };
}

function gainOf(results: CaseResult[]): Pick<StatusRow, 'gain' | `gain_${'interval' | 'verdict' | 'partial'}`> {
  const pairs = results.flatMap((each) => pairOf(each, 'without') ?? []);
  const isUnused = attribute(pairs, null).findings.includes('never-fired');
  const { delta, interval, verdict } = estimateOf(isUnused ? [] : results, 'without', { alpha: 0.05, minDelta: null });
  return {
    gain: delta,
    gain_interval: interval,
    gain_verdict: verdict,
    gain_partial: delta !== null && pairs.length < results.length,
  };
}
