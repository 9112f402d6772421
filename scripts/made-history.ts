// Histories in the shape that Claude Code writes, for tests and benchmarks that need many, or large ones.
import { randomUUID } from 'node:crypto';
import { appendFileSync, mkdirSync } from 'node:fs';
import { join } from 'node:path';

type Fields = Record<string, unknown>;

/** Appends to a new conversation in `home`. Each method returns it, so that calls can be chained. */
export class MadeHistory {
  readonly id = randomUUID();
  readonly file: string;
  /** The record that the next one follows. Set it back to rewind. */
  last: string | null = null;
  bytes = 0;
  readonly #common: Fields;

  constructor(home: string, cwd: string, entrypoint: 'cli' | 'sdk-cli' = 'cli') {
    const folder = join(home, '.claude', 'projects', cwd.replace(/[^a-zA-Z0-9]/g, '-'));
    mkdirSync(folder, { recursive: true });
    this.file = join(folder, `${this.id}.jsonl`);
    this.#common = { userType: 'external', entrypoint, cwd, sessionId: this.id, version: '2.1.358', gitBranch: 'main' };
  }

  line(value: Fields): this {
    const text = `${JSON.stringify(value)}\n`;
    appendFileSync(this.file, text);
    this.bytes += Buffer.byteLength(text);
    return this;
  }

  record(type: 'user' | 'assistant', content: unknown, more: Fields = {}): this {
    const parentUuid = this.last;
    this.last = randomUUID();
    const usage = type === 'assistant' && {
      usage: { input_tokens: 4, cache_read_input_tokens: 9000, output_tokens: 90 },
    };
    const message = { role: type, content, ...usage };
    // A second ahead, since a file's time is finer than a record's.
    const timestamp = new Date(Date.now() + 1000).toISOString();
    return this.line({
      parentUuid,
      isSidechain: false,
      type,
      message,
      uuid: this.last,
      timestamp,
      ...more,
      ...this.#common,
    });
  }

  say(text: string): this {
    return this.record('user', text);
  }

  reply(text: string): this {
    return this.record('assistant', [{ type: 'text', text }]);
  }

  call(name: string, input: Fields, content: unknown, toolUseResult: unknown = {}, id: string = randomUUID()): this {
    this.record('assistant', [{ type: 'tool_use', id, name, input }]);
    return this.record('user', [{ type: 'tool_result', tool_use_id: id, content }], { toolUseResult });
  }

  /** The model loads a skill. */
  choose(skill: string, dir: string): this {
    const id = randomUUID();
    this.call('Skill', { skill }, `Launching skill: ${skill}`, { success: true }, id);
    return this.record('user', `Base directory for this skill: ${dir}\n\nText.`, { isMeta: true, sourceToolUseID: id });
  }

  look(file: string, base64: string): this {
    const image = { type: 'image', source: { type: 'base64', media_type: 'image/png', data: base64 } };
    return this.call('Read', { file_path: file }, [image], { type: 'image', file: { base64 } });
  }

  interrupt(): this {
    return this.record('user', [{ type: 'text', text: '[Request interrupted by user]' }]);
  }
}
