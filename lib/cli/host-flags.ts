import { Option } from '@commander-js/extra-typings';
import { HOSTS } from '../model/options.ts';
import { programPath } from './flags.ts';

export function hostOption() {
  return new Option('--host <host>', 'the agent program (default: claude)').choices(HOSTS);
}

export const CLAUDE_FLAG = ['--claude <path>', 'the Claude Code program', programPath] as const;
export const CODEX_FLAG = ['--codex <path>', 'the Codex program', programPath] as const;
