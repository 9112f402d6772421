import type { Case } from '../../model/case.ts';
import type { CaseResult, GraderResult, TrialResult } from '../../model/case-result.ts';
import type { HookRun } from '../../model/transcript.ts';
import { percent } from '../../report/format.ts';
import { blockQuote, cell, fenced, markdownTable, printable } from '../../report/markdown-text.ts';
import { verdictFor } from '../../score/case-verdict.ts';
import { sum } from '../../stats/summary.ts';

export interface Artifact {
  path: string;
  /** Null for a binary file. */
  text: string | null;
  size: number;
  /** Whether `text` is only its start. */
  isCut?: boolean;
  /** The name of its copy beside `result.md`. */
  copy?: string;
}

export interface ResultInput {
  case: Case;
  result: CaseResult;
  /** The trial that is shown. */
  trial: TrialResult;
  reply: string;
  artifacts: Artifact[];
}

type HookOutputs = (Pick<HookRun, 'exit' | 'stdout' | 'stderr'> & { name?: string })[];

const LONGEST_TEXT = 100_000;
const LONGEST_CELL = 4000;
const MOST_FILES = 200;

/** Safe to print, and of a bounded length. The end of a reply or a log says as much as its start. */
function shown(text: string, longest = LONGEST_TEXT): string {
  if (text.length <= longest) return printable(text);
  const [start, end] = [text.slice(0, longest / 2), text.slice(-longest / 2)];
  return `${printable(start)}\n\n(${text.length - longest} characters are left out)\n\n${printable(end)}`;
}

function table(header: string[], rows: string[][]): string {
  return markdownTable(header, rows, (text) => cell(shown(text, LONGEST_CELL)));
}

export function pointsOf(result: CaseResult, trial: TrialResult): { points: number; maximum: number } {
  const weights = new Map(result.graders.map(({ name, weight }) => [name, weight]));
  const maximum = sum(trial.verdicts.map(({ grader, credit }) => (credit === null ? 0 : (weights.get(grader) ?? 0))));
  return { points: Math.round((trial.score ?? 0) * maximum * 100) / 100, maximum };
}

/** A criterion worth half a point is shown as PARTIAL at best, as the format has it. */
function resultWord({ result }: GraderResult, weight: number): string {
  if (result === 'skipped') return 'SKIP';
  return result === 'pass' && weight < 1 ? 'PARTIAL' : result.toUpperCase();
}

function evidenceOf({ explanation, quotes = [], unverified }: GraderResult): string {
  return [
    explanation,
    ...quotes.map((quote) => `"${quote}"`),
    ...(unverified ? ['(unverified: no quote is in the output)'] : []),
  ].join(' ');
}

