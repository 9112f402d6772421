import type { Connection } from '../hosts/host.ts';
import { isProbe } from '../model/actions.ts';
import { type Isolation, pluginsOf } from '../model/experiment.ts';
import type { MeasuredCase } from '../model/measurement.ts';
import { findSkill, type Plugin, type Skill } from '../model/plugin.ts';
import type { Listing } from '../model/routing.ts';
import { anyFired } from '../model/trial.ts';
import { listingEntry } from '../target/listing.ts';
import { definitionOf } from '../target/plugin.ts';
import { yamlCuts } from '../validate/rules/description.ts';
import { unseenFrontmatter } from '../validate/rules/frontmatter.ts';
import type { DefinitionFile } from '../validate/rules/source.ts';

/** Gives a function that finds what the model was really told of a missed probe's skill. One free session serves a plugin. */
export function listingFinder(
  connection: Connection,
  isolation: Isolation,
): (measured: MeasuredCase) => Promise<Listing | null | undefined> {
  const sent = new Map<string, Record<string, string> | null>();
  return async ({ planned, model, arms: [first] }) => {
    const { action, subject, target } = planned.case;
    const wanted = isProbe(action.kind) && subject.kind === 'skill' && planned.selection[0]?.expect === 'fire';
    const missed = first?.trials.some(
      ({ trial, failure }) => trial && !failure && !anyFired(trial.skills, [subject.name], true),
    );
    const skill = wanted && missed && target && first?.arm.plugin === target && findSkill(target, subject.name);
    if (!skill || !first || !model) return undefined;
    const key = JSON.stringify([model, pluginsOf(first.arm).map(({ root }) => root)]);
    if (!sent.has(key)) sent.set(key, await connection.listing({ planned, arm: first.arm, model, isolation }));
    const listing = sent.get(key);
    return listing ? listedAs(target, skill, listing) : null;
  };
}

function listedAs(plugin: Plugin, skill: Skill, listing: Record<string, string>): Listing {
  const text = listing[`${plugin.name}:${skill.name}`];
  if (text === undefined) return { state: skill.hidden ? 'hidden' : 'absent', text: null };
  if (text === '') return { state: 'dropped', text };
  return { state: isCut(plugin, skill) ? 'cut' : 'whole', text };
}

/** At the limit of one entry, or already as the frontmatter is read. */
function isCut(plugin: Plugin, skill: Skill): boolean {
  const source: DefinitionFile = { ...definitionOf(skill), file: skill.file, role: 'skill', owner: plugin };
  const lostInYaml = ['description', 'when_to_use'].some((key) => yamlCuts(source, key).length > 0);
  return (
    lostInYaml || unseenFrontmatter(source)?.code === 'FRONTMATTER_CUT' || Boolean(listingEntry(plugin, skill)?.cut)
  );
}
