import { createReadStream, existsSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import * as z from 'zod';
import { type Verdict, verdictSchema } from '../model/grader.ts';
import { refuse } from '../model/problem.ts';
import { type Snapshot, snapshotSchema, type Trial, type TrialRecord, trialSchema } from '../model/trial.ts';
import { listFolder, tryReadJson, writeAtomic } from '../system/files.ts';
import { hashOf, hashValue } from '../system/hash.ts';
import { linesOf } from '../system/lines.ts';

const storedVerdictSchema = z.object({ trial: z.string(), verdict: verdictSchema, check: z.string() });

/**
 * The content-addressed part of a store. Every file is named by a hash and written atomically, so two runs can share
 * a pool without a lock, and damage is found by hashing again.
 *
 *     objects/<2>/<hash>              streams, workspace files, target files, snapshots
 *     trials/<slot>/<hash>.json       a slot holds the trials that had the same task and set-up
 *     verdicts/<trial hash>/<key>.json
 */
export class Pool {
  readonly root: string;
  /** Files found damaged, which are treated as absent. */
  readonly damaged = new Set<string>();
  readonly #intact = new Set<string>();

  constructor(root: string) {
    this.root = root;
  }

  objectPath(hash: string): string {
    return join(this.root, 'objects', hash.slice(0, 2), hash);
  }

  putObject(content: Buffer | string): string {
    const hash = hashOf(content);
    if (!this.#intact.has(hash) && !(this.holds(hash) && this.hasObject(hash))) {
      writeAtomic(this.objectPath(hash), content);
      this.#intact.add(hash);
    }
    return hash;
  }

  /** Moves a file into the pool. */
  takeFile(file: string): string {
    const hash = this.putObject(readFileSync(file));
    rmSync(file);
    return hash;
  }

  /** Whether the file is there, intact or not. */
  holds(hash: string): boolean {
    return existsSync(this.objectPath(hash));
  }

  hasObject(hash: string): boolean {
    return this.#intact.has(hash) || this.#verified(this.objectPath(hash), hash) !== null;
  }

  getObject(hash: string): Buffer {
    const file = this.objectPath(hash);
    return (
      this.#verified(file, hash) ??
      refuse('STORE_DAMAGED', { file }, 'This stored file is missing or damaged.', 'Evaluate again.')
    );
  }

  objectLines(hash: string): AsyncIterable<string> {
    return linesOf(createReadStream(this.objectPath(hash)));
  }

  getSnapshot(hash: string): Snapshot | null {
    const content = this.#verified(this.objectPath(hash), hash);
    return content && snapshotSchema.parse(JSON.parse(content.toString()));
  }

  putTrial(slot: string, record: TrialRecord): Trial {
    const content = JSON.stringify(record);
    const id = `${slot}/${hashOf(content)}`;
    writeAtomic(this.trialPath(id), content);
    return { ...record, id };
  }

  /** Copies a trial's record and its verdicts from another pool. */
  copyTrial(id: string, from: Pool): void {
    writeAtomic(this.trialPath(id), readFileSync(from.trialPath(id)));
    for (const { name } of listFolder(from.verdictFolder(id)).filter((each) => each.name.endsWith('.json')))
      writeAtomic(join(this.verdictFolder(id), name), readFileSync(join(from.verdictFolder(id), name)));
  }

  trialPath(id: string): string {
    return join(this.root, 'trials', `${id}.json`);
  }

  getTrial(id: string): Trial | null {
    const content = this.#verified(this.trialPath(id), trialHash(id));
    // A record that a later release wrote in another format is intact, but of no use here.
    const parsed = content && trialSchema.safeParse(JSON.parse(content.toString()));
    return parsed?.success ? { ...parsed.data, id } : null;
  }

  trialsIn(slot: string): Trial[] {
    return listFolder(join(this.root, 'trials', slot))
      .filter(({ name }) => name.endsWith('.json'))
      .flatMap(({ name }) => this.getTrial(`${slot}/${name.slice(0, -5)}`) ?? []);
  }

  verdictFolder(trialId: string): string {
    return join(this.root, 'verdicts', trialHash(trialId));
  }

  putVerdict(trialId: string, key: string, verdict: Verdict): void {
    const content = JSON.stringify({ trial: trialId, verdict, check: hashValue(verdict) });
    writeAtomic(join(this.verdictFolder(trialId), `${key}.json`), content);
  }

  getVerdict(trialId: string, key: string): Verdict | null {
    const file = join(this.verdictFolder(trialId), `${key}.json`);
    if (!existsSync(file)) return null;
    const { data } = storedVerdictSchema.safeParse(tryReadJson(file));
    if (data && data.check === hashValue(data.verdict)) return data.verdict;
    this.damaged.add(file);
    return null;
  }

  #verified(file: string, hash: string): Buffer | null {
    const content = existsSync(file) ? readFileSync(file) : null;
    if (content && hashOf(content) === hash) {
      this.#intact.add(hash);
      return content;
    }
    this.damaged.add(file);
    return null;
  }
}

function trialHash(id: string): string {
  return id.slice(id.indexOf('/') + 1);
}
