import { estimatedTokens, excerpt, plural } from '../../system/text.ts';
import type { Line, Page, Section } from './page.ts';
import { type Rule, settled, suspected } from './rule.ts';

/** The sizes that the Agent Skills specification advises a SKILL.md to stay under. */
const MOST_LINES = 500;
const MOST_TOKENS = 5000;
const SECTIONS_NAMED = 3;
/** Headings of material that is looked up, and not followed on every use. */
const LOOKED_UP = /example|reference|troubleshoot|appendix|template|faq|glossary|advanced|edge case|pattern/i;

function tokensIn(lines: Line[]): number {
  return estimatedTokens(lines.map(({ text }) => text).join('\n'));
}

/** The sections that are likeliest to be needed only at times: those that are looked up or mostly code, then the largest. */
function movable({ sections, body }: Page): Section[] {
  const whole = tokensIn(body);
  const isLookedUp = ({ heading, lines }: Section): boolean =>
    LOOKED_UP.test(heading.text) ||
    lines.filter(({ code, text }) => code || text.startsWith('|')).length > lines.length / 2;
  const holds = (outer: Section, inner: Section): boolean => outer.lines.includes(inner.heading);
  const isTitle = (section: Section): boolean => section === sections[0] && tokensIn(section.lines) > whole * 0.9;
  const large = sections.filter((section) => tokensIn(section.lines) >= whole / 20 && !isTitle(section));
  const candidates = large.some(isLookedUp) ? large.filter(isLookedUp) : large;
  return candidates
    .filter((section) => !candidates.some((other) => holds(other, section)))
    .sort((a, b) => tokensIn(b.lines) - tokensIn(a.lines))
    .slice(0, SECTIONS_NAMED);
}

export const sizeRule: Rule = {
  id: 'size',
  expected: 'In a long skill, what only some tasks need stands in files that load on demand',
  fix: 'Move such sections to files beside SKILL.md, and say there when to read each.',
  priority: 3,
  check({ page }) {
    const [lines, tokens] = [page.header.length + page.body.length, tokensIn(page.body)];
    const size = `${plural(lines, 'line')}, about ${Number(tokens.toPrecision(2)).toLocaleString('en')} tokens on every use`;
    if (lines <= MOST_LINES && tokens <= MOST_TOKENS) return settled('n/a', `It is short enough: ${size}.`);
    const sections = movable(page);
    const names = sections.map(
      (each) => `"${excerpt(each.heading.text.replace(/^#+/, ''), 40)}" (${plural(each.lines.length, 'line')})`,
    );
    const candidates = names.length > 0 ? ` These could load on demand: ${names.join(', ')}.` : '';
    return suspected('partly', `It is long: ${size}.${candidates}`, sections[0]?.heading);
  },
};
