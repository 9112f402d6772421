import { setTimeout as sleep } from 'node:timers/promises';

/** Longer than a model takes to begin. Past it, the API is in trouble, and the other trials should meet that too. */
const LONGEST_WAIT_MS = 8000;

/** Trials that start together would each pay to cache the same tools and system prompt. An entry can be read once a reply has begun. */
export class FirstReplies {
  readonly #begun = new Map<string, Promise<void>>();

  /** The first session of a kind starts at once, and the others when its reply has begun, or it has ended. */
  async inTurn<T>(kind: string, session: (onReply: () => void, waitedMs: number) => Promise<T>): Promise<T> {
    const begun = this.#begun.get(kind);
    if (begun) {
      const start = performance.now();
      await begun;
      return session(() => {}, performance.now() - start);
    }
    const reply = new AbortController();
    this.#begun.set(
      kind,
      sleep(LONGEST_WAIT_MS, undefined, { signal: reply.signal }).catch(() => {}),
    );
    return session(() => reply.abort(), 0).finally(() => reply.abort());
  }
}
