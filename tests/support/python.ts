import { execFileSync } from 'node:child_process';
import { envFor } from './lab.ts';

/** Where `pip install --user` would put a package, in a project's throw-away home. */
export function userSite(cwd) {
  const script = 'import site; print(site.getusersitepackages())';
  return execFileSync('python3', ['-c', script], { env: envFor(cwd), encoding: 'utf8' }).trim();
}
