import { basename, dirname, join, sep } from 'node:path';
import type { Case } from '../model/case.ts';
import type { Plugin } from '../model/plugin.ts';
import { type Problem, problem, UserError } from '../model/problem.ts';
import { splitFrontmatter } from '../system/frontmatter.ts';
import { isDirectory, isFile, isWithin, relativePath } from '../system/paths.ts';
import { closest, excerpt, readText } from '../system/text.ts';
import { mirrorOf } from '../target/locate.ts';
import { caseId } from './reader.ts';
import { findSection, type Outline, outline, textOf, titleOf } from './sections.ts';
import { isRemark, UnusedKeys } from './unused-keys.ts';

/** What `test.md` and `hook-test.md` have in common. */
export interface TestFile extends Outline {
  /** By key in lower case, with hyphens. */
  fields: Map<string, { value: string; line: number }>;
}

type Identity = Pick<Case, 'id' | 'name' | 'title' | 'file' | 'target' | 'resultFile'>;

export function readTestFile(file: string): TestFile {
  const { header, headerLine, body, bodyLine } = splitFrontmatter(readText(file), file);
  return { fields: parseFields(header ?? '', file, headerLine), ...outline(body, bodyLine) };
}

/** This frontmatter is not YAML: each line is split at its first colon. */
function parseFields(header: string, file: string, firstLine: number): TestFile['fields'] {
  const fields: TestFile['fields'] = new Map();
  const problems: Problem[] = [];
  header.split('\n').forEach((raw, index) => {
    const text = raw.trim();
    const line = firstLine + index;
    const colon = text.indexOf(':');
    if (text === '' || text.startsWith('#')) return;
    if (colon < 1) {
      const message = `The frontmatter line "${excerpt(text, 60)}" has no ${colon === 0 ? 'key' : 'colon'}.`;
      problems.push(problem('FRONTMATTER_INVALID', { file, line }, message, 'Write it as `key: value`.'));
      return;
    }
    const value = text.slice(colon + 1).trim();
    const quoted = /^(?:"(.*)"|'(.*)'|“(.*)”)(?:\s+#.*)?$/.exec(value);
    const key = text.slice(0, colon).trim().toLowerCase().replaceAll('_', '-');
    fields.set(key, { value: quoted ? quoted.slice(1).join('') : value.replace(/\s#.*$/, '').trim(), line });
  });
  if (problems.length > 0) throw new UserError(...problems.slice(0, 20));
  return fields;
}

/** A test is known by its folder, and its result is written there. */
export function identityOf(file: string, test: TestFile, target: Plugin | null): Identity {
  const [dir, name] = [dirname(file), basename(dirname(file))];
  return {
    id: caseId(dir, target),
    name,
    title: titleOf(test) ?? name,
    file,
    target,
    resultFile: join(dir, 'result.md'),
  };
}

/** The test's whole folder, unless that folder also holds the target or other tests. */
export function ownedByTest(file: string): string[] {
  const dir = dirname(file);
  const shared =
    isFile(join(dir, 'SKILL.md')) || ['.claude-plugin', '.git'].some((name) => isDirectory(join(dir, name)));
  const inPluginPart = ['hooks', 'agents', 'skills'].includes(basename(dir));
  return shared || inPluginPart || file.endsWith('hook-test.md')
    ? [file, join(dir, 'result.md'), join(dir, 'fixtures')]
    : [dir];
}

/** The names of the folders between the target (or its mirror under `examples/`) and the test. */
export function pathBelowTarget(dir: string, target: Plugin | null): string[] {
  const mirror = mirrorOf(dir, 'examples', 'plugins');
  if (mirror) return mirror.below;
  return target && isWithin(target.root, dir) ? relativePath(target.root, dir).split('/') : dir.split(sep).slice(-3);
}

/** Reports the keys and sections that the format has no use for. Its own runner drops them too, so the test still runs. */
export function unreadParts(file: string, test: TestFile, fields: string[], sections: string[]): Problem[] {
  const unusedKeys = new UnusedKeys(fields);
  for (const [key, { line }] of test.fields) {
    if (key === 'model' && fields.includes('target-model')) {
      unusedKeys.warn('KEY_UNKNOWN', { file, line }, '`model` is ignored.', 'Write `target-model`.');
    } else if (!fields.includes(key)) unusedKeys.ignore(key, { file, line });
  }
  const dropped = test.sections.flatMap((section, index) => {
    const place = { file, line: section.heading.number };
    const heading = excerpt(section.heading.text, 50);
    const meant = closest(section.name, sections);
    if (meant === section.name) {
      if (findSection(test, meant) === section) return [];
      return [problem('SECTION_REPEATED', place, `Only the last "${heading}" section is used.`, 'Merge them.')];
    }
    if (meant) return [problem('SECTION_UNKNOWN', place, `"${heading}" is ignored.`, `Did you mean "## ${meant}"?`)];
    if (test.sections[index - 1]?.name === 'prompt') {
      const fix = 'If it belongs to the prompt, use `###` or put it in a code fence.';
      return [problem('SECTION_UNKNOWN', place, `"${heading}" ends the prompt, and its text is not sent.`, fix)];
    }
    if (isRemark(section.name) || textOf(section) === '') return [];
    const fix = 'If it is only a remark, call it "## Notes".';
    return [problem('SECTION_UNKNOWN', place, `"${heading}" is not read, and has no effect.`, fix)];
  });
  return [...dropped.slice(0, 20), ...unusedKeys.warnings];
}
