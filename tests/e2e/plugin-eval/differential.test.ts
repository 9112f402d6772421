import assert from 'node:assert/strict';
import { join } from 'node:path';
import { test } from 'node:test';
import { pinnedClaude } from '../../../scripts/harness.ts';
import { lab, start } from '../../support/lab.ts';
import { scriptedModel, verdicts } from '../../support/model.ts';
import { project, read } from '../../support/project.ts';
import { agent, FILES, isShown, weatherDesk } from '../../support/whole-suite.ts';

const FLAGS =
  '. --runs 1 -j 3 --trust-plugin --scaffold --no-publish --judge-model haiku --allow-tools Write --output-dir ../out';

/** All that the two tools must agree on, one value to a key. */
function facts(cwd) {
  const { cases, aggregates } = JSON.parse(read(join(cwd, '..', 'out', 'aggregate-result.json')));
  const numbers = (label, values) =>
    Object.entries(values).map(([key, value]) => [`${label} ${key}`, value?.toFixed(9)]);
  const ofRun = (label, { score, passed, aborted, graders, mocks }) => [
    [
      label,
      `${score?.toFixed(9)} passed=${passed} aborted=${aborted?.server}/${aborted?.tool} mock calls=${mocks?.calls.total ?? 0}`,
    ],
    ...graders.map((each) => [
      `${label} ${each.name}`,
      `passed=${each.passed} weight=${each.weight} scored=${each.scored} withOnly=${each.withOnly}`,
    ]),
  ];
  return Object.fromEntries([
    ...numbers('suite', aggregates),
    ...cases.flatMap(
      ({
        name,
        dir,
        source,
        promptMarkdown,
        maxTurns,
        timeoutSeconds,
        runsPerCase,
        graders,
        arms,
        aggregates: own,
      }) => [
        [
          name,
          [
            dir,
            source,
            promptMarkdown,
            maxTurns,
            timeoutSeconds,
            runsPerCase,
            ...graders.map((each) => `${each.name}:${each.type}`),
          ].join(' '),
        ],
        ...numbers(name, own),
        ...Object.entries(arms).flatMap(([arm, [run]]) => ofRun(`${name} ${arm}:`, run)),
      ],
    ),
  ]);
}

test('one command line gives the same verdicts and scores here as in the real `claude plugin eval`', async (t) => {
  const model = await scriptedModel(t, {
    agent: (request) => {
      if (request.text.includes('You are a weather desk.'))
        return request.schema ? { json: { result: weatherDesk(request) } } : weatherDesk(request);
      // The built-in's judge has no tools, and answers in one word.
      if (!request.body.tools?.length) return isShown(request.prompt, request) ? 'PASS' : 'FAIL';
      return agent(request);
    },
    judge: (judged, request) => verdicts(judged, (criterion) => (isShown(criterion, request) ? 'PASS' : 'FAIL')),
  });
  const [theirs, ours] = [project(FILES), project(FILES)];
  const builtIn = await start(pinnedClaude(), ['plugin', 'eval', ...FLAGS.split(' ')], { cwd: theirs, model }).ended;
  assert.equal(builtIn.code, 1, builtIn.text);
  const run = await lab(['evaluate', ...FLAGS.split(' ')], { cwd: ours, model });
  assert.equal(run.code, 2, run.text);

  const expected = facts(theirs);
  assert.deepEqual(facts(ours), expected);
  const count = (start) => Object.values(expected).filter((value) => value.startsWith(start)).length;
  assert.equal(expected['suite casesTotal'], '10.000000000');
  assert.ok(count('passed=true') > 50 && count('passed=false') > 50, 'The suite should both pass and fail graders.');
  t.diagnostic(`${count('passed=')} verdicts are equal`);
});
