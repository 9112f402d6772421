import { type HostId, USUAL_HOST } from '../model/host.ts';
import { refuse } from '../model/problem.ts';
import type { Trial } from '../model/trial.ts';
import type { Pool } from '../store/pool.ts';
import { readClaudeStream } from './claude/observer.ts';
import type { StreamContent } from './host.ts';

type StreamReader = (lines: AsyncIterable<string>) => Promise<StreamContent>;

/** By a host's id. Whoever brings a host of their own adds its reader. */
export const STREAM_READERS: Record<string, StreamReader> = {
  claude: readClaudeStream,
  codex: async (lines) => (await import('./codex/observer.ts')).readCodexStream(lines),
} satisfies Record<HostId, StreamReader>;

/** Reads a stored trial's stream, whichever host wrote it. */
export async function readStream(trial: Pick<Trial, 'host' | 'stream'>, pool: Pool): Promise<StreamContent> {
  const [host, stream] = [trial.host ?? USUAL_HOST, trial.stream];
  if (!stream) return { transcript: [], pluginDirs: [], dataDirs: [] };
  const read = STREAM_READERS[host] ?? refuse('STORE_NEWER', null, `This trial ran on "${host}".`, 'Update Skill Lab.');
  return read(pool.objectLines(stream));
}
