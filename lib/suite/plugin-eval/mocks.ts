import { dirname, join } from 'node:path';
import * as z from 'zod';
import { type MockServer, type MockTool, mockAnswerSchema } from '../../model/mock.ts';
import type { Plugin } from '../../model/plugin.ts';
import { serverId } from '../../model/tools.ts';
import { checked, parseJson } from '../../system/documents.ts';
import { listFolder, walkFiles } from '../../system/files.ts';
import { isDirectory } from '../../system/paths.ts';
import { closest, readText } from '../../system/text.ts';
import { leadsOutOfSuite, linkProblem, linksOut } from '../../target/bounds.ts';
import type { Faults } from './faults.ts';
import { type MockBehaviour, readMockFile } from './mock-file.ts';

const listingSchema = z.object({
  tools: z.array(
    z.object({ name: z.string(), description: z.string().optional(), inputSchema: z.looseObject({}).optional() }),
  ),
});
const replaySchema = mockAnswerSchema.extend({ input: z.unknown(), recordedAt: z.string().default('') });

/** The files of several folders by relative path. A later folder overrides an earlier one, file by file. */
function merged(folders: string[]): Map<string, string> {
  return new Map(
    folders
      .filter(isDirectory)
      .flatMap((folder) => walkFiles(folder).map(({ relative, path }) => [relative, path] as const)),
  );
}

/** Reads the `mocks` folders that apply to a case, the suite's first. */
export function readMocks(folders: string[], plugins: Plugin[], faults: Faults): MockServer[] {
  const declared = plugins.flatMap((plugin) =>
    plugin.servers
      .filter(({ kind }) => kind === 'mcp')
      .map(({ name }) => ({ short: serverId(name), full: `plugin:${plugin.name}:${name}` })),
  );
  const shortNames = declared.map(({ short }) => short);
  const links = folders.flatMap((folder) => linksOut(folder, leadsOutOfSuite(dirname(folder), plugins[0] ?? null)));
  if (links.length > 0) {
    faults.problems.push(...links.map(linkProblem));
    return [];
  }
  const names = folders.flatMap((folder) =>
    listFolder(folder)
      .map(({ name }) => name)
      .filter((name) => !name.startsWith('.') && isDirectory(join(folder, name))),
  );
  return [...new Set(names)].sort().flatMap((name) => {
    const own = folders.map((folder) => join(folder, name));
    const place = { file: own.findLast(isDirectory) ?? name };
    const before = faults.problems.length;
    const tools = readTools(merged(own), merged(folders.map((folder) => join(folder, '.replay', name))), faults);
    if (tools.length === 0 && faults.problems.length === before)
      faults.warn('MOCK_EMPTY', place, 'This folder mocks no tool.', 'Add a <tool>.md for each tool.');
    const shadows =
      declared.find(({ short, full }) => short === serverId(name) || serverId(full) === name)?.full ?? null;
    const meant = !shadows && closest(name, shortNames);
    const alone = `The plugin has no server ${name}, so this mock is a server of its own, in both arms.`;
    if (meant) faults.warn('MOCK_STANDALONE', place, alone, `To stand in for ${meant}, give the folder that name.`);
    return tools.length > 0 ? [{ name, id: serverId(shadows ?? name), shadows, tools }] : [];
  });
}

function readTools(files: Map<string, string>, replayFiles: Map<string, string>, faults: Faults): MockTool[] {
  const readJson = <T>(schema: z.ZodType<T>, file: string | undefined): T | undefined =>
    file ? faults.attempt(() => checked(schema, parseJson(readText(file), file))) : undefined;
  const listed = readJson(listingSchema, files.get('_tools.json'))?.tools ?? [];
  const behaviours = [...files]
    .filter(([path]) => /^[^./][^/]*\.md$/i.test(path))
    // `_server.md` comes first, so that a tool's own file wins.
    .sort(([a], [b]) => Number(b === '_server.md') - Number(a === '_server.md'))
    .flatMap(([, file]) => faults.attempt(() => readMockFile(file, files)) ?? []);
  const withReplays = ({ name, responder }: MockBehaviour): MockTool['responder'] => {
    if (responder.kind === 'fixed') return responder;
    const replays = [...replayFiles]
      .filter(([path]) => /^(.+)-[0-9a-f]+\.json$/.exec(path)?.[1] === name)
      .flatMap(([, file]) => readJson(replaySchema, file) ?? [])
      .sort((a, b) => Number(a.recordedAt > b.recordedAt) - Number(a.recordedAt < b.recordedAt));
    return { ...responder, replays: replays.map(({ input, output, verdict }) => ({ input, output, verdict })) };
  };
  return [...new Map(behaviours.map((each) => [each.name, each])).values()].map((each) => {
    const { description = null, inputSchema = null } = listed.find(({ name }) => name === each.name) ?? {};
    return { ...each, description, inputSchema, responder: withReplays(each) };
  });
}
