import { isOutput } from '../grade/evidence.ts';
import { diffOf } from '../grade/file-items.ts';
import { splitGenerated } from '../grade/generated.ts';
import { readStream } from '../hosts/streams.ts';
import { workspaceSpec } from '../model/case.ts';
import { UserError } from '../model/problem.ts';
import type { Transcript } from '../model/transcript.ts';
import type { StoredFile, Trial } from '../model/trial.ts';
import type { FileView, TrialView } from '../model/trial-view.ts';
import type { Pool } from '../store/pool.ts';
import { isFile, relativePath } from '../system/paths.ts';
import { decodeText } from '../system/text.ts';

/** Null if the trial has been pruned or damaged. */
export async function readTrialView(id: string, pool: Pool): Promise<TrialView | null> {
  const trial = pool.getTrial(id);
  const stream = trial?.stream ? pool.objectPath(trial.stream) : null;
  if (!trial || (stream && !isFile(stream))) return null;
  const { written, generated } = splitGenerated(trial.files.filter((file) => isOutput(file, workspaceSpec())));
  try {
    return {
      steps: trial.stream ? (await readStream(trial, pool)).transcript : hookSteps(trial),
      files: [...written, ...(trial.outside_files ?? [])].map((file) => fileView(file, pool)),
      generated: [...generated],
      stream: stream && relativePath(`${pool.root}/..`, stream),
    };
  } catch (error) {
    if (error instanceof UserError) return null;
    throw error;
  }
}

function hookSteps({ hook }: Trial): Transcript {
  return hook ? [{ kind: 'hook', event: '', name: 'called directly', ...hook }] : [];
}

function fileView({ path, change, size, type, hash, before, unread }: StoredFile, pool: Pool): FileView {
  if (change === 'deleted' || type === 'link' || unread) return { path, change, size, unread, hash: null, text: null };
  const now = decodeText(pool.getObject(hash));
  const earlier = before ? decodeText(pool.getObject(before)) : null;
  const text = now !== null && earlier !== null ? (diffOf(earlier, now, 3) ?? now) : now;
  return { path, change, size, hash, text };
}
