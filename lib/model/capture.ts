/** What `capture` wrote, or would write. */
export interface Capture {
  conversation: { id: string; file: string };
  /** The case's folder. */
  dir: string;
  written: boolean;
  target: string;
  /** The skill that the case is about. */
  skill: string | null;
  /** Every turn of the conversation, numbered from 1. */
  turns: { number: number; text: string; kept: boolean }[];
  answers: Record<string, string>;
  expect: string[];
  /** Paths are from the conversation's folder. A note says how the copy differs from the file as it then was. */
  files: { path: string; bytes: number; note?: string }[];
  left_out: { path: string; reason: string }[];
  not_reproduced: string[];
  /** The folders of the cases that were drafted beside it. */
  siblings: string[];
  /** The tools that a run of these cases needs `--allow-tools` for. */
  allow_tools: string[];
  warnings: string[];
}
