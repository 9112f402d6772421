import { basename, dirname, join, resolve } from 'node:path';
import * as z from 'zod';
import type { SelectionRule } from '../../model/case.ts';
import { type Case, conversation, DEFAULT_SETTINGS, type Fixture, makeCase, workspaceSpec } from '../../model/case.ts';
import type { Grader } from '../../model/grader.ts';
import { findSkill } from '../../model/plugin.ts';
import { gathering, orElse, type Problem, problem, refuse } from '../../model/problem.ts';
import { isDirectory } from '../../system/paths.ts';
import { readText } from '../../system/text.ts';
import { scoredAlone, textCheck } from '../checks.ts';
import { destination, filesToStage, requireInput } from '../evals/inputs.ts';
import { type JsonSuite, openSuite, readRoot, skillNamed } from '../evals/suite-file.ts';
import type { Field } from '../field.ts';
import { filesMatching } from '../matching.ts';
import { isResultFile, isTop, suiteFolderOf } from '../passed-over.ts';
import { peek } from '../peek.ts';
import { probeCase } from '../probes/probe.ts';
import { idInSkill, type Reader, skillHolding } from '../reader.ts';
import { UnusedKeys } from '../unused-keys.ts';
import { readGrader, type WazaTask, weighted } from './graders.ts';

