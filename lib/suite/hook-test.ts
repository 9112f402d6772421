import { basename, dirname, resolve } from 'node:path';
import { DEFAULT_SETTINGS, makeCase, workspaceSpec } from '../model/case.ts';
import type { Grader } from '../model/grader.ts';
import type { HookCall } from '../model/hook.ts';
import type { Plugin } from '../model/plugin.ts';
import { gathering, type Problem, refuse, UserError } from '../model/problem.ts';
import { currentCaller } from '../system/caller.ts';
import { repositoryRoot } from '../system/git.ts';
import { isFile, relativePath } from '../system/paths.ts';
import { withinProject } from '../target/locate.ts';
import { graderBase } from './checks.ts';
import { type CheckContext, parseCheck, validAssertions } from './hook-checks.ts';
import { hookCommand, wiredCommand } from './hook-command.ts';
import { statedEvent, unsentFields } from './hook-events.ts';
import { isWired, readWiring } from './hook-wiring.ts';
import type { ReadContext, Reader } from './reader.ts';
import { findSection, unfenced } from './sections.ts';
import { identityOf, ownedByTest, readTestFile, type TestFile, unreadParts } from './test-file.ts';

const FIELDS = ['kind', 'hook', 'event'];
const SECTIONS = ['stdin', 'tool call', 'prompt', 'setup', 'env', 'assertions'];

/** What a test aims at. A wired test need name no script. */
interface Aim {
  target: Plugin | null;
  pluginRoot: string;
  repoRoot: string;
  script: { label: string; path: string } | null;
}

/** `hook-test.md`: input for a hook, or a tool call or prompt for Claude Code, and assertions on what follows. */
export const hookTestReader: Reader = {
  claims: (file) => basename(file).toLowerCase() === 'hook-test.md',
  owns: ownedByTest,
  read(file, context) {
    const dir = dirname(file);
    const test = readTestFile(file);
    const kind = test.fields.get('kind');
    if (kind?.value.toLowerCase() !== 'hook') {
      const fix = 'Add that line between `---` lines at the top.';
      refuse('HOOK_KIND', { file, line: kind?.line ?? 1 }, 'The frontmatter does not say `kind: hook`.', fix);
    }
    const wired = isWired(file, test);
    const aim = findAim(file, test, wired, context);
    const { target, pluginRoot, script } = aim;
    const tokens: Record<string, string> = { plugin_dir: pluginRoot, test_dir: dir, repo_root: aim.repoRoot };
    const expand = (text: string): string =>
      text.replace(/\{(plugin_dir|test_dir|repo_root)\}/g, (token, name: string) => tokens[name] ?? token);
    const setup = expand(unfenced(findSection(test, 'setup')));
    const env = readEnv(test, expand);
    const stated = statedEvent(file, test);
    const action = script && !wired ? directCall(test, script, aim, stated) : readWiring(file, test, expand);
    const checks: CheckContext =
      action.kind === 'hook-call'
        ? { kind: 'direct', event: action.event, expand }
        : {
            kind: action.call ? 'call' : 'prompt',
            event: stated ?? (action.call ? 'PreToolUse' : 'UserPromptSubmit'),
            expand,
          };
    const loaded = makeCase({
      ...identityOf(file, test, target),
      format: 'hook-test',
      subject: { kind: 'hook', name: script ? relativePath(pluginRoot, script.path) : (target?.name ?? basename(dir)) },
      action: { ...action, env },
      workspace: workspaceSpec({ git: 'none', setup: setup ? { script: setup } : null }),
      graders: readAssertions(file, test, checks),
      settings: {
        ...DEFAULT_SETTINGS,
        runs: 1,
        baseline: false,
        threshold: 1,
        allOrNothing: true,
        timeoutSeconds: wired ? 60 : 30,
      },
      warnings: [...unreadParts(file, test, FIELDS, SECTIONS), ...unsentFields(file, test)],
    });
    return { cases: [loaded], problems: [] };
  },
};

function directCall(
  test: TestFile,
  script: NonNullable<Aim['script']>,
  { target, pluginRoot }: Aim,
  stated: string | null,
): HookCall {
  const [command, stdin] = [hookCommand(script.path, target), unfenced(findSection(test, 'stdin'))];
  const wired = target && wiredCommand(script.path, target);
  const [wiredTo, ...others] = new Set(
    target?.hooks.filter((hook) => hook.command === wired).map(({ event }) => event),
  );
  const event = stated ?? (others.length === 0 ? (wiredTo ?? null) : null);
  return { kind: 'hook-call', label: script.label, command, event, pluginRoot, stdin, env: {} };
}

function findAim(file: string, test: TestFile, wired: boolean, context: ReadContext): Aim {
  const hook = test.fields.get('hook');
  if (wired && !hook?.value) {
    const target = context.target ?? context.targets.forSuite(dirname(file));
    const repoRoot = context.repoRoot ?? repositoryRoot(dirname(file)) ?? currentCaller().cwd;
    return { target, pluginRoot: target?.root ?? dirname(file), repoRoot, script: null };
  }
  if (!hook?.value) {
    const fix = "Add `hook: <path from the repository's root>`, or a `## Tool call` or `## Prompt` for a wired test.";
    refuse('HOOK_MISSING', { file, line: 1 }, 'The test names no hook.', fix);
  }
  const roots = context.repoRoot ? [context.repoRoot] : [...withinProject(dirname(file)), currentCaller().cwd];
  const repoRoot = roots.find((root) => isFile(resolve(root, hook.value)));
  if (!repoRoot) {
    const message = `The hook ${hook.value} is not in ${context.repoRoot ?? 'any folder above the test'}.`;
    refuse('HOOK_MISSING', { file, line: hook.line }, message, "Give its path from the repository's root.");
  }
  const path = resolve(repoRoot, hook.value);
  const target = context.target ?? context.targets.enclosing(dirname(path));
  const pluginRoot = context.pluginDir ?? target?.root ?? dirname(dirname(path));
  return { target, pluginRoot, repoRoot, script: { label: hook.value, path } };
}

function readEnv(test: TestFile, expand: (text: string) => string): Record<string, string> {
  const pairs = (findSection(test, 'env')?.lines ?? []).flatMap(({ text }) => {
    const [, name, value = ''] = /^([^#=][^=]*)=(.*)$/s.exec(text.trim()) ?? [];
    return name ? [[name.replace(/^[-*]\s+/, '').trim(), expand(value.trim())]] : [];
  });
  return Object.fromEntries(pairs);
}

function readAssertions(file: string, test: TestFile, context: CheckContext): Grader[] {
  const section = findSection(test, 'assertions');
  const graders: Grader[] = [];
  const problems: Problem[] = [];
  for (const line of section?.lines ?? []) {
    const text = line.text.trim().replace(/^[-*+•]\s*(\[[ xX]\]\s*)?/, '');
    if (text === '' || /^(```|~~~)/.test(text)) continue;
    const check = gathering(problems, () => parseCheck(text, { file, line: line.number }, context));
    if (check) graders.push({ type: 'hook', ...graderBase(text, `a${graders.length + 1}`), ...check });
  }
  if (problems.length > 0) throw new UserError(...problems.slice(0, 20));
  if (graders.length > 0) return graders;
  const place = { file, line: section?.heading.number ?? 1 };
  refuse('ASSERTIONS_MISSING', place, 'The test has nothing under `## Assertions`.', validAssertions(context.kind));
}
