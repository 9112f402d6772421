import { steps, verdicts } from './model.ts';
import { demoPlugin, project } from './project.ts';

export const greeting = { id: 1, prompt: 'Greet Sam', assertions: ['Says Ahoy'] };
export const greetSuite = (evals, files) =>
  project(demoPlugin({ 'skills/greet/evals/evals.json': { evals }, ...files }));
const useGreet = { tool: 'Skill', input: { skill: 'demo:greet' } };
/** A model that uses the skill where it is listed, and a judge that looks for the skill's word. */
export const honest = {
  agent: (request) => ('demo:greet' in request.skills ? steps(useGreet, 'Ahoy, Sam')(request) : 'Hello, Sam'),
  judge: (judged) => verdicts(judged, () => (judged.evidence.includes('Ahoy') ? 'PASS' : 'FAIL')),
};
