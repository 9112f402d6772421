// Runs the code graders on made-up trials that did no work. Nothing is started, and nothing is paid for.

import { readFileSync, statSync } from 'node:fs';
import { join, posix } from 'node:path';
import type { Case, Conversation } from '../model/case.ts';
import type { Grader, JsonSchemaGrader, RegexGrader, Verdict } from '../model/grader.ts';
import { findSkill, type Skill } from '../model/plugin.ts';
import { type Problem, problem } from '../model/problem.ts';
import type { Transcript } from '../model/transcript.ts';
import type { StoredFile, Trial } from '../model/trial.ts';
import { groupBy } from '../stats/summary.ts';
import { Pool } from '../store/pool.ts';
import { cached } from '../system/cached.ts';
import { splitFrontmatter } from '../system/frontmatter.ts';
import { isFile } from '../system/paths.ts';
import { excerpt, MAX_FILE_BYTES, plural, readText } from '../system/text.ts';
import { Evidence } from './evidence.ts';
import { gradeRegex } from './regex.ts';

const EXAMPLES = 3;

const CAUSES = {
  empty: ['an empty reply', 'Look for something that only the work would hold.'],
  echo: ['an echo of the prompt', 'Look for something that the prompt does not say.'],
  fixtures: ['the untouched fixtures', 'Look for something that the work must change.'],
  skill: ["the skill's own text, which the trace holds once it loads", 'Check the reply, a file or a tool call.'],
  absence: ['any reply that leaves the forbidden thing out, with no other check beside it', 'Add a check of the work.'],
} as const;

export interface EmptyCheck {
  case: Case;
  grader: Grader;
  /** What it passes on. */
  cause: keyof typeof CAUSES;
}

type Tried = RegexGrader | JsonSchemaGrader;

/** What a made-up trial leaves behind. */
interface Leavings {
  reply?: string;
  trace?: string;
  hasFixtures?: boolean;
}

const NO_POOL = new Pool('');

class MadeUp extends Evidence {
  readonly #leavings: Leavings;

  constructor(testCase: Case, leavings: Leavings) {
    const trial: Partial<Trial> = {
      replies: [leavings.reply ?? ''],
      answers: [],
      skills: [],
      files: [],
      mock_calls: [],
      cwd: '.',
    };
    super(testCase, trial as Trial, NO_POOL);
    this.#leavings = leavings;
  }

  override async transcript(): Promise<Transcript> {
    return [{ kind: 'assistant', text: this.lastMessage, agent: null }];
  }

  override async rawTrace(): Promise<string> {
    const text = this.#leavings.trace ?? this.lastMessage;
    return text && JSON.stringify(text);
  }

  override file(path: string): StoredFile | undefined {
    const size = this.#leavings.hasFixtures ? this.#fixture(path)?.length : undefined;
    return size === undefined ? undefined : { path, hash: '', size, type: 'file', change: 'same' };
  }

  override content({ path }: StoredFile): Buffer {
    return this.#fixture(path) ?? Buffer.alloc(0);
  }

  #fixture(path: string): Buffer | undefined {
    for (const fixture of this.case.workspace.fixtures.toReversed()) {
      const below = posix.relative(`/${fixture.to}`, `/${path}`);
      if ('content' in fixture && below === '') return Buffer.from(fixture.content);
      const from = 'from' in fixture && !below.startsWith('..') && join(fixture.from, below);
      if (from && isFile(from) && statSync(from).size <= MAX_FILE_BYTES) return readFileSync(from);
    }
    return undefined;
  }
}

