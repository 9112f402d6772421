const ESCAPES: Record<string, string> = { A: '(?<![\\s\\S])', Z: '(?![\\s\\S])', z: '(?![\\s\\S])' };
const WORD = '\\p{L}\\p{N}_';
const BOUNDARY = `(?:(?<=[${WORD}])(?![${WORD}])|(?<![${WORD}])(?=[${WORD}]))`;
const CLASSES: Record<string, string> = {
  w: `[${WORD}]`,
  W: `[^${WORD}]`,
  d: '\\p{Nd}',
  D: '\\P{Nd}',
  b: BOUNDARY,
  B: `(?!${BOUNDARY})`,
};
const ASCII_CLASSES: Record<string, string> = { s: '[ \\t-\\r]', S: '[^ \\t-\\r]' };
const TOKEN =
  /\\(?:0[0-7]{0,2}|[0-3][0-7]{2}|[\s\S])|\[\^?\]?(?:\\[\s\S]|[^\]\\])*\]|\(\?P<|\(\?P=\w+\)|\(\?#[^)]*\)|\{\d*(?:,\d*)?\}|[\s\S]/gu;

/** Translates a Python regular expression to JavaScript's syntax. Throws a SyntaxError if it is not valid. */
export function fromPython(source: string): { pattern: string; flags: string } {
  const inline = /^\(\?([aimsux]+)\)/.exec(source);
  const modes = inline?.[1] ?? '';
  if (modes.includes('x')) throw new SyntaxError('The verbose flag (?x) is not supported');
  const pattern = source.slice(inline?.[0].length ?? 0).replace(TOKEN, (token) => translate(token, modes));
  const flags = `u${[...'is'].filter((flag) => modes.includes(flag)).join('')}`;
  return { pattern: new RegExp(pattern, flags).source, flags };
}

function translate(token: string, modes: string): string {
  const multiline = modes.includes('m');
  // Python's `$` also matches before a final newline, which a hook's output nearly always has.
  if (token === '$') return multiline ? '(?=\\n|$)' : '(?=\\n?$)';
  if (token === '^') return multiline ? '(?<=^|\\n)' : '^';
  if (token === '.') return modes.includes('s') ? '.' : '[^\\n]';
  if (token === '(?P<') return '(?<';
  if (token.startsWith('(?P=')) return `\\k<${token.slice(4, -1)}>`;
  if (token.startsWith('(?#')) return '';
  if (token === '{}') return '\\{\\}';
  if (token.startsWith('{,')) return `{0${token.slice(1)}`;
  if (/^[{}\]]$/.test(token)) return `\\${token}`;
  if (token.length > 1 && token.startsWith('[')) return translateSet(token, modes.includes('a'));
  if (!token.startsWith('\\')) return token;
  const letter = token.slice(1);
  return ESCAPES[letter] ?? (modes.includes('a') ? ASCII_CLASSES : CLASSES)[letter] ?? literalEscape(token);
}

/** A class such as `\W` cannot stand inside a JavaScript set once it is translated, so it becomes an alternative. */
function translateSet(token: string, ascii: boolean): string {
  const negated = token.startsWith('[^');
  const classes: string[] = [];
  const members = token
    .slice(negated ? 2 : 1, -1)
    .replace(/\\([wWdDsS])(-$)?|\\(?:[0-7]{1,3}|[\s\S])|[\]^]/gu, (each, letter?: string, dash?: string) => {
      if (!letter) return literalEscape(each.length === 1 ? `\\${each}` : each);
      classes.push((ascii ? ASCII_CLASSES : CLASSES)[letter] ?? `\\${letter}`);
      return dash ? '\\-' : '';
    });
  if (classes.length === 0) return `[${negated ? '^' : ''}${members}]`;
  const any = [`[${members}]`, ...classes].join('|');
  return negated ? `(?:(?!${any})[\\s\\S])` : `(?:(?=${any})[\\s\\S])`;
}

/** Python lets any symbol be escaped; JavaScript's Unicode mode only some. */
function literalEscape(token: string): string {
  if (/^\\(0[0-7]*|[0-7]{3})$/.test(token)) return `\\u{${Number.parseInt(token.slice(1), 8).toString(16)}}`;
  return /^\\[A-Za-z0-9]$/.test(token) || token.length < 2 ? token : `\\u{${token.codePointAt(1)?.toString(16)}}`;
}
