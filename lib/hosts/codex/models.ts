/** Suites name Claude's models, and each format has one as its default. On Codex they stand for its own default. */
export function isClaudeModel(model: string): boolean {
  return /^(default|best|haiku|sonnet|opus|opusplan|fable)(\[\w+\])?$|^claude-/i.test(model);
}
