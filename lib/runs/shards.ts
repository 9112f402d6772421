import type { Manifest } from '../model/manifest.ts';
import { type Problem, problem } from '../model/problem.ts';
import { fromRunOptions, optionsWhere } from '../model/request.ts';
import type { Scorecard } from '../model/scorecard.ts';
import type { RunFolder } from '../store/store.ts';
import { hashValue } from '../system/hash.ts';
import { displayPath } from '../system/paths.ts';

export interface Shard {
  run: RunFolder;
  card: Scorecard;
  manifest: Manifest;
}

const nameOf = ({ run }: Pick<Shard, 'run'>): string => displayPath(run.dir);

/** Each shard that is missing or doubled among these runs. */
export function coverageProblems(shards: Pick<Shard, 'run' | 'card'>[]): Problem[] {
  const count = shards[0]?.card.shard?.count ?? 0;
  const indexes = Array.from({ length: count }, (_, index) => index + 1);
  const given = (index: number): string[] => shards.filter(({ card }) => card.shard?.index === index).map(nameOf);
  const missing = indexes.filter((index) => given(index).length === 0).map((index) => `${index}/${count}`);
  const absent = missing.length > 1 ? `Shards ${missing.join(', ')} are missing.` : `Shard ${missing[0]} is missing.`;
  const doubled = indexes.flatMap((index) => {
    const message = `Shard ${index}/${count} is given more than once: ${given(index).join(' and ')}.`;
    return given(index).length > 1 ? problem('SHARD_DOUBLED', null, message, 'Give one run for each shard.') : [];
  });
  const lacking = problem('SHARD_MISSING', null, absent, `Give the runs of all ${count} shards.`);
  return missing.length > 0 ? [lacking, ...doubled] : doubled;
}

/** Why these runs do not add up to one. */
export function mergeProblems(shards: Shard[]): Problem[] {
  const whole = shards.filter(({ card }) => !card.shard);
  if (whole.length > 0) {
    const fix = 'Only runs made with --shard are merged. To set two runs side by side, use `skill-lab compare`.';
    return whole.map(({ run }) => problem('SHARD_MISMATCH', { file: run.dir }, 'This run is not a shard.', fix));
  }
  const mismatches = mismatchesIn(shards);
  return mismatches.length > 0 ? mismatches : coverageProblems(shards);
}

/** What must be the same in every shard that says anything of it. */
function traitsOf({ card, manifest }: Shard): [string, unknown][] {
  const { models, targets } = card.provenance;
  const { options } = fromRunOptions('evaluate', manifest.options);
  return [
    ['the number of shards', card.shard?.count],
    ['whether the model was scripted', card.scripted],
    ['the suite', [manifest.eval_suite_hash, manifest.case_ids]],
    ...Object.entries(models).map(([alias, id]): [string, unknown] => [`the model behind "${alias}"`, id]),
    ...targets.map(({ name, arm }): [string, unknown] => [
      `the files of ${name}${arm === 'old' ? "'s old version" : ''}`,
      targets.filter((each) => each.name === name && each.arm === arm).map(({ snapshot }) => snapshot),
    ]),
    ['their flags', optionsWhere(options, ({ local, path }) => !local && !path)],
  ];
}

function mismatchesIn(shards: Shard[]): Problem[] {
  const seen = new Map<string, { shard: Shard; value: string }>();
  const problems = new Map<string, Problem>();
  for (const shard of shards) {
    for (const [trait, each] of traitsOf(shard)) {
      const first = seen.get(trait) ?? { shard, value: hashValue(each) };
      seen.set(trait, first);
      if (first.value === hashValue(each) || problems.has(trait)) continue;
      const message = `${nameOf(first.shard)} and ${nameOf(shard)} differ in ${trait}.`;
      const fix = 'Run every shard from the same revision, with the same flags.';
      problems.set(trait, problem('SHARD_MISMATCH', null, message, fix));
    }
  }
  return [...problems.values()];
}
