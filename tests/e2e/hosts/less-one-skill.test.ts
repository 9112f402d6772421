import assert from 'node:assert/strict';
import { test } from 'node:test';
import { demoPlugin, project, skillFile } from '../../support/project.ts';
import { drive, HOSTS } from './drivers.ts';

const FILES = demoPlugin(
  {
    'extra/salute/SKILL.md': skillFile('salute'),
    'extra/salute/evals/evals.json': [
      { id: 1, prompt: '/salute Sam', assertions: [{ type: 'contains', value: 'Aye' }] },
    ],
    'skills/wave/SKILL.md': skillFile('other-name'),
    'skills/bow/SKILL.md': skillFile('bow', { extra: 'disable-model-invocation: true' }),
    'skills/nod/SKILL.md': skillFile('nod', { extra: 'user-invocable: false' }),
    'commands/sub/shout.md': 'Shout.\n',
  },
  { skills: ['./extra/salute'] },
);

for (const host of HOSTS)
  test(`${host}: the baseline of --ablation skill has every skill but one`, async (t) => {
    const model = await drive(host, t, project(FILES), ({ text }) => (text.includes('Body of salute') ? 'Aye' : 'Hm'));
    const { card, cases } = await model.evaluate({ ablation: 'skill' });
    const { with: aided, without } = cases[1].arms;
    assert.deepEqual([aided.score, without?.score, without?.prompt], [1, 0, 'Salute Sam'], cases[1].reason);
    assert.equal(card.comparison.keeps_plugin, true);
    const [baseline, other] = model.agentRequests.filter(({ text }) => !text.includes('Body of salute'));
    const listed = ['salute', 'greet', 'nod'].filter((name) => `demo:${name}` in baseline.skills);
    assert.deepEqual([other, listed], [undefined, ['greet', 'nod']]);
  });
