// Which of a trial's refusals are our doing, and which are part of its task. It is decided each time that a trial is
// graded, so `--offline` costs no trial.
import { readFileSync } from 'node:fs';
import type { Case, Conversation } from '../model/case.ts';
import type { Isolation, PlannedCase } from '../model/experiment.ts';
import type { Restriction } from '../model/reason.ts';
import { covers, declaredTools, findSubject, isWebTool, SHELL_TOOL, toolName } from '../model/tools.ts';
import type { Denial } from '../model/trial.ts';
import { isFile } from '../system/paths.ts';
import { TOOLS } from '../validate/rules/tools.ts';

type Intent = Pick<Isolation, 'offline' | 'disallowTools'>;

export function restrictionsIn(denials: Denial[], planned: PlannedCase, intent: Intent): Restriction[] {
  const { action } = planned.case;
  if (action.kind === 'hook-call') return [];
  return denials.flatMap(({ kind, tool, detail }): Restriction | [] => {
    switch (kind) {
      case 'host':
        return intent.offline ? [] : { kind: 'domain-denied', domain: detail };
      case 'network':
        return intent.offline ? [] : { kind: 'network-denied' };
      case 'socket':
        return { kind: 'socket-denied' };
      case 'local-server':
        return { kind: 'local-server-denied' };
      case 'guarded-file':
        return { kind: 'file-denied', path: detail };
      case 'tool':
      case 'missing-tool':
        // The usual set lacks only what Claude Code itself lacks, and a model may call what does not exist at all.
        if (kind === 'missing-tool' && (action.tools.set === 'usual' || !TOOLS.includes(tool))) return [];
        if (isMeant(tool, planned, action, intent)) return [];
        return tool === SHELL_TOOL && planned.grants.lacksSandbox
          ? { kind: 'shell-denied' }
          : { kind: 'tool-denied', tool };
      default:
        return [];
    }
  });
}

function isMeant(
  tool: string,
  planned: PlannedCase,
  action: Conversation,
  { offline, disallowTools }: Intent,
): boolean {
  const { case: testCase, grants } = planned;
  const { set, granted, wanted, removed } = action.tools;
  if ([...removed, ...disallowTools].some((rule) => !rule.includes('(') && covers(rule, tool))) return true;
  const isExpected = testCase.graders.some(
    (grader) =>
      grader.type === 'tool_used' &&
      grader.tool === tool &&
      (grader.outcome === 'denied' || (grader.max === 0 && grader.inputMatch === null)),
  );
  // A tool that is granted whole is refused only a call that asks to leave the sandbox, or that the host deems dangerous.
  if (isExpected || grants.rules.includes(tool)) return true;
  // What a listed pattern such as `Bash(git *)` leaves out is meant, once that pattern has been granted.
  const isAskedFor = (rule: string): boolean => covers(rule, tool) || (tool === 'Edit' && toolName(rule) === 'Write');
  const listed = [...granted, ...wanted].filter(isAskedFor);
  if (set === 'listed' && listed.every((rule) => grants.rules.includes(rule))) return true;
  return isWebTool(tool) && (offline || !isNamed(tool, testCase, action));
}

function isNamed(tool: string, testCase: Case, action: Conversation): boolean {
  const file = findSubject(testCase)?.file;
  const own = file ? [file] : (testCase.target?.skills.map((skill) => skill.file) ?? []);
  const texts = [
    ...declaredTools(testCase, action),
    ...[action.prompt, ...action.turns],
    ...testCase.graders.map(({ text }) => text),
    ...own.filter(isFile).map((each) => readFileSync(each, 'utf8')),
  ];
  return texts.some((text) => text.includes(tool));
}
