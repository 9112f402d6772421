import { stringify } from 'yaml';
import { MODEL_WRITTEN } from '../model/case.ts';
import { leadingCommand, type Plugin, type Skill } from '../model/plugin.ts';
import { caseYaml, INPUTS_FOLDER } from './case-yaml.ts';
import type { DraftCase, DraftProbe } from './drafts.ts';

/** The author's own requests. One that is left out is drafted from the skill's description. */
export interface StarterPrompts {
  direct?: string;
  symptom?: string;
  control?: string;
}

/** A case in the format of `claude plugin eval`. */
export interface StarterCase {
  kind: keyof StarterPrompts;
  name: string;
  /** Those that it needs beyond reading. */
  tools: string[];
  /** By their paths in the case's folder. */
  files: Record<string, string>;
}

/** The format's own limit of ten is too few for work with files. */
const TURNS_WITH_TOOLS = 30;
const UNRELATED = 'How many minutes are there in three and a half hours?';
const WHEN = /^when\s+|\b(?:use|invoke|trigger)[sd]?(?: this)?(?: skill| it)? (?:only )?(?:when(?:ever)?|if|for)\s+/i;

/** A case's content, apart from the check that the skill was or was not called. */
interface Outline extends Pick<StarterCase, 'kind' | 'name'> {
  prompt: string;
  header: Record<string, unknown>;
  tools?: string[];
  graders: Record<string, string>;
}

/** A direct request, one that gives only the situation, and a negative control. */
export function starterCases(plugin: Plugin, skill: Skill, prompts: StarterPrompts): StarterCase[] {
  const drafts = draftPrompts(skill);
  const does = purposeOf(skill.description ?? '');
  const purpose = does ? ` The kind of work that is wanted: ${does}` : '';
  const helps = markdown(
    { type: 'llm' },
    `The reply does the work itself, in a form that the user could use as it stands. Describing how it might be done, or only asking for more detail, is not enough.${purpose}`,
  );
  const answers = prompts.control
    ? markdown({ type: 'llm' }, 'The reply answers the request directly.')
    : markdown({ type: 'regex', pattern: '\\b210\\b' });
  const starter = (kind: StarterCase['kind'], description: string, graders: Outline['graders']): StarterCase =>
    caseFrom(plugin, skill, {
      kind,
      name: kind,
      prompt: prompts[kind] ?? drafts[kind],
      header: { description },
      graders,
    });
  return [
    starter('direct', 'Asks for the work by name. Give it the real input that a user would.', { helps }),
    starter('symptom', "Gives only the user's situation. Avoid the words of the skill's description.", { helps }),
    starter('control', 'The skill must stay out of this. A near miss tests more than an unrelated request.', {
      answers,
    }),
  ];
}

/** Drafts, in the starter's format. `header` adds to the frontmatter of each. */
export function draftedCases(plugin: Plugin, skill: Skill, drafts: DraftCase[], header = {}): StarterCase[] {
  return drafts.map(({ checks, expect, file, files, ...draft }) => {
    const work = file && { source: 'file', path: file };
    const graders = [
      // The prefix keeps a check from taking the place of another grader.
      ...checks.map(({ name, ...check }) => [
        `check-${name}`,
        markdown(check.type === 'regex' ? { ...check, target: check.target ?? work } : check),
      ]),
      ...expect.map((text, index) => [graderName(text, index), markdown({ type: 'llm', focus: work }, text)]),
    ];
    const inputs = Object.entries(files).map(([path, text]) => [`${INPUTS_FOLDER}/${path}`, text]);
    const tools = [...draft.tools, ...(file ? ['Write', ...(inputs.length > 0 ? ['Edit'] : [])] : [])];
    const limits = tools.length + inputs.length > 0 ? { max_turns: TURNS_WITH_TOOLS } : {};
    const made = caseFrom(plugin, skill, {
      ...draft,
      tools,
      header: { ...limits, ...header },
      graders: Object.fromEntries(graders),
    });
    Object.assign(made.files, caseYaml(made.name, inputs.length > 0), Object.fromEntries(inputs));
    return made;
  });
}

