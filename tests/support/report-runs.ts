// Runs on the fake host, one for each kind of report. Each gives the lab, the scorecard and the run's folder.
import { failure } from '../../lib/model/trial.ts';
import { docx, paragraph, png } from './documents.ts';
import { fakeLab } from './fake-lab.ts';
import { verdicts } from './model.ts';
import { entry } from './probes.ts';
import { skillFile, under, write } from './project.ts';

const ASSERTIONS = ['States a hypothesis', 'Gives a sample size for each variant', 'Names one primary metric'];
const PLAN = `## Test plan

**Hypothesis:** a shorter headline raises sign-ups, because visitors *skim*.

| Variant | Headline | Visitors |
| --- | --- | ---: |
| A | Everything your team needs to plan its week | 8,200 |
| B | Plan your week | 8,200 |

1. Primary metric: \`signup_rate\`
2. Run for two full weeks, and do not stop early.
`;
const EVIDENCE = ['Hypothesis:', '8,200', 'Primary metric'];
const REQUESTS = {
  'ab-testing': ['our homepage headline', 'the pricing page', 'a test that has run four days', 'a checkout button'],
  'ad-creative': ['a running shoe', 'a payroll product', 'a language course, in fifty variations', 'a bakery'],
  seo: ['our blog', 'our shop'],
};
const VERBS = { 'ab-testing': 'Plan an experiment on', 'ad-creative': 'Write ads for', seo: 'Audit' };

function suite(skill, count) {
  const evals = Array.from({ length: count }, (_, index) => ({
    id: index + 1,
    prompt: `${VERBS[skill]} ${REQUESTS[skill][index % 4]}. We have ${index + 2},000 visitors a day and a small budget, and the team wants an answer by the end of the month.`,
    expected_output: 'A plan.',
    assertions: ASSERTIONS,
  }));
  return under(`skills/${skill}`, { 'SKILL.md': skillFile(skill), 'evals/evals.json': { skill_name: skill, evals } });
}

const plugin = (files) => ({ '.claude-plugin/plugin.json': { name: 'marketing', version: '1.0.0' }, ...files });

/** Passes an assertion where the output has its evidence, and quotes that line. */
export function judge(judged) {
  const { json } = verdicts(judged);
  for (const [index, criterion] of json.criteria.entries()) {
    const evidence = EVIDENCE[ASSERTIONS.indexOf(judged.criteria[index].text)] ?? EVIDENCE[0];
    const line = judged.evidence.split('\n').find((each) => each.includes(evidence));
    Object.assign(
      criterion,
      line
        ? { quotes: [line], explanation: 'The plan says so.' }
        : { result: 'FAIL', basis: 'absence', quotes: [], explanation: 'Nothing in the output does this.' },
    );
  }
  return { json };
}

const PLAIN = 'Hypothesis: the new version does better.\n\nTry both versions for a while, and keep the winner.';
const WEAK = PLAN.replace('Primary metric', 'Watch');
const planner = (say) => (request) => (request.arm.plugin ? { skill: 'ab-testing', say: say(request) } : PLAIN);

async function evaluated(files, script, options) {
  const lab = fakeLab(plugin(files), { judge, ...script });
  return { lab, ...(await lab.evaluate({ runs: 2, votes: 1, ...options })) };
}

export const passing = () => evaluated(suite('ab-testing', 4), { trial: planner(() => PLAN) }, { runs: 3 });

export const failing = () =>
  evaluated(suite('ab-testing', 4), {
    trial: planner(({ arm }) => (/pricing/.test(arm.prompt) ? WEAK : 'Just ship it.')),
  });

/** Two skills and 18 cases. One skill takes all the requests, and the judge fails on four trials. */
export function neverLoaded() {
  let count = 0;
  return evaluated(
    { ...suite('ab-testing', 7), ...suite('ad-creative', 11) },
    {
      trial: planner(() => (++count % 5 === 0 ? WEAK : PLAN)),
      judge: (judged) =>
        /Write ads .* 12,000/.test(judged.task)
          ? { failure: { ...failure('api', "The judge's request was rejected (400)."), request_id: 'req_01' } }
          : judge(judged),
    },
  );
}

export const incomplete = () =>
  evaluated(suite('ab-testing', 4), {
    trial: (request) =>
      /pricing|checkout/.test(request.arm.prompt) && request.arm.plugin
        ? { failure: failure('timeout', 'The trial ran out of time after 300 s.') }
        : planner(() => PLAN)(request),
  });

export const routing = () =>
  evaluated(
    {
      'skills/ab-testing/SKILL.md': skillFile('ab-testing'),
      'skills/ad-creative/SKILL.md': skillFile('ad-creative'),
      'evals/routing.json': {
        cases: [
          entry('ab-testing', ['Which headline wins?', 'Is this result significant?', 'How long should the test run?']),
          entry('ad-creative', ['Write three banner ads.', 'Give me headline variants to try.']),
        ],
      },
    },
    { trial: ({ arm }) => ({ skill: /banner/.test(arm.prompt) ? 'ad-creative' : 'ab-testing' }) },
  );

