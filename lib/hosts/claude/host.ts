import type { Init } from './events.ts';
import { preflight } from './preflight.ts';
import type { Plugin } from '../../model/plugin.ts';
import { removeTree } from '../../system/files.ts';
import { armFault } from './arm-check.ts';
import { claudeOf, type RunContext } from '../../engine/lab.ts';
import type { PlannedArm, PlannedCase } from '../../plan/experiment.ts';
import { install } from '../../workspace/stage.ts';

/** Free starts of Claude Code, each made once: to pin a model's alias, and to prove an arm before paying for it. */
export class Preflights {
  readonly #context: RunContext;
  readonly #started = new Map<string, Promise<Init>>();

  constructor(context: RunContext) {
    this.#context = context;
  }

  /** Claude Code with no plugin: its version, and the full id of the model. */
  bare(model: string): Promise<Init> {
    return this.#start(`model ${model}`, model, []);
  }

  async faultOf(planned: PlannedCase, arm: PlannedArm): Promise<string | null> {
    const plugins = [arm.plugin ?? [], arm.others].flat();
    const { model } = planned.settings;
    const init =
      plugins.length > 0 ? this.#start(plugins.map(({ root }) => root).join('\0'), model, plugins) : this.bare(model);
    return armFault(await init, planned, arm);
  }

  #start(key: string, model: string, plugins: Plugin[]): Promise<Init> {
    const started = this.#started.get(key) ?? this.#run(model, plugins);
    this.#started.set(key, started);
    return started;
  }

  async #run(model: string, plugins: Plugin[]): Promise<Init> {
    const { scratch, stagedOf, signal } = this.#context;
    const folder = scratch.newFolder();
    try {
      const pluginDirs = plugins.map((plugin) => install(stagedOf(plugin), folder).pluginDir);
      return await preflight(claudeOf(this.#context), { folder, model, pluginDirs, signal });
    } finally {
      removeTree(folder);
    }
  }
}
