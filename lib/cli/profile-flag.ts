import { Option } from '@commander-js/extra-typings';

export function profileOption() {
  const help =
    'which findings are errors: with claude-code, only what fails to load; portable adds the agentskills.io specification';
  return new Option('--profile <profile>', help).choices(['default', 'claude-code', 'portable'] as const);
}
