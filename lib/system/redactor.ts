import escapeRegExp from 'escape-string-regexp';
import { currentCommand } from './caller.ts';
import { isSecret } from './secrets.ts';

/** Values by the name of their variable. */
export type Secrets = Record<string, string>;

const MARK = String.raw`\[redacted:[\w-]+(?::json)?!*\]`;
/** Shorter pieces of a secret are too likely to be ordinary text. */
const LEAST_PIECE = 12;
const LEAST_PIECE_AT_CUT = 3;

/**
 * Replaces secrets with marks that name them, such as `[redacted:API_TOKEN]`, and puts them back. Restoring gives the
 * original exactly, so a grader reads the same as if nothing had been hidden.
 */
export class Redactor {
  /** With nothing to hide or to restore, every method gives back what it got. */
  readonly isIdle: boolean;
  readonly #text: Substitution;
  readonly #bytes: Substitution;
  readonly #hidden: Form[];
  readonly #tokens: Form[];
  readonly #mayHoldPiece: RegExp;
  readonly secrets: Secrets;
  readonly others: Secrets;

  /** `others` are restored but not hidden: an earlier run may have taken them for secrets. */
  constructor(secrets: Secrets = {}, others: Secrets = {}) {
    this.secrets = secrets;
    this.others = others;
    const known = formsOf({ ...others, ...secrets });
    const asBytes = (form: Form): Form => ({ ...form, value: Buffer.from(form.value).toString('latin1') });
    this.isIdle = known.length === 0;
    this.#hidden = formsOf(secrets);
    this.#tokens = this.#hidden.filter(({ value }) => isUnmistakable(value));
    this.#mayHoldPiece = new RegExp(['…', ...this.#hidden.flatMap(fragmentsOf).map(escapeRegExp)].join('|'));
    this.#text = substitution(this.#hidden, known);
    this.#bytes = substitution(this.#hidden.map(asBytes), known.map(asBytes));
  }

  readonly text = (text: string): string => this.#text.hide(text);
  readonly restoreText = (text: string): string => this.#text.restore(text);
  /** Gives the same buffer where there is nothing to change. */
  readonly bytes = (bytes: Buffer): Buffer => this.#inBytes(bytes, this.#bytes.hide);
  readonly restoreBytes = (bytes: Buffer): Buffer => this.#inBytes(bytes, this.#bytes.restore);

  /** For a message, which may quote a secret cut short or with its spaces changed. It is not restored. */
  readonly message = (text: string): string =>
    (this.#mayHoldPiece.test(text) ? this.#hidden : []).reduce(
      (rest, form) =>
        rest
          .split(new RegExp(`(${MARK})`))
          .map((part, index) => (index % 2 === 0 ? withoutPieces(part, form) : part))
          .join(''),
      text,
    );

  /** For a name, or text with markup in it: hides the secrets that cannot be a word of either. It is not restored. */
  readonly tokens = (text: string): string =>
    this.#tokens.reduce((rest, { value, mark }) => rest.replaceAll(value, () => mark), text);

  #inBytes(bytes: Buffer, change: (text: string) => string): Buffer {
    if (!bytes.includes('[redacted:') && !this.#hidden.some(({ value }) => bytes.includes(value))) return bytes;
    const before = bytes.toString('latin1');
    const after = change(before);
    return after === before ? bytes : Buffer.from(after, 'latin1');
  }
}

const redactors = new WeakMap<object, Redactor>();
const IDLE = new Redactor();

/** Knows every secret that the command has learnt of so far. All that it stores or prints passes through this. */
export function currentRedactor(): Redactor {
  return redactors.get(currentCommand()) ?? IDLE;
}

/** Adds to what the command hides. A value whose name is taken over, as by another host's key, stays hidden. */
export function hideSecrets(secrets: Secrets, others: Secrets = {}): void {
  const before = currentRedactor();
  const displaced = Object.entries(before.secrets)
    .filter(([name, value]) => (secrets[name] ?? value) !== value)
    .map(([name, value]) => [`${name}-${Object.keys(before.secrets).length}`, value]);
  const all = { ...before.secrets, ...Object.fromEntries(displaced), ...secrets };
  redactors.set(currentCommand(), new Redactor(all, { ...before.others, ...others }));
}

function isUnmistakable(value: string): boolean {
  return isSecret('', value) || (value.length >= 8 && /[^\w./: -]/.test(value));
}

function spellingsOf(value: string): string[] {
  return [value, value.replace(/\s+/g, ' ').trim()];
}

/** Any piece that is long enough to hide holds one of these, so most texts are passed over in one search. */
function fragmentsOf({ value }: Form): string[] {
  const size = LEAST_PIECE / 2;
  return spellingsOf(value).flatMap((each) => each.match(new RegExp(`.{${size}}`, 'gs')) ?? each);
}

interface Form {
  mark: string;
  value: string;
}

/** Each value as it is, and as it stands inside JSON. The longest come first, since one may contain another. */
function formsOf(secrets: Secrets): Form[] {
  return Object.entries(secrets)
    .filter(([, value]) => value !== '')
    .flatMap(([name, value]) => {
      const escaped = JSON.stringify(value).slice(1, -1);
      const plain = { mark: `[redacted:${name}]`, value };
      return escaped === value ? [plain] : [plain, { mark: `[redacted:${name}:json]`, value: escaped }];
    })
    .sort((a, b) => b.value.length - a.value.length);
}

interface Substitution {
  hide(text: string): string;
  restore(text: string): string;
}

/** Text that already looks like a mark, as in an earlier report, gains a `!` so that it is not taken for one. */
function substitution(hidden: Form[], known: Form[]): Substitution {
  const marks = new Map(hidden.map(({ mark, value }) => [value, mark]));
  const values = new Map(known.map(({ mark, value }) => [mark, value]));
  const isKnown = (mark: string): boolean => values.has(mark.replace(/!*\]$/, ']'));
  const knownMarks = known.map(({ mark }) => `${escapeRegExp(mark.slice(0, -1))}!*\\]`);
  const pattern = new RegExp([...knownMarks, ...hidden.map(({ value }) => escapeRegExp(value)), '(?!)'].join('|'), 'g');
  return {
    hide: (text) => text.replace(pattern, (found) => marks.get(found) ?? `${found.slice(0, -1)}!]`),
    restore: (text) =>
      text.replace(
        new RegExp(MARK, 'g'),
        (mark) => values.get(mark) ?? (isKnown(mark) ? `${mark.slice(0, -2)}]` : mark),
      ),
  };
}

/** Hides the value, any long piece of it, and a short piece beside the ellipsis of an excerpt. */
function withoutPieces(text: string, { mark, value }: Form): string {
  const spellings = spellingsOf(value);
  const isPiece = (piece: string): boolean => spellings.some((each) => each.includes(piece));
  let result = '';
  for (let start = 0; start < text.length; ) {
    let end = start;
    while (end < text.length && isPiece(text.slice(start, end + 1))) end++;
    const piece = text.slice(start, end);
    const isCut = spellings.some(
      (each) => (text[end] === '…' && each.startsWith(piece)) || (text[start - 1] === '…' && each.endsWith(piece)),
    );
    const hide = piece.length >= (isCut ? LEAST_PIECE_AT_CUT : LEAST_PIECE) || (piece && spellings.includes(piece));
    result += hide ? mark : text[start];
    start = hide ? end : start + 1;
  }
  return result;
}
