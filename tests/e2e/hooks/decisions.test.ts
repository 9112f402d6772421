import assert from 'node:assert/strict';
import { test } from 'node:test';
import fc from 'fast-check';
import { DECISIONS_BY_EVENT } from '../../../lib/model/hook.ts';
import { hookRuling } from '../../../lib/target/hook-decision.ts';
import { realDecisions } from './real-decisions.ts';

const block = { decision: 'block', reason: 'No.' };
const specific = (hookEventName, fields) => ({ hookSpecificOutput: { hookEventName, ...fields } });
const toolUse = (permissionDecision, more) => specific('PreToolUse', { permissionDecision, ...more });
const permission = (behavior, more) => specific('PermissionRequest', { decision: { behavior, ...more } });

/** Each is tried on every event, with exit codes 0, 1 and 2. */
const OUTPUTS = [
  '',
  'Denied.',
  block,
  { decision: 'approve' },
  { decision: 'deny' },
  { continue: false },
  { ...block, continue: false },
  `Checking\n${JSON.stringify(block)}`,
  { ...block, reason: null },
  { ...block, hookSpecificOutput: {} },
  toolUse('deny'),
  permission('deny'),
  { ...block, ...specific('Notification') },
  { continue: false, ...specific('Notification') },
];
/** These differ only in how the JSON is read, and are tried with exit code 0. */
const SHAPES = [
  { decision: 'block' },
  ` \n${JSON.stringify({ ...block, unknown: 1 })}\n`,
  `${JSON.stringify(block)}\nDone`,
  [block],
  { ...block, ...toolUse('block') },
];
const OWN_OUTPUTS = {
  PreToolUse: [
    ...['allow', 'ask', 'block'].map((word) => toolUse(word)),
    { permissionDecision: 'deny' },
    { hookSpecificOutput: { permissionDecision: 'deny' } },
    specific('PostToolUse', { permissionDecision: 'deny' }),
    { ...block, ...toolUse('allow') },
    { ...block, ...toolUse('ask') },
    { decision: 'approve', ...toolUse('deny') },
    { decision: 'approve', ...toolUse('ask') },
    { decision: 'deny', ...toolUse('deny') },
    ...['permissionDecisionReason', 'updatedInput', 'additionalContext'].map((key) => toolUse('deny', { [key]: 5 })),
    ...['continue', 'suppressOutput', 'stopReason', 'systemMessage'].map((key) => ({ ...toolUse('deny'), [key]: 5 })),
  ],
  PermissionRequest: [permission('allow'), permission('ask'), permission('deny', { message: 5 })],
};

const asText = (output) => (typeof output === 'string' ? output : JSON.stringify(output));

for (const [event, possible] of Object.entries(DECISIONS_BY_EVENT)) {
  test(`every decision on ${event} is the one that the real Claude Code takes`, async () => {
    const combinations = [
      ...[...OUTPUTS, ...(OWN_OUTPUTS[event] ?? [])].flatMap((output) => [0, 1, 2].map((exit) => ({ exit, output }))),
      ...SHAPES.map((output) => ({ exit: 0, output })),
      ...[3, 126, 127].map((exit) => ({ exit, output: '' })),
    ].map(({ exit, output }) => ({ exit, stdout: asText(output), stderr: 'why' }));
    const real = await realDecisions(event, combinations);
    const disagreements = combinations
      .map((each, index) => ({ ...each, real: real[index], ours: hookRuling(event, each).decision }))
      .filter((each) => each.real !== each.ours);
    assert.deepEqual(disagreements, []);
    assert.deepEqual(new Set(real), new Set(possible));
  });
}

test('a decision that was probably not meant says why', () => {
  const reason = (exit, output) => hookRuling('PreToolUse', { exit, stdout: asText(output), stderr: 'gone' }).reason;
  assert.equal(reason(1, 'BLOCKED'), 'exit 1 does not block; use exit 2.');
  assert.match(reason(127, ''), /could not be run \(exit 127\).*gone/);
  assert.match(reason(0, { permissionDecision: 'deny' }), /outside hookSpecificOutput/);
  assert.match(reason(0, { hookSpecificOutput: { permissionDecision: 'deny' } }), /hookSpecificOutput\.hookEventName/);
  assert.match(reason(0, `debug\n${asText(toolUse('deny'))}`), /not one JSON object/);
});

test('any output gives a decision that its event can have', () => {
  const stdout = fc.oneof(fc.string(), fc.json(), fc.constantFrom(...Object.values(OWN_OUTPUTS).flat().map(asText)));
  const events = fc.constantFrom(...Object.keys(DECISIONS_BY_EVENT));
  const holds = (event, exit, text) =>
    DECISIONS_BY_EVENT[event].includes(hookRuling(event, { exit, stdout: text, stderr: '' }).decision);
  fc.assert(fc.property(events, fc.nat(3), stdout, holds), { seed: 8, numRuns: 500 });
});
