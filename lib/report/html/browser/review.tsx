import { type JSX, render } from 'preact';
import { all, create } from './dom.ts';
import { markupOf } from './packed.ts';
import { type Entry, ReviewStore } from './review-store.ts';

const FILE_NAME = 'labels.json';
const bar = document.querySelector<HTMLElement>('.review');
export const store: ReviewStore = new ReviewStore(bar?.dataset.run ?? '');

const counted = (count: number, noun: string): string[] =>
  count > 0 ? [`${count} ${noun}${count > 1 ? 's' : ''}`] : [];

function exportEntries(): void {
  const file = new Blob([`${JSON.stringify(store.entries(), null, 2)}\n`], { type: 'application/json' });
  create('a', { href: URL.createObjectURL(file), download: FILE_NAME }).click();
}

/** Its link leads to the trial, and closes the list, which would cover that. */
function Listed({ case: id, trial, criterion, label, note }: Entry): JSX.Element {
  const testCase = all('.case').find(({ dataset }) => dataset.case === id);
  const found = testCase && new RegExp(`<article id="([^"]+)"[^>]* data-trial="${trial}"`).exec(markupOf(testCase));
  return (
    <li>
      <a href={`#${found?.[1] ?? testCase?.id}`} onClick={() => bar?.querySelector('details')?.removeAttribute('open')}>
        {testCase?.querySelector('.name b')?.textContent ?? id}
      </a>
      : {note ?? `“${criterion}” should ${label}`}
    </li>
  );
}

function Bar(): JSX.Element | null {
  const entries = store.entries();
  const labels = entries.filter(({ label }) => label).length;
  const notes = entries.length - labels;
  if (entries.length === 0) return null;
  return (
    <div>
      <div>
        <b>Your review: {[...counted(labels, 'verdict'), ...counted(notes, 'note')].join(', ')}.</b>{' '}
        {store.refused && (
          <span class="fail" role="alert">
            This browser refuses to store it. Export it before you close or reload the page.
          </span>
        )}
        <details>
          <summary class="soft small">The list, and what to do with it</summary>
          <ul class="small">{entries.map(Listed)}</ul>
          {labels > 0 && <pre>{`${bar?.dataset.calibrate} --labels ${FILE_NAME}`}</pre>}
          {notes > 0 && <pre>{`${bar?.dataset.improve} --labels ${FILE_NAME}`}</pre>}
        </details>
      </div>
      <button type="button" class="primary" onClick={exportEntries}>
        Export
      </button>
    </div>
  );
}

/** A label says whether the assertion was met. Agreeing with "partial" would say neither, so there the author chooses. */
const CHOICES: Record<string, [text: string, label: Entry['label']][]> = {
  pass: [
    ['Agree', 'pass'],
    ['Disagree', 'fail'],
  ],
  fail: [
    ['Agree', 'fail'],
    ['Disagree', 'pass'],
  ],
  partial: [
    ['Should pass', 'pass'],
    ['Should fail', 'fail'],
  ],
};

function Choices({ place, result }: { place: Entry; result: string }): JSX.Element {
  const chosen = store.get(place)?.label;
  return (
    <>
      {CHOICES[result]?.map(([text, label]) => (
        <button
          type="button"
          aria-pressed={label === chosen}
          onClick={() => store.set({ ...place, label: label === chosen ? undefined : label })}
        >
          {text}
        </button>
      ))}
    </>
  );
}

function Note({ place }: { place: Entry }): JSX.Element {
  return (
    <textarea
      rows={1}
      aria-label="Your note on this output"
      placeholder="Your note: what should have happened?"
      value={store.get(place)?.note ?? ''}
      onInput={({ currentTarget }) => store.set({ ...place, note: currentTarget.value })}
    />
  );
}

/** Adds the buttons to each of the judge's verdicts, and a field for a note below the output. */
export function addReviewControls(panel: HTMLElement): void {
  const [trial, id] = [panel.dataset.trial, panel.closest<HTMLElement>('.case')?.dataset.case];
  if (!bar || !trial || !id) return;
  for (const verdict of all('[data-grader]', panel)) {
    const { grader, result = '' } = verdict.dataset;
    const place = { case: id, trial, grader, criterion: verdict.querySelector('.criterion')?.textContent };
    const holder = create('div', { className: 'choices' });
    verdict.lastElementChild?.append(holder);
    store.watch(() => render(<Choices place={place} result={result} />, holder));
  }
  const holder = create('div', { className: 'note' });
  (panel.querySelector('.output') ?? panel.firstElementChild)?.after(holder);
  store.watch(() => render(<Note place={{ case: id, trial }} />, holder));
}

export function startReview(): void {
  if (bar) store.watch(() => render(<Bar />, bar));
}