/** Finds the scored checks that pass on no work. One that something is absent is exempt, unless the case has no other kind. */
export async function findEmptyChecks(cases: Case[]): Promise<EmptyCheck[]> {
  const texts = new Map<Skill, string>();
  const textOf = (skill: Skill): string =>
    cached(texts, skill, () => splitFrontmatter(readText(skill.file), skill.file).body);
  const found: EmptyCheck[] = [];
  for (const testCase of cases) {
    const { action, graders, selection } = testCase;
    if (action.kind !== 'conversation') continue;
    const scored = graders.filter(({ type, weight, withOnly }) => type !== 'skip' && weight > 0 && !withOnly);
    // Where a skill must stay quiet, that is what the case is for.
    if (scored.every(checksAbsence) && !selection.some(({ expect }) => expect === 'quiet'))
      found.push(...scored.map((grader) => ({ case: testCase, grader, cause: 'absence' as const })));
    for (const grader of scored.filter(isTried)) {
      for (const [cause, leavings] of trialsFor(grader, testCase, action, textOf)) {
        // A grader that cannot decide has not passed, and the real trial will say why.
        const verdict = await verdictOn(grader, testCase, leavings).catch(() => null);
        if (verdict?.result !== 'pass') continue;
        found.push({ case: testCase, grader, cause });
        break;
      }
    }
  }
  return found;
}

async function verdictOn(grader: Tried, testCase: Case, leavings: () => Leavings): Promise<Verdict> {
  const evidence = new MadeUp(testCase, leavings());
  if (grader.type === 'regex') return gradeRegex(grader, evidence);
  return (await import('./json-schema.ts')).gradeJsonSchema(grader, evidence);
}

function checksAbsence(grader: Grader): boolean {
  if (grader.type === 'regex')
    return grader.match === 'not_contains' || grader.match === 0 || /^\^?(\(\?:|\()?\(\?!/.test(grader.pattern);
  if (grader.type === 'tool_used') return grader.min === 0;
  if (grader.type === 'file_exists') return !grader.exists;
  return grader.type === 'skill_file' ? !grader.read : grader.type === 'command' && grader.builtIn === true;
}

/** A command would run the suite's code, and a reply is meant to share the prompt's language. No other kind can pass on no work. */
function isTried(grader: Grader): grader is Tried {
  return (grader.type === 'regex' || grader.type === 'json_schema') && !checksAbsence(grader);
}

/** Only those that differ in what the grader reads. A reply may well use the skill's words: that is the skill at work. */
function trialsFor(
  { target: { source } }: Tried,
  { target, subject, workspace }: Case,
  { prompt, turns }: Conversation,
  textOf: (skill: Skill) => string,
): [EmptyCheck['cause'], () => Leavings][] {
  // What a set-up script leaves is not known without running it.
  if (source === 'file') return workspace.setup ? [] : [['fixtures', () => ({ hasFixtures: true })]];
  const own = target && subject.kind === 'skill' ? findSkill(target, subject.name) : undefined;
  const skills = source === 'trace' ? (own ? [own] : (target?.skills ?? [])) : [];
  return [
    ['empty', () => ({})],
    ['echo', () => ({ reply: [prompt, ...turns].join('\n\n') })],
    ...skills.map((skill): ['skill', () => Leavings] => ['skill', () => ({ trace: textOf(skill) })]),
  ];
}

/** One warning for each cause. */
export function emptyCheckWarnings(found: EmptyCheck[]): Problem[] {
  // A pattern that matches any text has had its warning, with its line.
  const unsaid = found.filter(
    (each) => each.cause !== 'empty' || !each.case.warnings.some(({ code }) => code === 'GRADER_NEVER_FAILS'),
  );
  return groupBy(unsaid, ({ cause }) => cause).map((checks) => {
    const [what, fix] = CAUSES[checks[0].cause];
    const examples = checks.slice(0, EXAMPLES).map((each) => `${excerpt(each.grader.text, 50)} in ${each.case.id}`);
    const more = checks.length > EXAMPLES ? `, and ${checks.length - EXAMPLES} more` : '';
    const message = `${plural(checks.length, 'check passes', 'checks pass')} on ${what}: ${examples.join(', ')}${more}.`;
    return problem('CHECK_PROVES_NOTHING', { file: checks[0].case.file }, message, fix);
  });
}
