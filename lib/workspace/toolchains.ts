// What the user has installed. A trial has a home of its own, so it is told where these are, and may read them.
import { basename, delimiter, dirname, isAbsolute, join } from 'node:path';
import { homeOf } from '../system/caller.ts';
import { isExecutable, listIfReadable, writeAtomic } from '../system/files.ts';
import { ancestors, isDirectory, isFile, isWithin, realPath, statOf } from '../system/paths.ts';
import type { Env } from '../system/process.ts';

/** The variables that name a toolchain, each with the place in the home where its program would otherwise look. */
const PLACES: Record<string, string[]> = {
  RUSTUP_HOME: ['.rustup'],
  PYENV_ROOT: ['.pyenv'],
  RBENV_ROOT: ['.rbenv'],
  ASDF_DATA_DIR: ['.asdf'],
  VOLTA_HOME: ['.volta'],
  MISE_DATA_DIR: ['.local/share/mise'],
  UV_PYTHON_INSTALL_DIR: ['.local/share/uv/python'],
  PLAYWRIGHT_BROWSERS_PATH: ['.cache/ms-playwright', 'Library/Caches/ms-playwright'],
  NVM_DIR: [],
  JAVA_HOME: [],
  GOROOT: [],
  DOTNET_ROOT: [],
  VIRTUAL_ENV: [],
  CONDA_PREFIX: [],
  GEM_PATH: [],
  SSL_CERT_FILE: [],
  SSL_CERT_DIR: [],
  NODE_EXTRA_CA_CERTS: [],
};
/** What stands beside a `bin` folder and belongs to its programs. `etc` may hold a registry's token. */
const PREFIX_PARTS = ['lib', 'lib64', 'libexec', 'include', 'share', 'gems', 'specifications', 'extensions'];
/** A folder with one of these is all one toolchain: a virtual environment, conda's, Go, a JDK or Homebrew. */
const WHOLE_PREFIX = ['pyvenv.cfg', 'conda-meta', 'pkg/tool', 'lib/modules', 'Cellar'];

/** PATH, and the variables that lead to the user's toolchains from another home. */
export function toolchainVariables(callerEnv: Env): Env {
  const home = homeOf(callerEnv);
  // Version managers choose a release with a link in the home, which a sandbox would hide.
  const direct = (path: string): string => (isAbsolute(path) && isWithin(home, path) ? realPath(path) : path);
  const found = Object.entries({ PATH: [], ...PLACES }).map(([name, places]) => {
    const value = callerEnv[name] ?? places.map((place) => join(home, place)).find(isDirectory);
    return [name, value?.split(delimiter).map(direct).join(delimiter)];
  });
  return Object.fromEntries(found.filter(([, value]) => value));
}

/** The folders of `pip install --user`, each with the release of Python that it is for. */
export function userPackages(callerEnv: Env): { version: string; folder: string }[] {
  const home = homeOf(callerEnv);
  const places = [
    [join(callerEnv.PYTHONUSERBASE || join(home, '.local'), 'lib'), 'site-packages'],
    [join(home, 'Library', 'Python'), 'lib/python/site-packages'],
  ] as const;
  return places.flatMap(([parent, below]) =>
    listIfReadable(parent).flatMap(({ name }) => {
      const [version, folder] = [/^(?:python)?(\d+\.\d+)$/.exec(name)?.[1], join(parent, name, below)];
      return version && isDirectory(folder) ? [{ version, folder: realPath(folder) }] : [];
    }),
  );
}

/** Makes `base` a PYTHONUSERBASE in which Python finds the user's packages, and pip can install others. */
export function pythonUserBase(base: string, callerEnv: Env): string {
  for (const { version, folder } of userPackages(callerEnv)) {
    const line = `import site, sys; sys.version.startswith("${version}.") and site.addsitedir(${JSON.stringify(folder)})\n`;
    // macOS's own builds look in one folder, whatever their release.
    for (const name of [`python${version}`, 'python'])
      writeAtomic(join(base, 'lib', name, 'site-packages', `user-${version}.pth`), line);
  }
  return base;
}

/** The `node_modules` or the virtual environment that holds a path. */
export function packageFolderOf(path: string): string | undefined {
  return ancestors(path).findLast((each) => basename(each) === 'node_modules' || isFile(join(each, 'pyvenv.cfg')));
}

/** What the programs in a folder need, apart from that folder. */
function installationOf(folder: string, home: string): string[] {
  const [packages, prefix] = [packageFolderOf(folder), dirname(folder)];
  if (packages) return [packages];
  if (!/^(s|conda)?bin$/.test(basename(folder)) || prefix === home) return [];
  if (WHOLE_PREFIX.some((name) => statOf(join(prefix, name)))) return [prefix];
  // Programs keep their users' data, and their logins, in `~/.local/share`.
  const parts = PREFIX_PARTS.filter((name) => name !== 'share' || basename(prefix) !== '.local');
  return parts.map((name) => join(prefix, name)).filter(isDirectory);
}

/** Some programs, what they need, and the same for those that are links, as pipx, uv and npm make them. */
export function withInstallations(programs: string[], home: string): string[] {
  const files = new Set(programs.map(realPath));
  const folders = new Set<string>();
  const needed = new Set<string>();
  for (const file of files) {
    if (folders.has(dirname(file))) continue;
    folders.add(dirname(file));
    for (const path of installationOf(dirname(file), home)) needed.add(realPath(path));
    // A virtual environment links to the interpreter that it was made from.
    const interpreter = join(dirname(file), 'python');
    if (isFile(interpreter)) files.add(realPath(interpreter));
  }
  return [...files, ...needed];
}

export function programsIn(folder: string): string[] {
  return listIfReadable(folder)
    .map(({ name }) => join(folder, name))
    .filter((file) => isFile(file) && isExecutable(file));
}
