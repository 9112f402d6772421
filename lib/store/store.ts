import { appendFileSync, existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { hostname } from 'node:os';
import { basename, dirname, join, resolve } from 'node:path';
import type * as z from 'zod';
import { type Manifest, manifestSchema, type Progress, progressSchema } from '../model/manifest.ts';
import { messageOf, refuse } from '../model/problem.ts';
import { type Scorecard, scorecardSchema } from '../model/scorecard.ts';
import { isRecord } from '../system/documents.ts';
import { isReadable, listFolder, tryReadJson, writeAtomic, writeJson } from '../system/files.ts';
import { isAlive } from '../system/orphans.ts';
import { isDirectory, isFile, realPath } from '../system/paths.ts';
import { Pool } from './pool.ts';

export const HTML_REPORT = 'report.html';
const TRIAL_LIST = 'trials.txt';
export const DEFAULT_STORE = '.skill-lab';
/** How often a process at work says that it still is. */
export const HEARTBEAT_MS = 10_000;
/** After this long in silence it is taken for dead: its number may have gone to another process, or its machine away. */
const SILENCE_MS = 60_000;
const OWN_ENTRIES = ['.gitignore', 'runs', 'audits', 'pool', 'pruning.json'];

export function isAtWork({ pid, host, updated_at }: Pick<Progress, 'pid' | 'host' | 'updated_at'>): boolean {
  if (Date.now() - Date.parse(updated_at) > SILENCE_MS) return false;
  // In a container, this process may have the number of the one that was killed.
  return host !== hostname() || (pid !== process.pid && isAlive(pid));
}

/** Whether a folder is a store and nothing else, under whatever name. */
export function isStore(folder: string): boolean {
  return (
    isDirectory(join(folder, 'runs')) &&
    isDirectory(join(folder, 'pool', 'objects')) &&
    isReadable(folder) &&
    listFolder(folder).every(({ name }) => OWN_ENTRIES.includes(name))
  );
}

/** One run's folder under `runs/`. */
export class RunFolder {
  readonly id: string;
  readonly dir: string;

  constructor(dir: string) {
    this.id = basename(dir);
    this.dir = dir;
  }

  store(): Store {
    return new Store(dirname(dirname(this.dir)));
  }

  /** The pool that its trials are in. */
  pool(): Pool {
    return this.store().pool;
  }

  path(...names: string[]): string {
    return join(this.dir, ...names);
  }

  write(name: string, value: unknown): void {
    writeJson(this.path(name), value);
  }

  manifest(): Manifest {
    return this.#read('manifest.json', manifestSchema);
  }

  tryManifest(): Manifest | null {
    return manifestSchema.safeParse(tryReadJson(this.path('manifest.json'))).data ?? null;
  }

  scorecard(): Scorecard {
    return this.#read('scorecard.json', scorecardSchema);
  }

  /** Null for a run that has not finished, or whose scorecard cannot be read. */
  tryScorecard(): Scorecard | null {
    return scorecardSchema.safeParse(tryReadJson(this.path('scorecard.json'))).data ?? null;
  }

  /** How often a process has taken it up: once, and again with each `--resume`. */
  leases(): number {
    return Math.max(0, ...listFolder(this.path('sittings')).map(({ name }) => Number.parseInt(name, 10) || 0));
  }

  /** That of the last lease which can be read. */
  progress(): Progress | null {
    for (let number = this.leases(); number > 0; number--) {
      const { data } = progressSchema.safeParse(tryReadJson(this.path('sittings', `${number}.json`)));
      if (data) return data;
    }
    return null;
  }

  /** Adds to the list of trials that the run made or took from the pool. Some, such as a search's, are in no scorecard. */
  noteTrial(id: string): void {
    appendFileSync(this.path(TRIAL_LIST), `${id}\n`);
  }

  /** Null for a run that kept no such list. */
  notedTrials(): string[] | null {
    const file = this.path(TRIAL_LIST);
    return isFile(file) ? readFileSync(file, 'utf8').split('\n').filter(Boolean) : null;
  }

  isFromLaterRelease(): boolean {
    return isLater(tryReadJson(this.path('manifest.json')));
  }

  isLive(): boolean {
    const progress = this.progress();
    return progress !== null && !progress.finished && isAtWork(progress);
  }

  refuseLive(): never {
    const fix = `Follow it with \`skill-lab runs --follow ${this.id}\`. One that was killed on another machine can be resumed after a minute.`;
    return refuse('RUN_LIVE', { file: this.dir }, 'This run is still going on.', fix);
  }

  /** Of two processes that claim the same lease, only one gets it. */
  claimLease(number: number, progress: Progress): boolean {
    mkdirSync(this.path('sittings'), { recursive: true });
    return claim(() =>
      writeFileSync(this.path('sittings', `${number}.json`), JSON.stringify(progress), { flag: 'wx' }),
    );
  }

  writeLease(number: number, progress: Progress): void {
    this.write(join('sittings', `${number}.json`), progress);
  }

  #read<T>(name: string, schema: z.ZodType<T>): T {
    const file = this.path(name);
    if (!isFile(file)) {
      if (this.isLive()) this.refuseLive();
      refuse(
        'RUN_UNFINISHED',
        { file },
        `The run has no ${name}.`,
        `Finish it with \`skill-lab evaluate --resume ${this.id}\`.`,
      );
    }
    const value = tryReadJson(file);
    if (isLater(value)) {
      refuse('STORE_NEWER', { file }, 'A later release of Skill Lab wrote this file.', 'Update Skill Lab.');
    }
    return (
      schema.safeParse(value).data ??
      refuse('STORE_DAMAGED', { file }, 'This file is damaged, or another tool wrote it.', 'Evaluate again.')
    );
  }
}

