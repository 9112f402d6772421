const PRIVATE_NAME =
  /^\.env\.|^\.(envrc|npmrc|netrc|pypirc|pgpass|git-credentials)$|^\.?credentials\.json$|^id_(rsa|dsa|ecdsa|ed25519)$|\.(env|pem|key|p12|pfx|jks)$/i;

/** Whether files of this name usually hold a secret. Their content goes into no store and no clone. */
export function isPrivateFile(name: string): boolean {
  return PRIVATE_NAME.test(name);
}
