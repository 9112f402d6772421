import { exitCodeOf, worstExitCode } from '../../lib/cli/exit-code.ts';
import { entriesOf } from '../../lib/runs/models/entries.ts';
import { evaluateOnModels } from '../../lib/runs/models/evaluate.ts';
import { ahoyCase } from './cases.ts';
import { demoPlugin } from './project.ts';

export const ONCE = { runs: 1, ablation: 'none', concurrency: 1 };
export const two = demoPlugin({ ...ahoyCase('one', 'Greet one.'), ...ahoyCase('two', 'Greet two.') });

/** Gives the table, the group's folder, the exit code, and the model of each trial that was paid for. */
export async function onModels(lab, given, { resume, ...more } = {}) {
  const before = lab.trials.length;
  const entries = entriesOf(lab.options(given)).map((entry, index) => ({ ...entry, resume: resume?.members()[index] }));
  const { result, folder } = await evaluateOnModels(entries, lab.context(more), resume);
  const code = worstExitCode(result.models.map(({ scorecard }) => exitCodeOf(scorecard)));
  return { result, folder, code, paid: lab.trials.slice(before).map(({ model }) => model.replace('fake-', '')) };
}
