import { Option } from '@commander-js/extra-typings';
import { HOST_IDS } from '../model/host.ts';
import { programPath } from './flags.ts';

export function hostOption() {
  return new Option('--host <host>', 'the agent program (default: claude)').choices(HOST_IDS);
}

export const CLAUDE_FLAG = ['--claude <path>', 'the Claude Code program', programPath] as const;
export const CODEX_FLAG = ['--codex <path>', 'the Codex program', programPath] as const;
