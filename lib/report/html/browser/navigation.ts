import { all } from './dom.ts';
import { resetFilter } from './filter.ts';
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

function openCase(testCase: HTMLDetailsElement): void {
  unpack(testCase);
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
function reveal(id: string): Element | null {
  const testCase = all<HTMLDetailsElement>('.case').find((each) => id === each.id || id.startsWith(`${each.id}-`));
  if (!testCase) return null;
  if (testCase.hidden) resetFilter();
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
  target?.classList.add('targeted');
  target?.scrollIntoView({ block: target.matches('mark, li') ? 'center' : 'start' });
}

function onClick(event: MouseEvent): void {
  if (!(event.target instanceof Element) || event.ctrlKey || event.metaKey || event.shiftKey) return;
  const button = event.target.closest<HTMLElement>('.arm-switch button');
  const testCase = button?.closest('.case');
  if (button && testCase) {
    showArm(testCase, button.dataset.arm);
    // The switch follows the reader down a long output, and the other arm is read from its start.
    const arm = testCase.querySelector('.arm.shown');
    if (arm && arm.getBoundingClientRect().top < 0) arm.scrollIntoView();
  }
  const link = event.target.closest<HTMLAnchorElement>('a[href^="#case-"]');
  if (link?.closest('.tabs')) {
    // A tab changes the trial and the address, and leaves the page where it is.
    event.preventDefault();
    history.replaceState(null, '', link.hash);
    reveal(link.hash.slice(1));
  } else if (link?.hash === location.hash) {
    event.preventDefault();
    goTo(link.hash);
  }
}

export function startNavigation(): void {
  for (const testCase of all<HTMLDetailsElement>('.case'))
    testCase.addEventListener('toggle', () => testCase.open && openCase(testCase));
  document.addEventListener('click', onClick);
  window.addEventListener('hashchange', () => goTo(location.hash));
  goTo(location.hash);
}
