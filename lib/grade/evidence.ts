import { posix } from 'node:path';
import { type Content, readContent } from '../documents/read.ts';
import type { StreamContent } from '../hosts/host.ts';
import { readStream } from '../hosts/streams.ts';
import { isWork } from '../model/actions.ts';
import type { Case, WorkspaceSpec } from '../model/case.ts';
import type { Isolation } from '../model/experiment.ts';
import { joinContinued, type Transcript } from '../model/transcript.ts';
import type { StoredFile, Trial } from '../model/trial.ts';
import type { Pool } from '../store/pool.ts';
import type { Env } from '../system/process.ts';
import { decodeStart } from '../system/text.ts';

const MAX_LINKS = 8;
/** Some stores hold a placeholder for a larger file, and do not mark it as unread. */
const LARGEST_KEPT_BYTES = 64 * 1024 * 1024;
const TARGET_TEXT_CHARACTERS = 2_000_000;

/** What a grader that starts a process needs. */
export interface GradeContext {
  /** Gives a new throw-away folder. */
  newFolder(): string;
  callerEnv: Env;
  /** What the trials were granted. */
  isolation: Isolation;
  signal?: AbortSignal;
}

/** What graders read: one stored trial of one case. */
export class Evidence {
  readonly case: Case;
  readonly trial: Trial;
  readonly pool: Pool;
  #stream: Promise<StreamContent> | undefined;
  #targetText: string | undefined;
  #instructions: string | undefined;

  constructor(testCase: Case, trial: Trial, pool: Pool) {
    this.case = testCase;
    this.trial = trial;
    this.pool = pool;
  }

  /** The last block of text alone, which is what `claude plugin eval` means by `last_message`. */
  get lastMessage(): string {
    return this.trial.replies.findLast(Boolean) ?? '';
  }

  async transcript(): Promise<Transcript> {
    return joinContinued((await this.stream()).transcript);
  }

  stream(): Promise<StreamContent> {
    this.#stream ??= readStream(this.trial, this.pool);
    return this.#stream;
  }

  /** The stream without the echo of the prompt, which would match any pattern that the task itself mentions. */
  async rawTrace(): Promise<string> {
    const { trial, pool } = this;
    const lines: string[] = [];
    if (trial.stream)
      for await (const line of pool.objectLines(trial.stream)) if (!line.includes('"isReplay":true')) lines.push(line);
    return lines.join('\n');
  }

  /** The text of the target's files as they were tested, its Markdown first. */
  targetText(): string {
    this.#targetText ??= this.instructions() + this.#textOfTarget((path) => !path.endsWith('.md'));
    return this.#targetText;
  }

  /** The target's Markdown. Its scripts are left out, since what they print when they run is the trial's own work. */
  instructions(): string {
    this.#instructions ??= this.#textOfTarget((path) => path.endsWith('.md'));
    return this.#instructions;
  }

  #textOfTarget(isWanted: (path: string) => boolean): string {
    const { pool, trial } = this;
    const files = (trial.snapshot && pool.getSnapshot(trial.snapshot)) || {};
    let text = '';
    for (const path of Object.keys(files).filter(isWanted)) {
      if (text.length > TARGET_TEXT_CHARACTERS) break;
      const start = pool.startOf(files[path]?.hash ?? '', TARGET_TEXT_CHARACTERS);
      if (start) text += `${decodeStart(start) ?? ''}\n`;
    }
    return text.slice(0, TARGET_TEXT_CHARACTERS);
  }

  /** What the trial created, changed or deleted. Untouched fixtures and git's own files are not among them. */
  outputFiles(): StoredFile[] {
    return this.trial.files.filter((file) => isOutput(file, this.case.workspace));
  }

  /** From the working directory, sorted. */
  createdPaths(): string[] {
    return this.outputFiles()
      .filter(({ change }) => change === 'created')
      .map(({ path }) => this.fromCwd(path))
      .filter((path) => !path.startsWith('../'))
      .sort();
  }

  fromCwd(path: string): string {
    return posix.relative(`/${this.trial.cwd}`, `/${path}`);
  }

  /** Folders whose files could not even be listed. */
  unreadFolders(): StoredFile[] {
    return this.trial.files.filter(({ type, unread, change }) => type === 'folder' && unread && change !== 'deleted');
  }

  /**
   * A file of the final workspace, by its path from the working directory. A link is followed within the workspace.
   * Below a folder that could not be listed, any path gives a file that is unread.
   */
  file(path: string): StoredFile | undefined {
    const { files, cwd, workspace } = this.trial;
    const find = (wanted: string, linksLeft: number): StoredFile | undefined => {
      const closed = this.unreadFolders().find((folder) => wanted.startsWith(`${folder.path}/`));
      if (closed) return { ...closed, path: wanted, type: 'file' };
      const file = files.find((each) => each.path === wanted && each.change !== 'deleted' && each.type !== 'folder');
      if (file?.type !== 'link') return file;
      const destination = posix.relative(workspace, posix.resolve(workspace, posix.dirname(wanted), file.hash));
      return linksLeft > 0 ? find(destination, linksLeft - 1) : undefined;
    };
    return find(posix.join(cwd, path), MAX_LINKS);
  }

  /** The stored bytes, which for an unread file are not its content. */
  content(file: StoredFile): Buffer {
    const stored = (file.type === 'file' || file.type === 'executable') && !file.unread;
    return stored ? this.pool.getObject(file.hash) : Buffer.alloc(0);
  }

  /** Throws, with a message for the user, if the file was not kept, is damaged or is too large. */
  async read(file: StoredFile): Promise<Content> {
    if (whyUnread(file)) throw new Error(unreadMessage(file));
    return readContent(this.content(file), file.path);
  }

  /** Neither a word, a question, a file nor a commit. Probes and hook calls are not expected to give any. */
  isEmpty(): boolean {
    return (
      isWork(this.case.action.kind) &&
      !this.lastMessage.trim() &&
      !this.trial.question &&
      this.outputFiles().length === 0 &&
      !this.trial.outside_files &&
      !this.trial.files.some(
        ({ path, change, type }) => change !== 'same' && type === 'file' && /(^|\/)\.git\/refs\//.test(path),
      )
    );
  }
}

export function whyUnread({ unread, size }: StoredFile): string | undefined {
  return unread ?? (size > LARGEST_KEPT_BYTES ? 'it is over 64 MB' : undefined);
}

export function unreadMessage(file: StoredFile): string {
  return `The content of ${file.path} was not kept: ${whyUnread(file)?.replace(/\.$/, '')}.`;
}

/** Not one of git's own files, nor one that the format keeps for itself. */
export function isUsersFile({ path, type }: StoredFile, { notOutput }: WorkspaceSpec): boolean {
  return (
    type !== 'folder' && !path.split('/').includes('.git') && !notOutput.some((folder) => path.startsWith(`${folder}/`))
  );
}

export function isOutput(file: StoredFile, workspace: WorkspaceSpec): boolean {
  return file.change !== 'same' && isUsersFile(file, workspace);
}
