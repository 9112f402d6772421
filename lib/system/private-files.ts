const PRIVATE_NAME = /^\.env(\.|$)|^\.(npmrc|netrc|pypirc)$|^\.credentials\.json$|\.(pem|key|p12)$/;

/** Whether files of this name usually hold a secret. Their content goes into no store and no clone. */
export function isPrivateFile(name: string): boolean {
  return PRIVATE_NAME.test(name);
}
