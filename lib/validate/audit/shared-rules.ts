import { booleanField, textField } from '../../target/header.ts';
import { fieldLine, proseLine, sectionOf } from './page.ts';
import { open, presence, type Rule, settled, suspected } from './rule.ts';

const ENGLISH = /\b(the|and|with|for|from|of|into|this)\b/i;
const OCCASION =
  /\b(when(ever)?|if|before|after|during|while|triggers?|proactively|used? (it |this )?(\w+ )?(for|to|on|at))\b/i;
const NUMBERED = /^\s*(#+\s*)?\**(\d+[.):]\s|(step|phase|pass)\s+\d)/i;
/** A comment's mark, a bullet or a checkbox. */
const LINE_OPENER = /^\s*(\/\/|[-*+])?\s*(\[[ x]\])?/;
const HOME_FOLDER =
  /(?<![\w.])(?:\/Users\/|\/home\/|[A-Z]:\\Users\\)(?!(?:you|me|user|username|name|runner|node|app)\b)[\w.-]+[/\\]/;
const PRIVATE_URL =
  /\b\w+:\/\/(?:[\w.-]+\.(?:internal|corp|intranet|lan)|(?:10\.\d+|192\.168|172\.(?:1[6-9]|2\d|3[01]))\.\d+\.\d+)(?![\w.-])/;
/** Products that a reader may not know. The list is a hint for the judgement, and need not be whole. */
const TOOLS =
  /\b(Ansible|Biome|Cypress|Datadog|ESLint|Figma|Grafana|Jest|Jira|k6|Mermaid|Playwright|Prettier|Prometheus|Pulumi|pytest|Ruff|Semgrep|Sentry|Snyk|SonarCloud|Storybook|Terraform|Trivy|Vitest|Zod)\b/g;

export function lengthRule(least: number, from: number, to: number): Rule {
  return {
    id: 'length',
    expected: `${from} to ${to} lines`,
    fix: `Bring it to between ${from} and ${to} lines; detail can go in a reference file.`,
    priority: 6,
    houseStyle: true,
    check({ page }) {
      const count = page.header.length + page.body.length;
      return settled(count < least ? 'missing' : count < from || count > to ? 'partly' : 'met', `${count} lines.`);
    },
  };
}

export function descriptionRule(expected: string): Rule {
  return {
    id: 'description',
    expected,
    fix: 'Say what it does, then add "Use when" and the situations, in the words that a user would type.',
    priority: 2,
    check({ page }) {
      const text = textField(page.fields.description);
      const line = fieldLine(page, 'description');
      if (!text) return settled('missing', 'Claude Code reads no description here.', line);
      if (booleanField(page.fields['disable-model-invocation'], false))
        return open('Only its command loads it, so it need not say when.', line);
      if (OCCASION.test(text) || page.fields.when_to_use) return open('It names an occasion.', line);
      return ENGLISH.test(text) ? suspected('partly', 'It does not seem to say when to use it.', line) : open('', line);
    },
  };
}

export function stepsRule(id: string): Rule {
  return {
    id,
    expected: 'Where order matters, the steps are numbered and none is left optional by accident',
    fix: 'Number the steps, and write each as an instruction.',
    priority: 3,
    check(subject) {
      const inProse = proseLine(subject.page, NUMBERED);
      const inCode = subject.page.body.find(({ text }) => NUMBERED.test(text.replace(LINE_OPENER, '')));
      return presence(
        subject,
        inProse || !inCode ? 'numbered steps' : 'numbered lines in a code block or checklist',
        inProse ?? inCode,
      );
    },
  };
}

export const outputRule: Rule = {
  id: 'output',
  expected: 'The form of the result is given, by a template or in words (n/a if it has no fixed form)',
  fix: 'Show or describe the result that it should hand back.',
  priority: 3,
  check: (subject) =>
    presence(subject, 'a section on the output', sectionOf(subject.page, /output|template|format|report/i)?.heading),
};

export const PRIVATE_REFERENCES = 'private-references';

export const privateRule: Rule = {
  id: PRIVATE_REFERENCES,
  expected: 'No private names, paths or addresses',
  fix: 'Replace it with a placeholder, or take it as an argument.',
  priority: 2,
  check({ page }) {
    for (const line of [...page.header, ...page.body]) {
      const found = (HOME_FOLDER.exec(line.text) ?? PRIVATE_URL.exec(line.text))?.[0];
      if (found) return suspected('missing', `${found} exists only on one machine or network.`, line);
    }
    return open('Found no home folder or private host; names need a reader.');
  },
};

export const linksRule: Rule = {
  id: 'tool-links',
  expected: 'An outside tool that a reader may not know is linked where it is first named (n/a if there is none)',
  fix: "Link the first mention to the tool's own site.",
  priority: 5,
  check({ page }) {
    const prose = page.body.filter(({ code, text }) => !code && !text.startsWith('#'));
    const seen = new Set<string>();
    const unlinked = prose.flatMap((line) =>
      [...line.text.matchAll(TOOLS)].flatMap(([name]) => {
        const first = !seen.has(name);
        seen.add(name);
        return first && !new RegExp(`\\[[^\\]]*${name}[^\\]]*\\][([]`).test(line.text) ? [{ name, line }] : [];
      }),
    );
    const names = unlinked.map(({ name }) => name).join(', ');
    return names ? open(`Not linked at first mention: ${names}.`, unlinked[0]?.line) : open();
  },
};
