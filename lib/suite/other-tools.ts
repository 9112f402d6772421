import { basename, dirname, join } from 'node:path';
import { problem } from '../model/problem.ts';
import { isFile } from '../system/paths.ts';
import { isResultFile, mayBeSuite } from './passed-over.ts';
import { peek } from './peek.ts';
import type { Reader } from './reader.ts';

export const OTHER_TOOL = 'SUITE_OF_OTHER_TOOL';
export const DRAFT_CASES = 'In Claude Code, /evaluate can draft cases from such files.';

const isYaml = (name: string): boolean => /\.ya?ml$/i.test(name);

/** Tools whose suites are recognised and not run. The first that fits names the file. */
const TOOLS: { tool: string; fits(name: string, text: () => string, dir: string): boolean }[] = [
  {
    tool: 'promptfoo',
    fits: (name, text) =>
      /^promptfoo.*\.(ya?ml|json|[cm]?[jt]s)$/i.test(name) ||
      (isYaml(name) && /^[\s-]*assert:/m.test(text()) && /^providers:|^[\s-]*vars:/m.test(text())),
  },
  { tool: 'Vally', fits: (name, text) => isYaml(name) && /^stimuli:/m.test(text()) },
  {
    tool: "dotnet's skill-validator",
    fits: (name, text) => /^eval\.ya?ml$/i.test(name) && /^scenarios:/m.test(text()) && /^[\s-]*prompt:/m.test(text()),
  },
  {
    tool: 'skillgrade',
    fits: (name, text) => /^eval\.ya?ml$/i.test(name) && /^tasks:/m.test(text()) && /^[\s-]*instruction:/m.test(text()),
  },
  { tool: 'Harbor', fits: (name, _, dir) => name === 'task.toml' && isFile(join(dir, 'instruction.md')) },
];

function toolOf(file: string): string | undefined {
  const name = basename(file);
  if (
    !/\.(ya?ml|toml)$|^promptfoo/i.test(name) ||
    !(/^promptfoo/i.test(name) || mayBeSuite(file)) ||
    isResultFile(file)
  )
    return undefined;
  let text: string | undefined;
  return TOOLS.find(({ fits }) => fits(name, () => (text ??= peek(file)), dirname(file)))?.tool;
}

/** Gives no case, and says whose suite the file is. It holds answers all the same, so no trial sees it. */
export const otherToolReader: Reader = {
  claims: (file) => toolOf(file) !== undefined,
  owns: (file) => [file],
  read(file) {
    const message = `This is a suite for ${toolOf(file)}, a format that Skill Lab does not run.`;
    return { cases: [], problems: [], warnings: [problem(OTHER_TOOL, { file }, message, DRAFT_CASES)] };
  },
};
