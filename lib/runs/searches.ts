import { isWork } from '../model/actions.ts';
import type { Case } from '../model/case.ts';
import type { CaseResult } from '../model/case-result.ts';
import type { OptionName } from '../model/option-table.ts';
import { changed, optionsWhere, type Request, toArgv } from '../model/request.ts';
import type { Scope } from '../model/scorecard.ts';
import { canTune } from '../plan/tune-probes.ts';
import { displayPath, isWithin } from '../system/paths.ts';

/** The options without which a search would not see the failures that the run saw. */
const MATERIAL: OptionName[] = ['threshold', 'evalDir'];

/** The searches that would start, for each skill that fell short or did not load. */
export function searchesOf(cases: Case[], results: CaseResult[], request: Request, cwd: string): Scope['searches'] {
  const lacking = optionsWhere(
    request.options,
    ({ shapes, commands }, name) => (shapes === 'trials' || MATERIAL.includes(name)) && !commands.includes('improve'),
  );
  // A rehearsal's script need not answer a proposer.
  if (request.options.modelScript !== undefined || Object.keys(lacking).length > 0) return [];
  // A search chooses its own cases and number of trials.
  const options = optionsWhere(request.options, ({ shapes }) => ['trials', 'verdicts', 'limit'].includes(shapes));
  const wanting = new Set(
    results
      .filter(({ verdict, arms }) => verdict !== 'PASS' || arms.with.fired === 0)
      .map(({ target, subject }) => `${target}:${subject.name}`),
  );
  return [...new Set(cases.flatMap(({ target }) => target ?? []))].flatMap((plugin) => {
    const own = cases.filter(({ target }) => target === plugin);
    const suites = own.some(({ file }) => !isWithin(plugin.root, file)) ? request.options.paths : undefined;
    return plugin.skills
      .filter(({ name }) => wanting.has(`${plugin.name}:${name}`))
      .map((skill) => {
        const changes = { paths: [displayPath(skill.dir ?? skill.file, cwd)], suite: suites, probes: suites };
        const words = (command: string): string[] =>
          toArgv(changed({ ...request, command, options }, changes)).slice(1);
        const isTested = own.some(({ action, subject }) => isWork(action.kind) && subject.name === skill.name);
        return {
          target: plugin.name,
          skill: skill.name,
          tune: canTune(own, skill) ? words('tune') : undefined,
          improve: isTested ? words('improve') : undefined,
        };
      });
  });
}
