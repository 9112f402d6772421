import assert from 'node:assert/strict';
import { appendFileSync, copyFileSync, existsSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { statusSchema } from '../../../lib/model/status.ts';
import { MadeHistory } from '../../../scripts/made-history.ts';
import { lab } from '../../support/in-process.ts';
import { envFor } from '../../support/lab.ts';
import { allText, demoPlugin, project, read, skillFile } from '../../support/project.ts';

function setUp() {
  const agent = '---\nname: critic\ndescription: Reviews.\n---\nBe fair.\n';
  const cwd = project(demoPlugin({ 'skills/wave/SKILL.md': skillFile('wave'), 'agents/critic.md': agent }));
  const status = async () => statusSchema.parse((await lab(['status', '--usage', '--json'], { cwd })).json);
  return { cwd, home: envFor(cwd).HOME, greet: join(cwd, 'skills/greet'), status };
}

test("uses are counted once each, in every folder, and not for another's skill of the same name", async () => {
  const { cwd, home, greet, status } = setUp();
  assert.equal((await status()).usage.conversations, 0);
  const talk = new MadeHistory(home, cwd).say('Hello').choose('demo:greet', greet).choose('greet', greet);
  talk.say('<command-message>demo:greet</command-message>\n<command-name>/demo:greet</command-name>');
  talk.line({ type: 'api-request-blob', text: '<command-name>/demo:greet</command-name>' });
  copyFileSync(talk.file, talk.file.replace(talk.id, 'forked'));
  const installed = (plugin) => join(home, '.claude/plugins/cache/market', plugin, '1.0.0/skills/greet');
  new MadeHistory(home, '/elsewhere', 'sdk-cli')
    .say('Hello')
    .choose('greet', installed('demo'))
    .choose('greet', installed('other'))
    .choose('other:greet', installed('other'))
    .choose('greet', '/elsewhere/.claude/skills/greet')
    .choose('greet', join(home, '.claude/skills/greet'));
  const damaged = new MadeHistory(home, cwd).say('Hello').choose('demo:wave', greet);
  appendFileSync(damaged.file, '{"type');

  const before = allText(home) + allText(cwd);
  const { skills, usage } = await status();
  assert.deepEqual(Object.fromEntries(skills.map(({ name, uses }) => [name, uses])), {
    greet: 4,
    wave: 0,
    critic: undefined,
  });
  assert.deepEqual([usage.conversations, usage.unreadable, usage.interrupted], [3, [damaged.file], []]);
  assert.equal(allText(home) + allText(cwd), before);
  assert.doesNotMatch((await lab(['status', '--json'], { cwd })).text, /"uses"|"usage"/);
});

test('an interrupted turn comes with the command that captures it', async () => {
  const { cwd, home, greet, status } = setUp();
  const talk = new MadeHistory(home, '/elsewhere').say('Something else').interrupt();
  const before = talk.last;
  talk.say('Rewound').choose('demo:wave', join(cwd, 'skills/wave')).interrupt().last = before;
  talk.say('Greet Sam').choose('demo:greet', greet).interrupt().say('No, by his title').reply('Sorry.');

  const { skills, usage } = await status();
  assert.deepEqual([skills[1].uses, usage.interrupted.map(({ skill }) => skill)], [1, ['greet']]);
  const [{ command }] = usage.interrupted;
  const { text } = await lab(['status', '--usage'], { cwd });
  assert.ok(text.includes(command), text);
  assert.match(text, /Uses greet [^:]* 1 wave .*in the 1 conversation/);
  const args = command.split(' ').slice(1);
  assert.match((await lab(args, { cwd })).text, /^Would write.*add --expect/s);
  assert.ok(!existsSync(join(cwd, 'evals')));
  const { json } = await lab([...args, '--expect', 'Uses the title', '--json'], { cwd });
  assert.match(read(json.dir, 'prompt.md'), /---\n\nGreet Sam\n$/);
});
