import { hostFor } from '../../lib/runs/hosts.ts';

/** What a command needs in order to run in the test's own process. */
export function contextFor(cwd, store, env, more = {}) {
  return {
    cwd,
    env,
    store,
    signal: new AbortController().signal,
    listener: { onPlan() {}, onEvent() {}, confirmTrust: async () => true },
    hostFor: (options) => hostFor(options, env),
    ...more,
  };
}
