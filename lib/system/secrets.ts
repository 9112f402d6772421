const SECRET_NAME =
  /KEY(?!BOARD|WORD)|TOKEN|SECRET|(?<!BY|COM)PASS|CREDENTIAL|AUTH(?!OR(?!I[SZ]))|COOKIE|SESSION|PRIVATE|HEADERS|WEBHOOK|(^|_)(PAT|DSN|PIN|PW)($|_)|_PWD$/i;
/** A name that ends like this describes a secret, and does not hold one: `AUTH_FORMAT`, `TOKEN_FILE`. */
const DESCRIBING_NAME =
  /_(NAME|ROLE|FORMAT|TYPE|MODE|METHOD|SCHEME|PROVIDER|ALGORITHM|REGION|FILE|PATH|DIR|TIMEOUT|TTL|LIMIT)$/i;
const PASSWORD_NAME = /(^|_)(PIN|PASS|PASSWD|PASSWORD|PASSCODE)$/i;
const TOKEN = /^(?=.*\d)(?=.*[a-z])[\w+=.-][\w+/=.-]{11,}$/i;
/** Short words and numbers, joined: `ap-southeast-2`, `claude-haiku-4-5`. */
const WORDS = /^([a-z]{1,12}\d?|\d{1,8})([-_./]([a-z]{1,12}\d?|\d{1,8}))+$/;
const URL_WITH_PASSWORD = /:\/\/[^/\s:]*:[^/\s]+@/;

/** Whether a variable's value must be kept out of the store, going by its name or by the value's shape. */
export function isSecret(name: string, value: string): boolean {
  if (value.length < 4 || /^(true|false)$/i.test(value)) return false;
  if (/^\d{1,5}$/.test(value)) return PASSWORD_NAME.test(name);
  if (SECRET_NAME.test(name) && !DESCRIBING_NAME.test(name)) return true;
  return (TOKEN.test(value) && !WORDS.test(value)) || URL_WITH_PASSWORD.test(value);
}

const PRIVATE_NAME =
  /^\.env\.|^\.(envrc|npmrc|netrc|pypirc|pgpass|git-credentials)$|^\.?credentials\.json$|^id_(rsa|dsa|ecdsa|ed25519)$|\.(env|pem|key|p12|pfx|jks)$/i;

/** Whether files of this name usually hold a secret. Their content goes into no store and no clone. */
export function isPrivateFile(name: string): boolean {
  return PRIVATE_NAME.test(name);
}
