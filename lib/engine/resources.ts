import { setMaxListeners } from 'node:events';
import type { Account, ConnectContext, Connection, Host } from '../hosts/host.ts';
import type { Case } from '../model/case.ts';
import type { Isolation } from '../model/experiment.ts';
import type { Plugin } from '../model/plugin.ts';
import type { Pool } from '../store/pool.ts';
import { cached } from '../system/cached.ts';
import { globalIgnoreFile } from '../system/git-ignore.ts';
import { hideSecrets } from '../system/redactor.ts';
import { removeAbandoned, Scratch } from '../workspace/scratch.ts';
import { install, type Staged, stage } from '../workspace/stage.ts';
import { inputStager } from '../workspace/stage-inputs.ts';
import { watchOver } from '../workspace/watchdog.ts';

export interface ResourceSetup extends Pick<ConnectContext, 'needsModel' | 'callerEnv' | 'signal'> {
  host: Host;
  pool: Pool;
  isolation: Isolation;
}

/** What a lab holds on this machine, and must give back: temporary files, copies of its inputs, and the host. */
export interface LabResources extends AsyncDisposable, Pick<ConnectContext, 'callerEnv' | 'install' | 'signal'> {
  connection: Connection;
  account: Account;
  scratch: Scratch;
  /** A target is copied once, so that a later edit cannot change what is tested. So are a case's inputs. */
  staged(plugin: Plugin): Staged;
  stageInputs(testCase: Case): Case;
  /** The copy of a target's file that stays out of the pool. */
  unstored(hash: string): string | undefined;
}

export async function openResources(setup: ResourceSetup): Promise<LabResources> {
  const { host, pool, isolation, needsModel, ...caller } = setup;
  removeAbandoned();
  const scratch = new Scratch();
  const watchdog = watchOver(scratch, caller.callerEnv);
  const closing = new AbortController();
  const account = host.account();
  hideSecrets(account.secrets);
  const { newFolder } = scratch;
  const copies = new Map<Plugin, Staged>();
  const unstored = (hash: string): string | undefined =>
    [...copies.values()].find((copy) => copy.unstored.has(hash))?.unstored.get(hash);
  const staging = {
    newFolder,
    pool,
    hidden: isolation.suitePaths,
    ignoreFile: globalIgnoreFile(caller.callerEnv),
    wasUnstored: (hash: string) => unstored(hash) !== undefined,
  };
  const staged = (plugin: Plugin): Staged => cached(copies, plugin, () => stage(plugin, staging));
  const signal = AbortSignal.any([caller.signal, closing.signal]);
  // Every process in flight listens for the interruption.
  setMaxListeners(0, signal);
  const shared = {
    callerEnv: watchdog.env,
    signal,
    install: (plugin: Plugin, folder: string) => install(staged(plugin), folder, isolation.sandbox),
  };
  const release = async (): Promise<void> => {
    scratch[Symbol.dispose]();
    await watchdog.dismiss();
  };
  const connection = await host.connect({ ...shared, needsModel, newFolder }).catch(async (error) => {
    await release();
    throw error;
  });
  return {
    ...shared,
    connection,
    account,
    scratch,
    staged,
    stageInputs: inputStager(newFolder),
    unstored,
    async [Symbol.asyncDispose]() {
      // After an error, trials may still be in flight.
      closing.abort();
      await connection.close().finally(release);
    },
  };
}
