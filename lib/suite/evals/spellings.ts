import { snakeCase } from '../field.ts';

// Every spelling of the JSON family. Keys are compared without regard to letter case, `_`, `-` and spaces.

/** In each list, the first key that has a value is the one that is read. */
export const SPELLINGS = {
  cases: ['evals', 'test_cases', 'cases', 'queries'],
  label: ['slug', 'name', 'id'],
  prompt: [
    ...['prompt', 'task', 'query', 'question', 'user_prompt', 'user_message', 'user_input', 'user_query'],
    ...['user_request', 'input_prompt', 'request', 'input', 'message', 'utterance', 'instruction', 'user', 'text'],
  ],
  turns: ['turns', 'follow_ups', 'follow_up_prompts', 'follow_up', 'messages', 'conversation'],
  context: ['context', 'input', 'user_context', 'background', 'input_text'],
  systemPrompt: ['system_prompt', 'append_system_prompt'],
  files: ['files', 'input_files', 'attachments', 'context_files', 'fixture_files', 'setup_files', 'input_file', 'file'],
  reference: [
    ...['expected_output', 'ground_truth', 'expected_answer', 'expected_response', 'expected_result'],
    ...['expected_outcome', 'reference_answer', 'golden_answer', 'ideal_response', 'ideal', 'expected', 'answer'],
  ],
  /** Sentences and typed assertions. These come first, in this order. */
  checks: ['assertions', 'expectations', 'expected_behavior', 'expected_behaviour'],
  /** A map under one of these holds more keys of the case. */
  nested: ['expected', 'expect', 'expects', 'assertions', 'expectations', 'checks', 'grading', 'inputs', 'setup'],
  /** The skill that a case or a list is about. */
  skill: ['skill', 'skill_name', 'target_skill', 'skills'],
  /** Whether that skill must fire. */
  fires: [
    ...['should_trigger', 'should_activate', 'should_fire', 'should_invoke', 'should_use_skill', 'should_load'],
    ...['expected_trigger', 'expect_trigger', 'expected_activation', 'expect_activation', 'trigger', 'triggers'],
  ],
  /** Skills that must fire. Null means none. */
  expectedSkills: [
    ...['expected_skill', 'expected_skills', 'expect_skill', 'expect_skills', 'skills_expected_to_activate'],
    ...['required_skills', 'should_route_to', 'route_to'],
  ],
  /** In a trigger or routing set, these hold a skill's name, or yes or no. */
  choice: ['expected', 'expect', 'expected_primary', 'primary', 'primary_skill', 'expected_owner', 'owner'],
  /** Further skills that would be a right choice. */
  acceptedSkills: [
    'acceptable_skills',
    'accepted_skills',
    'allowed_skills',
    'acceptable',
    'accept',
    'allowed_alternatives',
  ],
  forbiddenSkills: [
    ...['forbidden_skills', 'unexpected_skills', 'excluded_skills', 'not_skills', 'must_not_trigger'],
    ...['should_not_trigger', 'should_not_route_to', 'must_not_select'],
  ],
  /** These name skills where all their entries are skills, and are checks otherwise. */
  forbidden: ['forbid', 'forbidden', 'not', 'must_not', 'exclude'],
  /** The keys of one check. */
  check: {
    sentence: [
      ...['text', 'description', 'criterion', 'criteria', 'assertion', 'statement', 'expectation', 'rubric'],
      ...['requirement', 'behavior', 'behaviour', 'question', 'check', 'assert'],
    ],
    type: ['type', 'kind'],
    value: [
      ...['value', 'values', 'phrase', 'phrases', 'pattern', 'patterns', 'regex', 'expected', 'substring', 'needle'],
      ...['keywords', 'keyword', 'terms', 'contains', 'tool'],
    ],
    path: ['path', 'file', 'target'],
    weight: ['weight', 'points', 'max_score'],
    /** These say what a sentence is about, so the judge is given them. */
    details: ['check', 'min', 'max', 'count', 'min_count', 'max_count', 'threshold', 'how_to_check', 'pass_condition'],
    program: ['command', 'cmd', 'script', 'run', 'code'],
  },
};

/** Keys that name a folder or a file to begin the workspace with. */
export const FIXTURE_KEY =
  /^(\w+_)?(fixtures?|scaffold)(_dir|_path|_file|_name)?$|^(workspace|project|repo)(_dir|_path)?$/;

/** Keys of a file whose checks hold for all its cases. */
export const SHARED_CHECKS_KEY = /^((global|common|shared|default|universal)_)?(assertions|expectations|checks)$/;

/** What the entries of a list under some key are. */
export type ListKind = 'sentence' | 'topic' | 'text' | 'any-text' | 'regex' | 'pattern' | 'file' | 'tool' | 'script';

const NOT =
  /^(forbid(den)?|prohibited|banned|disallowed|unexpected|unacceptable|anti|negative|avoid|exclude[sd]?|rejects?|never|not|no|absent|fail(s|ure)?)$/;
const ASKS =
  /^(must|should|expect(s|ed)?|require[sd]?|output|response|reply|key|pass|success|acceptance|evaluation|eval|grading|quality)$/;

