// Every key and assertion type of `evals.json` and its relatives. Nothing is inferred from the words of a name.

/** What a meaning is, for the manual, and then its other spellings. Its name is its first spelling. */
type Rows = Record<string, readonly [about: string, ...spellings: string[]]>;

// biome-ignore format: a row to a meaning
const OF_CASE = {
  evals: ['In a file: its cases', 'test_cases cases queries prompts'],
  global_assertions: ['In a file: assertions for all its cases', 'common_assertions shared_assertions default_assertions global_expectations'],
  prompt: ['The prompt', 'task query question user_prompt user_message user_input user_query user_request input_prompt',
    'request input message utterance instruction user text'],
  turns: ['Further messages', 'follow_ups follow_up_prompts follow_up messages conversation'],
  answers: ["Replies to the model's questions"],
  context: ['Put before the prompt, as is an `input` beside another prompt', 'user_context background input_text'],
  system_prompt: ['Added to the system prompt', 'append_system_prompt'],
  files: ['Input files', 'input_files attachments context_files fixture_files setup_files input_file file'],
  fixture: ['A folder or file to begin with', 'fixtures scaffold state_fixture fixture_dir fixture_path'],
  inputs: ['A map of more keys of the case', 'expects grading setup skill_lab'],
  expected: ['A map of more keys, the skill that fires, yes or no in a trigger set, or else the expected answer', 'expect'],
  expected_output: ['The expected answer', 'ground_truth expected_answer expected_response expected_result expected_outcome',
    'reference_answer golden_answer ideal_response ideal answer'],
  result_shape: ["Prose about the reply's form"],
  assertions: ['Sentences for the judge, or assertions', 'expectations expected_behavior expected_behaviour criteria rubric checks',
    'expected_behaviors success_criteria evaluation_criteria process_assertions knowledge_assertions manual_checks validation_checklist'],
  forbidden_behaviors: ['What must not happen', 'must_not fail anti_behavior'],
  expected_repo_state: ['Sentences about what the key names', 'expected_state_delta expected_prompt_architecture expected_chat_output should_emphasize'],
  judged: ['Any value. The judge is given the key and the value'],
  must_include: ['Points to cover, for the judge', 'must_mention required_output_sections expected_content expected_output_includes'],
  must_avoid: ['Points to leave out', 'must_not_include must_not_mention should_not_include'],
  must_contain: ['Texts or `{"regex": …}`, in any letter case', 'required_keywords output_contains contains'],
  must_not_contain: ['The same, of which none may occur', 'forbidden_keywords output_not_contains not_contains'],
  contains_any: ['Texts, of which one must occur', 'must_contain_any output_contains_any'],
  required_regex: ['Regular expressions', 'must_match'],
  forbidden_regex: ['The same, of which none may match', 'must_not_match'],
  max_words: ['The most words in the answer'],
  expected_files: ['Files that must be made'],
  forbidden_files: ['Files that must not'],
  expected_tools: ['Tools that must be called', 'required_tools'],
  forbidden_tools: ['Tools that must not'],
  expected_script: ['The path of a script that must be run, or "None"'],
  skill: ['The skill under test', 'skill_name target_skill skills skill_path'],
  should_trigger: ['Whether it fires, or a list of requests on which it does', 'should_activate should_fire should_invoke should_use_skill should_load',
    'expected_trigger expect_trigger expected_activation expect_activation trigger triggers should_trigger_prompts should positive positives'],
  should_not_trigger: ['The reverse, or skills that must not fire', 'must_not_trigger should_not_trigger_prompts should_not negative negatives near_misses'],
  expected_skill: ['Skills that must fire, or null', 'expected_skills expect_skill expect_skills skills_expected_to_activate required_skills',
    'should_route_to route_to expected_primary primary_skill expected_owner'],
  acceptable_skills: ['Skills that may fire instead', 'accepted_skills allowed_skills acceptable_alternative allowed_alternatives'],
  forbidden_skills: ['Skills that must not fire', 'unexpected_skills excluded_skills not_skills should_not_route_to must_not_select also_should_not_trigger'],
  skip: ['True skips the case, as does `"enabled": false`', 'disabled'],
  remark: ['Measures nothing, on an assertion too. So does a key that begins with `_`, `$` or `x_`',
    'id name slug title tags tag category categories labels label type kind group area domain difficulty complexity priority confidence split language lang twin',
    'eval_id eval_name test_id test_name case_id scenario scenario_type description summary note notes comment comments rationale reason reasoning why',
    'purpose goal intent focus explanation source author license plugin version schema_version schema meta metadata date created updated status',
    'trap traps failure_mode baseline_without_skill with_skill_expected passed evidence'],
} as const satisfies Rows;

