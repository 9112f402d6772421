// programs.json is what the manuals of 0.1.0 and 0.2.0 showed: each command's flags, and each page's command lines, with
// the fields that those releases printed for them under --json. Add to it at a release, and take nothing out.
// The pages that need a real host run in tests/e2e/docs/programs.test.ts.
import assert from 'node:assert/strict';
import { EventEmitter } from 'node:events';
import { test } from 'node:test';
import { lab, wholeHelp } from '../support/in-process.ts';
import { script, verdicts } from '../support/model.ts';
import { exampleReplies, RELEASED, testPrograms } from '../support/programs.ts';
import { demoPlugin, project, rubric } from '../support/project.ts';

testPrograms('fake', () => {
  const model = script(exampleReplies());
  return (args, options) => lab(args, { ...options, model: args.includes('--dry-run') ? undefined : model });
});

test('each command keeps its flags, and each flag takes a value if it did', async () => {
  const cwd = project();
  const lost = [];
  for (const [command, flags] of Object.entries(RELEASED.flags)) {
    let help = '';
    for (const words of command === 'create' ? [['skill'], ['agent']] : [[]])
      help += await wholeHelp([command, ...words], cwd);
    for (const flag of flags.split(', ')) {
      const [name, value] = flag.split(' ');
      const takes = value === undefined ? '(?! <)' : value.startsWith('[') ? ' \\[' : ' [<[]';
      const several = value?.endsWith('…') ? '\\w+\\.{3}' : '';
      if (!new RegExp(`^ {2}(-\\w, )?${name}(?![\\w-])${takes}${several}`, 'm').test(help))
        lost.push(`${command} ${flag}`);
    }
  }
  assert.deepEqual(lost, []);
});

test('each exit code keeps its meaning', async () => {
  const signals = new EventEmitter();
  const judged = (...results) => ({ judge: (asked) => verdicts(asked, (text) => results[Number(text)]) });
  const signalled = (name) => ({ agent: () => new Promise(() => signals.emit(name, name)) });
  const rows = [
    [0, judged('PASS', 'PASS', 'PASS')],
    [1, judged('PASS', 'PASS', 'FAIL')],
    [2, judged('FAIL', 'FAIL', 'FAIL')],
    [3, {}, '--max-cost-usd', '0'],
    [3, {}, '--no-such-flag'],
    [4, { agent: () => ({ error: { status: 400 } }) }],
    [130, signalled('SIGINT')],
    [143, signalled('SIGTERM')],
  ];
  for (const [expected, replies, ...flags] of rows) {
    const cwd = project(demoPlugin({ 'tests/a/test.md': rubric('Hello', ['PASS: 0', 'PASS: 1', 'PASS: 2']) }));
    const { code, text } = await lab(['evaluate', ...flags], { cwd, model: script(replies), signals });
    assert.equal(code, expected, text);
  }
});
