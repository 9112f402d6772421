import { all } from './dom.ts';
import { chosenFilter, setFilter } from './filter.ts';
import { enhance, showMark } from './outputs.ts';
import { unpack } from './packed.ts';
import { addReviewControls } from './review.tsx';

const prepared = new WeakSet<Element>();

function prepare(trial: HTMLElement): void {
  if (prepared.has(trial)) return;
  prepared.add(trial);
  addReviewControls(trial);
  enhance(trial);
}

/** An open case's row stays at the top of the window, so what else sticks or is scrolled to must leave it room. */
const rows = new ResizeObserver((entries) => {
  for (const { target } of entries) target.parentElement?.style.setProperty('--row', `${target.clientHeight}px`);
});

function openCase(testCase: HTMLDetailsElement): void {
  unpack(testCase);
  for (const row of all(':scope > summary', testCase)) rows.observe(row);
  for (const trial of all('.trial.shown', testCase)) prepare(trial);
  testCase.open = true;
}

function showArm(testCase: Element, name: string | undefined): void {
  for (const arm of all('.arm', testCase)) arm.classList.toggle('shown', arm.dataset.arm === name);
  for (const button of all('.arm-switch button', testCase)) button.ariaPressed = String(button.dataset.arm === name);
}

function showTrial(testCase: Element, trial: HTMLElement): void {
  const arm = trial.closest<HTMLElement>('.arm');
  if (!arm) return;
  showArm(testCase, arm.dataset.arm);
  for (const each of all('.trial', arm)) each.classList.toggle('shown', each === trial);
  for (const tab of all<HTMLAnchorElement>('.tabs a', arm)) tab.ariaCurrent = String(tab.hash === `#${trial.id}`);
  prepare(trial);
}

/** Makes whatever has this id visible, and gives it. Every id within a case begins with the case's own. */
function reveal(id: string): HTMLElement | null {
  const testCase = all<HTMLDetailsElement>('.case').find((each) => id === each.id || id.startsWith(`${each.id}-`));
  if (!testCase) return document.getElementById(id);
  if (testCase.hidden) setFilter();
  openCase(testCase);
  // A link from another run may name a trial that this one lacks.
  const target = document.getElementById(id) ?? testCase;
  const trial = target.closest<HTMLElement>('.trial');
  if (trial) showTrial(testCase, trial);
  for (let fold = target.closest('details'); fold; fold = fold.parentElement?.closest('details') ?? null)
    fold.open = true;
  return target.matches('mark') ? showMark(target) : target;
}

function goTo(hash: string): void {
  const target = reveal(hash.slice(1));
  for (const each of all('.targeted')) each.classList.remove('targeted');
  if (!target) return;
  target.classList.add('targeted');
  target.scrollIntoView();
  const focused = target.querySelector<HTMLElement>(':scope > summary') ?? Object.assign(target, { tabIndex: -1 });
  focused.focus({ preventScroll: true });
}

/** What an entry of the history holds. */
interface Place {
  filter: Record<string, string>;
  /** The ids of the open folds, and of the trials shown in them. */
  open: string[];
  trials: string[];
  /** The key in `returns` of the link by which the reader left. */
  left?: number;
}

/** For each link that was followed, what takes the reader back to it. */
const returns = new Map<number | undefined, () => void>();

function remember(left: number | undefined = history.state?.left): void {
  const ids = (selector: string): string[] => all(selector).map(({ id }) => id);
  // The arm of the last trial is the one that a phone shows.
  const trials = ['.arm:not(.shown)', '.arm.shown'].flatMap((arm) => ids(`.case[open] ${arm} .trial.shown`));
  const place: Place = { filter: chosenFilter(), open: ids('details[id][open]'), trials, left };
  // Browsers limit how often this may be called.
  if (JSON.stringify(place) !== JSON.stringify(history.state)) history.replaceState(place, '');
}

/** After a load, Back or Forward, or a change to the address. */
function arrive(): void {
  const place: Place | null = history.state;
  if (place) {
    for (const id of place.trials) reveal(id);
    setFilter(place.filter);
    for (const fold of all<HTMLDetailsElement>('details[id]')) fold.open = place.open.includes(fold.id);
    // Right after this event a browser goes to what the address names, which the reader may have left long since.
    setTimeout(() => returns.get(place.left)?.());
  } else goTo(location.hash);
  remember();
}

function follow(link: HTMLAnchorElement): void {
  if (link.closest('.tabs')) {
    // A tab changes the trial and the address, and leaves the page where it is.
    history.replaceState(history.state, '', link.hash);
    reveal(link.hash.slice(1));
    return;
  }
  const key = Math.random();
  const top = scrollY;
  returns.set(key, () => {
    returns.delete(key);
    link.focus({ preventScroll: true });
    scrollTo({ top });
  });
  remember(key);
  history.pushState(null, '', link.hash);
  if (link.dataset.skill) setFilter({ skill: link.dataset.skill });
  goTo(link.hash);
}

function onClick(event: MouseEvent): void {
  if (!(event.target instanceof Element) || event.ctrlKey || event.metaKey || event.shiftKey) return;
  const button = event.target.closest<HTMLElement>('.arm-switch button');
  const testCase = event.target.closest('.case');
  if (button && testCase) showArm(testCase, button.dataset.arm);
  // The row and the switch follow the reader down a long output, so what they act on may begin far above.
  const start = button ? testCase?.querySelector('.arm.shown') : event.target.closest('.case > summary') && testCase;
  if (start && start.getBoundingClientRect().top < 0) start.scrollIntoView();
  const link = event.target.closest<HTMLAnchorElement>('a[href^="#"]');
  if (link) {
    event.preventDefault();
    follow(link);
  }
  remember();
}

export function startNavigation(): void {
  for (const testCase of all<HTMLDetailsElement>('.case'))
    testCase.addEventListener('toggle', () => testCase.open && openCase(testCase));
  document.addEventListener('click', onClick);
  document.addEventListener('toggle', () => remember(), true);
  document.addEventListener('input', () => remember());
  window.addEventListener('popstate', arrive);
  arrive();
}
