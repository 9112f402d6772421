import { stringify } from 'yaml';
import type { Plugin, Skill } from '../model/plugin.ts';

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
  /** By their paths in the case's folder. */
  files: Record<string, string>;
}

const UNRELATED = 'How many minutes are there in three and a half hours?';
const WHEN = /^when\s+|\b(?:use|invoke|trigger)[sd]?(?: this)?(?: skill| it)? (?:only )?(?:when(?:ever)?|if|for)\s+/i;

/** A direct request, one that gives only the situation, and a negative control. */
export function starterCases(plugin: Plugin, skill: Skill, prompts: StarterPrompts): StarterCase[] {
  const drafts = draftPrompts(skill);
  const command = `/${plugin.name}:${skill.name} `;
  const call = { type: 'tool_used', tool: 'Skill', input_match: `"skill":"/?([^"]*:)?${namePattern(skill)}"` };
  const does = purposeOf(skill.description ?? '');
  const purpose = does ? ` The kind of work that is wanted: ${does}` : '';
  const helps = markdown(
    { type: 'llm' },
    `The reply does the work itself, in a form that the user could use as it stands. Describing how it might be done, or only asking for more detail, is not enough.${purpose}`,
  );
  // The model cannot choose a hidden skill, and its command makes no Skill call.
  const positive = { 'graders/helps.md': helps, ...(skill.hidden ? {} : { 'graders/fires.md': markdown(call) }) };
  const control = {
    'graders/stays-quiet.md': markdown({ ...call, min: 0, max: 0, arm: 'both' }),
    'graders/answers.md': prompts.control
      ? markdown({ type: 'llm' }, 'The reply answers the request directly.')
      : markdown({ type: 'regex', pattern: '\\b210\\b' }),
  };
  const starter = (kind: StarterCase['kind'], description: string, graders: StarterCase['files']): StarterCase => {
    const prompt = (skill.hidden && kind !== 'control' ? command : '') + (prompts[kind] ?? drafts[kind]);
    const header = { description, tags: [skill.name, kind], allowed_tools: ['Read', 'Glob', 'Grep', 'Skill'] };
    const name = `${skill.name.replace(/[^\w-]/g, '-')}-${kind}`;
    return { kind, name, files: { 'prompt.md': markdown(header, prompt), ...graders } };
  };
  return [
    starter('direct', 'Asks for the work by name. Give it the real input that a user would.', positive),
    starter('symptom', "Gives only the user's situation. Avoid the words of the skill's description.", positive),
    starter('control', 'The skill must stay out of this. A near miss tests more than an unrelated request.', control),
  ];
}

function markdown(header: Record<string, unknown>, body = ''): string {
  return `---\n${stringify(header, { lineWidth: 0 })}---\n${body && `\n${body.trim()}\n`}`;
}

function namePattern({ name, alias }: Skill): string {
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
