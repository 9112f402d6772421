import { type HostId, hostIdOf, unlessUsual } from '../../model/host.ts';
import { parseModelName } from '../../model/model-name.ts';
import type { RunOptions } from '../../model/options.ts';
import { type Problem, problem, refuse } from '../../model/problem.ts';
import { overriding } from '../../model/request.ts';
import type { RunFolder } from '../../store/store.ts';

/** One of the models of `--models`, with the options of the ordinary run that measures it. */
export interface Entry {
  name: string;
  options: RunOptions;
  resume?: RunFolder;
}

/** Every model gets the same judge: on `--host`, unless `--judge-model` names another host or no model runs there. */
export function entriesOf(options: RunOptions): Entry[] {
  refuseSingleModelFlags(options);
  const usual = hostIdOf(options);
  const named = (options.models ?? []).map((name) => ({ name, host: usual, ...parseModelName(name) }));
  const hosts = named.map(({ host }) => host);
  const judge = parseModelName(options.judgeModel ?? '');
  const judgeHost = judge.host ?? (hosts.includes(usual) ? usual : (hosts[0] ?? usual));
  const judgeFor = (host: HostId): string | undefined =>
    host === judgeHost ? judge.model || undefined : `${judgeHost}:${judge.model}`;
  return named.map(({ name, host, model }) => ({
    name,
    options: {
      ...options,
      host: unlessUsual(host),
      model: model || undefined,
      judgeModel: judgeFor(host),
      projectFile: overriding(options.projectFile, ['host', 'judgeModel']),
    },
  }));
}

function refuseSingleModelFlags({ model, shard, outputDir }: RunOptions): void {
  if (model !== undefined)
    refuse('USAGE', null, '--model and --models cannot both be given.', 'Name every model in --models.');
  if (shard) refuse('USAGE', null, '--shard does not work with --models.', 'Give each job of the matrix one --model.');
  if (outputDir) {
    const message = '--output-dir does not work with --models: aggregate-result.json has room for one model.';
    const fix = 'Leave it out. Afterwards, `--model NAME --output-dir DIR` writes that file from the stored trials.';
    refuse('USAGE', null, message, fix);
  }
}

/** Leaves out each entry that is the same model as an earlier one, which would be paid for twice. `ids` are their full ids. */
export function withoutRepeats(
  entries: Entry[],
  ids: (string | undefined)[],
): { entries: Entry[]; warnings: Problem[] } {
  const keys = entries.map(({ name, options }, index) => `${hostIdOf(options)} ${ids[index] ?? name}`);
  const warnings = entries.flatMap(({ name }, index) => {
    const first = keys.indexOf(keys[index] ?? '');
    if (first === index) return [];
    const message = `${entries[first]?.name} and ${name} are the same model, ${ids[index] ?? name}, so it runs once.`;
    return [problem('MODEL_REPEATED', null, message, '')];
  });
  const kept = entries.filter((_, index) => keys.indexOf(keys[index] ?? '') === index);
  const models = kept.map(({ name }) => name);
  return { entries: kept.map((entry) => ({ ...entry, options: { ...entry.options, models } })), warnings };
}