/** The first that fits the words of a key decides. `bare` lets the key do without a word such as `must` or `forbidden`. */
const LISTS: { kind: ListKind; words: RegExp; bare?: true }[] = [
  { kind: 'any-text', words: /(contains?|includes?|keywords|phrases)_(any|one_of)(_of)?$/, bare: true },
  { kind: 'regex', words: /(regex(es|ps?)?(_match)?|match(es)?)$/, bare: true },
  { kind: 'sentence', words: /^anti_patterns$/ },
  { kind: 'pattern', words: /patterns?$/ },
  { kind: 'text', words: /(contains?(_all)?|substrings?)$/, bare: true },
  { kind: 'text', words: /(strings?|keywords?|phrases?|terms|words)$/ },
  { kind: 'file', words: /(files?|artifacts|paths)(_created)?$/ },
  { kind: 'tool', words: /(tools?|tool_calls)$/ },
  { kind: 'script', words: /^expected_scripts?$/ },
  { kind: 'topic', words: /(includes?|mentions?|cover|have|avoid|exclude|topics|concepts|elements|sections|content)$/ },
  {
    kind: 'sentence',
    words: /(assertions?|asserts?|expectations?|checks?|checklist|criteria|rubrics?|graders|scorers|requirements)$/,
    bare: true,
  },
  {
    kind: 'sentence',
    words:
      /(^|_)(behaviou?rs?|actions|outcomes|outputs|points|must|should|not|never|do|forbid|forbidden|required|expects|signals|conditions|indicators|fails?|if)$/,
  },
];

export interface CheckList {
  kind: ListKind;
  wanted: boolean;
  /** What the sentences are about, where only the key says so: `expected_repo_state` is about the "repo state". */
  about?: string;
}

/** Reads a key such as `forbidden_regex`, `must_not_contain` or `process_assertions` by its words. */
export function checkListNamed(key: string): CheckList | null {
  const name = snakeCase(key);
  const words = name.split('_');
  const negated = words.some((word) => NOT.test(word));
  const asks = negated || ASKS.test(words[0] ?? '');
  const list = LISTS.find((each) => each.words.test(name) && (asks || each.bare));
  // A "negative assertion" is already worded as what must hold, as in "Does not invent a source".
  const isWorded = list?.kind === 'sentence' && list.bare && words[0] === 'negative';
  if (list) return { kind: list.kind, wanted: !negated || Boolean(isWorded) };
  const isOpen = /^(expected|required|forbidden|must|should)_/.test(name);
  const about = words.filter((word, index) => index > 0 && !NOT.test(word)).join(' ');
  return isOpen ? { kind: 'sentence', wanted: !negated, about } : null;
}

export type CheckType = 'text' | 'any-text' | 'equals' | 'regex' | 'file' | 'tool' | 'judge';

const TYPES: [CheckType, RegExp][] = [
  ['any-text', /^(i?contains?|includes?|keywords?)_(any|one_of)(_of)?$|^any_of$/],
  [
    'text',
    /^(i?contains?|includes?|substring|keywords?|phrases?|present|excludes?|absent|forbidden|match_string|)(_all)?$/,
  ],
  ['equals', /^(equals?|exact|exact_match)$/],
  ['regex', /^(regexp?|pattern|match(es)?)(_(regexp?|pattern|match(es)?|present))?$|^contains_(regex|pattern)$/],
  ['file', /^(exists?|created)$/],
  ['tool', /^tool_(used|called|call|use)$/],
  ['judge', /^(llm|model|judge|rubric|semantic)(_(judge|rubric|graded))?$/],
];
/** Words of a type that say where to look, or that something is asked for. */
const FILLER = /^(content|output|response|reply|text|file|must|should|does|required)$/;

/** Reads a type such as `content_contains`, `not-regex` or `file_not_exists` by its words. */
export function checkTypeNamed(type: string): { type: CheckType; wanted: boolean } | null {
  const words = snakeCase(type).replace('string_match', 'match_string').split('_');
  const wanted = !words.some((word) => NOT.test(word));
  const core = words.filter((word) => !FILLER.test(word) && !NOT.test(word)).join('_');
  if (core === '' && wanted) return null;
  const found = core === '' && words[0] === 'file' ? 'file' : TYPES.find(([, pattern]) => pattern.test(core))?.[0];
  return found ? { type: found, wanted } : null;
}

const FIRE = '(should_)?(trigger(s|ed)?|activates?d?|fires?|invoke[sd]?|use|match|load)';
const FIRE_WORD = new RegExp(`^(${FIRE}|should|positives?|pos|yes|true)$`);
const QUIET_WORD = new RegExp(
  `^((should_not|shouldnt|must_not|do_not|dont|not|non|no|anti)_?${FIRE}|should_not|negatives?|neg|near_miss(es)?|none|no_skill|null|no|false|skip|quiet)$`,
);

/** Reads a value such as "no_trigger", or the key of a list such as `should_not_trigger_prompts`. */
export function selectionNamed(word: string): 'fire' | 'quiet' | null {
  const name = snakeCase(word).replace(/_(prompts|queries|cases|examples|tests|phrases|triggers)$/, '');
  return QUIET_WORD.test(name) ? 'quiet' : FIRE_WORD.test(name) ? 'fire' : null;
}

export const SPLIT_NAMES = {
  train: ['train', 'training'],
  validation: ['validation', 'val', 'dev'],
  'held-out': ['held-out', 'holdout', 'test'],
};

/** The keys to suggest for a misspelt one. */
export const USUAL_KEYS = [
  ...SPELLINGS.checks.slice(0, 3),
  ...['prompt', 'expected_output', 'expect', 'result_shape', 'files', 'fixture', 'answers', 'turns'],
  ...['should_trigger', 'expected_skill'],
];
