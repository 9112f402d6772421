import { all } from './dom.ts';
import { textOf } from './packed.ts';

const fold = (text: string): string => text.normalize('NFC').toLowerCase().replace(/\s+/g, ' ');
const texts = new Map<Element, string>();

function holds(testCase: Element, phrase: string): boolean {
  const text = texts.get(testCase) ?? fold(textOf(testCase));
  texts.set(testCase, text);
  return text.includes(phrase);
}

const filterForm = (): HTMLFormElement | null => document.querySelector('form.filter');

function apply(form: HTMLFormElement): void {
  const chosen = new FormData(form);
  const [result, skill] = [chosen.get('result'), chosen.get('skill')];
  const phrase = fold(String(chosen.get('search'))).trim();
  const cases = all('.case');
  for (const each of cases)
    each.hidden = !(
      (!result || each.dataset.result === result) &&
      (!skill || each.dataset.skill === skill) &&
      (!phrase || holds(each, phrase))
    );
  for (const list of all('.case-list')) list.hidden = !list.querySelector('.case:not([hidden])');
  const shown = cases.filter(({ hidden }) => !hidden).length;
  const count = form.querySelector('output');
  if (count) count.textContent = shown === cases.length ? '' : `${shown} of ${cases.length} shown`;
}

/** Shows all the cases of a skill, or all that there are. */
export function resetFilter(skill = ''): void {
  const form = filterForm();
  if (!form) return;
  form.reset();
  const choice = form.querySelector('select');
  if (choice) choice.value = skill;
  apply(form);
}

export function startFilter(): void {
  const form = filterForm();
  form?.addEventListener('input', () => apply(form));
  form?.addEventListener('submit', (event) => event.preventDefault());
  for (const link of all('a[data-skill]')) link.addEventListener('click', () => resetFilter(link.dataset.skill));
}
