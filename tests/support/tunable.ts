// A plugin whose description `tune` can better.
import { entry } from './probes.ts';
import { demoPlugin, project, skillFile } from './project.ts';

export const SKILL = 'skills/greet/SKILL.md';
export const saved = (description) => `\uFEFF${skillFile('greet', { description }).replaceAll('\n', '\r\n')}`;
export const UNSEEN = ['Ann', 'Bo', 'Cy', 'Di', 'Ed', 'Flo'].map((name) => `welcome ${name}`);

export function plugin(unseen = UNSEEN) {
  const cases = [
    entry('greet', ['welcome the team'], { split: 'train' }),
    entry('greet', ['welcome my aunt'], { split: 'validation' }),
    entry('part', ['wish Gus farewell'], { split: 'validation' }),
    entry('greet', unseen, { split: 'held-out' }),
    entry(null, ['count the rows'], { split: 'held-out' }),
  ];
  return project(
    demoPlugin({
      [SKILL]: saved('Says hello.'),
      'skills/part/SKILL.md': skillFile('part', { description: 'Says farewell.' }),
      'evals/routing.json': { cases },
    }),
  );
}
