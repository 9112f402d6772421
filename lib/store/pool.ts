import { appendFileSync, createReadStream, existsSync, readFileSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { gunzipSync, gzipSync } from 'node:zlib';
import * as z from 'zod';
import { type Verdict, verdictSchema } from '../model/grader.ts';
import { type LastSeen, lastSeenSchema } from '../model/last-seen.ts';
import { refuse } from '../model/problem.ts';
import { type Snapshot, snapshotSchema, type Trial, type TrialRecord, trialSchema } from '../model/trial.ts';
import { attempt } from '../system/attempt.ts';
import { copyFile, listFolder, readStart, replaceFile, tryReadJson, writeAtomic } from '../system/files.ts';
import { hashOf, hashOfFile, hashValue } from '../system/hash.ts';
import { linesOf } from '../system/lines.ts';
import { isFile, isWithin } from '../system/paths.ts';
import { redacted, redactLine, redactRecord } from '../system/redaction.ts';
import { currentRedactor } from '../system/redactor.ts';
import { compiled } from '../system/schemas.ts';

const STREAM_FROM_BYTES = 1_000_000;
/** Only a target with thousands of files, as in a virtual environment, has so long a snapshot. */
const COMPRESS_FROM_BYTES = 500_000;
const SNAPSHOT_MAX_BYTES = 256 * 1024 * 1024;

const storedVerdictSchema = z.object({ trial: z.string(), verdict: verdictSchema, check: z.string() });

/** A record keeps the fields that only the release which wrote it used. */
const storedTrialSchema = trialSchema.loose();

/**
 * The content-addressed part of a store. Every file is named by a hash and written atomically, so two runs can share
 * a pool without a lock, and damage is found by hashing again. Secrets are hidden in whatever is put into it.
 *
 *     objects/<2>/<hash>              streams, workspace files, target files, snapshots
 *     trials/<key>/<hash>.json        a key's folder holds the trials that had the same task and set-up
 *     verdicts/<trial hash>/<key>.json
 *     memos/<key>.json                the one kind that is rewritten; any may be lost
 */
export class Pool {
  readonly root: string;
  /** Files found damaged, which are treated as absent. */
  readonly damaged = new Set<string>();
  readonly #intact = new Set<string>();
  /** The last two in use. Every trial of an arm asks for the same one, and it may list 40,000 files. */
  #snapshots: { hash: string; snapshot: Snapshot }[] = [];

  constructor(root: string) {
    this.root = root;
  }

  objectPath(hash: string): string {
    return join(this.root, 'objects', hash.slice(0, 2), hash);
  }

  putObject(content: Buffer | string): string {
    return this.#put(currentRedactor().bytes(typeof content === 'string' ? Buffer.from(content) : content));
  }

  #put(content: Buffer): string {
    const hash = hashOf(content);
    if (!this.#intact.has(hash) && !(this.holds(hash) && this.hasObject(hash))) {
      writeAtomic(this.objectPath(hash), content);
      this.#intact.add(hash);
    }
    return hash;
  }

  /** Its paths are redacted already, since it is compared with stored ones. A long one is compressed, and keeps the hash of its text. */
  putSnapshot(snapshot: Snapshot): string {
    const text = JSON.stringify(snapshot);
    if (text.length < COMPRESS_FROM_BYTES) return this.#put(Buffer.from(text));
    const hash = hashOf(text);
    this.#keep(hash, snapshot);
    if (!(this.holds(hash) && this.hasObject(hash))) writeAtomic(this.objectPath(hash), gzipSync(text));
    return hash;
  }

  /** Gathers a host's stream in a temporary file, and not in memory. `close` stores it, and gives its object. */
  openStream(file: string): { add(line: string): void; close(): string } {
    writeFileSync(file, '');
    return { add: (line) => appendFileSync(file, `${redactLine(line)}\n`), close: () => this.#takeFile(file) };
  }

  #takeFile(file: string): string {
    const hash = hashOfFile(file);
    try {
      this.#copyIn(file, hash);
    } finally {
      rmSync(file, { force: true });
    }
    return hash;
  }

  /** Copies an intact object from another pool. */
  copyObject(hash: string, from: Pool): void {
    this.#copyIn(from.objectPath(hash), hash);
  }

  #copyIn(file: string, hash: string): void {
    replaceFile(this.objectPath(hash), (partial) => copyFile(file, partial));
    this.#intact.add(hash);
  }

  /** Whether the file is there, intact or not. */
  holds(hash: string): boolean {
    return existsSync(this.objectPath(hash));
  }

  hasObject(hash: string): boolean {
    if (this.#intact.has(hash)) return true;
    const file = this.objectPath(hash);
    const intact = isFile(file) && (hashOfFile(file) === hash || inflated(file, hash) !== null);
    if (intact) this.#intact.add(hash);
    else this.damaged.add(file);
    return intact;
  }

  /** At most the first `bytes` of a file's content; null if it was never stored, or is damaged. */
  startOf(hash: string, bytes: number): Buffer | null {
    return this.holds(hash) && this.hasObject(hash) ? readStart(this.objectPath(hash), bytes) : null;
  }

  getObject(hash: string): Buffer {
    const file = this.objectPath(hash);
    return (
      this.#verified(file, hash) ??
      refuse('STORE_DAMAGED', { file }, 'This stored file is missing or damaged.', 'Evaluate again.')
    );
  }

  objectLines(hash: string): AsyncIterable<string> {
    const file = this.objectPath(hash);
    // A stream costs more than it saves on a small file, and a report reads thousands.
    return linesOf(statSync(file).size < STREAM_FROM_BYTES ? [readFileSync(file)] : createReadStream(file));
  }

  getSnapshot(hash: string): Snapshot | null {
    const kept = this.#snapshots.find((each) => each.hash === hash);
    if (kept) return kept.snapshot;
    const content = this.#verified(this.objectPath(hash), hash);
    const snapshot = content && snapshotSchema.safeParse(JSON.parse(content.toString())).data;
    if (snapshot) this.#keep(hash, snapshot);
    return snapshot ?? null;
  }

  #keep(hash: string, snapshot: Snapshot): void {
    this.#snapshots = [{ hash, snapshot }, ...this.#snapshots.slice(0, 1)];
  }

  putTrial(key: string, given: TrialRecord): Trial {
    const record = redactRecord(given);
    const content = Buffer.from(JSON.stringify(record));
    const id = `${key}/${hashOf(content)}`;
    writeAtomic(this.trialPath(id), content);
    return { ...record, id };
  }

  /** Copies a trial's record and its verdicts from another pool. */
  copyTrial(id: string, from: Pool): void {
    writeAtomic(this.trialPath(id), readFileSync(from.trialPath(id)));
    for (const [key, verdict] of from.verdictsOf(id)) this.putVerdict(id, key, verdict);
  }

  trialPath(id: string): string {
    return join(this.root, 'trials', `${id}.json`);
  }

  getTrial(id: string): Trial | null {
    const content = this.#verified(this.trialPath(id), trialHash(id));
    // A record that a later release wrote in another format is intact, but of no use here.
    const parsed = content && compiled(storedTrialSchema).safeParse(JSON.parse(content.toString()));
    return parsed?.success ? { ...parsed.data, id } : null;
  }

  trialIdsIn(key: string): string[] {
    return listFolder(join(this.root, 'trials', key))
      .filter(({ name }) => name.endsWith('.json'))
      .map(({ name }) => `${key}/${name.slice(0, -5)}`);
  }

  verdictFolder(trialId: string): string {
    return join(this.root, 'verdicts', trialHash(trialId));
  }

  putVerdict(trialId: string, key: string, given: Verdict): void {
    const verdict = redacted(given);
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

  verdictsOf(trialId: string): [key: string, verdict: Verdict][] {
    return listFolder(this.verdictFolder(trialId)).flatMap(({ name }): [string, Verdict][] => {
      const key = name.replace(/\.json$/, '');
      const verdict = this.getVerdict(trialId, key);
      return verdict ? [[key, verdict]] : [];
    });
  }

  getMemo<T>(key: string, schema: z.ZodType<T>): T | null {
    return schema.safeParse(tryReadJson(join(this.root, 'memos', `${key}.json`))).data ?? null;
  }

  putMemo(key: string, value: unknown): void {
    writeAtomic(join(this.root, 'memos', `${key}.json`), JSON.stringify(value));
  }

  getLastSeen(key: string): LastSeen | null {
    return this.getMemo(key, lastSeenSchema);
  }

  /** A damaged record would be found again by every run, though another has taken its place. */
  discardDamagedTrials(): void {
    for (const file of this.damaged) if (isWithin(join(this.root, 'trials'), file)) rmSync(file, { force: true });
  }

  #verified(file: string, hash: string): Buffer | null {
    const stored = isFile(file) ? readFileSync(file) : null;
    const content = stored && (hashOf(stored) === hash ? stored : inflated(file, hash));
    if (content) {
      this.#intact.add(hash);
      return content;
    }
    this.damaged.add(file);
    return null;
  }
}

/** The text of a compressed snapshot. Null for any other file. */
function inflated(file: string, hash: string): Buffer | null {
  if (readStart(file, 2).toString('hex') !== '1f8b') return null;
  const content = attempt(() => gunzipSync(readFileSync(file), { maxOutputLength: SNAPSHOT_MAX_BYTES }));
  return content && hashOf(content) === hash ? content : null;
}

function trialHash(id: string): string {
  return id.slice(id.indexOf('/') + 1);
}
