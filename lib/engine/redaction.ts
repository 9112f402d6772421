// Secrets are hidden as a trial is stored, and put back in memory while it is graded. So no verdict depends on them
// being hidden, and nothing on disk holds them.

import type { Ask } from '../llm/ask.ts';
import { Pool } from '../store/pool.ts';
import { readStart } from '../system/files.ts';
import { mapStrings, restoreLine } from '../system/redaction.ts';
import { currentRedactor, type Redactor } from '../system/redactor.ts';

/** Hides secrets from a model. They are put back in its reply, so that what it quotes is found in the original. */
export function askWithout(secrets: Redactor, ask: Ask): Ask {
  if (secrets.isIdle) return ask;
  return async (question) => {
    const parts = question.parts.map((part) =>
      part.type === 'text' ? { ...part, text: secrets.text(part.text) } : part,
    );
    const answer = await ask({ ...question, shared: secrets.text(question.shared), parts });
    return { ...answer, value: mapStrings(answer.value, secrets.restoreText) };
  };
}

/** A pool as graders see it: what they read has its secrets back. */
export class RestoringPool extends Pool {
  override readonly damaged: Set<string>;
  readonly #unstored: (hash: string) => string | undefined;

  /** `unstored` gives, by hash, the target's files that are not in the pool, which graders must know for the target's own. */
  constructor(pool: Pool, unstored = (_hash: string): string | undefined => undefined) {
    super(pool.root);
    this.damaged = pool.damaged;
    this.#unstored = unstored;
  }

  override startOf(hash: string, bytes: number): Buffer | null {
    const file = this.#unstored(hash);
    if (file) return readStart(file, bytes);
    const stored = super.startOf(hash, bytes);
    return stored && currentRedactor().restoreBytes(stored);
  }

  override getObject(hash: string): Buffer {
    return currentRedactor().restoreBytes(super.getObject(hash));
  }

  override async *objectLines(hash: string): AsyncIterable<string> {
    for await (const line of super.objectLines(hash)) yield restoreLine(line);
  }
}
