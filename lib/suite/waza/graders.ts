import { dirname } from 'node:path';
import type { Fixture, SelectionRule } from '../../model/case.ts';
import type { Grader, Source } from '../../model/grader.ts';
import { refuse } from '../../model/problem.ts';
import { isRecord } from '../../system/documents.ts';
import { relativePath, shellQuote } from '../../system/paths.ts';
import { readText } from '../../system/text.ts';
import {
  countCalls,
  equalsCheck,
  fileCheck,
  graderBase,
  patternCheck,
  REPLY,
  textCheck,
  toolCheck,
  yesOrNo,
} from '../checks.ts';
import { readData } from '../data-file.ts';
import { requireInput } from '../evals/inputs.ts';
import { type JsonSuite, skillNamed } from '../evals/suite-file.ts';
import type { Field } from '../field.ts';
import { isRemark, type UnusedKeys } from '../unused-keys.ts';

export interface WazaTask {
  unusedKeys: UnusedKeys;
  suite: JsonSuite;
  file: string;
  /** Where its input files and snapshots are. */
  contextDir: string;
  fixtures: Fixture[];
  /** A grader that demands a skill adds its rule here. */
  selection: SelectionRule[];
}

/** `cannot` gives up on the grader, with the reason. */
type Build = (config: Field, task: WazaTask, cannot: (reason: string) => never) => Grader[];

/** What an assertion can know in waza, apart from `output`. They describe another host's session. */
const SESSION_NAMES =
  /\b(outcome|transcript|tool_calls|tool_events|errors|duration_ms|command_invocations|user_input_requests)\b/;
const LIMITS = ['max_duration_ms', 'max_tokens', 'max_turns', 'max_iterations', 'max_response_time_ms'];
const INTERPRETERS: Record<string, string> = {
  python: `python3 -X utf8 -c 'import re,sys; output=sys.stdin.read(); sys.exit(not eval(sys.argv[1]))'`,
  javascript: `node -e 'const output=require("fs").readFileSync(0,"utf8"); process.exit(eval(process.argv[1])?0:1)' --`,
};

const both = (config: Field, yes: string[], no: string[], make: (item: Field, wanted: boolean) => Grader): Grader[] =>
  [yes, no].flatMap((keys) => config.list(...keys).map((item) => make(item, keys === yes)));
const word = (item: Field): string => item.text() ?? item.reject('some text', 'Remove the empty entry.');

const text: Build = (config) => [
  ...both(config, ['contains', 'must_contain'], ['not_contains', 'must_not_contain'], (item, wanted) =>
    isRecord(item.value)
      ? patternCheck(item.get('regex'), { wanted, flags: 'i' })
      : textCheck([word(item)], { wanted }),
  ),
  ...both(config, ['contains_cs'], ['not_contains_cs'], (item, wanted) =>
    textCheck([word(item)], { wanted, flags: '' }),
  ),
  ...both(config, ['regex_match', 'must_match'], ['regex_not_match', 'must_not_match'], (item, wanted) =>
    patternCheck(item, { wanted }),
  ),
];

const fileOf = (rule: Field): Source => ({ source: 'file', path: word(rule.get('path')) });

