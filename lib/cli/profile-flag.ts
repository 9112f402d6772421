import { Option } from '@commander-js/extra-typings';

export function profileOption() {
  const help =
    'which findings are errors: claude-code keeps only the broken, and portable adds the agentskills.io rules';
  return new Option('--profile <profile>', help).choices(['default', 'claude-code', 'portable'] as const);
}
