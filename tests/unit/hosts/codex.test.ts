import assert from 'node:assert/strict';
import { test } from 'node:test';
import fc from 'fast-check';
import * as z from 'zod';
import { Blinding } from '../../../lib/grade/blinding.ts';
import { strictSchema } from '../../../lib/hosts/codex/ask.ts';
import { translate } from '../../../lib/hosts/codex/calls.ts';
import { readCommand } from '../../../lib/hosts/codex/commands.ts';
import { readListing } from '../../../lib/hosts/codex/events.ts';
import { Observer } from '../../../lib/hosts/codex/observer.ts';
import { apiFailure } from '../../../lib/hosts/codex/outcome.ts';
import { addFilePatch, readPatch } from '../../../lib/hosts/codex/patch.ts';
import { openingOf } from '../../../lib/hosts/codex/skills.ts';
import { shellQuote } from '../../../lib/system/paths.ts';

const SEEDED = { seed: 18, numRuns: 200 };

test('a command is read as the files that it looks at, and whether it does more', () => {
  const rows = {
    'cat a.md "b c.md"': 'Read /w/a.md, Read /w/b c.md',
    "pwd && sed -n '1,240p' /s/SKILL.md": 'Read /s/SKILL.md',
    "cd /s && nl -ba SKILL.md | sed -n '1,80p'": 'Read /s/SKILL.md',
    'head -n 50 a 2>/dev/null || true': 'Read /w/a',
    "rg --files -g '*.py' src | sort | head": 'Glob /w/src',
    'rg -n -C 2 "a|b" src; ls -la': 'Grep /w/src, Glob /w',
    'find . -name "*.md"': 'Glob /w',
    'find . -delete': 'more',
    "sed -i 's/a/b/' f": 'more',
    'sort -o out': 'more',
    'cat a > b': 'more',
    'echo "$(rm x)"': 'more',
    "cat > f <<'EOF'\ncat /s/SKILL.md\nEOF": 'more',
    'cat /s/SKILL.md && python3 run.py': 'Read /s/SKILL.md, more',
    "cat 'unclosed": 'more',
    'bash -lc "cd /s && cat SKILL.md"': 'Read /s/SKILL.md',
    "/bin/sh -c 'cat a; make'": 'Read /w/a, more',
    'if [ -f a ]; then cat a; else echo none; fi': 'null /w/a, Read /w/a',
    'wc -l a': 'null /w/a',
    "sed -n -e '/^## Use/,/^## /p' a; sed 200q b; awk 'NR>=1 && NR<=80' c": 'Read /w/a, Read /w/b, Read /w/c',
    "sed -i -n '1p' a": 'more',
    "sed -n -e 1p -e 'w b' a": 'more',
    "awk '{ system($0) }' a": 'more',
  };
  const found = Object.keys(rows).map((command) => {
    const { looks, doesMore } = readCommand(command, '/w');
    return [command, [...looks.map(({ tool, path }) => `${tool} ${path}`), ...(doesMore ? ['more'] : [])].join(', ')];
  });
  assert.deepEqual(Object.fromEntries(found), rows);
});

