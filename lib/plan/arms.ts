import { isProbe, needsModel } from '../model/actions.ts';
import { type Case, promptOf } from '../model/case.ts';
import type { Arm, PlannedArm } from '../model/experiment.ts';
import type { Plugin, Skill } from '../model/plugin.ts';
import type { Dependencies } from '../target/dependencies.ts';
import { withoutSkill } from './own-skill.ts';
import { requestTo } from './prompts.ts';

export const WITH: Arm = { name: 'with', loads: 'current', withAlongside: true, isBaseline: false, fits: () => true };
export const WITHOUT: Arm = {
  name: 'without',
  loads: 'nothing',
  withAlongside: true,
  isBaseline: true,
  fits: (_, { baseline }) => baseline,
};
/** A probe without the plugins of `--alongside`. */
export const ALONE: Arm = { name: 'alone', loads: 'current', withAlongside: false, isBaseline: false, fits: isProbe };

export function oldArm(versions: ReadonlyMap<Plugin, Plugin>): Arm {
  return { name: 'old', loads: versions, withAlongside: true, isBaseline: true, fits: needsModel };
}

/** The arms of an evaluation, with the old versions of its targets if it has any. */
export function usualArms(versions?: ReadonlyMap<Plugin, Plugin>): Arm[] {
  return [WITH, WITHOUT, ...(versions ? [oldArm(versions)] : []), ALONE];
}

/** The other plugins that a run may load. */
export interface OtherPlugins {
  alongside: Plugin[];
  dependenciesOf(plugin: Plugin): Dependencies;
}

/** How a case is put to an arm; null if the arm has nothing to say of it. Given `only`, the `without` arm lacks no more than that skill. */
export function planArm(arm: Arm, testCase: Case, otherPlugins: OtherPlugins, only?: Skill): PlannedArm | null {
  const { name, isBaseline, loads } = arm;
  const { action, target, graders } = testCase;
  if (action.kind === 'hook-call' || !target) {
    const asWritten = { plugin: target, others: [], prompt: promptOf(testCase), turns: [], agent: null, graders };
    return loads === 'current' && arm.withAlongside ? { name, isBaseline, ...asWritten } : null;
  }
  const rest = only ? withoutSkill(target, only) : null;
  const plugin = loads === 'current' ? target : loads === 'nothing' ? rest : loads.get(target);
  if (plugin === undefined) return null;
  const beside = only && loads === 'nothing' ? target : plugin;
  const loaded = (withAlongside: boolean): Plugin[] =>
    othersFor(beside, target, withAlongside ? testCase.companions : [], withAlongside, otherPlugins);
  const others = loaded(arm.withAlongside);
  // With nobody to leave out, it would repeat the crowded arm.
  if (!arm.withAlongside && others.length === loaded(true).length) return null;
  const scored = loads === 'nothing' ? graders.filter(({ withOnly }) => !withOnly) : graders;
  return { name, isBaseline, plugin, others, graders: scored, ...requestTo(plugin, target, testCase, action) };
}

function othersFor(
  plugin: Plugin | null,
  target: Plugin,
  companions: Plugin[],
  withAlongside: boolean,
  otherPlugins: OtherPlugins,
): Plugin[] {
  const { dependenciesOf } = otherPlugins;
  // Another version has its own dependencies where they stand beside it, and otherwise today's.
  const { found, unmet } = plugin ? dependenciesOf(plugin) : { found: [], unmet: [] };
  const lent = dependenciesOf(target).found.filter(({ name }) => unmet.some((id) => id.split('@')[0] === name));
  const own = plugin === target ? [target] : [...found, ...lent];
  const alongside = withAlongside ? otherPlugins.alongside.filter(({ name }) => name !== target.name) : [];
  const wanted = [...own, ...(plugin ? companions : []), ...alongside];
  const all = new Set(wanted.flatMap((each) => [each, ...dependenciesOf(each).found]));
  return [...all].filter(({ name }) => name !== target.name);
}
