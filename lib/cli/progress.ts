import { createLogUpdate } from 'log-update';
import type { RunEvent } from '../engine/task.ts';
import type { Progress } from '../model/manifest.ts';
import { percent, progressLine } from '../report/format.ts';
import { inert } from '../report/terminal-text.ts';
import { trialResult } from '../score/trial-result.ts';
import { currentRedactor } from '../system/redactor.ts';
import { excerpt } from '../system/text.ts';
import { invocation } from './invocation.ts';
import { tell } from './output.ts';

const RUNNING_SHOWN = 8;
const MOST_PIPED_LINES = 20;

/** Redraws a few lines on a terminal. Piped, it prints a bounded number of plain ones, since a model may be reading. */
export class ProgressView {
  readonly #live: ReturnType<typeof createLogUpdate> | null;

  constructor() {
    const { stderr, env } = invocation();
    this.#live = stderr.isTTY && env.TERM !== 'dumb' ? createLogUpdate(stderr, { showCursor: true }) : null;
  }

  show(event: RunEvent, progress: Progress): void {
    if (event.type === 'retrying') {
      this.clear();
      tell(`Trying ${inert(event.label)} again: ${inert(excerpt(event.failure.message, 160))}`);
    }
    if (this.#live) {
      const running = progress.running.slice(0, RUNNING_SHOWN).map((label) => `  ${inert(label)}`);
      if (progress.done < progress.total)
        this.#live(currentRedactor().message([progressLine(progress), ...running].join('\n')));
      else this.clear();
    } else if (event.type === 'finished' && event.graded.trial && !event.graded.reused) {
      if (progress.done % Math.ceil(progress.total / MOST_PIPED_LINES) !== 0) return;
      const { score } = trialResult(event.graded, event.planned, event.arm);
      tell(
        `[${progress.done}/${progress.total}] ${inert(event.label)}: ${score === null ? 'not measured' : percent(score)}`,
      );
    }
  }

  clear(): void {
    this.#live?.clear();
  }
}
