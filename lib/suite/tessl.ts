import { basename, dirname, join } from 'node:path';
import * as z from 'zod';
import { conversation, type Fixture, makeCase, type WorkspaceSpec, workspaceSpec } from '../model/case.ts';
import type { Grader } from '../model/grader.ts';
import { refuse } from '../model/problem.ts';
import { isDirectory, isFile } from '../system/paths.ts';
import { readText } from '../system/text.ts';
import { yesOrNo } from './checks.ts';
import { destination, filesToStage, requireInput } from './evals/inputs.ts';
import { type JsonSuite, openSuite, readRoot } from './evals/suite-file.ts';
import type { Field } from './field.ts';
import { isResultFile, isTop, suiteFolderOf } from './passed-over.ts';
import { peek } from './peek.ts';
import { skillAround } from './probes/probe.ts';
import { idInSkill, type Reader } from './reader.ts';
import { UnusedKeys } from './unused-keys.ts';

/** Folders beside the task that are given to the trial without being named. */
const INPUT_FOLDERS = ['resources', 'inputs', 'fixtures'];
/** `capability.txt` is a one-line label. */
const PARTS = ['task.md', 'scenario.json', 'capability.txt'];

const pointsSchema = z.number().min(0).default(1);

/** A Tessl scenario: a folder with `task.md`, and a weighted checklist in `criteria.json`. */
export const tesslReader: Reader = {
  claims(file) {
    if (basename(file) !== 'criteria.json' || isResultFile(file)) return false;
    const [hasTask, isInEvals] = [isFile(join(dirname(file), 'task.md')), suiteFolderOf(file) !== undefined];
    return (hasTask && isInEvals) || ((hasTask || isInEvals) && peek(file).includes('weighted_checklist'));
  },
  owns: (file) => (isTop(dirname(file)) ? [file, ...partsOf(file)] : [suiteFolderOf(file) ?? dirname(file)]),
  parts: partsOf,
  read(file, context, suitesBelow) {
    const dir = dirname(file);
    const suite = openSuite(file, context, suitesBelow);
    const { root, target } = suite;
    const task = join(dir, 'task.md');
    const prompt =
      (isFile(task) && readText(task).trim()) ||
      refuse(
        'PROMPT_MISSING',
        { file, line: 1 },
        'The scenario has no task.',
        'Write it in task.md, beside this file.',
      );
    const unusedKeys = new UnusedKeys(['checklist', 'context', 'max_score', 'fixtures', 'include', 'setup']);
    const list = Array.isArray(root.value) ? root : root.get('checklist', 'criteria');
    if (list.blank)
      list.reject('a list of criteria', 'Write each as {"name": "…", "description": "…", "max_score": 10}.');
    const graders = list.items().map(readCriterion);
    const background = root.get('context');
    const scenario = background.blank ? null : (background.label() ?? JSON.stringify(background.value));
    const settings = isFile(join(dir, 'scenario.json'))
      ? readRoot(join(dir, 'scenario.json'))
      : root.absent('scenario');
    const workspace = readWorkspace(suite, settings, prompt, unusedKeys);
    unusedKeys.account([...root.unread(), ...settings.unread()]);
    if (!graders.some(({ weight }) => weight > 0)) {
      const message = 'No criterion is worth a point, so the case cannot pass.';
      unusedKeys.cannotTake('CHECKS_MISSING', list.place, message, 'Raise a `max_score`.');
    }
    const skill = skillAround(file, target);
    const loaded = makeCase({
      id: idInSkill(dir, target),
      name: basename(dir),
      title: settings.peek('description').label() ?? /^#\s+(.+)/.exec(prompt)?.[1] ?? basename(dir),
      format: 'tessl',
      file,
      scenario,
      target,
      subject: skill ? { kind: 'skill', name: skill } : suite.subject,
      action: conversation({ prompt }),
      workspace,
      graders,
      ...unusedKeys.outcome,
    });
    return { cases: [loaded], problems: [] };
  },
};

function partsOf(file: string): string[] {
  return PARTS.map((name) => join(dirname(file), name)).filter(isFile);
}

/** Tessl's judge awards any number of points up to the maximum. Ours awards all, half or none. */
function readCriterion(item: Field, index: number): Grader {
  const words =
    typeof item.value === 'string' ? [item.text()] : [item.get('name').text(), item.get('description').text()];
  const text = words.filter(Boolean).join(': ') || item.reject('a criterion', 'Give it a `description`.');
  const weight = item.get('max_score', 'weight', 'points').as(pointsSchema);
  return { ...yesOrNo(`c${index + 1}`, text, { source: 'output' }), weight, partialCredit: 0.5 };
}

function readWorkspace(suite: JsonSuite, settings: Field, prompt: string, unusedKeys: UnusedKeys): WorkspaceSpec {
  const dir = dirname(suite.file);
  // A folder's files go to the top of the workspace, unless the task gives their paths with the folder's name.
  const placeOf = (path: string): string =>
    isDirectory(path) && !prompt.includes(`${basename(path)}/`) ? '.' : basename(path);
  const find = (field: Field): string => requireInput(suite, field, [dir]);
  const stated = settings.get('fixtures');
  const installed = (
    Array.isArray(stated.value) ? stated.items() : stated.rest().map((each) => stated.take(each))
  ).concat(settings.list('fixture'));
  const sources = new Map<string, string>();
  unusedKeys.attempt(() => {
    for (const fixture of installed) {
      const [path, to] = [fixture.get('path'), fixture.get('install_path')];
      if (path.blank || (fixture.get('type').label() ?? 'directory') !== 'directory') {
        for (const key of ['repo_url', 'ref']) fixture.get(key);
        const message =
          'The scenario starts from a fixture that is not a folder here, such as a commit of another repository.';
        refuse('FIXTURE_REMOTE', fixture.place, message, 'Copy its files into resources/, beside task.md.');
      }
      sources.set(
        find(path),
        /^\.?\/?$/.test(to.text() ?? '') ? '.' : destination(to, to.text()?.replace(/\/$/, '') ?? ''),
      );
    }
    for (const path of settings.list('include').map(find)) sources.set(path, placeOf(path));
    return [];
  });
  const implied = INPUT_FOLDERS.map((name) => join(dir, name)).filter(
    (path) => isDirectory(path) && !sources.has(path),
  );
  for (const path of implied) sources.set(path, placeOf(path));
  const fixtures: Fixture[] = [...sources].flatMap(([from, to]) => filesToStage(suite, from, to));

  const scripts = settings.get('setup');
  const [script, ...others] = scripts.blank
    ? [join(dir, 'setup.sh')].filter(isFile)
    : unusedKeys.attempt(() => scripts.items().map(find));
  const several = 'The scenario has several set-up scripts, and a case runs one.';
  if (others.length > 0) unusedKeys.cannotTake('SETUP_SEVERAL', scripts.place, several, 'Join them.');
  return workspaceSpec({ fixtures, setup: script ? { file: script } : null });
}
