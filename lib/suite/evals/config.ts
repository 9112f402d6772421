import { dirname, join, resolve } from 'node:path';
import { type CaseSettings, DEFAULT_SETTINGS, DEFAULT_TOOLS, type ToolRequest } from '../../model/case.ts';
import type { Problem } from '../../model/problem.ts';
import { parseYaml } from '../../system/documents.ts';
import { isFile, isWithin } from '../../system/paths.ts';
import { readText } from '../../system/text.ts';
import { withinProject } from '../../target/locate.ts';
import { Field } from '../field.ts';
import { UnusedKeys } from '../unused-keys.ts';
import type { JsonSuite } from './suite-file.ts';

/** What a plugin's `evals/config.yaml` says of one skill. */
export interface SkillConfig {
  settings: CaseSettings;
  baselinePrompt: string | null;
  tools: ToolRequest;
  fixtureRoot: string | null;
  warnings: Problem[];
}

/** With no `tools`, a skill gets only what it needs in order to load and to read its own files. */
const LEAST_TOOLS = ['Read', 'Glob', 'Grep', 'Skill'];
const TIMEOUT_SECONDS = 600;

/** The nearest configuration that lists the suite's skill. Other tools use the file's name too, and have no `skills`. */
export function findConfig(suite: JsonSuite): SkillConfig | null {
  for (const folder of withinProject(dirname(suite.file))) {
    const file = ['config.yaml', 'config.yml'].map((name) => join(folder, 'evals', name)).find(isFile);
    const text = file ? readText(file) : '';
    if (!file || !/^\W{0,8}skills\W{0,8}:/im.test(text)) continue;
    const root = new Field(parseYaml(text, file));
    const skills = root.get('skills');
    // Its paths start at the repository's root, which is one of these.
    const bases = withinProject(folder);
    const baseOf = (entry: Field): string | undefined =>
      bases.find((base) => resolve(base, entry.get('path').label()?.replaceAll('\\', '/') ?? '/') === suite.home);
    const byName = suite.target && isWithin(suite.target.root, file) ? skills.get(suite.subject.name) : undefined;
    const entry =
      skills
        .keys()
        .map((key) => skills.get(key))
        .find(baseOf) ?? byName;
    if (entry?.value !== undefined) return configFrom(root, entry, baseOf(entry) ?? folder);
  }
  return null;
}

function configFrom(root: Field, entry: Field, base: string): SkillConfig {
  const listed = entry
    .get('tools')
    .texts()
    .flatMap((text) => text.match(/[^\s,()]+(\([^)]*\))?/g) ?? []);
  const usual = (rule: string): boolean => DEFAULT_TOOLS.includes(rule.replace(/\(.*/s, ''));
  const fixtureRoot = entry.get('fixture_root').text();
  const settings = {
    ...DEFAULT_SETTINGS,
    model: root.get('model').text() ?? DEFAULT_SETTINGS.model,
    effort: root.get('effort').text() ?? null,
    judgeModel: root.get('grading_model').text() ?? DEFAULT_SETTINGS.judgeModel,
    timeoutSeconds: TIMEOUT_SECONDS,
  };
  const baselinePrompt = entry.get('baseline_prompt').text();
  // Results go to the store, and not to the runner's `workspace`.
  root.get('workspace');
  entry.get('path');
  const unusedKeys = new UnusedKeys(['model', 'grading_model', 'path', 'baseline_prompt', 'tools', 'fixture_root']);
  unusedKeys.ignoreAll([...root.rest(), ...entry.rest()]);
  return {
    settings,
    baselinePrompt,
    tools: {
      set: listed.length > 0 ? 'listed' : 'format',
      granted: [...new Set([...LEAST_TOOLS, ...listed.filter(usual)])],
      wanted: listed.filter((rule) => !usual(rule)),
      removed: [],
    },
    fixtureRoot: fixtureRoot && resolve(base, fixtureRoot),
    warnings: unusedKeys.warnings,
  };
}