const LISTS_TASKS = /^(tasks_from:|tasks:(\s*#.*)*\s*[-[]?\s*["']?[^\s:]+\.ya?ml)/m;

/** They steer waza's own runner, or name models and summary figures of another host. */
const RUNNER_KEYS = [
  'parallel',
  'max_workers',
  'workers',
  'fail_fast',
  'executor',
  'model',
  'judge_model',
  'max_attempts',
  'group_by',
];
const KEYS = [
  'inputs',
  'expected',
  'graders',
  'prompt',
  'files',
  'output_contains',
  'output_not_contains',
  'should_trigger',
];

const SET_UP = ['before_run', 'before_task', 'mcp_servers', 'environment'];

const flagSchema = z.boolean().nullish();
const countSchema = z.int().min(1).nullish();

/** A waza suite: `eval.yaml`, whose `tasks` are globs of files with one task each. */
export const wazaReader: Reader = {
  claims(file) {
    if (!/(^|[._-])eval([._-].*)?\.ya?ml$/i.test(basename(file))) return false;
    const text = peek(file);
    // One that cannot be read is claimed by its place, so that the cause is reported.
    return (text ? LISTS_TASKS.test(text) : suiteFolderOf(file) !== undefined) && !isResultFile(file);
  },
  owns: (file) => (isTop(dirname(file)) ? [file, ...partsOf(file), join(dirname(file), 'fixtures')] : [dirname(file)]),
  parts: partsOf,
  read(file, context, suitesBelow) {
    const suite = openSuite(file, context, suitesBelow);
    const { root } = suite;
    const shared = readShared(suite);
    const problems: Problem[] = [];
    const files = root.list('tasks').flatMap((glob) => {
      const found = matching(file, glob.text() ?? '');
      const fix = 'Give a glob from the folder of this file.';
      if (found.length === 0)
        problems.push(problem('CASES_MISSING', glob.place, `No file matches ${glob.text()}.`, fix));
      return found;
    });
    const cases = [...new Set(files)].flatMap((each) => gathering(problems, () => readTask(suite, each, shared)) ?? []);
    return { cases, problems, warnings: shared.warnings };
  },
};

function matching(file: string, glob: string): string[] {
  return filesMatching(dirname(file), glob).filter((path) => path !== file);
}

function partsOf(file: string): string[] {
  const globs = orElse(() => readRoot(file).peek('tasks').labels(), []);
  return globs.flatMap((glob) => matching(file, glob));
}

/** Accounts for the keys of `eval.yaml`. What its tasks need and cannot have skips them all. */
function readShared({ root, target, file }: JsonSuite): UnusedKeys {
  const unusedKeys = new UnusedKeys(['tasks', 'graders', 'config', 'trials_per_task', 'timeout_seconds']);
  const [config, hooks] = [root.get('config'), root.get('hooks')];
  for (const key of ['tasks', 'metrics', 'baseline', 'inputs']) root.get(key);
  for (const key of [...RUNNER_KEYS, 'trials_per_task', 'timeout_seconds', 'skill_directories', 'required_skills'])
    config.get(key);
  const skill = root.peek('skill');
  // A suite in a skill's own folder tests that skill, whatever it calls it.
  const isInSkill = skillHolding(file, target) !== undefined;
  if (!target || skill.blank || findSkill(target, skill.label() ?? '')) root.take(skill);
  else if (!isInSkill) unusedKeys.attempt(() => skillNamed(target, root.take(skill)));
  else unusedKeys.ignoreAll([root.take(skill)]);
  refuseSetUp([root, config, hooks], unusedKeys);
  if (root.peek('tasks').blank)
    root.peek('tasks').reject('a list of task files', 'Write each task in a YAML file, and give their glob.');
  root.get('graders');
  unusedKeys.ignoreAll(hooks.rest().map((each) => hooks.take(each)));
  unusedKeys.account(root.unread());
  return unusedKeys;
}

function refuseSetUp(maps: Field[], unusedKeys: UnusedKeys): void {
  const fields = maps.flatMap((map) => SET_UP.map((key) => map.get(key)));
  for (const { key, place } of fields.filter(({ blank }) => !blank)) {
    const message = `The suite's \`${key}\` prepares its tasks, and only waza can do that.`;
    unusedKeys.cannotTake('SETUP_UNUSABLE', place, message, 'Put what it makes into fixtures/, and remove it.');
  }
}

function readTask(suite: JsonSuite, file: string, shared: UnusedKeys): Case {
  const { root, target, subject } = suite;
  const task = readRoot(file);
  const [inputs, expected] = [task.get('inputs'), task.get('expected')];
  const unusedKeys = new UnusedKeys(KEYS);
  unusedKeys.skip = shared.skip;
  unusedKeys.unknownKeys.push(...shared.unknownKeys);
  refuseSetUp([task, inputs], unusedKeys);
  if (task.flag('enabled') === false)
    unusedKeys.cannotTake('CASE_DISABLED', task.place, 'The suite switches this case off.', '');
  const promptFile = inputs.get('prompt_file');
  const prompt =
    (promptFile.blank
      ? inputs.get('prompt').text()
      : readText(requireInput(suite, promptFile, [dirname(file)])).trim()) ||
    refuse('PROMPT_MISSING', inputs.place, 'The task has no prompt.', 'Write it as `inputs.prompt`.');
  if (/\{\{\s*\.\w/.test(prompt)) {
    const message = 'The prompt is a template, which only waza fills in.';
    unusedKeys.cannotTake('PROMPT_TEMPLATE', inputs.place, message, 'Write its values out.');
  }
  const contextDir = resolve(dirname(suite.file), task.get('context_dir').label() ?? 'fixtures');
  const fixtures = unusedKeys.attempt(() => readFiles(suite, inputs, contextDir, unusedKeys));
  const waza: WazaTask = { suite, file, contextDir, fixtures, selection: [], unusedKeys };
  const written = [...root.peek('graders').items(), ...task.peek('graders').items()];
  const graders = [
    ...written.flatMap((each) => unusedKeys.attempt(() => readGrader(each, waza))),
    ...readExpected(expected, unusedKeys),
  ];
  const fires = expected.get('should_trigger').as(flagSchema);
  const skills = subject.kind === 'skill' ? [subject.name] : [];
  if (typeof fires === 'boolean') waza.selection.unshift({ expect: fires ? 'fire' : 'quiet', skills });

  const name = task.get('id').label() ?? basename(file).replace(/\.\w+$/, '');
  const settings = {
    ...DEFAULT_SETTINGS,
    threshold: 1,
    runs: root.peek('config').peek('trials_per_task').as(countSchema) ?? DEFAULT_SETTINGS.runs,
    timeoutSeconds:
      task.get('timeout_seconds').as(countSchema) ?? root.peek('config').peek('timeout_seconds').as(countSchema) ?? 300,
  };
  const turns = inputs.get('follow_up_prompts').texts();
  const tags = task.get('tags').labels();
  const own = task.get('graders');
  unusedKeys.account(task.unread(new Set([own.value])));
  const [rule] = waza.selection;
  if (graders.length === 0 && !rule) {
    const fix = 'Add `expected.output_contains`, or a grader.';
    unusedKeys.cannotTake('CHECKS_MISSING', task.place, 'The task has no grader, so it cannot pass.', fix);
  }
  const labels = { id: idInSkill(file, target), name, format: 'waza', tags, file, target };
  const probe = ({ expect, skills }: SelectionRule): Case =>
    probeCase(labels, { ...labels, key: name, prompt, expect, skill: skills[0] ?? null, place: () => inputs.place });
  const action = conversation({ prompt, turns });
  const loaded =
    graders.length === 0 && rule
      ? probe(rule)
      : makeCase({ ...labels, subject, action, graders: named(graders), selection: waza.selection, settings });
  return {
    ...loaded,
    id: labels.id,
    title: task.peek('name').label() ?? name,
    workspace: workspaceSpec({ fixtures }),
    ...unusedKeys.outcome,
    skip: unusedKeys.skip ?? loaded.skip,
  };
}

function readFiles(suite: JsonSuite, inputs: Field, contextDir: string, unusedKeys: UnusedKeys): Fixture[] {
  // `context` labels a task, and only its `fixture` reaches the model.
  const context = inputs.get('context');
  const folder = context.peek('fixture');
  if (context.keys().some((key) => key !== 'fixture') || typeof context.value === 'string') {
    const fix = 'If the model needs it, put it in the prompt.';
    unusedKeys.warn('KEY_IGNORED', context.place, '`inputs.context` is not sent to the model.', fix);
  }
  const files = inputs
    .list('files')
    .map((each) => [typeof each.value === 'string' ? each : each.get('path'), each.get('content')] as const);
  return [
    ...folder
      .items()
      .map((each) => requireInput(suite, each, [contextDir]))
      .flatMap((from) => filesToStage(suite, from, isDirectory(from) ? '.' : basename(from))),
    ...files.flatMap(([path, content]): Fixture[] => {
      const to = destination(path, path.text());
      return typeof content.value === 'string'
        ? [{ to, content: content.value }]
        : filesToStage(suite, requireInput(suite, path, [contextDir]), to);
    }),
  ];
}

/** Of `expected`, waza grades only the three lists of text. The rest states the author's hopes. */
function readExpected(expected: Field, unusedKeys: UnusedKeys): Grader[] {
  const each = (key: string, wanted: boolean): Grader[] => {
    const checks = expected.list(key).flatMap((item) => (item.blank ? [] : textCheck(item.texts(), { wanted })));
    return weighted(key, checks);
  };
  const any = expected.get('output_contains_any').texts();
  const graders = [
    ...each('output_contains', true),
    ...each('output_not_contains', false),
    ...weighted('output_contains_any', any.length > 0 ? [textCheck(any, { wanted: true })] : []),
  ];
  for (const field of ['outcomes', 'behavior', 'tool_calls'].map((key) => expected.get(key))) {
    if (field.items().every((item) => item.peek('type').label() === 'task_completed')) continue;
    const message = `\`expected.${field.key}\` is not checked, here or by waza.`;
    unusedKeys.warn('KEY_IGNORED', field.place, message, 'To have it count, write it as a grader.');
  }
  return graders;
}

/** A task's grader may have the name of one of the suite's. */
function named(graders: Grader[]): Grader[] {
  return scoredAlone(graders).map((grader, index) => ({
    ...grader,
    name: graders.findIndex(({ name }) => name === grader.name) < index ? `${grader.name}~${index + 1}` : grader.name,
  }));
}
