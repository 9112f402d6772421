import { stringify } from 'yaml';

export const INPUTS_FOLDER = 'files';
const SCRIPT = 'stage.sh';
const STAGE = `#!/bin/bash
# For \`claude plugin eval --scaffold\`. Skill Lab copies the folder itself, and does not run this.
cp -R "$(dirname "$0")/${INPUTS_FOLDER}/." .
`;

/** What a case needs beside its prompt.md, if it has input files or other `additions` of ours. */
export function caseYaml(name: string, hasInputs: boolean, additions: object = {}): Record<string, string> {
  const skill_lab = { ...(hasInputs && { files: INPUTS_FOLDER }), ...additions };
  if (Object.keys(skill_lab).length === 0) return {};
  const context = hasInputs && { context: { scaffold_script: SCRIPT } };
  const yaml = stringify({ schema_version: '1.1', name, ...context, skill_lab }, { lineWidth: 0 });
  return { 'case.yaml': yaml, ...(hasInputs && { [SCRIPT]: STAGE }) };
}
