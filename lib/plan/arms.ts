import { isProbe, needsModel } from '../model/actions.ts';
import type { Case } from '../model/case.ts';
import { promptOf } from '../model/case.ts';
import type { Arm, PlannedArm } from '../model/experiment.ts';
import type { Plugin } from '../model/plugin.ts';
import type { Dependencies } from '../target/dependencies.ts';
import { requestTo } from './prompts.ts';
export const WITH: Arm = { name: 'with', loads: 'current', crowded: true, isBaseline: false, fits: () => true };
export const WITHOUT: Arm = {
  name: 'without',
  loads: 'nothing',
  crowded: true,
  isBaseline: true,
  fits: (_, { baseline }) => baseline,
};
/** A probe without the plugins of `--alongside`. */
export const ALONE: Arm = { name: 'alone', loads: 'current', crowded: false, isBaseline: false, fits: isProbe };

export function oldArm(versions: ReadonlyMap<Plugin, Plugin>): Arm {
  return { name: 'old', loads: versions, crowded: true, isBaseline: true, fits: needsModel };
}

/** The arms of an evaluation, with the old versions of its targets if it has any. */
export function usualArms(versions?: ReadonlyMap<Plugin, Plugin>): Arm[] {
  return [WITH, WITHOUT, ...(versions ? [oldArm(versions)] : []), ALONE];
}

/** The other plugins that a run may load. */
export interface Company {
  alongside: Plugin[];
  dependenciesOf(plugin: Plugin): Dependencies;
}

/** How a case is put to an arm; null if the arm has nothing to say of it. */
export function planArm(arm: Arm, testCase: Case, company: Company): PlannedArm | null {
  const { name, isBaseline, loads } = arm;
  const { action, target, graders } = testCase;
  if (action.kind === 'hook-call' || !target) {
    const asWritten = { plugin: target, others: [], prompt: promptOf(testCase), turns: [], agent: null, graders };
    return loads === 'current' && arm.crowded ? { name, isBaseline, ...asWritten } : null;
  }
  const plugin = loads === 'current' ? target : loads === 'nothing' ? null : loads.get(target);
  if (plugin === undefined) return null;
  const loaded = (crowded: boolean): Plugin[] =>
    othersFor(plugin, target, crowded ? testCase.companions : [], crowded, company);
  const others = loaded(arm.crowded);
  // With nobody to leave out, it would repeat the crowded arm.
  if (!arm.crowded && others.length === loaded(true).length) return null;
  const scored = plugin ? graders : graders.filter(({ withOnly }) => !withOnly);
  return { name, isBaseline, plugin, others, graders: scored, ...requestTo(plugin, target, testCase, action) };
}

function othersFor(
  plugin: Plugin | null,
  target: Plugin,
  companions: Plugin[],
  crowded: boolean,
  company: Company,
): Plugin[] {
  const { dependenciesOf } = company;
  // Another version has its own dependencies where they stand beside it, and otherwise today's.
  const { found, unmet } = plugin ? dependenciesOf(plugin) : { found: [], unmet: [] };
  const lent = dependenciesOf(target).found.filter(({ name }) => unmet.some((id) => id.split('@')[0] === name));
  const own = plugin === target ? [target] : [...found, ...lent];
  const alongside = crowded ? company.alongside.filter(({ name }) => name !== target.name) : [];
  const wanted = [...own, ...(plugin ? companions : []), ...alongside];
  const all = new Set(wanted.flatMap((each) => [each, ...dependenciesOf(each).found]));
  return [...all].filter(({ name }) => name !== target.name);
}
