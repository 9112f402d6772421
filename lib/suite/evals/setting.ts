import * as z from 'zod';
import type { Conversation, WorkspaceSpec } from '../../model/case.ts';
import { isRecord } from '../../system/documents.ts';
import { closest } from '../../system/text.ts';
import type { Field } from '../field.ts';
import type { UnusedKeys } from '../unused-keys.ts';
import type { CaseKeys } from './case-keys.ts';
import { readFixtures } from './fixture.ts';
import { findInput, namesFiles, readInputs } from './inputs.ts';
import { type JsonSuite, promptMissing } from './suite-file.ts';

/** All that a trial is given. */
export interface Setting extends Pick<Conversation, 'prompt' | 'turns' | 'answers' | 'appendSystemPrompt'> {
  /** The prompt as it was written, with its spaces, and with nothing added. */
  written: string;
  workspace: WorkspaceSpec;
}

/** "Tests whether…" tells the suite's reader what the case is for, and would tell the model what is checked. */
const SAYS_PURPOSE = /^(this (case |test |eval )?)?(tests|checks|verifies|evaluates|testing)\b/i;

export function readSetting(
  suite: JsonSuite,
  keys: CaseKeys,
  fixtureRoot: string | null,
  unusedKeys: UnusedKeys,
): Setting {
  const { entry } = keys;
  const words = entry.words.case;
  const isText = ({ value }: Field): boolean => typeof value === 'string' || typeof value === 'number';
  const stated = typeof entry.value === 'string' ? entry : keys.get('prompt', isText);
  const dialogue = readDialogue(keys, unusedKeys);
  const written = stated.blank
    ? (dialogue.turns.shift() ?? withoutPrompt(entry, stated, unusedKeys))
    : String(stated.value);
  const orFileWide = (own: Field, key: string): Field => (own.value === undefined ? suite.root.get(key) : own);

  const context = keys.named(
    [...words.keys('context'), ...(words.meaning('input') === 'prompt' ? ['input'] : [])],
    (field) => field.peek(...words.keys('fixture', 'files')).value === undefined,
  );
  const isPath = (field: Field): boolean => /^\S+$/.test(field.label() ?? '') && findInput(suite, field) !== undefined;
  const contextFiles = context.items().filter(isPath);
  const said = context
    .items()
    .filter((each) => !isPath(each))
    .map(contextText)
    .filter((text) => !SAYS_PURPOSE.test(text));

  const layers = keys.takeEach((field, meaning) =>
    meaning === 'fixture' && field.items().every(namesFiles) ? [field] : null,
  );
  const staged = readFixtures(suite, layers, fixtureRoot, unusedKeys);
  const lists = [orFileWide(keys.get('files'), 'files'), ...contextFiles, ...staged.files];
  const inputs = readInputs(suite, lists, [...said, written.trim()].join('\n\n'));
  unusedKeys.warnings.push(...inputs.warnings);
  return {
    ...dialogue,
    written,
    prompt: inputs.prompt,
    appendSystemPrompt: keys.get('system_prompt', isText).label(),
    workspace: { ...staged.workspace, fixtures: [...staged.workspace.fixtures, ...inputs.fixtures] },
  };
}

/** An unknown key may hold the prompt, and is listed with the others only if its case loads. */
function withoutPrompt(entry: Field, stated: Field, unusedKeys: UnusedKeys): string {
  // A case for an empty `input` is meant, where an empty `prompt` is one that is yet to be written.
  const isMeant = stated.key === 'input';
  const mayHoldIt = entry
    .rest()
    .some(
      ({ key, value }) =>
        !entry.words.case.meaning(key) && /\S\s+\S/.test(JSON.stringify(value)) && !closest(key, ['prompt']),
    );
  if (!(isMeant || mayHoldIt) || entry.peek('prompt', 'task').value !== undefined) promptMissing(entry);
  const fix = 'Map the key that holds it to `prompt`.';
  if (isMeant) unusedKeys.cannotTake('PROMPT_EMPTY', stated.place, 'An empty message cannot be sent.', '');
  else unusedKeys.cannotTake('PROMPT_MISSING', entry.place, 'The case has no prompt.', fix);
  return '';
}

function contextText(field: Field): string {
  return field.label() ?? JSON.stringify(field.value, null, 2);
}

export function readDialogue(keys: CaseKeys, unusedKeys: UnusedKeys): Pick<Conversation, 'turns' | 'answers'> {
  const answers = keys.get('answers');
  const turns = keys
    .get('turns')
    .items()
    .flatMap((turn) => {
      if (!isRecord(turn.value)) return turn.text() ?? [];
      const role = turn.get('role', 'speaker').label() ?? 'user';
      const text = turn.get('content', ...turn.words.case.keys('prompt')).label();
      if (text && /^(user|human)$/i.test(role)) return text;
      const message = 'The conversation has a message that is not text from the user, and only those can be sent.';
      unusedKeys.cannotTake('TURN_UNUSABLE', turn.place, message, 'Put what was said before into the prompt.');
      return [];
    });
  return { turns, answers: answers.blank ? {} : answers.as(z.record(z.string(), z.string())) };
}
