import { refuse } from '../model/problem.ts';
import type { Trial } from '../model/trial.ts';
import type { Pool } from '../store/pool.ts';
import { readClaudeStream } from './claude/observer.ts';
import type { StreamContent } from './host.ts';

/** The host of a trial that names none. Its id is in no key or record, since the first stores had no other. */
export const FIRST_HOST = 'claude';

/** By a host's id. Whoever brings a host of their own adds its reader. */
export const STREAM_READERS: Record<string, (lines: AsyncIterable<string>) => Promise<StreamContent>> = {
  claude: readClaudeStream,
  codex: async (lines) => (await import('./codex/observer.ts')).readCodexStream(lines),
};

/** Reads a stored trial's stream, whichever host wrote it. */
export async function readStream(
  { host = FIRST_HOST, stream }: Pick<Trial, 'host' | 'stream'>,
  pool: Pool,
): Promise<StreamContent> {
  if (!stream) return { transcript: [], pluginDirs: [], dataDirs: [] };
  const read = STREAM_READERS[host] ?? refuse('STORE_NEWER', null, `This trial ran on "${host}".`, 'Update Skill Lab.');
  return read(pool.objectLines(stream));
}
