/** An entry of the labels file: a `label` on one of the judge's verdicts, or a `note` on a trial's output. */
export interface Entry {
  case: string;
  trial: string;
  grader?: string;
  /** For whoever reads the file. */
  criterion?: string;
  label?: 'pass' | 'fail';
  note?: string;
}

/** The author's labels and notes on one run. Each has its own key, so two tabs do not overwrite each other's. */
export class ReviewStore {
  /** Set once the browser has refused its storage. The entries then last until the page is closed. */
  refused = false;
  readonly #prefix: string;
  readonly #entries = new Map<string, Entry>();
  readonly #listeners: (() => void)[] = [];

  constructor(runId: string) {
    this.#prefix = `skill-lab ${runId} `;
    this.#withStorage((storage) => {
      for (const key of Object.keys(storage)) this.#take(key, storage.getItem(key));
    });
    window.addEventListener('storage', ({ key, newValue }) => this.#take(key ?? '', newValue));
  }

  get(place: Entry): Entry | undefined {
    return this.#entries.get(this.#keyOf(place));
  }

  /** An entry with neither a label nor a note is removed. */
  set(entry: Entry): void {
    const [key, text] = [this.#keyOf(entry), entry.label || entry.note ? JSON.stringify(entry) : null];
    this.#withStorage((storage) => (text ? storage.setItem(key, text) : storage.removeItem(key)));
    this.#take(key, text);
  }

  entries(): Entry[] {
    const order = ({ case: id, trial, grader = '' }: Entry): string => `${id} ${trial} ${grader}`;
    return [...this.#entries.values()]
      .filter(({ label, note }) => label || note?.trim())
      .sort((a, b) => order(a).localeCompare(order(b)));
  }

  /** Calls `listener` now, and after every change. */
  watch(listener: () => void): void {
    this.#listeners.push(listener);
    listener();
  }

  /** Cases with one prompt may share a trial, and still have graders of their own. */
  #keyOf({ case: id, trial, grader }: Entry): string {
    return this.#prefix + JSON.stringify([id, trial, grader]);
  }

  #take(key: string, text: string | null): void {
    if (!key.startsWith(this.#prefix)) return;
    if (text) this.#entries.set(key, JSON.parse(text));
    else this.#entries.delete(key);
    for (const listener of this.#listeners) listener();
  }

  #withStorage(use: (storage: Storage) => void): void {
    try {
      use(localStorage);
    } catch {
      this.refused = true;
    }
  }
}
