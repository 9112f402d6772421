import { basename, dirname, join } from 'node:path';
import {
  type Conversation,
  conversation,
  DEFAULT_SETTINGS,
  makeCase,
  type Subject,
  workspaceSpec,
} from '../model/case.ts';
import type { Grader, Source } from '../model/grader.ts';
import { findAgent, findSkill, leadingCommand, type Plugin } from '../model/plugin.ts';
import { type Problem, problem, refuse, UserError } from '../model/problem.ts';
import { isDirectory, isFile } from '../system/paths.ts';
import { excerpt } from '../system/text.ts';
import { readCriteria } from './criteria.ts';
import { readDialogue } from './dialogue.ts';
import { peek } from './peek.ts';
import type { Reader } from './reader.ts';
import { findSection, textOf } from './sections.ts';
import { identityOf, ownedByTest, pathBelowTarget, readTestFile, type TestFile, unreadParts } from './test-file.ts';

const FIELDS = ['target-model', 'judge-model', 'effort', 'skill', 'agent', 'delegates-to'];
const CRITERIA_SECTIONS = ['criteria', 'output expectations'];
const SECTIONS = ['prompt', 'answers', 'turns', ...CRITERIA_SECTIONS];
const FOLDERS = {
  HANDOFF_DIR: 'handoff',
  LEARNINGS_DIR: 'learnings',
  RULES_DIR: 'rules',
  GLOBAL_LEARNINGS_DIR: 'global-learnings',
  GLOBAL_RULES_DIR: 'global-rules',
};
/** Hooks log to these, whatever the model does. */
const LOG_FOLDERS = ['learnings', 'global-learnings'].flatMap((dir) => [`${dir}/signals`, `${dir}/sessions`]);

