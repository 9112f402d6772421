import type { Conversation } from '../model/case.ts';
import { refuse } from '../model/problem.ts';
import { excerpt } from '../system/text.ts';
import { findSection, type Section } from './sections.ts';
import type { TestFile } from './test-file.ts';

interface Item {
  text: string;
  line: number;
}

/** The user's side of a `test.md` after its prompt: the lists under `## Answers` and `## Turns`. */
export function readDialogue(file: string, test: TestFile): Pick<Conversation, 'answers' | 'turns'> {
  const answers = itemsOf(file, findSection(test, 'answers')).map(({ text, line }) => {
    const split = /\s::(?:\s|$)/.exec(text) ?? /::/.exec(text);
    const answer = split && text.slice(split.index + split[0].length).trim();
    if (!split || split.index === 0 || !answer) {
      const fix = 'Write it as `- part of the question :: the answer`.';
      refuse('ANSWER_INVALID', { file, line }, `"${excerpt(text, 60)}" is not a question with its answer.`, fix);
    }
    return [text.slice(0, split.index).trim(), answer];
  });
  return {
    answers: Object.fromEntries(answers),
    turns: itemsOf(file, findSection(test, 'turns')).map(({ text }) => text),
  };
}

/** An item runs on until the next bullet or number at the list's own margin. */
function itemsOf(file: string, section: Section | undefined): Item[] {
  const items: Item[] = [];
  let margin: number | undefined;
  let hang = 0;
  for (const { text, number: line, fenced } of section?.lines ?? []) {
    const [bullet, indent = ''] = (!fenced && /^(\s*)(?:[-*+•–]|\d+[.)])\s+/.exec(text)) || [];
    const last = items.at(-1);
    if (bullet && indent.length <= (margin ?? indent.length)) {
      [margin, hang] = [indent.length, bullet.length];
      items.push({ text: text.slice(hang), line });
    } else if (last) last.text += `\n${text.slice(Math.min(hang, text.search(/\S|$/)))}`;
    else if (text.trim()) {
      const message = `"${excerpt(text, 60)}" is not an item of a list.`;
      refuse('LIST_EXPECTED', { file, line }, message, 'Begin each answer or turn with `- `.');
    }
  }
  return items.map(({ text, line }) => ({ text: text.trim(), line })).filter(({ text }) => text !== '');
}
