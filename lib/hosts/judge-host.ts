import { parseModelName } from '../model/model-name.ts';
import type { Account, ConnectContext, Connection, Host } from './host.ts';

/**
 * A host whose judge runs on another. Trials stay with the first. A model named `HOST:MODEL` is the second's, which is
 * connected only once such a model is needed, so a suite without a judge needs no login there.
 */
export function withJudgeOn(judge: Host, host: Host): Host {
  return {
    ...host,
    account: () => joinAccounts(host.account(), judge.account()),
    guessModel(name) {
      const { host: prefix, model } = parseModelName(name);
      return (prefix ? judge : host).guessModel(model);
    },
    modelName(name) {
      const { host: prefix, model } = parseModelName(name);
      return prefix ? `${prefix}:${judge.modelName?.(model) ?? model}` : (host.modelName?.(name) ?? name);
    },
    connect: async (context) => joinConnections(await host.connect(context), judge, context),
  };
}

function joinAccounts(own: Account, judge: Account): Account {
  const secrets = Object.entries(judge.secrets).map(([name, value]) => [`judge-${name}`, value]);
  return {
    ...own,
    judgePayer: judge.payer,
    secrets: { ...own.secrets, ...Object.fromEntries(secrets) },
    privatePaths: [...own.privatePaths, ...judge.privatePaths],
  };
}

function joinConnections(own: Connection, judgeHost: Host, context: ConnectContext): Connection {
  let connecting: Promise<Connection> | undefined;
  let connected: Connection | undefined;
  const judge = async (): Promise<Connection> => {
    connecting ??= judgeHost.connect({ ...context, needsModel: true });
    connected = await connecting;
    return connected;
  };
  const [ownIds, judgeIds] = [new Set<string>(), new Set<string>()];
  return {
    ...own,
    async identify(name) {
      const { host: prefix, model } = parseModelName(name);
      const found = await (prefix ? await judge() : own).identify(model);
      (prefix ? judgeIds : ownIds).add(found.model);
      return found;
    },
    // A search also puts questions to a model of the trials' host, which proposes its edits.
    async ask(question, onRateLimit) {
      const isOwn = ownIds.has(question.model) && !judgeIds.has(question.model);
      return (isOwn ? own : await judge()).ask(question, onRateLimit);
    },
    isOnExtraUsage: () => [own, connected].some((each) => each?.isOnExtraUsage?.()),
    warnings: (cases) => [...own.warnings(cases), ...(connected?.warnings([]) ?? [])],
    async close() {
      // If connecting failed, whoever needed the judge has been told.
      const other = await connecting?.catch(() => undefined);
      await Promise.all([own.close(), other?.close()]);
    },
  };
}
