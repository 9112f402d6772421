import { posix } from 'node:path';
import { readTranscript } from '../claude/observer.ts';
import type { Case, WorkspaceSpec } from '../model/case.ts';
import type { Transcript } from '../model/transcript.ts';
import type { StoredFile, Trial } from '../model/trial.ts';
import type { Pool } from '../store/pool.ts';

const MAX_LINKS = 8;

/** What a grader that starts a process needs. */
export interface GradeContext {
  /** Gives a new throw-away folder. */
  newFolder(): string;
  /** The variables given with `--env`. */
  env: Record<string, string>;
  redact(text: string): string;
  signal?: AbortSignal;
}

/** What graders read: one stored trial of one case. */
export class Evidence {
  readonly case: Case;
  readonly trial: Trial;
  readonly pool: Pool;
  #transcript: Promise<Transcript> | undefined;

  constructor(of: Case, trial: Trial, pool: Pool) {
    this.case = of;
    this.trial = trial;
    this.pool = pool;
  }

  get reply(): string {
    return this.trial.replies.findLast(Boolean) ?? '';
  }

  transcript(): Promise<Transcript> {
    const { stream } = this.trial;
    this.#transcript ??= stream ? readTranscript(this.pool.objectLines(stream)) : Promise.resolve([]);
    return this.#transcript;
  }

  /** What the trial created, changed or deleted. Untouched fixtures and git's own files are not among them. */
  outputFiles(): StoredFile[] {
    return this.trial.files.filter((file) => isOutput(file, this.case.workspace));
  }

  /** A file of the final workspace, by its path from the working directory. A link is followed within the workspace. */
  file(path: string): StoredFile | undefined {
    const { files, cwd, workspace } = this.trial;
    const find = (wanted: string, linksLeft: number): StoredFile | undefined => {
      const file = files.find((each) => each.path === wanted && each.change !== 'deleted' && each.type !== 'folder');
      if (file?.type !== 'link') return file;
      const destination = posix.relative(workspace, posix.resolve(workspace, posix.dirname(wanted), file.hash));
      return linksLeft > 0 ? find(destination, linksLeft - 1) : undefined;
    };
    return find(posix.join(cwd, path), MAX_LINKS);
  }

  content(file: StoredFile): Buffer {
    return file.type === 'file' || file.type === 'executable' ? this.pool.getObject(file.hash) : Buffer.alloc(0);
  }

  /** Neither a reply, a question nor a file. Probes and hook calls are not expected to give any. */
  isEmpty(): boolean {
    return (
      this.case.action.kind === 'conversation' &&
      !this.reply.trim() &&
      !this.trial.question &&
      this.outputFiles().length === 0
    );
  }
}

export function isOutput({ path, change, type }: StoredFile, { notOutput }: WorkspaceSpec): boolean {
  return (
    change !== 'same' &&
    type !== 'folder' &&
    !path.split('/').includes('.git') &&
    !notOutput.some((folder) => path.startsWith(`${folder}/`))
  );
}