/** `test.md`: a prompt, and criteria for the judge. */
export const rubricReader: Reader = {
  // A project's TEST.md is usually a page about its tests.
  claims: (file) =>
    basename(file).toLowerCase() === 'test.md' &&
    !isPluginContent(file) &&
    (basename(file) === 'test.md' || /^#+\s*(prompt|criteria)/im.test(peek(file))),
  owns: ownedByTest,
  read(file, { target }) {
    const dir = dirname(file);
    const test = readTestFile(file);
    const prompt = textOf(findSection(test, 'prompt'));
    const listed = CRITERIA_SECTIONS.map((name) => readCriteria(findSection(test, name)?.lines ?? [], file));
    const evidence: Source = { source: 'output', ...(test.fields.get('delegates-to')?.value ? { actions: true } : {}) };
    const graders = listed.flatMap(({ criteria }) => criteria).map((text, index) => toGrader(text, index, evidence));
    checkEssentials(file, test, prompt, graders);
    const subject = findSubject(file, test, prompt, target);
    const fixtures = join(dir, 'fixtures');
    const loaded = makeCase({
      ...identityOf(file, test, target),
      format: 'test-md',
      scenario: scenarioOf(test),
      subject,
      action: conversation({ prompt, ...agentRole(test, subject), ...readDialogue(file, test) }),
      workspace: workspaceSpec({
        cwd: 'work',
        git: 'seeded',
        folders: FOLDERS,
        notOutput: LOG_FOLDERS,
        fixtures: isDirectory(fixtures) ? [{ from: fixtures, to: '.' }] : [],
      }),
      graders,
      settings: {
        ...DEFAULT_SETTINGS,
        runs: 1,
        baseline: false,
        model: test.fields.get('target-model')?.value || 'haiku',
        effort: test.fields.get('effort')?.value || null,
        judgeModel: test.fields.get('judge-model')?.value || DEFAULT_SETTINGS.judgeModel,
      },
      warnings: [
        ...outsidePaths(file, test),
        ...listed.flatMap(({ ignored }) => ignored),
        ...unreadParts(file, test, FIELDS, SECTIONS),
      ],
    });
    return { cases: [loaded], problems: [] };
  },
};

/** A plugin may well have a command, agent or reference page called "test". */
function isPluginContent(file: string): boolean {
  const folder = dirname(file);
  const isOfPages = /^(commands|agents|rules|references?|templates|docs|assets|prompts|workflows)$/.test(
    basename(folder),
  );
  if (!isOfPages && !isFile(join(folder, 'SKILL.md'))) return false;
  return !(isOfPages ? /^##\s+prompt\s*$/im : /^#+\s+(prompt|criteria)\s*$/im).test(peek(file));
}

/** The prefix is a ceiling on the points, not an expected result. */
function toGrader(line: string, index: number, evidence: Source): Grader {
  const match = /^[*_]{0,2}(PASS|PARTIAL|SKIP|FAIL-IF-[A-Z-]+)[*_]{0,2}\s*[:：][*_]{0,2}\s*(\S.*)$/i.exec(line);
  const prefix = match?.[1]?.toUpperCase();
  const base = { name: `c${index + 1}`, text: match?.[2] ?? line, hard: false, withOnly: false };
  if (prefix === 'SKIP') return { ...base, type: 'skip', weight: 0 };
  const points = prefix === 'PARTIAL' ? { weight: 0.5, partialCredit: 1 } : { weight: 1, partialCredit: 0.5 };
  return { ...base, ...points, type: 'judge', evidence, reference: null };
}

function checkEssentials(file: string, test: TestFile, prompt: string, graders: Grader[]): void {
  const at = (name: string) => ({ file, line: findSection(test, name)?.heading.number ?? 1 });
  const problems: Problem[] = [];
  if (prompt === '') {
    const fix = 'Add a `## Prompt` section with the message to send.';
    problems.push(problem('PROMPT_MISSING', at('prompt'), 'The test has no prompt.', fix));
  }
  if (!graders.some((grader) => grader.weight > 0)) {
    const message = graders.length > 0 ? 'Every criterion is marked SKIP.' : 'The test has no criteria.';
    const fix = 'Under `## Criteria`, add lines such as `- [ ] PASS: Names the file`.';
    problems.push(problem('CRITERIA_MISSING', at('criteria'), message, fix));
  }
  if (problems.length > 0) throw new UserError(...problems);
}

function scenarioOf(test: TestFile): string | null {
  const lines = test.preamble.map((line) => line.text.trim()).filter((text) => text && !text.startsWith('#'));
  return lines.join(' ') || null;
}

function findSubject(file: string, test: TestFile, prompt: string, target: Plugin | null): Subject {
  const folders = pathBelowTarget(dirname(file), target);
  const named = (kind: string): string | undefined =>
    test.fields.get(kind)?.value ||
    (folders.includes(`${kind}s`) ? folders[folders.indexOf(`${kind}s`) + 1] : undefined);
  const delegate = test.fields.get('delegates-to');
  const given = delegate?.value || named('agent');
  // A test's folder is named after the agent's file, whose frontmatter may give it another name.
  const byFile = target?.agents.find((each) => basename(each.file, '.md') === given);
  const agent = given && target && !findAgent(target, given) ? (byFile?.name ?? given) : given;
  if (agent && target && !findAgent(target, agent)) {
    const others = target.agents.map((each) => each.name).join(', ') || 'none';
    const message = `This is a test of the agent "${agent}", which ${target.name} does not have (it has: ${others}).`;
    const place = { file, line: (delegate ?? test.fields.get('agent'))?.line ?? 1 };
    refuse('AGENT_UNKNOWN', place, message, 'Rename the folder, or name the agent with `agent:` in the frontmatter.');
  }
  if (agent) return { kind: 'agent', name: (target && findAgent(target, agent)?.name) ?? agent };
  if (!target) return { kind: named('skill') ? 'skill' : 'plugin', name: named('skill') ?? basename(dirname(file)) };
  const stated = test.fields.get('skill');
  if (stated && !findSkill(target, stated.value)) {
    const fix = `Name one of: ${target.skills.map((each) => each.name).join(', ')}.`;
    refuse('SKILL_UNKNOWN', { file, line: stated.line }, `${target.name} has no skill "${stated.value}".`, fix);
  }
  // A folder may be named for a variant of a skill's test, such as `design-tokens-audit`.
  const folder = named('skill') ?? '';
  const variantOf = target.skills.filter((each) => folder.startsWith(`${each.name}-`)).at(-1);
  const skill =
    findSkill(target, folder) ??
    findSkill(target, leadingCommand(prompt)?.name ?? '') ??
    variantOf ??
    (target.kind === 'skill' ? target.skills[0] : undefined);
  return skill ? { kind: 'skill', name: skill.name } : { kind: 'plugin', name: target.name };
}

/** A test of an agent runs as that agent, unless it checks that Claude delegates to it. */
function agentRole(test: TestFile, { kind, name }: Subject): Partial<Conversation> {
  if (kind !== 'agent') return {};
  return test.fields.get('delegates-to')?.value ? { delegateTo: name } : { agent: name };
}

function outsidePaths(file: string, test: TestFile): Problem[] {
  const outside =
    /(?<=^|[\s`'"(=])(?:~\/|\/(?:Users|home|root|tmp|var|etc|opt|usr|private|mnt|srv|Volumes|work|data)\/|[A-Z]:\\)[^\s`'")]*/;
  for (const { text, number } of findSection(test, 'prompt')?.lines ?? []) {
    const path = outside.exec(text)?.[0];
    if (!path) continue;
    const message = `The prompt names a path outside the workspace, which the trial cannot use: ${excerpt(path, 70)}`;
    return [
      problem('PATH_OUTSIDE_WORKSPACE', { file, line: number }, message, 'Use `{workspace}/work/…` and `fixtures/`.'),
    ];
  }
  return [];
}
