import { textField } from '../../target/header.ts';
import { fieldLine, proseLine, sectionOf } from './page.ts';
import { open, presence, type Rule, settled } from './rule.ts';
import { descriptionRule, lengthRule, linksRule, outputRule, privateRule, stepsRule } from './shared-rules.ts';

const OPUS_ROLES = ['coordinator', 'cpo', 'cto', 'grc-lead'];
const PRE_FLIGHT_READS: [string, RegExp][] = [
  ['CLAUDE.md', /(?<!\.claude\/)CLAUDE\.md/],
  ['.claude/CLAUDE.md', /\.claude\/CLAUDE\.md/],
  ['the rules', /\brules\b/i],
];

function sectionRule(id: string, title: string, expected: string, check: Rule['check']): Rule {
  const fix = `Write a "${title}" section: ${expected}.`;
  return { id, expected: `A "${title}" section: ${expected}`, fix, priority: 6, houseStyle: true, check };
}

function tableRule(id: string, title: string, expected: string, heading: RegExp): Rule {
  return sectionRule(id, title, expected, ({ page }) => {
    const section = sectionOf(page, heading);
    if (!section) return settled('missing', 'There is no such section.');
    const table = section.lines.some(({ text, code }) => !code && /^[\s|:-]+$/.test(text) && /-\s*:?\s*\|/.test(text));
    return settled(table ? 'met' : 'partly', table ? 'It has a table.' : 'It has no table.', section.heading);
  });
}

export const AGENT_RULES: Rule[] = [
  lengthRule(120, 150, 300),
  {
    id: 'ownership',
    expected: 'The opening tells the agent, in the second person, what it is responsible for',
    fix: 'Open with "You" and the one job that it owns.',
    priority: 3,
    check(subject) {
      const opening = proseLine(subject.page, /^[^#\s]/);
      return presence(
        subject,
        'an opening in the second person',
        /\byour?\b/i.test(opening?.text ?? '') ? opening : undefined,
      );
    },
  },
  {
    id: 'firm-rules',
    expected: 'Its firm rules are specific enough that a breach could be seen',
    fix: 'State what it must never do, in terms that can be checked.',
    priority: 3,
    check: (subject) =>
      presence(subject, 'a firm rule', proseLine(subject.page, /non-negotiable|\b(never|must|always)\b/i)),
  },
  sectionRule('pre-flight', 'Pre-Flight', 'it reads CLAUDE.md, .claude/CLAUDE.md and the rules', ({ page }) => {
    const section = sectionOf(page, /pre-?\s?flight/i);
    if (!section) return settled('missing', 'There is no such section.');
    const unread = PRE_FLIGHT_READS.filter(([, name]) => !section.lines.some(({ text }) => name.test(text)));
    if (unread.length === 0) return settled('met', 'It reads all three.', section.heading);
    return settled('partly', `It does not read ${unread.map(([name]) => name).join(' or ')}.`, section.heading);
  }),
  stepsRule('method'),
  outputRule,
  sectionRule('failure-caps', 'Failure Caps', 'it stops after 3 failures or 10 minutes', (subject) =>
    presence(subject, 'a section on failure caps', sectionOf(subject.page, /failure caps?/i)?.heading),
  ),
  tableRule('checkpoints', 'Decision Checkpoints', 'a table of when to stop and ask', /checkpoints?/i),
  tableRule('collaboration', 'Collaboration', 'a table of the roles that it works with', /collaborat/i),
  sectionRule('principles', 'Principles', '5 to 10 of its own field, each with a bold name', ({ page }) => {
    const section = sectionOf(page, /^#+\s*(\w+ )?principles/i);
    if (!section) return settled('missing', 'There is no such section.');
    const count = section.lines.filter(({ text, code }) => !code && /^([-*+]|\d+[.)])\s+(\*\*|__)/.test(text)).length;
    const observed = `${count} with a bold name.`;
    return count >= 5 && count <= 10 ? open(observed, section.heading) : settled('partly', observed, section.heading);
  }),
  sectionRule('boundaries', "What You Don't Do", 'each item names who does it', (subject) =>
    presence(
      subject,
      'a section on what it leaves to others',
      sectionOf(subject.page, /what you (don.t|do not) do/i)?.heading,
    ),
  ),
  privateRule,
  linksRule,
  {
    id: 'model',
    expected: `\`model\` is opus for ${OPUS_ROLES.join(', ')}, and sonnet for the rest`,
    fix: 'Set `model` to the one for its role.',
    priority: 6,
    houseStyle: true,
    check({ name, page }) {
      const [model, wanted] = [textField(page.fields.model), OPUS_ROLES.includes(name) ? 'opus' : 'sonnet'];
      const observed = `It is ${model ?? 'not set'}, and the role takes ${wanted}.`;
      return settled(model === wanted ? 'met' : 'missing', observed, fieldLine(page, 'model'));
    },
  },
  descriptionRule('The description gives its role, its remit and when to use it'),
];
