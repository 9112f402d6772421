import { HOST_IDS, type HostId, hostIdOf } from './host.ts';
import type { RunOptions } from './options.ts';

export interface ModelName {
  /** Absent where the name gives none. */
  host?: HostId;
  /** Empty in `codex:`, which leaves the choice of the model to the cases. */
  model: string;
}

/** Reads `MODEL` or `HOST:MODEL`. Bedrock's ids and ARNs hold colons too, so only a host's name is a prefix. */
export function parseModelName(name: string): ModelName {
  const host = HOST_IDS.find((id) => name.toLowerCase().startsWith(`${id}:`));
  return host ? { host, model: name.slice(host.length + 1).trim() } : { model: name };
}

/** The one that `--judge-model` names, or else that of the trials. */
export function judgeHostOf(options: Pick<RunOptions, 'host' | 'judgeModel'>): HostId {
  return parseModelName(options.judgeModel ?? '').host ?? hostIdOf(options);
}

/** A case's judge under the flags. Its name has a prefix only where it runs on another host than the trials. */
export function judgeModelOf(options: Pick<RunOptions, 'host' | 'judgeModel'>, usual: string): string {
  const [host, model] = [judgeHostOf(options), parseModelName(options.judgeModel ?? '').model || usual];
  return host === hostIdOf(options) ? model : `${host}:${model}`;
}

/** What turns the options of one model's run into those of the whole run on several. */
export function groupOptions(
  { models, judge_host }: { models: { name: string; host: HostId }[]; judge_host: HostId },
  own: { options: { judgeModel?: string }; project_file?: { overridden: string[] } },
): { models: string[]; judgeModel?: string; host?: HostId; model: undefined } {
  const usual = hostIdOf({});
  const names = models.map(({ name, host }) =>
    host === usual || parseModelName(name).host ? name : `${host}:${name}`,
  );
  const judge = parseModelName(own.options.judgeModel ?? '').model;
  const usualJudge = models.some(({ host }) => host === usual) ? usual : models[0]?.host;
  const judgeModel = judge || judge_host !== usualJudge ? `${judge_host}:${judge}` : undefined;
  // The names are written for the usual host, which a project file may have changed.
  const host = own.project_file?.overridden.includes('host') ? usual : undefined;
  return { models: names, judgeModel, host, model: undefined };
}
