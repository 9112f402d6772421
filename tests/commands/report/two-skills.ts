import { failure } from '../../../lib/model/trial.ts';
import { verdicts } from '../../support/model.ts';

/** How two skills fare when one takes all the requests of the other, and the judge loses four trials. */

/** Of a case's checks, how many its trials meet: two with the plugin, then two without. */
const MET = [
  [1, 1, 0.4, 0.4],
  [1, 0.8, 0.2, 0.4],
  [0.6, 0.8, 0.2, 0.2],
  [1, 1, 0.4, 0.2],
  [0.8, 0.8, 0.4, 0.4],
  [1, 1, 0.2, 0.2],
  [0.8, 0.6, 0.2, 0.4],
];
const MET_UNAIDED = [
  [0.4, 0.4, 0.4, 0.4],
  [0.8, 0.8, 0.6, 0.6],
  [0.6, 0.8, 0.8, 0.8],
  [1, 1, 0.6, 0.4],
];
const CHECKS = 5;
const LOST = ['2 0', '2 3', '9 1', '15 2'];
const REJECTED = (id) =>
  `400 {"type":"error","error":{"type":"invalid_request_error","message":"The request is too large."},"request_id":"${id}"}`;

/** `prompts` has the winner's seven first. */
export function twoSkills(winner, prompts) {
  const repeats = new Map();
  return {
    trial({ arm }) {
      const index = prompts.findIndex((prompt) => arm.prompt.includes(prompt));
      const key = `${index} ${arm.name}`;
      repeats.set(key, (repeats.get(key) ?? -1) + 1);
      const slot = (arm.plugin ? 0 : 2) + (repeats.get(key) % 2);
      return {
        skill: arm.plugin ? winner : undefined,
        say: `Reply ${index} ${slot}.`,
        duration_ms: 9000,
        cost_usd: index === 4 ? 0.06 : 0.01,
        denials: index === 1 && slot === 0 ? [{ tool: 'Write', detail: '/tmp/plan.md', by: 'permissions' }] : [],
      };
    },
    judge(judged) {
      const [, index, slot] = /Reply (\d+) (\d)/.exec(judged.evidence).map(Number);
      const request_id = `req_${index}${slot}`;
      if (LOST.includes(`${index} ${slot}`))
        return { failure: { ...failure('api', REJECTED(request_id)), from_api: true, request_id } };
      const share = (index < MET.length ? MET[index] : MET_UNAIDED[index % MET_UNAIDED.length])[slot];
      const met = judged.criteria.filter(({ id }) => id.slice(1) <= Math.round(share * CHECKS)).map(({ text }) => text);
      return verdicts(judged, (text) => (met.includes(text) ? 'PASS' : 'FAIL'));
    },
  };
}
