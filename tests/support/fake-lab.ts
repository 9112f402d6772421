import { join } from 'node:path';
import { exitCodeOf } from '../../lib/cli/exit-code.ts';
import { readJudgeRequest } from '../../lib/grade/judge-prompt.ts';
import { runOptionsSchema } from '../../lib/model/options.ts';
import { dryRun, evaluate } from '../../lib/runs/evaluate.ts';
import { Store } from '../../lib/store/store.ts';
import { contextFor } from './context.ts';
import { fakeHost } from './fake-host.ts';
import { verdicts } from './model.ts';
import { project } from './project.ts';

/** Follows the skill where it is loaded. */
export const obedient = ({ arm }) => (arm.plugin ? { skill: 'greet', say: 'Ahoy there.' } : 'Hello there.');

/**
 * The whole engine in this process, on a fake host, with real files and a real store. `lab.trial(request)` and
 * `lab.judge(judged, question)` give the replies, and can be replaced between runs.
 */
export function fakeLab(files, script = {}) {
  const cwd = project(files);
  const lab = {
    cwd,
    trial: obedient,
    judge: (judged) => verdicts(judged),
    trials: [],
    questions: [],
    plans: [],
    ...script,
  };
  const host = fakeHost({
    trial: (request, turn) => (turn > 0 || lab.trials.push(request)) && lab.trial(request, turn),
    checkLoads: (planned, arm) => lab.checkLoads?.(planned, arm),
    ask(question) {
      lab.questions.push(question);
      const judged = readJudgeRequest([question.shared, ...question.parts.map(({ text }) => text)].join('\n'));
      const reply = lab.judge(judged, question);
      return { value: reply.json, failure: reply.failure ?? null, costUsd: 0.001 };
    },
    recordsReads: lab.recordsReads,
    get modelId() {
      return lab.modelId;
    },
    get version() {
      return lab.version;
    },
  });
  const listener = { onPlan: (plan) => lab.plans.push(plan), onEvent() {}, confirmTrust: async () => true };
  const env = { HOME: join(cwd, '..', 'home'), PATH: process.env.PATH };
  lab.context = (more) =>
    contextFor(cwd, new Store(join(cwd, '.skill-lab')), env, { listener, hostFor: () => host, ...more });
  lab.options = (given) => runOptionsSchema.parse({ paths: [cwd], ...given });
  lab.dryRun = (given) => dryRun(lab.options(given), lab.context());
  /** Gives the scorecard, the run's folder, the exit code, and how many trials and questions were paid for. */
  lab.evaluate = async (given, resume, more) => {
    const [trials, questions] = [lab.trials.length, lab.questions.length];
    const { scorecard: card, run } = await evaluate(lab.options(given), lab.context(more), resume);
    return { card, run, code: exitCodeOf(card), paid: [lab.trials.length - trials, lab.questions.length - questions] };
  };
  return lab;
}