const TYPES: Record<string, Build> = {
  text,
  regex: text,
  keyword: text,
  file: (config, { fixtures }) => [
    ...both(config, ['must_exist'], ['must_not_exist'], (item, wanted) => fileCheck(word(item), wanted, fixtures)),
    ...config
      .list('content_patterns')
      .flatMap((rule) =>
        both(rule, ['must_match'], ['must_not_match'], (item, wanted) =>
          patternCheck(item, { wanted, target: fileOf(rule) }),
        ),
      ),
  ],
  diff: (config, { suite, contextDir }) =>
    config.list('expected_files').flatMap((rule) => {
      const target = fileOf(rule);
      const fragments = rule
        .get('contains')
        .texts()
        .map((line) => textCheck([line.replace(/^[+-]/, '')], { wanted: !line.startsWith('-'), target, flags: '' }));
      const snapshots = rule.list('snapshot').map((path) => readText(requireInput(suite, path, [contextDir])));
      return [...snapshots.map((content) => equalsCheck(content, { wanted: true, target })), ...fragments];
    }),
  prompt: (config, _, cannot) => {
    if (config.get('mode').label() === 'pairwise') cannot('it compares the two arms');
    // The judge is always a new session, on the run's model.
    config.get('model');
    config.get('continue_session');
    const rubric = config.get('prompt', 'rubric').text() ?? cannot('it has no prompt');
    if (!/\s/.test(rubric)) cannot(`its rubric, ${rubric}, is kept elsewhere`);
    return [yesOrNo('', `The work passes by this rubric: ${rubric}`, { source: 'output' })];
  },
  json_schema: (config, { suite }) => {
    const inline = config.get('schema').value;
    const schema = isRecord(inline) ? inline : readData(requireInput(suite, config.get('schema_file'))).value;
    return [{ type: 'json_schema', ...graderBase('Is JSON that fits the schema'), target: REPLY, schema }];
  },
  code: (config, _, cannot) => {
    const language = config.get('language').label() ?? 'python';
    const interpreter = Object.hasOwn(INTERPRETERS, language) ? INTERPRETERS[language] : cannot(`it is in ${language}`);
    return config
      .get('assertions')
      .texts()
      .map((assertion) => {
        const name = SESSION_NAMES.exec(assertion.replace(/"[^"]*"|'[^']*'/g, ''))?.[0];
        if (name) cannot(`it reads \`${name}\`, and only \`output\` is available`);
        const run = `${interpreter} ${shellQuote(assertion)}`;
        return { type: 'command', ...graderBase(assertion), run, timeoutSeconds: 30 };
      });
  },
  program: (config, { suite, file }) => {
    const command = [word(config.get('command')), ...config.get('args').texts()].map(shellQuote).join(' ');
    const home = shellQuote(relativePath(dirname(file), dirname(suite.file)));
    const run = `export WAZA_WORKSPACE_DIR="$PWD" && cd "$CASE_DIR"/${home} && ${command}`;
    return [{ type: 'command', ...graderBase(command), run, timeoutSeconds: config.amount('timeout') || 30 }];
  },
  behavior: (config) => [
    ...both(config, ['required_tools'], ['forbidden_tools'], toolCheck),
    ...atMostCalls(config.amount('max_tool_calls') ?? 0),
  ],
  tool_constraint: (config) =>
    both(config, ['expect_tools'], ['reject_tools'], (item, wanted) =>
      toolCheck(isRecord(item.value) ? item.get('tool') : item, wanted),
    ),
  action_sequence: (config, _, cannot) => {
    const calls = config.list('expected_actions').map((item) => toolCheck(item, true));
    const mode = config.get('matching_mode').label();
    if (mode !== 'any_order_match' && !(mode === 'in_order_match' && calls.length === 1))
      cannot('it asks for an order of calls');
    return calls.map((call, index) => ({
      ...call,
      min: calls.slice(0, index + 1).filter(({ tool }) => tool === call.tool).length,
    }));
  },
  skill_invocation: (config, { suite: { target }, selection }, cannot) => {
    const names = (key: string): string[] =>
      config.list(key).map((each) => (target ? skillNamed(target, each).name : word(each)));
    const mode = config.get('mode').label() ?? 'any_order';
    const count = config.peek('required_skills').items().length;
    if (mode === 'exact_match' || config.flag('allow_extra') === false) cannot('it allows no other skill to be called');
    if (mode !== 'any_order' && count > 1) cannot('it asks for an order of skills');
    selection.push(...names('required_skills').map((name): SelectionRule => ({ expect: 'fire', skills: [name] })));
    selection.push(...names('forbidden_skills').map((name): SelectionRule => ({ expect: 'quiet', skills: [name] })));
    return [];
  },
};

/** In waza a limit of 0 is no limit. */
function atMostCalls(max: number): Grader[] {
  return max > 0 ? [countCalls(`Makes at most ${max} tool calls`, '*', max)] : [];
}

/** One check for each thing that the grader asks, sharing its weight. It refuses a grader that it cannot honour in full. */
export function readGrader(field: Field, task: WazaTask): Grader[] {
  const type = field.get('type').label()?.toLowerCase() ?? 'code';
  const name = field.get('name').label() ?? type;
  const cannot = (reason: string): never =>
    refuse(
      'GRADER_UNUSABLE',
      field.place,
      `The ${type} grader ${name} cannot be honoured: ${reason}.`,
      'Remove it, or ask the same of a `prompt` grader.',
    );
  const build = Object.hasOwn(TYPES, type) ? TYPES[type] : undefined;
  const weight = field.amount('weight') || 1;
  field.get('model');
  const checks =
    build?.(field.peek('config').blank ? field : field.get('config'), task, cannot) ??
    cannot('its type has no counterpart here');
  const unread = field.unread().filter(({ key, value, words }) => !isRemark(key, words) && value !== 0);
  // A limit stands apart from the other checks, which mean the same without it.
  const left = unread.find(({ key }) => !LIMITS.includes(key));
  task.unusedKeys.account(unread);
  if (left) cannot(`nothing here checks \`${left.key}\``);
  return weighted(name, checks, weight);
}

export function weighted(name: string, checks: Grader[], weight = 1): Grader[] {
  return checks.map((check, index) => ({
    ...check,
    name: checks.length > 1 ? `${name}-${index + 1}` : name,
    weight: weight / checks.length,
  }));
}
