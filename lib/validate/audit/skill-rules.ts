import { booleanField, textField } from '../../target/header.ts';
import { fieldLine, proseLine, sectionOf } from './page.ts';
import { type AuditedPart, open, presence, type Rule, settled, suspected } from './rule.ts';
import { descriptionRule, lengthRule, linksRule, outputRule, privateRule, stepsRule } from './shared-rules.ts';
import { sizeRule } from './size-rule.ts';

const PHASES = ['foundations', 'delivery', 'engineering', 'stack', 'product', 'content', 'market', 'governance'];

function wordsOf(text: string | null): Set<string> {
  return new Set(text?.toLowerCase().match(/[\p{L}\p{N}]+/gu));
}

function nearestSibling({ page, siblings }: AuditedPart): { name: string; shared: number } | undefined {
  const own = wordsOf(textField(page.fields.description));
  return siblings
    .map(({ name, description }) => {
      const other = wordsOf(description);
      const both = [...own].filter((word) => other.has(word)).length;
      return { name, shared: both && both / (own.size + other.size - both) };
    })
    .sort((a, b) => b.shared - a.shared)[0];
}

export const SKILL_RULES: Rule[] = [
  lengthRule(50, 100, 500),
  descriptionRule('The description says what the skill makes and when to use it'),
  {
    id: 'self-contained',
    expected: 'It can be followed without the agent or conversation that it was written for',
    fix: 'State in the skill what it takes for granted.',
    priority: 3,
    check: () => open(),
  },
  stepsRule('steps'),
  {
    id: 'checkable',
    expected: 'Each step ends in something that can be checked',
    fix: 'End each step with what it must have produced.',
    priority: 4,
    check: () => open(),
  },
  {
    id: 'rules-section',
    expected: 'A section of rules or anti-patterns',
    fix: 'Add a "Rules" section with what to do and what to avoid.',
    priority: 6,
    houseStyle: true,
    check: (subject) =>
      presence(subject, 'a section of rules', sectionOf(subject.page, /\brules\b|anti-?patterns?/i)?.heading),
  },
  outputRule,
  sizeRule,
  {
    id: 'related-skills',
    expected: 'It names the skills that it feeds or depends on (n/a if there is none)',
    fix: 'Name the skill that comes before or after it.',
    priority: 5,
    check({ page, siblings }) {
      const tokens = new Set(page.body.flatMap(({ text }) => text.match(/(?<=[`/:])[\w-]+/g) ?? []));
      const named = siblings.filter(({ name }) => tokens.has(name)).map(({ name }) => name);
      return open(named.length > 0 ? `It names ${named.join(', ')}.` : '');
    },
  },
  privateRule,
  linksRule,
  {
    id: 'argument-hint',
    expected: 'If it takes arguments, `argument-hint` names them in brackets',
    fix: 'Add a line such as `argument-hint: "[file to convert]"`.',
    priority: 4,
    check({ page, house }) {
      const line = fieldLine(page, 'argument-hint');
      const hint = page.fields['argument-hint'];
      if (!booleanField(page.fields['user-invocable'], true)) return settled('n/a', 'Users cannot invoke it.');
      if (!hint) {
        const use = page.body.find(({ text }) => text.includes('$ARGUMENTS'));
        if (use) return settled('missing', 'It takes arguments, and gives no hint.', use);
        return house ? settled('missing', 'It gives no hint.') : settled('n/a', 'It takes no arguments.');
      }
      // Unquoted brackets are a list to YAML.
      if (Array.isArray(hint) || /\[.+\]|<.+>/.test(String(hint))) return open('The hint is in brackets.', line);
      return settled('partly', 'The hint is not in brackets.', line);
    },
  },
  {
    id: 'distinct',
    expected: "The description cannot be mistaken for a sibling's",
    fix: 'Say what sets it apart, and which requests belong to the other skill.',
    priority: 2,
    check(subject) {
      const nearest = nearestSibling(subject);
      const line = fieldLine(subject.page, 'description');
      if (!nearest) return settled('n/a', 'It has no siblings.');
      if (nearest.shared === 1) return suspected('missing', `${nearest.name} is described in the same words.`, line);
      const other = subject.siblings.find(({ name }) => name === nearest.name);
      return open(`The nearest in wording is ${nearest.name}: ${other?.description ?? 'no description'}`, line);
    },
  },
  {
    id: 'bootstrap-phase',
    expected: `\`bootstrap-phase\` is one of ${PHASES.join(', ')}`,
    fix: 'Set `bootstrap-phase` to one of the known phases.',
    priority: 6,
    houseStyle: true,
    check({ name, page }) {
      if (name !== 'bootstrap') return null;
      const phase = textField(page.fields['bootstrap-phase']);
      if (!phase) return settled('missing', 'It has no phase.');
      return settled(PHASES.includes(phase) ? 'met' : 'partly', `It is ${phase}.`, fieldLine(page, 'bootstrap-phase'));
    },
  },
  {
    id: 'bootstrap-fragment',
    expected: "It writes `docs/<domain>/_sections/<plugin>.md`, and never the domain's `CLAUDE.md`",
    fix: 'Write a fragment under `_sections/`, and leave `CLAUDE.md` to be assembled.',
    priority: 6,
    houseStyle: true,
    check: (subject) =>
      subject.name === 'bootstrap'
        ? presence(subject, "a fragment's path", proseLine(subject.page, /docs\/[^/\s]+\/_sections\/\S+\.md/))
        : null,
  },
];
