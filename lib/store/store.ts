import { randomBytes } from 'node:crypto';
import { appendFileSync, existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { hostname } from 'node:os';
import { basename, dirname, join } from 'node:path';
import type * as z from 'zod';
import { type Manifest, manifestSchema, type Progress, progressSchema } from '../model/manifest.ts';
import { type GroupRecord, groupRecordSchema } from '../model/model-group.ts';
import { messageOf, refuse } from '../model/problem.ts';
import { type Scorecard, scorecardSchema } from '../model/scorecard.ts';
import { isRecord } from '../system/documents.ts';
import { isReadable, listFolder, tryReadJson, writeAtomic, writeJson } from '../system/files.ts';
import { isAlive } from '../system/orphans.ts';
import { absolute, ancestors, isDirectory, isFile, isWithin, realPath } from '../system/paths.ts';
import { redactedReversibly, restored } from '../system/redaction.ts';
import { readProjectFile } from '../target/project-file.ts';
import { projectRoot } from '../target/project-root.ts';
import { Pool } from './pool.ts';

export const HTML_REPORT = 'report.html';
/** The cases on which a search set its winner beside the current version. */
export const COMPARED_CASES = 'compared.json';
export const GROUP_RECORD = 'models.json';
const TRIAL_LIST = 'trials.txt';
export const DEFAULT_STORE = '.skill-lab';
/** How often a process at work says that it still is. */
export const HEARTBEAT_MS = 10_000;
/** After this long in silence it is taken for dead: its number may have gone to another process, or its machine away. */
const SILENCE_MS = 60_000;
/** What we write in a run's folder. A labels file holds the user's own verdicts, so it is not among these. */
const RUN_ENTRY =
  /^((manifest|scorecard|models|compared|(tune|improve|trim)(-state)?)\.json|report\.html|trials\.txt|sittings|evaluations|mock-recordings|\.gitignore|\.[\w-]+\.partial)$/;
const OWN_ENTRIES = ['.gitignore', 'runs', 'audits', 'pool', 'pruning.json'];

export function isAtWork({ pid, host, updated_at }: Pick<Progress, 'pid' | 'host' | 'updated_at'>): boolean {
  if (Date.now() - Date.parse(updated_at) > SILENCE_MS) return false;
  // In a container, this process may have the number of the one that was killed.
  return host !== hostname() || (pid === process.pid ? Date.parse(updated_at) >= performance.timeOrigin : isAlive(pid));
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

  /** Gives what it wrote. Reports are made from that, since their escapes and line breaks could disguise a secret. */
  write<T>(name: string, value: T): T {
    return writeJson(this.path(name), value);
  }

  /** For what a later command must have exactly, such as an edit. */
  keep(name: string, value: unknown): void {
    writeAtomic(this.path(name), Buffer.from(`${JSON.stringify(redactedReversibly(value), null, 2)}\n`));
  }

  /** With the secrets that this command knows put back. */
  kept(name: string): unknown {
    return restored(tryReadJson(this.path(name)));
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

  /** Whether it joins the runs of several models. It then has no manifest or scorecard of its own. */
  isGroup(): boolean {
    return groupRecordSchema.safeParse(tryReadJson(this.path(GROUP_RECORD))).success;
  }

  group(): GroupRecord {
    return this.#read(GROUP_RECORD, groupRecordSchema);
  }

  members(): RunFolder[] {
    return this.group().models.map(({ run_id }) => this.store().findRun(run_id));
  }

  /** The run on several models that this is a part of, or else itself. */
  whole(): RunFolder {
    const id = this.tryManifest()?.group;
    const group = id === undefined ? this : new RunFolder(join(dirname(this.dir), id));
    return group.isGroup() ? group : this;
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

  notedTrials(): string[] {
    const file = this.path(TRIAL_LIST);
    return isFile(file) ? readFileSync(file, 'utf8').split('\n').filter(Boolean) : [];
  }

  /** A name that begins with a time does not show that. Other tools name their runs in the same way. */
  isOurs(): boolean {
    if (!/^\d{8}T\d{6}Z-/.test(this.id)) return false;
    const hasOurFields = (name: string): boolean => {
      const stored = tryReadJson(this.path(name));
      if (!isRecord(stored)) return false;
      return isLater(stored) ? stored.run_id === this.id : stored.format_version === 1 && 'scripted' in stored;
    };
    return this.progress() !== null || ['manifest.json', 'scorecard.json'].some(hasOurFields);
  }

  /** The files and folders in it that we wrote. The manifest is last, so that a removal which is cut short can go on. */
  ownEntries(): string[] {
    const names = listFolder(this.dir).flatMap(({ name }) => (RUN_ENTRY.test(name) ? name : []));
    const isLast = (name: string): number => Number(name === 'manifest.json');
    return names.sort((a, b) => isLast(a) - isLast(b)).map((name) => this.path(name));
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
      if (this.isGroup()) {
        const ids = this.group().models.map(({ run_id }) => run_id);
        refuse('RUN_GROUP', null, `${this.id} ran on several models.`, `Name the run of one: ${ids.join(' or ')}.`);
      }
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

/** The store of the project that holds a folder: the one that its file names, the nearest that has been used, or else the one at the project's root. */
export function defaultStore(folder = '.'): string {
  const named = readProjectFile(folder)?.options.store;
  if (named) return realPath(named);
  const root = projectRoot(folder);
  const used = ancestors(realPath(folder))
    .filter((each) => isWithin(root, each))
    .find((each) => isDirectory(join(each, DEFAULT_STORE, 'runs')));
  return realPath(join(used ?? root, DEFAULT_STORE));
}

/** A `.skill-lab` folder. Nothing is created until a run is. */
export class Store {
  readonly root: string;
  readonly pool: Pool;

  constructor(root: string = defaultStore()) {
    this.root = realPath(root);
    this.pool = new Pool(join(this.root, 'pool'));
  }

  /** Makes the folder of a new run. Its id sorts by time, and ends at random, since runs of several stores may be merged. */
  createRun(workflow: string, name: string, shelf: 'runs' | 'audits' = 'runs'): RunFolder {
    const stamp = new Date().toISOString().replace(/[-:]|\.\d+/g, '');
    const base = `${stamp}-${workflow}-${name.replace(/[^\p{L}\p{N}_-]+/gu, '-').slice(0, 48)}`;
    try {
      mkdirSync(join(this.root, shelf), { recursive: true });
      const shared = this.#holdsOthersFiles();
      ignoreInGit(shared ? this.pool.root : this.root);
      for (;;) {
        const dir = join(this.root, shelf, `${base}-${randomBytes(3).toString('hex')}`);
        if (!claim(() => mkdirSync(dir))) continue;
        if (shared) ignoreInGit(dir);
        return new RunFolder(dir);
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
      .filter((entry) => entry.isDirectory())
      .map((entry) => new RunFolder(join(this.root, 'runs', entry.name)))
      .filter((run) => run.isOurs())
      .sort((a, b) => ((stamp(a) === stamp(b) ? started(a) < started(b) : stamp(a) < stamp(b)) ? 1 : -1));
  }

  /** Stands while a prune is at work. */
  get pruningFile(): string {
    return join(this.root, 'pruning.json');
  }

  /** Undefined where there is no such file, or it is not ours. */
  pruner(): Pick<Progress, 'pid' | 'host' | 'updated_at'> | undefined {
    return progressSchema.pick({ pid: true, host: true, updated_at: true }).safeParse(tryReadJson(this.pruningFile))
      .data;
  }

  isBeingPruned(): boolean {
    const pruner = this.pruner();
    return pruner !== undefined && isAtWork(pruner);
  }

  /** Then git must be told to ignore our folders one by one. */
  #holdsOthersFiles(): boolean {
    if (listFolder(this.root).some(({ name }) => !OWN_ENTRIES.includes(name))) return true;
    const isNew = !existsSync(join(this.root, '.gitignore'));
    return isNew && listFolder(join(this.root, 'runs')).length > this.runs().length;
  }

  /** Finds a run by its id, its folder, its scorecard, `latest` or `previous`. Another store stands for its latest run. */
  findRun(reference: string): RunFolder {
    const age = ['latest', 'previous'].indexOf(reference);
    const stores = age !== -1 ? [] : [reference, join(reference, DEFAULT_STORE)];
    const other = stores.find((each) => isDirectory(join(each, 'runs')));
    if (other) return new Store(other).findRun('latest');
    const path = basename(reference) === 'scorecard.json' ? dirname(reference) : reference;
    const isRun = (dir: string): boolean => isFile(join(dir, 'manifest.json')) || isFile(join(dir, 'scorecard.json'));
    const dir = [join(this.root, 'runs', path), absolute(path)].find(
      (each) => isDirectory(each) && (isRun(each) || new RunFolder(each).isGroup()),
    );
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

function ignoreInGit(folder: string): void {
  const file = join(folder, '.gitignore');
  if (!existsSync(file)) writeAtomic(file, '*\n');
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