/** A `.skill-lab` folder. Nothing is created until a run is. */
export class Store {
  readonly root: string;
  readonly pool: Pool;

  constructor(root: string = DEFAULT_STORE) {
    this.root = realPath(root);
    this.pool = new Pool(join(this.root, 'pool'));
  }

  /** Makes the folder of a new run. Its id sorts by time, and no other run can get the same. */
  createRun(workflow: string, name: string, shelf: 'runs' | 'audits' = 'runs'): RunFolder {
    const stamp = new Date().toISOString().replace(/[-:]|\.\d+/g, '');
    const base = `${stamp}-${workflow}-${name.replace(/[^\p{L}\p{N}_-]+/gu, '-').slice(0, 48)}`;
    try {
      mkdirSync(join(this.root, shelf), { recursive: true });
      this.#ignoreInGit(shelf);
      for (let serial = 1; ; serial++) {
        const dir = join(this.root, shelf, serial === 1 ? base : `${base}-${serial}`);
        if (claim(() => mkdirSync(dir))) return new RunFolder(dir);
      }
    } catch (error) {
      return refuse(
        'STORE_UNWRITABLE',
        { file: this.root },
        `The store cannot be written: ${messageOf(error)}.`,
        'Name another with --store DIR.',
      );
    }
  }

  /** Newest first. */
  runs(): RunFolder[] {
    const stamp = ({ id }: RunFolder): string => id.slice(0, 16);
    const started = (run: RunFolder): string => run.tryManifest()?.started_at ?? '';
    return listFolder(join(this.root, 'runs'))
      .filter((entry) => entry.isDirectory() && /^\d{8}T\d{6}Z-/.test(entry.name))
      .map((entry) => new RunFolder(join(this.root, 'runs', entry.name)))
      .sort((a, b) => ((stamp(a) === stamp(b) ? started(a) < started(b) : stamp(a) < stamp(b)) ? 1 : -1));
  }

  /** Stands while a prune is at work. */
  get pruningFile(): string {
    return join(this.root, 'pruning.json');
  }

  isBeingPruned(): boolean {
    const { data } = progressSchema
      .pick({ pid: true, host: true, updated_at: true })
      .safeParse(tryReadJson(this.pruningFile));
    return data !== undefined && isAtWork(data);
  }

  /** In a folder that holds the user's own files too, only ours are ignored. */
  #ignoreInGit(shelf: string): void {
    const alone = listFolder(this.root).every(({ name }) => OWN_ENTRIES.includes(name));
    for (const folder of alone ? ['.'] : [shelf, 'pool']) {
      const file = join(this.root, folder, '.gitignore');
      if (!existsSync(file)) writeAtomic(file, '*\n');
    }
  }

  /** Finds a run by its id, its folder, its scorecard, `latest` or `previous`. Another store stands for its latest run. */
  findRun(reference: string): RunFolder {
    const age = ['latest', 'previous'].indexOf(reference);
    const stores = age !== -1 ? [] : [reference, join(reference, DEFAULT_STORE)];
    const other = stores.find((each) => isDirectory(join(each, 'runs')));
    if (other) return new Store(other).findRun('latest');
    const path = basename(reference) === 'scorecard.json' ? dirname(reference) : reference;
    const isRun = (dir: string): boolean => isFile(join(dir, 'manifest.json')) || isFile(join(dir, 'scorecard.json'));
    const dir = [join(this.root, 'runs', path), resolve(path)].find((each) => isDirectory(each) && isRun(each));
    const run = dir
      ? new RunFolder(realPath(dir))
      : age !== -1
        ? this.runs().filter((each) => isRun(each.dir))[age]
        : undefined;
    const message = reference === 'latest' ? 'There is no run here yet.' : `There is no run "${reference}".`;
    return (
      run ??
      refuse(
        'RUN_MISSING',
        { file: this.root },
        message,
        'List them with `skill-lab runs`, or name the store with --store DIR.',
      )
    );
  }
}

function isLater(stored: unknown): boolean {
  return isRecord(stored) && Number(stored.format_version) > 1;
}

function claim(create: () => void): boolean {
  try {
    create();
    return true;
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code === 'EEXIST') return false;
    throw error;
  }
}
