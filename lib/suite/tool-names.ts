import type { Case } from '../model/case.ts';
import type { Grader } from '../model/grader.ts';
import { mockToolName } from '../model/mock.ts';
import { type Place, type Problem, problem } from '../model/problem.ts';
import { serverId } from '../model/tools.ts';
import { closest } from '../system/text.ts';
import { placeOfWords } from './peek.ts';
import { callsOf } from './plugin-eval/grader-checks.ts';
import type { Loaded } from './reader.ts';

type Setting = Pick<Case, 'target' | 'companions' | 'action'>;

/** A check on an MCP tool by a name that no call can have. It would fail every trial, or pass one that made the call. */
export function wrongToolName(grader: Grader, setting: Setting, placeOf: (name: string) => Place): Problem | undefined {
  const { target, companions, action } = setting;
  const mocks = action.kind === 'hook-call' ? [] : action.mocks;
  const prefixed = [target ?? [], companions]
    .flat()
    .flatMap((plugin) =>
      plugin.servers
        .filter(({ kind, name }) => kind === 'mcp' && !mocks.some(({ id }) => id === serverId(name)))
        .map(
          ({ name }) => [`mcp__${serverId(name)}__`, `mcp__${serverId(`plugin:${plugin.name}:${name}`)}__`] as const,
        ),
    );
  const found = (name: string, fix: string): Problem =>
    problem('TOOL_UNKNOWN', placeOf(name), `A check looks for ${name}, and no tool can have that name.`, fix);
  const searchesCalls = grader.type === 'regex' && ['trace', 'mock_calls'].includes(grader.target.source);
  const searched =
    searchesCalls && !grader.pattern.includes('plugin_') ? (grader.pattern.match(/mcp__[\w-]+__[\w-]*/g) ?? []) : [];
  const called = callsOf(grader).map(({ call }) => call.tool);
  for (const name of [...called, ...searched]) {
    const [short, full] = prefixed.find(([short]) => `${name}__`.startsWith(short)) ?? [];
    if (short && name.startsWith(short) && !name.includes('*'))
      return found(name, `Write ${full}${name.slice(short.length)}, since a plugin's server has the plugin's prefix.`);
    if (!called.includes(name) || !name.startsWith('mcp__')) continue;
    const server = mocks.find((each) => `${name}__`.startsWith(mockToolName(each, '')));
    const mocked = server?.tools.map((tool) => mockToolName(server, tool.name)) ?? [];
    if (!/^mcp__[\w-]+__[\w-]+$/.test(name))
      return found(name, `Write one tool's whole name, such as ${mocked[0] ?? `${full ?? 'mcp__SERVER__'}TOOL`}.`);
    const meant = !mocked.includes(name) && closest(name, mocked);
    if (meant) return found(name, `Write ${meant}.`);
  }
  return undefined;
}

/** Stops each case that has such a check, whatever its format. */
export function withToolsChecked(loaded: Loaded, parts: string[]): Loaded {
  const problems = [...loaded.problems];
  const cases = loaded.cases.filter((each) => {
    const found = each.graders.flatMap(
      (grader) => wrongToolName(grader, each, (name) => placeOfWords(name, each.file, parts)) ?? [],
    );
    problems.push(...found);
    return found.length === 0;
  });
  return { ...loaded, cases, problems };
}
