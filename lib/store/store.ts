import { existsSync, mkdirSync, writeFileSync } from 'node:fs';
import { basename, dirname, join, resolve } from 'node:path';
import type * as z from 'zod';
import { type Manifest, manifestSchema, type Progress, progressSchema } from '../model/manifest.ts';
import { messageOf, refuse } from '../model/problem.ts';
import { type Scorecard, scorecardSchema } from '../model/scorecard.ts';
import { isRecord } from '../system/documents.ts';
import { listFolder, tryReadJson, writeJson } from '../system/files.ts';
import { isDirectory, isFile, realPath } from '../system/paths.ts';
import { Pool } from './pool.ts';

export const DEFAULT_STORE = '.skill-lab';

/** One run's folder under `runs/`. */
export class RunFolder {
  readonly id: string;
  readonly dir: string;

  constructor(dir: string) {
    this.id = basename(dir);
    this.dir = dir;
  }

  /** The pool that its trials are in. */
  pool(): Pool {
    return new Pool(join(dirname(dirname(this.dir)), 'pool'));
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

  scorecard(): Scorecard {
    return this.#read('scorecard.json', scorecardSchema);
  }

  /** Null for a run that has not finished, or whose scorecard cannot be read. */
  tryScorecard(): Scorecard | null {
    return scorecardSchema.safeParse(tryReadJson(this.path('scorecard.json'))).data ?? null;
  }

  progress(): Progress | null {
    return progressSchema.safeParse(tryReadJson(this.path('progress.json'))).data ?? null;
  }

  #read<T>(name: string, schema: z.ZodType<T>): T {
    const file = this.path(name);
    if (!isFile(file)) {
      refuse(
        'RUN_UNFINISHED',
        { file },
        `The run has no ${name}.`,
        `Finish it with \`skill-lab evaluate --resume ${this.id}\`.`,
      );
    }
    const value = tryReadJson(file);
    if (isRecord(value) && Number(value.format_version) > 1) {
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
  createRun(workflow: string, name: string): RunFolder {
    const stamp = new Date().toISOString().replace(/[-:]|\.\d+/g, '');
    const base = `${stamp}-${workflow}-${name.replace(/[^\p{L}\p{N}_-]+/gu, '-').slice(0, 48)}`;
    try {
      mkdirSync(join(this.root, 'runs'), { recursive: true });
      if (!existsSync(join(this.root, '.gitignore'))) writeFileSync(join(this.root, '.gitignore'), '*\n');
      for (let serial = 1; ; serial++) {
        const dir = join(this.root, 'runs', serial === 1 ? base : `${base}-${serial}`);
        if (claim(dir)) return new RunFolder(dir);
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
    const started = (run: RunFolder): string => {
      const manifest = tryReadJson(run.path('manifest.json'));
      return `${run.id.slice(0, 16)} ${isRecord(manifest) ? String(manifest.started_at) : ''}`;
    };
    return listFolder(join(this.root, 'runs'))
      .filter((entry) => entry.isDirectory())
      .map((entry) => new RunFolder(join(this.root, 'runs', entry.name)))
      .map((run) => ({ run, order: started(run) }))
      .sort((a, b) => (a.order < b.order ? 1 : -1))
      .map(({ run }) => run);
  }

  /** Finds a run by its id, its folder, its scorecard, or `latest`. Another store stands for its latest run. */
  findRun(reference: string): RunFolder {
    const stores = reference === 'latest' ? [] : [reference, join(reference, DEFAULT_STORE)];
    const other = stores.find((each) => isDirectory(join(each, 'runs')));
    if (other) return new Store(other).findRun('latest');
    const path = basename(reference) === 'scorecard.json' ? dirname(reference) : reference;
    const isRun = (dir: string): boolean => isFile(join(dir, 'manifest.json')) || isFile(join(dir, 'scorecard.json'));
    const dir = [join(this.root, 'runs', path), resolve(path)].find((each) => isDirectory(each) && isRun(each));
    const run = dir
      ? new RunFolder(realPath(dir))
      : reference === 'latest'
        ? this.runs().find((each) => isRun(each.dir))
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

function claim(dir: string): boolean {
  try {
    mkdirSync(dir);
    return true;
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code === 'EEXIST') return false;
    throw error;
  }
}
