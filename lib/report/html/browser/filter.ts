import escapeRegExp from 'escape-string-regexp';
import { all } from './dom.ts';
import { saidIn } from './packed.ts';
import { store } from './review.tsx';

const form = document.querySelector<HTMLFormElement>('form.filter');
const noted = form?.querySelector('label.noted input');

export function chosenFilter(): Record<string, string> {
  return form ? Object.fromEntries([...new FormData(form)].map(([name, value]) => [name, String(value)])) : {};
}

function apply(): void {
  const { result, skill, search = '', noted: onlyNoted } = chosenFilter();
  // A pattern spares folding the case and the spacing of megabytes of text.
  const words = search.normalize('NFC').trim().split(/\s+/).map(escapeRegExp).join('\\s+');
  const phrase = words && new RegExp(words, 'iu');
  const reviewed = new Set(store.entries().map((entry) => entry.case));
  const cases = all('.case');
  for (const each of cases)
    each.hidden = !(
      (!result || each.dataset.result === result) &&
      (!skill || each.dataset.skill === skill) &&
      (!onlyNoted || reviewed.has(each.dataset.case ?? '')) &&
      (!phrase || phrase.test(saidIn(each)))
    );
  const isNarrowed = Boolean(result || skill || onlyNoted || phrase);
  for (const list of all('.case-list')) {
    list.hidden = !list.querySelector('.case:not([hidden])');
    if (list instanceof HTMLDetailsElement) list.open = isNarrowed;
  }
  const count = form?.querySelector('output');
  const shown = cases.filter(({ hidden }) => !hidden).length;
  if (count) count.textContent = isNarrowed ? `${shown} of ${cases.length} shown` : '';
}

/** With nothing chosen, it shows every case. */
export function setFilter(chosen: Record<string, string> = {}): void {
  for (const field of all<HTMLInputElement>('.filter [name]')) {
    const value = chosen[field.name] ?? '';
    if (field.matches('[type=radio], [type=checkbox]')) field.checked = field.value === value;
    else field.value = value;
  }
  apply();
}

export function startFilter(): void {
  form?.addEventListener('input', apply);
  form?.addEventListener('submit', (event) => event.preventDefault());
  store.watch(() => noted?.parentElement?.classList.toggle('offered', store.entries().length > 0));
}
