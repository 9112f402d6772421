import { render } from 'preact';
import { quoteFinder } from '../../../system/quotes.ts';
import { all, create } from './dom.ts';
import { markdownView } from './markdown.tsx';
import { previewOf } from './preview.ts';

/** For the source of each rendered text, the function that shows it. */
const showSource = new WeakMap<Element, () => void>();

/** Puts `view` in the place of `source`, with a button that switches between them. */
function addView(source: HTMLElement, view: HTMLElement, name: string): void {
  const button = create('button', { type: 'button', className: 'view-switch' });
  const show = (wanted: HTMLElement): void => {
    for (const each of [source, view]) each.hidden = each !== wanted;
    button.textContent = wanted === source ? name : source.matches('.diff') ? 'Changes' : 'Source';
  };
  button.addEventListener('click', () => show(source.hidden ? source : view));
  showSource.set(source, () => show(source));
  source.before(button, view);
  show(view);
}

/** Each side of a cut is parsed alone, since the cut may have taken the end of a code block. */
function renderedMarkdown(source: HTMLElement): HTMLElement {
  const view = create('div', { className: source.matches('.said') ? 'markdown reply' : 'markdown' });
  let text = '';
  const flush = (): void => {
    render(markdownView(text), view.appendChild(create('div')));
    text = '';
  };
  for (const node of source.childNodes) {
    if (node instanceof Element && node.matches('.cut')) {
      flush();
      view.append(create('p', { className: 'cut', textContent: node.textContent.trim() }));
    } else text += node.textContent;
  }
  flush();
  for (const mark of all('mark', source)) markAgain(view, mark);
  return view;
}

/** Marks a quote of the source in the rendered text, where it may run across several elements. */
function markAgain(view: HTMLElement, { id, textContent: quote }: HTMLElement): void {
  const walker = document.createTreeWalker(view, NodeFilter.SHOW_TEXT);
  const nodes: Text[] = [];
  while (walker.nextNode()) nodes.push(walker.currentNode as Text);
  const found = quoteFinder(nodes.map(({ data }) => data).join('\t'))(quote);
  if (!found) return;
  let offset = 0;
  for (const node of nodes) {
    const [start, end] = [Math.max(0, found.start - offset), Math.min(node.length, found.end - offset)];
    offset += node.length + 1;
    if (start >= end) continue;
    const [range, mark] = [new Range(), create('mark')];
    mark.dataset.source = id;
    range.setStart(node, start);
    range.setEnd(node, end);
    range.surroundContents(mark);
  }
}

/** Renders a trial's Markdown, previews its HTML, and lets its pictures be saved. */
export function enhance(trial: HTMLElement): void {
  for (const file of all('.file', trial)) {
    const [save, picture, source] = [
      file.querySelector<HTMLAnchorElement>('a.save'),
      file.querySelector('img'),
      file.querySelector('pre'),
    ];
    if (save && picture) save.href = picture.src;
    if (save && source && file.dataset.html) addView(source, previewOf(save.href, file.dataset.html), 'Preview');
  }
  for (const source of all('pre[data-markdown]', trial)) {
    try {
      addView(source, renderedMarkdown(source), 'Rendered');
    } catch (error) {
      // Text that is nested thousands deep overflows the stack, and stays as source.
      if (!(error instanceof RangeError)) throw error;
    }
  }
}

/** Gives a quote as it can be seen: in the rendered text if it is there, and otherwise in the source, which it shows. */
export function showMark(mark: HTMLElement): HTMLElement {
  const twin = document.querySelector<HTMLElement>(`.markdown:not([hidden]) mark[data-source="${mark.id}"]`);
  if (!twin && mark.parentElement) showSource.get(mark.parentElement)?.();
  return twin ?? mark;
}