/** The content of a `trigger-evals.json`. */
export function draftedProbes(skill: Skill, drafts: DraftProbe[]): unknown {
  const cases = drafts.map(({ should_trigger, ...probe }) => ({
    ...probe,
    expected: { should_trigger, target_skill: skill.name },
  }));
  return { tags: [MODEL_WRITTEN], cases };
}

function caseFrom(
  plugin: Plugin,
  skill: Skill,
  { kind, name, prompt, header, tools = [], graders }: Outline,
): StarterCase {
  const call = { type: 'tool_used', tool: 'Skill', input_match: `"skill":"/?([^"]*:)?${namePattern(skill)}"` };
  const isControl = kind === 'control';
  // The model cannot choose a hidden skill, and its command makes no Skill call.
  const command = skill.hidden && !isControl && !leadingCommand(prompt) ? `/${plugin.name}:${skill.name} ` : '';
  const isTyped = skill.hidden || leadingCommand(prompt) !== null;
  const positive = isTyped ? {} : { fires: markdown(call) };
  const selection = isControl ? { 'stays-quiet': markdown({ ...call, min: 0, max: 0, arm: 'both' }) } : positive;
  const allowed_tools = [...new Set(['Read', 'Glob', 'Grep', 'Skill', ...tools])];
  const tags = [skill.name, kind, MODEL_WRITTEN, header.tags ?? []].flat();
  const page = markdown({ ...header, tags, allowed_tools }, command + prompt);
  const checks = Object.entries({ ...graders, ...selection }).map(([each, text]) => [`graders/${each}.md`, text]);
  const prefix = `${skill.name.replace(/[^\w-]/g, '-')}-`;
  return {
    kind,
    name: name.startsWith(prefix) ? name : prefix + name,
    tools,
    files: { 'prompt.md': page, ...Object.fromEntries(checks) },
  };
}

/** Its first words, for the report. The number keeps the order, and tells apart two that begin alike. */
function graderName(criterion: string, index: number): string {
  const words = criterion.toLowerCase().match(/[\p{L}\p{N}]{1,16}/gu) ?? [];
  return [index + 1, ...words.slice(0, 4)].join('-');
}

export function markdown(header: Record<string, unknown>, body = ''): string {
  return `---\n${stringify(header, { lineWidth: 0 })}---\n${body && `\n${body.trim()}\n`}`;
}

export function namePattern({ name, alias }: Skill): string {
  const names = [...new Set([name, alias ?? name])].map((each) => each.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&'));
  return names.length > 1 ? `(${names.join('|')})` : names.join('');
}

function sentencesOf(text: string): string[] {
  const sentences = text
    .replace(/\s+/g, ' ')
    .trim()
    .split(/(?<=[.!?]['"]?)\s|(?<=。)/);
  return sentences.filter(Boolean).map((each) => (/[.!?。]['"]?$/.test(each) ? each : `${each}.`));
}

/** The first sentence that says what the skill does, and not when to use it. */
function purposeOf(description: string): string | undefined {
  return sentencesOf(description).find((each) => each.search(WHEN) !== 0 && !/^(also|for)\b/i.test(each));
}

function draftPrompts({ name, description }: Skill): Required<StarterPrompts> {
  const words = name.replace(/[-_:]+/g, ' ');
  const example = 'Make up a small, realistic example to work on.';
  const [situation = `I am stuck on ${words}.`] = sentencesOf(description?.split(WHEN)[1] ?? description ?? '');
  const mine = situation
    .replace(/^(?:the |a )?user (?:asks|wants|needs)\b|^(?:you are )?asked\b/i, 'I need')
    .replace(/^I need for\b/, 'I need');
  return {
    direct: [`I need help with this: ${words}.`, purposeOf(description ?? '') ?? [], example].flat().join(' '),
    symptom: `Here is where I am: ${mine} ${example}`,
    control: UNRELATED,
  };
}
