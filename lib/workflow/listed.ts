import { sentListing } from '../claude/sent-listing.ts';
import type { CaseResult } from '../model/case-result.ts';
import { findSkill, type Plugin, type Skill } from '../model/plugin.ts';
import type { Listed } from '../model/routing.ts';
import { claudeOf, type RunContext } from '../run/context.ts';
import type { CaseRun } from '../run/runner.ts';
import { install } from '../run/stage.ts';

type Listing = Record<string, string> | null;

/** Adds to each probe that missed what the model was really told of its skill. One free session serves a whole plugin. */
export async function withListings(results: CaseResult[], runs: CaseRun[], context: RunContext): Promise<CaseResult[]> {
  const listings = new Map<string, Listing>();
  const explained: CaseResult[] = [];
  for (const [index, result] of results.entries()) {
    const run = runs[index];
    const arm = run?.arms[0]?.arm;
    const skill = arm?.plugin && hasMissed(result) && findSkill(arm.plugin, result.subject.name);
    if (!run || !arm?.plugin || !skill) {
      explained.push(result);
      continue;
    }
    const plugins = [arm.plugin, ...arm.others];
    const key = JSON.stringify([run.model, plugins.map(({ root }) => root)]);
    if (!listings.has(key)) listings.set(key, await listingFor(run, plugins, context));
    const listing = listings.get(key);
    explained.push({
      ...result,
      listed: listing ? listedAs(skill, listing[`${arm.plugin.name}:${skill.name}`]) : null,
    });
  }
  return explained;
}

function hasMissed({ action, subject, selection, arms }: CaseResult): boolean {
  const wanted = action === 'probe' && subject.kind === 'skill' && selection[0]?.expect === 'fire';
  return wanted && arms.with.fired < arms.with.measured;
}

function listingFor({ planned, model }: CaseRun, plugins: Plugin[], context: RunContext): Promise<Listing> {
  const folder = context.scratch.newFolder();
  return sentListing(claudeOf(context).command, {
    folder,
    model: model ?? planned.settings.model,
    tools: planned.grants.offered,
    pluginDirs: plugins.map((plugin) => install(context.stagedOf(plugin), folder).pluginDir),
    env: context.env,
    signal: context.signal,
  });
}

function listedAs(skill: Skill, text: string | undefined): Listed {
  if (text === undefined) return { state: skill.hidden ? 'hidden' : 'absent', text: null };
  if (text === '') return { state: 'dropped', text };
  const letters = (words: string): string => words.replace(/&[lg]t;|[<>\s]/g, '');
  return { state: letters(text).includes(letters(skill.description ?? '')) ? 'whole' : 'cut', text };
}
