import { dirname, join } from 'node:path';
import { privateFolders } from '../claude/environment.ts';
import type { Policy } from '../claude/guard.ts';
import { sandboxSettings } from '../claude/sandbox.ts';
import type { Conversation } from '../model/case.ts';
import { toolName } from '../model/tools.ts';
import { isWithin, outermost, realPath } from '../system/paths.ts';
import { claudeOf, type Job, type RunContext } from './context.ts';
import { probeEnding } from './probe.ts';
import type { Workspace } from './workspace.ts';

export interface Confinement {
  policy: Policy;
  settings: Record<string, unknown>;
  sandboxed: boolean;
}

/** File tools are left to the guard: a rule for one would approve it anywhere. */
const FILE_TOOLS = /^(Read|Glob|Grep|NotebookRead|Write|Edit|MultiEdit|NotebookEdit|AskUserQuestion)$/;

/** What a trial may reach: through the file tools, which the guard watches, and through Bash, which the sandbox holds. */
export function confine(
  { planned, arm }: Job,
  action: Conversation,
  workspace: Workspace,
  context: RunContext,
): Confinement {
  const { options } = context;
  const { command, credentials } = claudeOf(context);
  const { tmp, cache } = privateFolders(workspace.folder);
  const { rules, withheld } = planned.grants;
  const packages = [arm.plugin ?? [], arm.others]
    .flat()
    .flatMap((plugin) => context.stagedOf(plugin).packages.map((path) => realPath(join(plugin.root, path))));
  const writable = outermost([workspace.root, workspace.cwd, tmp, cache]);
  const readable = [workspace.folder, ...packages];
  const sandboxed = options.sandbox && rules.some((rule) => toolName(rule) === 'Bash');
  const hidden = [
    ...context.hidden.filter((path) => !options.projectDir || !isWithin(path, workspace.cwd)),
    context.scratch.root,
  ];
  const isHidden = (path: string): boolean => hidden.some((folder) => path !== folder && isWithin(folder, path));
  const domains = rules.flatMap((rule) => /^WebFetch\(domain:(.+)\)$/.exec(rule)?.[1] ?? []);
  const sandbox = sandboxSettings({
    hidden: outermost(hidden),
    // The sandbox starts helpers from Claude Code's own folder.
    visible: [...readable, workspace.root, dirname(realPath(command))].filter(isHidden),
    writable,
    domains: [...options.allowDomains, ...domains],
    hiddenVariables: Object.keys(credentials.env).filter(
      (name) => credentials.secrets.includes(credentials.env[name] ?? '') && !(name in context.env),
    ),
  });
  const deny = [...action.tools.removed, ...options.disallowTools].filter(
    (rule) => rule.includes('(') || rule.startsWith('mcp__'),
  );
  return {
    policy: {
      cwd: workspace.cwd,
      // A probe may not read the plugin's copy either, which holds the skills' bodies.
      readable: action.kind === 'probe' ? [] : readable,
      writable,
      forbidden: context.suitePaths,
      writePatterns: writePatterns(rules),
      withheld: withheld.map(({ tool }) => tool),
      answers: action.answers,
      stopAtSkill: action.kind === 'probe' ? probeEnding(planned, arm) : null,
    },
    settings: {
      permissions: { allow: rules.filter((rule) => !FILE_TOOLS.test(toolName(rule))), deny },
      deniedMcpServers: action.mocks.flatMap(({ shadows }) => (shadows ? [{ serverName: shadows }] : [])),
      ...(sandboxed ? { sandbox } : {}),
    },
    sandboxed,
  };
}

/** The paths that grants such as `Write(docs/**)` name; null if any grant to write has no pattern. */
function writePatterns(rules: string[]): string[] | null {
  const writing = rules.filter((rule) => /^(Write|Edit|MultiEdit|NotebookEdit)$/.test(toolName(rule)));
  const patterns = writing.flatMap((rule) => /\((?:\.?\/)?(.+)\)$/.exec(rule)?.[1] ?? []);
  return writing.length > 0 && patterns.length === writing.length ? patterns : null;
}
