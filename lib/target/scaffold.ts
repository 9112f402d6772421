import { stringify } from 'yaml';

export interface Draft {
  name: string;
  description: string;
}

function definition(fields: Record<string, string>, body: string[]): string {
  // Claude Code ends the frontmatter at any three hyphens, even within a value.
  const header = stringify(fields, { lineWidth: 0 }).replace(/-{3,}/g, '—');
  return `---\n${header}---\n\n${body.join('\n')}\n`;
}

function titleOf(name: string): string {
  return name.charAt(0).toUpperCase() + name.slice(1).replaceAll('-', ' ');
}

/** A first version that works as it stands, in the shape that an audit looks for. */
export function skillText({ name, description }: Draft): string {
  return definition({ name, description, 'argument-hint': '[what to work on]' }, [
    `# ${titleOf(name)}`,
    '',
    'The request: $ARGUMENTS',
    '',
    '## Steps',
    '',
    '1. Read the request and the files that it names. Ask for anything essential that is missing.',
    '2. Do the work.',
    '3. Check the result against the request, and fix what falls short.',
    '',
    '## Rules',
    '',
    '- Change only what the request covers.',
    '',
    '## Output',
    '',
    'Give the result first, then anything that you could not check.',
  ]);
}

export function agentText({ name, description }: Draft, tools: string[]): string {
  return definition({ name, description, tools: tools.join(', ') }, [
    `You are the ${name.replaceAll('-', ' ')}. You see only the task that you are handed, not the conversation around it.`,
    '',
    '## Method',
    '',
    '1. Read the task and the files that it names.',
    '2. Do the work.',
    '3. Check each claim against what you read.',
    '',
    '## Rules',
    '',
    '- Never guess at something that you could not read: say that it is missing.',
    '',
    '## Output',
    '',
    'Give the conclusion first, then each reason with the file that shows it.',
  ]);
}

/** A `test.md`. A heading in the prompt is lowered, or it would end the prompt. */
export function agentTestText(name: string, prompt: string, criteria: string[]): string {
  const line = (text: string): string => text.replace(/\s+/g, ' ').trim();
  return [
    `---\nagent: ${name}\n---`,
    `# Test: a first task for ${name}`,
    '## Prompt',
    prompt.trim().replace(/^( {0,3})##(?=\s)/gm, '$1###'),
    '## Criteria',
    `${criteria.map((each) => `- [ ] PASS: ${line(each)}`).join('\n')}\n`,
  ].join('\n\n');
}
