import type { Env } from './process.ts';
import { isSecret } from './secrets.ts';

const MARK = '[redacted]';
/** Shapes that are a secret wherever they stand. */
const SHAPES = [
  /-----BEGIN [A-Z ]*PRIVATE KEY[A-Z ]*-----[\s\S]*?(?:-----END [A-Z ]*-----|$)/g,
  /(?<![\w-])(?:sk-|[sr]k_(?:live|test)_|gh[pousr]_|github_pat_|glpat-|xox[a-z]-|npm_|hf_|AIza)(?=[\w-]*[A-Z\d])[\w-]{20,}/g,
  /\b(?:AKIA|ASIA)[A-Z\d]{16}\b/g,
  /(?<![\w-])eyJ[\w-]{8,}\.eyJ[\w-]{8,}\.[\w-]+/g,
  /(?<=\bBearer )(?=[\w+/=.-]*\d)[\w+/=.-]{16,}/g,
  /(?<=:)(?<=:\/\/[^/\s:@]{0,100}:)(?![$<{])[^/\s@]+(?=@)/g,
];
/** A value, with the name that it is given to and the quote that opens it. */
const ASSIGNED = /(?<=[:= "'`])(?<=([\w-]{1,60})["']?(?: ?[:=] ?| is )(["'`]?))[^\s"'`,;&=:]+=*/g;
const PASSWORD_NAME = /pass(word|wd|phrase)$/i;
/** Code that fetches a secret, or a placeholder for one. */
const NO_LITERAL = /^[$<{[%]|[([]|^[a-z_]+(\.[a-z_]\w*)+$/i;

const isSecretName = (name: string): boolean => isSecret(name.replaceAll('-', '_'), 'word');
const isToken = (value: string): boolean => isSecret('', value);

/**
 * Replaces the secrets in a text for good: the values of secret variables, well-known shapes, and values given to a name
 * such as `api_key`. Most of a text is no secret, so a name counts only with a value that looks the part.
 */
export function withoutSecrets(text: string, env: Env): string {
  const known = Object.entries(env).flatMap(([name, value = '']) =>
    isSecretName(name) && isToken(value) ? value : [],
  );
  return [...known, ...SHAPES]
    .reduce<string>((rest, secret) => rest.replaceAll(secret, MARK), text)
    .replace(ASSIGNED, (value: string, name: string, quote: string) => {
      const isPassword = PASSWORD_NAME.test(name) && value.length >= 6 && (quote !== '' || /[\d!@#]/.test(value));
      return (isPassword || (isSecretName(name) && isToken(value))) && !NO_LITERAL.test(value) ? MARK : value;
    });
}
