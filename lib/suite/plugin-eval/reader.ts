import { basename, dirname } from 'node:path';
import { conversation, DEFAULT_SETTINGS, HELD_OUT, makeCase } from '../../model/case.ts';
import type { Grader } from '../../model/grader.ts';
import type { MockServer } from '../../model/mock.ts';
import { refuse } from '../../model/problem.ts';
import { closest } from '../../system/text.ts';
import { scoredAlone } from '../checks.ts';
import { caseId, type Loaded, type ReadContext, type Reader } from '../reader.ts';
import { Faults } from './faults.ts';
import { readFields } from './fields.ts';
import { checkGrader, sourceOf } from './grader-checks.ts';
import { type Entry, readEntries } from './grader-files.ts';
import { toGrader } from './graders.ts';
import { entryIn, isCaseFile, ownedByCase, partsOfCase } from './layout.ts';
import { isAskedFor, isFilteredOut } from './scope.ts';
import { isSkillGrader, selectionOf, subjectOf } from './selection.ts';
import { agentOf, envOf, historyOf, pluginsOf, workspaceOf } from './setting.ts';
import { checkManifest, groupOf, mocksOf } from './suite-wide.ts';
import { checkTools, checkWanted } from './tool-checks.ts';

/** The cases of `claude plugin eval`: a folder with prompt.md, case.yaml or both. */
export const pluginEvalReader: Reader = {
  claims: (file) => isCaseFile(file) || misspeltCaseFile(file) !== undefined,
  owns: ownedByCase,
  parts: partsOfCase,
  read: readCase,
};

const ALWAYS_GRANTED = ['Read', 'Glob', 'Grep', 'Skill', 'Agent'];

const CHOICE_ONLY =
  'Its graders check only that the skill is called, which a baseline cannot do. Its Δ says nothing of the work: add a check on the reply.';

/** The case file that this one was meant to be, where a folder has graders and neither of the two. */
function misspeltCaseFile(file: string): string | undefined {
  const names = ['prompt.md', 'case.yaml'];
  const name = basename(file);
  if (!/^(p\w{3,6}\.(md|txt)|cases?\.ya?ml)$/i.test(name) || names.includes(name.toLowerCase())) return undefined;
  const isOrphan = entryIn(dirname(file), 'graders') && !names.some((each) => entryIn(dirname(file), each));
  return isOrphan ? closest(name.replace(/txt$/i, 'md'), names) : undefined;
}

function readCase(file: string, context: ReadContext): Loaded {
  const dir = dirname(file);
  if (!isAskedFor(dir, context)) return { cases: [], problems: [] };
  const meant = misspeltCaseFile(file);
  const orphan = `The folder has graders/ and no ${meant}, so it is not run.`;
  if (meant) refuse('CASE_FILE_MISNAMED', { file }, orphan, `Rename this file to ${meant}.`);
  const faults = new Faults();
  const lacks = (code: string, what: string, fix: string): void =>
    faults.stop(code, { file, line: 1 }, `The case has no ${what}.`, fix);
  const files = readFields(dir, file, faults);
  const { fields } = files;
  const prompt = fields.prompt?.trim() ?? '';
  if (files.whole && !prompt)
    lacks('PROMPT_MISSING', 'prompt', 'Write it in prompt.md, or as `execution.prompt` in case.yaml.');
  const [target = null, ...companions] = pluginsOf(dir, files, context, faults);
  const workspace = workspaceOf(dir, files, context.options?.scaffold ?? true, faults);
  checkManifest(context, faults);
  const group = groupOf(dir, files, context, faults);
  const mocks = mocksOf(dir, [target ?? [], companions].flat(), context, faults);
  const action = conversation({
    prompt,
    agent: faults.attempt(() => agentOf(files, target)) ?? null,
    turns: fields.turns ?? [],
    answers: fields.answers ?? {},
    maxTurns: fields.max_turns ?? 10,
    appendSystemPrompt: fields.append_system_prompt ?? null,
    historyFile: faults.attempt(() => historyOf(dir, files)) ?? null,
    env: envOf(files, faults),
    mocks,
    realServers: context.options?.mocks === 'off' || (context.options?.allowRealServers ?? false),
    tools: {
      set: fields.allowed_tools ? 'listed' : 'format',
      granted: [...ALWAYS_GRANTED, ...mocks.map(({ id }) => `mcp__${id}`)],
      wanted: fields.allowed_tools ?? [],
      removed: fields.disallowed_tools ?? [],
    },
  });
  const trial = { action, target, flags: context.options, faults };
  checkWanted(trial, (index) => files.placeOf('allowed_tools', index));
  const graded = readEntries(dir, files.yaml, faults).flatMap((entry) => {
    const before = faults.problems.length;
    const grader = faults.attempt(() => toGrader(entry, dir));
    if (grader) checkGrader(grader, entry, faults);
    if (grader && faults.problems.length === before) checkTools(trial, grader, entry);
    return grader ? [{ grader, entry }] : [];
  });
  if (graded.length === 0 && faults.problems.length === 0)
    lacks('GRADER_MISSING', 'grader', 'Add a file to graders/, or a `graders` list to case.yaml.');
  if (faults.problems.length > 0)
    return { cases: [], problems: isFilteredOut(dir, files, context) ? [] : faults.problems };

  const graders = withIndicators(graded, mocks);
  const selection = selectionOf(graders, target, prompt);
  const choiceOnly = graders.every(isSkillGrader) && selection.some(({ expect }) => expect === 'fire');
  const loaded = makeCase({
    reviewPoints: choiceOnly ? [CHOICE_ONLY] : [],
    id: caseId(dir, context.target),
    name: fields.name ?? basename(dir),
    format: 'plugin-eval',
    file,
    scenario: fields.description ?? null,
    tags: fields.tags ?? [],
    split: fields.tags?.includes(HELD_OUT) ? HELD_OUT : null,
    language: graders.find((grader) => grader.type === 'language')?.expect ?? null,
    group,
    target,
    companions,
    subject: action.agent ? { kind: 'agent', name: action.agent } : subjectOf(selection, target, prompt),
    action,
    workspace,
    graders,
    selection,
    settings: {
      ...DEFAULT_SETTINGS,
      runs: fields.runs ?? 3,
      threshold: 1,
      baseline: action.historyFile === null,
      model: fields.model ?? DEFAULT_SETTINGS.model,
      effort: fields.effort ?? null,
      timeoutSeconds: fields.timeout_seconds ?? 300,
    },
    warnings: faults.warnings,
  });
  return { cases: [loaded], problems: [] };
}

/** A check that the baseline could never meet would inflate the gain, so it only indicates, unless nothing else is left to score. */
function withIndicators(graded: { grader: Grader; entry: Entry }[], mocks: MockServer[]): Grader[] {
  const needsTarget = (grader: Grader): boolean =>
    isSkillGrader(grader) || (sourceOf(grader)?.source === 'mock_calls' && mocks.every(({ shadows }) => shadows));
  const marked = graded.map(({ grader, entry: { written } }) => ({
    ...grader,
    withOnly: written.arm ? written.arm === 'with-only' : needsTarget(grader),
  }));
  return scoredAlone(marked);
}
