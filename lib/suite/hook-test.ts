import { basename, dirname, join, resolve } from 'node:path';
import { DEFAULT_SETTINGS, makeCase, workspaceSpec } from '../model/case.ts';
import type { Grader } from '../model/grader.ts';
import { type Problem, problem, refuse, UserError } from '../model/problem.ts';
import { isFile, relativePath } from '../system/paths.ts';
import { withinProject } from '../target/locate.ts';
import { parseCheck, validAssertions } from './hook-checks.ts';
import { hookCommand } from './hook-command.ts';
import { caseId, type ReadContext, type Reader } from './reader.ts';
import { findSection, titleOf, unfenced } from './sections.ts';
import { ownedByTest, readTestFile, type TestFile } from './test-file.ts';

/** `hook-test.md`: input for a hook, and assertions on what it does. */
export const hookTestReader: Reader = {
  claims: (file) => basename(file).toLowerCase() === 'hook-test.md',
  owns: ownedByTest,
  read(file, context) {
    const dir = dirname(file);
    const test = readTestFile(file);
    const { label, script, repoRoot } = findScript(file, test, context);
    const target = context.target ?? context.targets.enclosing(dirname(script));
    const pluginRoot = context.pluginDir ?? target?.root ?? dirname(dirname(script));
    const tokens: Record<string, string> = { plugin_dir: pluginRoot, test_dir: dir, repo_root: repoRoot };
    const expand = (text: string): string =>
      text.replace(/\{(plugin_dir|test_dir|repo_root)\}/g, (token, name: string) => tokens[name] ?? token);
    const setup = expand(unfenced(findSection(test, 'setup')));
    const loaded = makeCase({
      id: caseId(dir, target),
      name: basename(dir),
      title: titleOf(test) ?? basename(dir),
      format: 'hook-test',
      file,
      target,
      subject: { kind: 'hook', name: relativePath(pluginRoot, script) },
      action: {
        kind: 'hook-call',
        label,
        command: hookCommand(script, target),
        pluginRoot,
        stdin: unfenced(findSection(test, 'stdin')),
        env: readEnv(test, expand),
      },
      workspace: workspaceSpec({ git: 'none', setup: setup ? { script: setup } : null }),
      graders: readAssertions(file, test, expand),
      settings: { ...DEFAULT_SETTINGS, runs: 1, baseline: false, threshold: 1, allOrNothing: true, timeoutSeconds: 30 },
      resultFile: join(dir, 'result.md'),
    });
    return { cases: [loaded], problems: [] };
  },
};

function findScript(
  file: string,
  test: TestFile,
  context: ReadContext,
): { label: string; script: string; repoRoot: string } {
  const kind = test.fields.get('kind');
  if (kind?.value.toLowerCase() !== 'hook') {
    const place = { file, line: kind?.line ?? 1 };
    refuse(
      'HOOK_KIND',
      place,
      'The frontmatter does not say `kind: hook`.',
      'Add that line between `---` lines at the top.',
    );
  }
  const hook = test.fields.get('hook');
  if (!hook?.value) {
    refuse(
      'HOOK_MISSING',
      { file, line: 1 },
      'The test names no hook.',
      "Add `hook: <path from the repository's root>`.",
    );
  }
  const roots = context.repoRoot ? [context.repoRoot] : [...withinProject(dirname(file)), process.cwd()];
  const repoRoot = roots.find((root) => isFile(resolve(root, hook.value)));
  if (!repoRoot) {
    const message = `The hook ${hook.value} is not in ${context.repoRoot ?? 'any folder above the test'}.`;
    refuse('HOOK_MISSING', { file, line: hook.line }, message, "Give its path from the repository's root.");
  }
  return { label: hook.value, script: resolve(repoRoot, hook.value), repoRoot };
}

function readEnv(test: TestFile, expand: (text: string) => string): Record<string, string> {
  const lines = (findSection(test, 'env')?.lines ?? []).map((line) => line.text.trim());
  return Object.fromEntries(
    lines
      .filter((text) => !text.startsWith('#') && text.indexOf('=') > 0)
      .map((text) => [
        text
          .slice(0, text.indexOf('='))
          .replace(/^[-*]\s+/, '')
          .trim(),
        expand(text.slice(text.indexOf('=') + 1).trim()),
      ]),
  );
}

function readAssertions(file: string, test: TestFile, expand: (path: string) => string): Grader[] {
  const section = findSection(test, 'assertions');
  const graders: Grader[] = [];
  const problems: Problem[] = [];
  for (const line of section?.lines ?? []) {
    const text = line.text.trim().replace(/^[-*+•]\s*(\[[ xX]\]\s*)?/, '');
    if (text === '' || /^(```|~~~)/.test(text)) continue;
    try {
      const check = parseCheck(text, { file, line: line.number }, expand);
      graders.push({
        type: 'hook',
        name: `a${graders.length + 1}`,
        text,
        weight: 1,
        hard: false,
        withOnly: false,
        ...check,
      });
    } catch (error) {
      if (!(error instanceof UserError)) throw error;
      problems.push(...error.problems);
    }
  }
  if (graders.length + problems.length === 0) {
    const place = { file, line: section?.heading.number ?? 1 };
    problems.push(
      problem('ASSERTIONS_MISSING', place, 'The test has nothing under `## Assertions`.', validAssertions()),
    );
  }
  if (problems.length > 0) throw new UserError(...problems.slice(0, 20));
  return graders;
}
