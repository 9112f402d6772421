// The recorder's self-test: a small plugin, of which a free session reads some files and leaves others alone.
import { join } from 'node:path';
import { writeAtomic } from '../system/files.ts';
import { shellQuote } from '../system/paths.ts';
import { readsIn, recorderHere, recordOpens } from '../workspace/reads.ts';

const [READ_SKILL, UNREAD_SKILL] = ['skills/read/SKILL.md', 'skills/unread/SKILL.md'];
const BY_COMMAND = ['cat.txt', 'cp.txt', 'node.txt'];
const skill = (name: string): string => `---\nname: ${name}\ndescription: A marker.\n---\nA marker.\n`;

export interface PlantedReads {
  pluginDir: string;
  skillFiles: string[];
  /** Reads three files, each in another way. */
  command: string;
  /** To be read in any other way that the host has. The second is one that the host itself opens as it starts. */
  toolFile: string;
  skillFile: string;
  /** Ends the recording, and says whether it holds exactly the planted reads. */
  passes(codeFromMs: number | undefined): boolean;
}

/** For a host that runs hooks, one of those reads the skill. */
export function plantReads(folder: string): PlantedReads {
  const pluginDir = join(folder, 'plugins', 'planted');
  const at = (path: string): string => join(pluginDir, path);
  const hook = { type: 'command', command: `cat ${shellQuote(at(READ_SKILL))} >/dev/null` };
  const files = {
    '.claude-plugin/plugin.json': '{"name":"planted"}',
    'hooks/hooks.json': JSON.stringify({ hooks: { SessionStart: [{ hooks: [hook] }] } }),
    [READ_SKILL]: skill('read'),
    [UNREAD_SKILL]: skill('unread'),
    ...Object.fromEntries([...BY_COMMAND, 'tool.txt', 'unread.txt'].map((name) => [name, name])),
  };
  for (const [path, content] of Object.entries(files)) writeAtomic(at(path), Buffer.from(content));
  const [byCat, byCp] = BY_COMMAND.map((name) => shellQuote(at(name)));
  const copy = shellQuote(`fs.copyFileSync(${JSON.stringify(at('node.txt'))}, 'second')`);
  const { stop } = recordOpens(pluginDir);
  return {
    pluginDir,
    skillFiles: [READ_SKILL, UNREAD_SKILL].map(at),
    command: `cat ${byCat} >/dev/null; cp ${byCp} first; ${shellQuote(process.execPath)} -e ${copy}`,
    toolFile: at('tool.txt'),
    skillFile: at(READ_SKILL),
    passes(codeFromMs) {
      const opens = stop();
      const times = opens?.get(UNREAD_SKILL)?.times;
      if (!opens || !times) return false;
      const reads = readsIn(opens, { [READ_SKILL]: times, [UNREAD_SKILL]: times }, codeFromMs);
      return (
        String(reads.filter((path) => !path.endsWith('.json'))) === String([...BY_COMMAND, READ_SKILL, 'tool.txt'])
      );
    },
  };
}

/** What `doctor` says of the test. */
export function readsCheck(passed: boolean): string {
  if (passed)
    return `recorded by ${recorderHere() === 'inotify' ? 'inotify' : 'access times'}, as planted reads showed`;
  return 'not recorded here, so a trial that runs a command or a hook runs again after any edit to its plugin';
}
