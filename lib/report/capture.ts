import type { Capture } from '../model/capture.ts';
import { displayPath } from '../system/paths.ts';
import { excerpt } from '../system/text.ts';
import { commandLine } from './commands.ts';
import { paragraphs, type Terminal, wrap } from './terminal-text.ts';

export function renderCapture(result: Capture, cwd: string, terminal: Terminal): string {
  const { written, turns, skill, target, allow_tools } = result;
  const [dir, siblings] = [displayPath(result.dir, cwd), result.siblings.map((each) => displayPath(each, cwd))];
  const list = (title: string, items: string[]): string | false =>
    items.length > 0 && [title, ...items.map((item) => wrap(terminal, item, 2, 4))].join('\n');
  const about = skill ? `the skill ${skill}` : target;
  const grant = allow_tools.length > 0 ? ['--allow-tools', allow_tools.join(',')] : [];
  const typed = turns.map(({ number, text, kept }) => `${number}. ${kept ? '' : '(not kept) '}${excerpt(text, 140)}`);
  const answers = Object.entries(result.answers).map(([asked, said]) => `${excerpt(asked, 80)} → ${excerpt(said, 60)}`);
  const files = result.files.map(({ path, note }) => (note ? `${path} (${note})` : path));
  const leftOut = result.left_out.map(({ path, reason }) => `${path}: ${reason}`);
  const source = `conversation ${result.conversation.id.slice(0, 8)}`;
  return paragraphs([
    wrap(terminal, `${written ? 'Wrote' : 'Would write'} ${dir}, a case for ${about}, from ${source}.`),
    list('Your turns', typed),
    list('Your answers', answers),
    list('Expected', result.expect),
    list('Files, as they then were', files),
    list('Left out', leftOut),
    list('Not reproduced', result.not_reproduced),
    list('Siblings, tagged model-written and held-out', siblings),
    ...result.warnings.map((warning) => wrap(terminal, warning)),
    turns.filter(({ kept }) => kept).length > 1 &&
      !written &&
      wrap(terminal, 'A turn that corrects the model gives the answer away. End the case before it with --to.'),
    written
      ? `Read it before you commit it. To see it fail:\n\n  ${commandLine('evaluate', dir, ...siblings, ...grant)}`
      : `Nothing was written.${result.expect.length > 0 ? '' : ' To write it, add --expect and what should have happened.'}`,
  ]);
}
