import { readCredentials } from '../hosts/claude/credentials.ts';
import { promptOf } from '../model/case.ts';
import type { DryRun, Forecast } from '../model/dry-run.ts';
import { usesClaude, usesJudge } from '../plan/experiment.ts';
import { redactSuiteText } from '../engine/redaction.ts';
import { graderInfo } from '../score/case-result.ts';
import type { Prepared } from './plan.ts';
import { sensitivityOf } from './rounds.ts';
import { ownCodeOf } from './trust.ts';
import { readVariables, redactorsFor } from '../plan/variables.ts';

/** Says what a run would do. It starts nothing, and needs no login. */
export function describe(prepared: Prepared, forecast: Forecast): DryRun {
  const { plan, options } = prepared;
  const scripted = options.modelScript !== undefined;
  const variables = readVariables(options.env);
  const secretNames = Object.keys(variables.secrets);
  const described: DryRun = {
    cases: plan.map((planned) => {
      const { case: of, settings, arms, blocked } = planned;
      return {
        id: of.id,
        name: of.name,
        format: of.format,
        prompt: promptOf(of),
        graders: of.graders.map(graderInfo),
        trials: blocked ? 0 : settings.runs * arms.length,
        target: of.target?.name ?? null,
        arms: arms.map(({ name }) => name),
        model: usesClaude(planned) ? settings.model : null,
        judge_model: usesJudge(planned) ? settings.judgeModel : null,
        threshold: settings.threshold,
        skipped: blocked?.reason ?? null,
      };
    }),
    problems: prepared.problems,
    warnings: prepared.warnings,
    findings: prepared.validation?.findings ?? [],
    forecast,
    sensitivity: sensitivityOf(prepared),
    scripted,
    payer: scripted || !plan.some(usesClaude) ? null : readCredentials(process.env).payer,
    ...(secretNames.length > 0 ? { secret_variables: secretNames } : {}),
    own_code: ownCodeOf(plan),
  };
  return redactSuiteText(described, redactorsFor(variables).redactor);
}
