const ESCAPES: Record<string, string> = { A: '(?<![\\s\\S])', Z: '(?![\\s\\S])', z: '(?![\\s\\S])' };
const WORD = '\\p{L}\\p{N}_';
const BOUNDARY = `(?:(?<=[${WORD}])(?![${WORD}])|(?<![${WORD}])(?=[${WORD}]))`;
const CLASSES: Record<string, string> = { w: `[${WORD}]`, W: `[^${WORD}]`, d: '\\p{Nd}', D: '\\P{Nd}', b: BOUNDARY };
const TOKEN = /\\[\s\S]|\[\^?\]?(?:\\[\s\S]|[^\]\\])*\]|\(\?P<|\(\?P=\w+\)|\(\?#[^)]*\)|\{\d*(?:,\d*)?\}|[\s\S]/gu;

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
  if (token.length > 1 && token.startsWith('[')) {
    const escapeInClass = (each: string): string =>
      each === '\\w' && !modes.includes('a') ? WORD : literalEscape(each);
    return token.replace(/\\[\s\S]/gu, escapeInClass).replace(/^(\[\^?)\]/, '$1\\]');
  }
  if (!token.startsWith('\\')) return token;
  const letter = token.slice(1);
  return ESCAPES[letter] ?? (modes.includes('a') ? undefined : CLASSES[letter]) ?? literalEscape(token);
}

/** Python lets any symbol be escaped; JavaScript's Unicode mode only some. */
function literalEscape(token: string): string {
  return /^\\[A-Za-z0-9]$/.test(token) || token.length < 2 ? token : `\\u{${token.codePointAt(1)?.toString(16)}}`;
}
