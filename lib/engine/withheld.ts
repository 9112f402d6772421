import { readFileSync } from 'node:fs';
import type { PlannedCase } from '../model/experiment.ts';
import { findSkill } from '../model/plugin.ts';
import type { Denial } from '../model/trial.ts';
import { isFile } from '../system/paths.ts';

/** If we refused a trial a tool or host that its case or skill declares, says which, and the flag that grants it. */
export function withheldFrom({ case: testCase, grants, arms }: PlannedCase, denials: Denial[]): string | null {
  for (const { tool, detail, by, file } of denials) {
    const flag = by === 'permissions' && grants.withheld.find((each) => each.tool === tool)?.flag;
    if (flag) return `It fell short after ${tool} was withheld. Pass ${flag}.`;
    if (by !== 'sandbox' || file) continue;
    const skill =
      testCase.target && testCase.subject.kind === 'skill'
        ? findSkill(testCase.target, testCase.subject.name)
        : undefined;
    const declared = [arms[0]?.prompt, skill && isFile(skill.file) ? readFileSync(skill.file, 'utf8') : ''].join('\n');
    if (declared.includes(detail))
      return `It fell short after the host ${detail} was withheld. Pass --allow-domain ${detail}.`;
  }
  return null;
}
