import { lintSource } from '@secretlint/core';
import { rules } from '@secretlint/secretlint-rule-preset-recommend';
import type { Env } from '../../system/process.ts';
import { isSecret } from '../../system/secrets.ts';

const MARK = '[redacted]';
/** One would obey a comment that turns the scan off. The others mark more or less than the secret, which is found below. */
const UNUSED_RULES = /filter-comments|aws|basicauth|database-connection-string/;
const config = { rules: rules.map((rule) => ({ id: rule.meta.id, rule, disabled: UNUSED_RULES.test(rule.meta.id) })) };
/** What secretlint lets pass: a key that is short or cut off, some vendors' tokens, a JWT, a bearer's token, a URL's password. */
const SHAPES = [
  /-----BEGIN [A-Z ]*PRIVATE KEY[A-Z ]*-----[\s\S]*?(?:-----END [A-Z ]*-----|$)/g,
  /(?<![\w-])(?:sk-|[sr]k_(?:live|test)_|AIza)(?=[\w-]*[A-Z\d])[\w-]{20,}|\b(?:AKIA|ASIA)[A-Z\d]{16}\b/g,
  /(?<![\w-])eyJ[\w-]{8,}\.eyJ[\w-]{8,}\.[\w-]+/g,
  /(?<=\bBearer )(?=[\w+/=.-]*\d)[\w+/=.-]{16,}/g,
  /(?<=:)(?<=:\/\/[^/\s:@]{0,100}:)(?![$<{])[^/\s]+(?=@)/g,
];
/** A name, up to the value that is given to it. */
const NAME = /(?<![\w-])([\w-]{1,60})["']?(?:[ \t]*(?::=|=>|[:=])[ \t]*| is )/g;
/** All that stands in quotes, or else up to a space or a URL's next parameter. */
const VALUE = /^(["'`])((?:\\.|(?!\1)[^\\\n])+)\1|^["'`]?((?:(?!&\w+=)[^\s"'`])+)/;
const LONGEST_VALUE = 4000;
const PASSWORD_NAME = /pass(word|wd|phrase)$/i;
/** A placeholder for a secret. */
const PLACEHOLDER = /^(\$[{(]|\$[A-Z_]+$|\$[a-z_]+$|\{\{|[<{[%].*[>}\]%]$)/;
/** Out of quotes, code that fetches one. */
const CODE = /^[$[{(]|^!?[\w.:]+[([]|^[a-z_]+(\??\.[a-z_]\w*)+!?$/i;

const isSecretName = (name: string): boolean => isSecret(name.replaceAll('-', '_'), 'word');
/** Punctuation makes a value no less of a token. A URL or a path is none. */
const isToken = (value: string): boolean =>
  !/\s|:\/\/|^[.~]?\//.test(value) && isSecret('', value.replace(/[^\w+/=.-]/g, '+'));

/** Most of a text is no secret, so a name such as `api_key` counts only with a value that looks the part. */
function withoutAssigned(text: string): string {
  let [result, done] = ['', 0];
  for (const { 0: lead, 1: name = '', index } of text.matchAll(NAME)) {
    if (index < done || !isSecretName(name)) continue;
    const from = index + lead.length;
    const [, , quoted, bare = ''] = VALUE.exec(text.slice(from, from + LONGEST_VALUE)) ?? [];
    const value = quoted ?? bare.replace(/[,;.)}]+$/, '');
    if (PLACEHOLDER.test(value) || (!quoted && CODE.test(value))) continue;
    const isPassword = PASSWORD_NAME.test(name) && value.length >= 6 && (quoted || /[\d!@#$%^&*]/.test(value));
    // Dense code has no space after a value.
    if (!isPassword && !isToken(quoted ?? value.replace(/[,;].*/, ''))) continue;
    const start = text.indexOf(value, from);
    result += text.slice(done, start) + MARK;
    done = start + value.length;
  }
  return result + text.slice(done);
}

/**
 * Scans some texts, and gives a function that replaces the secrets in any part of them for good: the values of secret
 * variables, well-known shapes, and values given to a telling name. Each scan slows the next, so they are scanned as one.
 */
export async function secretRemover(texts: string[], env: Env): Promise<(text: string) => string> {
  const content = texts.join('\n');
  const source = { content, filePath: 'captured.txt', contentType: 'text' as const };
  const { messages } = await lintSource({ source, options: { config, noPhysicFilePath: true } });
  const known = Object.entries(env).flatMap(([name, value = '']) =>
    isSecretName(name) && isToken(value) ? value : [],
  );
  const found = new Set([...known, ...messages.map(({ range }) => content.slice(...range))].filter(Boolean));
  return (text) =>
    withoutAssigned([...found, ...SHAPES].reduce<string>((rest, each) => rest.replaceAll(each, MARK), text));
}