// biome-ignore format: a row to a meaning
const OF_ASSERTION = {
  text: ['The sentence', 'description criterion criteria assertion statement expectation rubric requirement behavior behaviour question check assert claim'],
  type: ['One of the types below', 'kind'],
  value: ['What the type looks for', 'values expected needle terms tool'],
  phrase: ['Text to find', 'phrases substring keywords keyword contains'],
  pattern: ['A regular expression', 'patterns'],
  regex: ['The same, in any letter case'],
  path: ['The file to look in', 'file target'],
  weight: ['Its weight', 'points max_score'],
  critical: ['True fails the case if it fails'],
  negate: ['True turns it round', 'invert not'],
  case_sensitive: ['Whether letter case counts. `ignore_case` and `flags` are read too'],
  details: ['Given to the judge with the sentence', 'min max count min_count max_count threshold how_to_check pass_condition'],
  command: ['A program of its own. It is not run, and skips the case', 'cmd script run code'],
  remark: ['Measures nothing'],
} as const satisfies Rows;

// biome-ignore format: a row to a meaning
const TYPES = {
  contains: ['Has each text', 'icontains contains_all includes content_contains output_contains must_contain contains_phrase'],
  not_contains: ['Has none', 'not_icontains does_not_contain excludes content_not_contains output_not_contains must_not_contain'],
  contains_any: ['Has one'],
  file_contains: ['The file has each'],
  file_not_contains: ['The file has none'],
  regex: ['Matches', 'matches regex_match content_regex contains_pattern'],
  not_regex: ['Does not match', 'not_matches regex_not_match not_contains_pattern'],
  equals: ['Is that text', 'exact_match'],
  not_equals: ['Is not'],
  file_exists: ['The file exists', 'file_created'],
  file_not_exists: ['It does not', 'not_file_exists file_absent'],
  tool_used: ['The tool is called', 'tool_called'],
  tool_not_used: ['It is not', 'not_tool_used tool_not_called'],
  llm_judge: ['The judge decides, given all that the assertion says', 'llm judge llm_rubric rubric semantic structural analytical fs'],
  forbidden_behavior: ['The judge decides that it does not happen'],
  remark: ['Only a label. An assertion with no sentence is left out'],
} as const satisfies Rows;

/** By what stands before a name under `keys:` in the project file. */
export const KEY_TABLE = { '': OF_CASE, 'assertion.': OF_ASSERTION, 'type.': TYPES };

export type Level = keyof typeof KEY_TABLE;
export type Meaning<L extends Level> = keyof (typeof KEY_TABLE)[L] & string;

export function rowsAt(level: Level): { meaning: string; about: string; spellings: string[] }[] {
  return Object.entries<Rows[string]>(KEY_TABLE[level]).map(([meaning, [about, ...others]]) => ({
    meaning,
    about,
    spellings: [meaning, ...others.flatMap((line) => line.split(' '))],
  }));
}

/** The level of a name under `keys:`. */
export function levelOf(name: string): Level {
  return (['assertion.', 'type.'] as const).find((level) => name.startsWith(level)) ?? '';
}

/** A key, or an assertion's type, that has no meaning yet. It may be a check, so its case cannot pass. */
export interface UnknownKey {
  /** As it is written under `keys:`. */
  name: string;
  sample: string;
  /** The meaning to offer for it. */
  offer: string;
}
