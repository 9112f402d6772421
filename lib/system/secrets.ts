const SECRET_NAME = /KEY|TOKEN|SECRET|PASS|CREDENTIAL|AUTH|COOKIE|SESSION|PRIVATE|HEADERS|(^|_)(PAT|DSN|PIN)($|_)/i;
const MARK = '[redacted]';

/**
 * Whether a variable's value must be kept out of the store. Hiding an ordinary word would change what graders read,
 * so this goes by the name, or by a value that looks like a token or a URL with a password.
 */
export function isSecret(name: string, value: string): boolean {
  if (SECRET_NAME.test(name)) return value.length >= 4 && !/^(true|false|\d{1,5})$/i.test(value);
  return /^(?=.*\d)(?=.*[a-z])[\w+=.-][\w+/=.-]{11,}$/i.test(value) || /:\/\/[^/\s:]*:[^/\s]+@/.test(value);
}

export interface Redactor {
  text(value: string): string;
  bytes(value: Buffer): Buffer;
}

export function redactor(secrets: string[]): Redactor {
  // A secret also appears escaped, inside the JSON of a stream.
  const forms = [...new Set(secrets.flatMap((secret) => [secret, JSON.stringify(secret).slice(1, -1)]))]
    .filter(Boolean)
    .sort((a, b) => b.length - a.length);
  const replace = (value: string, needles: string[]): string =>
    needles.reduce((rest, needle) => rest.replaceAll(needle, MARK), value);
  const byteForms = forms.map((form) => Buffer.from(form).toString('latin1'));
  return {
    text: (value) => replace(value, forms),
    bytes: (value) =>
      forms.some((form) => value.includes(form))
        ? Buffer.from(replace(value.toString('latin1'), byteForms), 'latin1')
        : value,
  };
}
