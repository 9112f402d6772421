import type { Transcript } from '../../model/transcript.ts';
import type { StreamContent } from '../host.ts';
/** The fake host's stream is its transcript, with one step on each line. */
export async function readFakeStream(lines: AsyncIterable<string>): Promise<StreamContent> {
  const transcript: Transcript = [];
  for await (const line of lines) transcript.push(JSON.parse(line));
  return { transcript, pluginDirs: [], dataDirs: [] };
}