function paragraph(text: string): string {
  return cell(
    shown(text)
      .trim()
      .replace(/^[#`~]/, '\\$&'),
  );
}

/**
 * Markdown stays as it is, unless it holds HTML or a fence that may stay open, which could hide what follows, or a
 * picture, which a viewer would fetch.
 */
function contained(given: string): string {
  const text = shown(given);
  let open = '';
  for (const line of text.split('\n')) {
    const [, indent = '', marker = '', rest = ''] = /^(\s*)(`{3,}|~{3,})(.*)$/s.exec(line) ?? [];
    if (marker && (indent || rest.includes('`'))) return fenced(text);
    if (!open && /<[A-Za-z!?/]|!\[/.test(line)) return fenced(text);
    if (!open) open = marker;
    else if (marker.startsWith(open) && /^[ \t]*$/.test(rest)) open = '';
  }
  return open ? fenced(text) : text;
}

function artifactSection({ path, text, size, isCut }: Artifact): string {
  const title = `#### \`${printable(path).replace(/[`\n]/g, ' ')}\``;
  if (text === null) return `${title}\n\n(binary, ${size} bytes)`;
  if (isCut && !text) return `${title}\n\n(not shown, ${size} bytes)`;
  return `${title}\n\n${fenced(printable(text))}${isCut ? `\n\n(the start of ${size} bytes)` : ''}`;
}

export function renderRubricResult({ case: testCase, result, trial, reply, artifacts }: ResultInput): string {
  const { points, maximum } = pointsOf(result, trial);
  const { measured, score, prompt } = result.arms.with;
  const copies = artifacts.flatMap(({ copy }) => (copy ? [`[${cell(copy)}](./${encodeURIComponent(copy)})`] : []));
  const fields = [
    [
      'Verdict',
      measured > 1
        ? verdictFor(trial.score ?? 0, { threshold: result.threshold, allOrNothing: false })
        : (result.verdict ?? ''),
    ],
    ['Score', `${points.toFixed(1)}/${maximum.toFixed(1)} (${percent(trial.score)})`],
    ['Evaluated', trial.started_at?.slice(0, 10) ?? ''],
    ['Target model', result.model ?? ''],
    ['Judge model', result.judge_model ?? ''],
    ['Target duration', `${trial.duration_ms} ms`],
    ['Target cost', trial.cost_usd === null ? 'unknown' : `$${trial.cost_usd.toFixed(4)}`],
    ['Permission denials', String(trial.denials.length)],
    ...(measured > 1
      ? [['Trials', `the median of ${measured}, whose mean is ${percent(score)}: ${result.verdict}`]]
      : []),
    ...(result.reason ? [['Reason', result.reason]] : []),
  ];
  const rows = result.graders.flatMap(({ name, text, weight }) => {
    const verdict = trial.verdicts.find(({ grader }) => grader === name);
    return verdict ? [[name, text, resultWord(verdict, weight), evidenceOf(verdict)]] : [];
  });
  const notes = trial.verdicts.find((each) => each.notes)?.notes;
  const blocks = [
    `# ${cell(testCase.name)
      .replace(/[-_]+/g, ' ')
      .replace(/(^| )\p{Ll}/gu, (start) => start.toUpperCase())}`,
    testCase.scenario && paragraph(testCase.scenario),
    copies.length > 0 && `**Output files:** ${copies.join(', ')}`,
    `## Prompt\n\n${blockQuote(contained(prompt))}`,
    trial.answers.length > 0 &&
      `### Answers given\n\n${table(
        ['Question', 'Answer'],
        trial.answers.map(({ question, answer }) => [question, answer]),
      )}`,
    `## Output\n\n### Chat response\n\n${contained(reply)}`,
    artifacts.length > 0 &&
      ['### Artifacts written', ...artifacts.slice(0, MOST_FILES).map(artifactSection)].join('\n\n'),
    artifacts.length > MOST_FILES && `(and ${artifacts.length - MOST_FILES} more)`,
    `## Evaluation\n\n${table(['Field', 'Value'], fields)}`,
    `### Criteria\n\n${table(['#', 'Criterion', 'Result', 'Evidence'], rows)}`,
    // Readers take the last `## Evaluation` line, so the judge's notes must not be able to add one.
    notes && `### Notes\n\n${paragraph(notes)}`,
  ];
  return `${blocks.filter(Boolean).join('\n\n')}\n`;
}

/** `runs` are the hooks that ran: one in a direct test, and any number in a wired one. */
export function renderHookResult({ case: testCase, result, trial }: ResultInput, runs: HookOutputs): string {
  const rows = result.graders.map(({ name, text }) => {
    const verdict = trial.verdicts.find(({ grader }) => grader === name);
    return [text, verdict?.result.toUpperCase() ?? '', verdict?.explanation ?? ''];
  });
  const { action } = testCase;
  const fields = [
    ['Verdict', result.verdict ?? ''],
    ['Checks', `${rows.filter(([, word]) => word === 'PASS').length}/${rows.length}`],
    [
      'Hook',
      action.kind === 'hook-call' ? `\`${action.label}\`` : `wired through Claude Code: ${testCase.subject.name}`,
    ],
    ['Hook exit', runs.map(({ name, exit }) => (name ? `${name} ${exit}` : exit)).join(', ') || 'no hook ran'],
  ];
  const captured = runs.flatMap(({ name, ...output }) =>
    (['stdout', 'stderr'] as const).map(
      (stream) => `## Captured ${stream}${name ? ` of ${cell(name)}` : ''}\n\n${fenced(shown(output[stream]))}`,
    ),
  );
  const blocks = [
    `# Hook test result: ${cell(testCase.title)}`,
    table(['Field', 'Value'], fields),
    `## Assertions\n\n${table(['Assertion', 'Result', 'Detail'], rows)}`,
    ...captured,
  ];
  return `${blocks.join('\n\n')}\n`;
}