test('a quoted path is read as it is, and no command makes the reader throw', () => {
  const names = fc.string({ minLength: 1, unit: fc.constantFrom(...'ab \'"$;|&<>()`\\é\n') });
  fc.assert(
    fc.property(names, (name) => {
      assert.deepEqual(readCommand(`cat ${shellQuote(`/s/${name}`)}`, '/w'), {
        looks: [{ tool: 'Read', path: `/s/${name}` }],
        doesMore: false,
      });
      assert.equal(readCommand(`${name}; rm x`, '/w').doesMore || /['"\\]/.test(name), true);
    }),
    SEEDED,
  );
});

test('a patch is read as writes and edits', () => {
  const patch =
    '*** Begin Patch\n*** Update File: a\n*** Move to: d/b\n@@ f\n keep\n-old\n+new\n*** Delete File: /x\n*** End Patch';
  assert.deepEqual(readPatch(patch, '/w'), [
    { tool: 'Edit', input: { file_path: '/w/a', old_string: 'keep\nold\n', new_string: 'keep\nnew\n' } },
    { tool: 'Write', input: { file_path: '/w/d/b' } },
    { tool: 'Edit', input: { file_path: '/x', old_string: '', new_string: '' } },
  ]);
  const lines = fc.array(fc.constantFrom('', ' ', '+a', '-b', '@@', '*** Add File: /etc/x', '*** End Patch', 'é'), {
    minLength: 1,
  });
  fc.assert(
    fc.property(lines, (each) => {
      const content = `${each.join('\n')}\n`;
      assert.deepEqual(readPatch(addFilePatch('f', content), '/w'), [
        { tool: 'Write', input: { file_path: '/w/f', content } },
      ]);
    }),
    SEEDED,
  );
});

test('a skill has fired only if its own file was read, not one that shares its name', () => {
  const skills = [
    { name: 'p:deploy', path: '/p/deploy/SKILL.md', opening: ['name: deploy', 'description: Ships it.'] },
  ];
  const setting = { cwd: '/w', hasShell: true, skills, pluginDirs: ['/p'], mockTools: [] };
  const calls = (command, output, outcome = 'ok') =>
    translate(
      { id: '1', tool: 'Bash', input: { command }, cwd: '/w', output, outcome, agent: null },
      setting,
      new Set(),
    ).map((call) => `${call.name} ${call.outcome}`);
  assert.deepEqual(calls('cat ci.yml', 'name: deploy\non: push'), ['Bash ok', 'Read ok']);
  assert.deepEqual(calls('ls /p/deploy', 'SKILL.md'), ['Glob ok']);
  assert.deepEqual(calls('cat /p/*/SKILL.md', '---\nname: deploy\ndescription: Ships it.'), ['Skill ok', 'Read ok']);
  assert.deepEqual(calls('cat /p/deploy/SKILL.md gone', 'name: deploy\ndescription: Ships it.', 'error'), [
    'Skill ok',
    'Read error',
  ]);
  assert.deepEqual(calls('false && cat /p/deploy/SKILL.md', '', 'error'), ['Skill error', 'Bash error']);
});

const SKILL = `---\nname: deploy\ndescription: ${'Ships it. '.repeat(20)}\n---\n# Deploy\n\nTag it first.\n`;
const SETTING = {
  threadId: '',
  cwd: '/w',
  hasShell: true,
  skills: [{ name: 'p:deploy', path: '/p/deploy/SKILL.md', opening: openingOf(SKILL) }],
  pluginDirs: ['/p'],
  mockTools: [],
};
const hook = (when, id, tool_name, command, more) => [
  'lab/hook',
  { hook_event_name: `${when}ToolUse`, tool_use_id: id, tool_name, tool_input: { command }, cwd: '/w', ...more },
];
const item = (stage, fields) => [`item/${stage}`, { threadId: '', item: fields }];
const ran = (command, aggregatedOutput) => [
  hook('Pre', command, 'Bash', command),
  item('completed', { type: 'commandExecution', id: command, status: 'completed', aggregatedOutput }),
];
function transcriptOf(events, setting) {
  const observer = new Observer();
  for (const [method, params] of [['lab/start', { ...SETTING, ...setting }], ...events])
    observer.see({ method, params });
  return observer.transcript;
}
const callsIn = (...given) => transcriptOf(...given).map(({ name, outcome }) => `${name} ${outcome}`);

test("a search for descriptions is no use of a skill, and measuring a skill's file is no Bash call", () => {
  assert.deepEqual(callsIn(ran("rg '^(name|description):' /p", SKILL.split('---')[1])), ['Grep ok']);
  assert.deepEqual(callsIn(ran('cat /p/*/SKILL.md', SKILL)), ['Skill ok', 'Read ok']);
  assert.deepEqual(callsIn(ran('wc -l /p/deploy/SKILL.md', '7')), []);
  assert.deepEqual(callsIn(ran('wc -l notes.md', '7')), ['Bash ok']);
  assert.deepEqual(callsIn(ran('pwd', '/w'), { hasShell: false }), []);
});

test('a patch in a here-document is one call, and a command that goes on after it is Bash', () => {
  const patch = addFilePatch('a', 'A');
  const document = `apply_patch <<'EOF'\n${patch}\nEOF`;
  const applied = (command) => [
    hook('Pre', 'shell', 'Bash', command),
    hook('Pre', 'patch', 'apply_patch', patch),
    item('completed', { type: 'fileChange', id: 'shell', status: 'completed' }),
    hook('Post', 'patch', 'apply_patch', patch),
  ];
  assert.deepEqual(callsIn(applied(document)), ['Write ok']);
  assert.deepEqual(callsIn(applied(`cd d && ${document}`)), ['Write ok']);
  const refused = hook('Pre', 'patch', 'apply_patch', patch, { refusal: { as: 'denied', why: 'No.' } });
  assert.deepEqual(callsIn([hook('Pre', 'shell', 'Bash', `cd d && ${document}`), refused]), ['Write denied']);
  assert.deepEqual(callsIn(ran(`${document}\nnpm test`, '')), ['Bash ok']);
});

test('the judge sees a file that was read along with a skill, and neither the skill nor its announcement', () => {
  const said = (text) => item('completed', { type: 'agentMessage', id: '', text });
  const events = [
    said(`I am using the deploy skill, since ${'this is a release and '.repeat(9)}I will look around first.`),
    ...ran('ls', 'order.txt'),
    ...ran('cat /p/deploy/SKILL.md order.txt', `${SKILL}Two crates.`),
    ...ran('cat order.txt /p/deploy/more.md', 'Two crates.\nNever on Fridays.'),
    said('Done.'),
  ];
  const blinding = new Blinding(
    { targetText: () => `${SKILL}Never on Fridays.` },
    { pluginDirs: ['/p'], dataDirs: [] },
  );
  assert.deepEqual(
    blinding.steps(transcriptOf(events, { hasShell: false }), false).map(({ text, output }) => text ?? output),
    ['order.txt', 'Two crates.', 'Two crates.', 'Done.'],
  );
});

test('the listing is read with and without descriptions', () => {
  const text =
    '<skills_instructions>\n- `r0` = `/my skills`\n- p:a: (file: r0/a/SKILL.md)\n- b: Use it: now (often). (file: /b/SKILL.md)\n</skills_instructions>';
  assert.deepEqual(readListing(text), [
    { name: 'p:a', description: '', path: '/my skills/a/SKILL.md' },
    { name: 'b', description: 'Use it: now (often).', path: '/b/SKILL.md' },
  ]);
});

test("an error's kind comes from Codex's own class for it", () => {
  const kindOf = (codexErrorInfo) => {
    const { kind, outage } = apiFailure({ message: 'usage limit', codexErrorInfo });
    return outage ? `${kind}, retried` : kind;
  };
  const infos = [
    'usageLimitExceeded',
    'projectSpendLimitExceeded',
    { httpConnectionFailed: { httpStatusCode: 401 } },
    { responseTooManyFailedAttempts: { httpStatusCode: 429 } },
    'other',
    'contextWindowExceeded',
    'cyberPolicy',
  ];
  assert.deepEqual(infos.map(kindOf), [
    'usage-limit',
    'usage-limit',
    'login',
    'rate-limit, retried',
    'api, retried',
    'api',
    'api',
  ]);
});

test('a message that a retried stream gives again is said once', () => {
  const observer = new Observer();
  const said = {
    method: 'item/completed',
    params: { threadId: '', item: { type: 'agentMessage', id: '', text: 'Ahoy.' } },
  };
  const [retry, end] = [
    { method: 'error', params: { willRetry: true } },
    { method: 'rawResponse/completed', params: { threadId: '' } },
  ];
  for (const event of [said, retry, said, end, said]) observer.see(event);
  assert.equal(observer.transcript.length, 2);
});

test('a schema is made strict at every level', () => {
  const { items } = strictSchema(
    z.object({ rows: z.array(z.looseObject({ a: z.string().default(''), b: z.number().optional() })) }),
  ).properties.rows;
  assert.deepEqual(
    [items.required, items.additionalProperties, items.properties],
    [['a', 'b'], false, { a: { type: 'string' }, b: { anyOf: [{ type: 'number' }, { type: 'null' }] } }],
  );
});
