import { sentListing } from '../hosts/claude/sent-listing.ts';
import type { CaseResult } from '../model/case-result.ts';
import { findSkill, type Plugin, type Skill } from '../model/plugin.ts';
import type { Listed } from '../model/routing.ts';
import { claudeOf, type RunContext } from './lab.ts';
import { loadOrder } from '../hosts/claude/probe.ts';
import type { CaseRun } from './scheduler.ts';
import { install } from '../workspace/stage.ts';
import { listingEntry } from '../target/listing.ts';
import { definitionOf } from '../target/plugin.ts';
import { yamlCuts } from '../target/rules/description.ts';
import { unseenFrontmatter } from '../target/rules/frontmatter.ts';
import type { Source } from '../target/rules/source.ts';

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
    const plugins = loadOrder('probe', arm.plugin, arm.others);
    const key = JSON.stringify([run.model, plugins.map(({ root }) => root)]);
    if (!listings.has(key)) listings.set(key, await listingFor(run, plugins, context));
    const listing = listings.get(key);
    explained.push({
      ...result,
      listed: listing ? listedAs(arm.plugin, skill, listing) : null,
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

function listedAs(plugin: Plugin, skill: Skill, listing: Record<string, string>): Listed {
  const text = listing[`${plugin.name}:${skill.name}`];
  if (text === undefined) return { state: skill.hidden ? 'hidden' : 'absent', text: null };
  if (text === '') return { state: 'dropped', text };
  return { state: isCut(plugin, skill) ? 'cut' : 'whole', text };
}

/** At the limit of one entry, or already as the frontmatter is read. */
function isCut(plugin: Plugin, skill: Skill): boolean {
  const source: Source = { ...definitionOf(skill), file: skill.file, role: 'skill', owner: plugin };
  const lostInYaml = ['description', 'when_to_use'].some((key) => yamlCuts(source, key).length > 0);
  return (
    lostInYaml || unseenFrontmatter(source)?.code === 'FRONTMATTER_CUT' || Boolean(listingEntry(plugin, skill)?.cut)
  );
}