const hookTest = (title, command, code) =>
  `---\nkind: hook\nhook: hooks/guard.sh\n---\n\n# ${title}\n\n## Stdin\n\n\`\`\`json\n${JSON.stringify({ hook_event_name: 'PreToolUse', tool_name: 'Bash', tool_input: { command } })}\n\`\`\`\n\n## Assertions\n\n- exit ${code}\n`;

export const HOOKS = {
  'hooks/guard.sh': '#!/bin/sh\nif grep -q -e --force; then echo "Do not force a push." >&2; exit 2; fi\n',
  'tests/hooks/guard/forced/hook-test.md': hookTest('A forced push is blocked', 'git push --force', 2),
  'tests/hooks/guard/short/hook-test.md': hookTest('So is the short flag', 'git push -f', 2),
};

const advice = (last) =>
  `# Planning a test\n\nStart from a hypothesis that could turn out false.\n\nWork out how many visitors each variant needs before the test starts, say how long that will take, and ${last}.\n\nNever stop a test early.`;
const BRIEF = 'One line\nand the next, with [the guide][g].  \nA hard break.\n\n[g]: https://example.com/guide\n';

/** The edit to ab-testing breaks its second case, the one to ad-creative fixes both of its, and seo is not edited. */
export async function edit(given = { runs: 5 }) {
  const before = plugin({
    ...suite('ab-testing', 3),
    ...suite('ad-creative', 2),
    ...suite('seo', 2),
    'skills/ab-testing/SKILL.md': skillFile('ab-testing', { body: advice('name one primary metric') }),
  });
  const lab = fakeLab({ ...under('new', before), ...under('old', before) }, { judge });
  write(lab.cwd, {
    'new/skills/ab-testing/SKILL.md': skillFile('ab-testing', { body: advice('name <b>what to watch</b>') }),
    'new/skills/ad-creative/SKILL.md': skillFile('ad-creative', { body: 'Body of ad-creative.\nGive a sample size.' }),
  });
  lab.trial = ({ arm }) => {
    const isNow = arm.name === 'with';
    if (/^Audit/.test(arm.prompt)) return { skill: 'seo', say: `${PLAN}\nAdd a sitemap.` };
    if (/^Write ads/.test(arm.prompt)) return { skill: 'ad-creative', say: isNow ? PLAN : PLAIN };
    if (!/pricing/.test(arm.prompt)) return { skill: 'ab-testing', say: PLAN };
    const files = { 'brief.md': BRIEF, 'page.html': '<h1>Prices</h1><script>document.body.append("ran")</script>' };
    return isNow ? { skill: 'ab-testing', say: WEAK, write: files } : { skill: 'ab-testing', say: PLAN };
  };
  const options = { paths: [`${lab.cwd}/new`], against: `${lab.cwd}/old`, votes: 1, ...given };
  return { lab, ...(await lab.evaluate(options)) };
}

/** `address` is a server that the page must never ask for anything. */
export function producedFiles(address) {
  return {
    'landing.html': `<!doctype html><html><head><meta http-equiv="refresh" content="0; url=${address}/refresh">
<link rel="preconnect" href="${address}"><link rel="stylesheet" href="${address}/a.css">
<style>@import url("${address}/b.css"); h1 { color: rgb(200, 0, 100); background: url(${address}/c.png) }</style></head>
<body onload="document.body.append('ran')"><h1>Plan your week – café</h1><script>document.body.append('ran')</script>
<img src="${address}/d.png" alt="team"> <base href="${address}"><a href="${address}/e" onclick="document.body.append('ran')">Sign up</a><iframe src="${address}/f"></iframe></body></html>`,
    'chart.png': png(240, 60, 120),
    'brief.docx': docx(paragraph('The brief, as a Word document.')),
    'notes.md': `\uFEFF# Notes\r\n\r\n- [x] Drafted\r\n\r\n![logo](${address}/g.png) [site](${address}/h) <img src="${address}/i">\r\n`,
    'data.bin': Buffer.from(Array.from({ length: 3_000_000 }, (_, index) => (index * 7) % 256)),
  };
}

/** One case. Its first trial scores lower than its second, and leaves these files. */
export function outputs(files) {
  const counts = { with: 0, without: 0 };
  const trial = ({ arm }) => {
    const first = counts[arm.name]++ === 0;
    if (!arm.plugin) return PLAIN;
    return { skill: 'ab-testing', say: first ? WEAK : PLAN, write: first ? files : {} };
  };
  return evaluated(suite('ab-testing', 1), { trial }, { concurrency: 1 });
}

/** One trial, which leaves each text as a Markdown file. */
export function saying(texts) {
  const files = Object.fromEntries(texts.map((text, index) => [`${1000 + index}.md`, text]));
  const trial = () => ({ skill: 'ab-testing', say: PLAN, write: files });
  return evaluated(suite('ab-testing', 1), { trial }, { runs: 1, ablation: 'none' });
}
