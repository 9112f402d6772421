// Compiles lib/ on first use. Git holds no bundle, and installing a plugin runs no script, so the launcher calls this.
const { createHash } = require('node:crypto');
const fs = require('node:fs');
const os = require('node:os');
const path = require('node:path');
const { pathToFileURL } = require('node:url');
const { isInstalled } = require('./installed.cjs');

const ROOT = path.dirname(__dirname);
const DAY_MS = 86_400_000;
const INSTALL_LOCK_MS = 300_000;
/** The CommonJS libraries in the build call `require` for Node's own modules, and an ES module has none. */
const DEFINE_REQUIRE =
  "import { createRequire as requireFor } from 'node:module'; const require = requireFor(import.meta.url);";

function sourceFiles(dir) {
  return fs
    .readdirSync(dir, { withFileTypes: true })
    .flatMap((entry) => (entry.isDirectory() ? sourceFiles(path.join(dir, entry.name)) : [path.join(dir, entry.name)]));
}

function fingerprint(files) {
  const hash = createHash('sha256');
  for (const file of [...files, path.join(ROOT, 'package.json'), __filename]) {
    const { size, mtimeMs } = fs.statSync(file);
    hash.update(`${file}\0${size}\0${mtimeMs}\0`);
  }
  return hash.digest('hex').slice(0, 16);
}

function outputFolders() {
  const cache = process.env.XDG_CACHE_HOME || path.join(os.homedir(), '.cache');
  return [path.join(ROOT, 'dist'), path.join(cache, 'skill-lab', 'dist')];
}

/** Runs `install` alone: a second first run waits, since two `npm ci` in one folder destroy each other's work. */
function whileLocked(install) {
  const lock = path.join(ROOT, 'dist', 'installing');
  fs.mkdirSync(path.dirname(lock), { recursive: true });
  for (;;) {
    try {
      fs.mkdirSync(lock);
      break;
    } catch (error) {
      if (error.code !== 'EEXIST') throw error;
      const since = fs.statSync(lock, { throwIfNoEntry: false })?.mtimeMs ?? Date.now();
      if (Date.now() - since > INSTALL_LOCK_MS) fs.rmSync(lock, { recursive: true, force: true });
      Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 200);
    }
  }
  try {
    install();
  } finally {
    fs.rmSync(lock, { recursive: true, force: true });
  }
}

function installDependencies() {
  const hasDependencies = () => isInstalled(ROOT, ['dependencies']);
  if (hasDependencies() && !fs.existsSync(path.join(ROOT, 'dist', 'installing'))) return;
  whileLocked(() => {
    if (hasDependencies()) return;
    console.error('Skill Lab is installing its libraries. This happens once for each version.');
    const verb = fs.existsSync(path.join(ROOT, 'package-lock.json')) ? 'ci' : 'install';
    const command = `npm ${verb} --omit=dev --ignore-scripts`;
    const { status } = require('node:child_process').spawnSync(command, { cwd: ROOT, shell: true, stdio: [0, 2, 2] });
    if (status !== 0) throw new Error(`Skill Lab could not install its libraries. Run \`${command}\` in ${ROOT}.`);
  });
}

function makeWorkFolder() {
  for (const folder of outputFolders()) {
    try {
      fs.mkdirSync(folder, { recursive: true });
      return fs.mkdtempSync(path.join(folder, 'partial-'));
    } catch {
      // A read-only install compiles into the next folder.
    }
  }
  throw new Error(`Skill Lab cannot write to ${outputFolders().join(' or ')}. Make one of them writable.`);
}

function build(files, id) {
  installDependencies();
  const work = makeWorkFolder();
  const entries = files.filter((file) => file.endsWith('.entry.ts'));
  require('esbuild').buildSync({
    entryPoints: Object.fromEntries(entries.map((file) => [path.basename(file, '.entry.ts'), file])),
    absWorkingDir: ROOT,
    outdir: work,
    outExtension: { '.js': '.mjs' },
    bundle: true,
    // What `import()` loads goes into files of its own, so a command reads only the libraries that it uses.
    splitting: true,
    format: 'esm',
    platform: 'node',
    target: 'node20',
    // The package's main file loads its parts in a way that no bundler can follow.
    alias: { 'jsonc-parser': 'jsonc-parser/lib/esm/main.js' },
    banner: { js: DEFINE_REQUIRE },
    jsx: 'automatic',
    jsxImportSource: 'preact',
    minifyWhitespace: true,
    lineLimit: 200,
    define: { INSTALL_ROOT: JSON.stringify(ROOT) },
    logLevel: 'silent',
  });
  const parent = path.dirname(work);
  const output = path.join(parent, id);
  try {
    fs.chmodSync(work, 0o755);
    fs.renameSync(work, output);
  } catch (error) {
    // Another first run won the race, with the same output.
    fs.rmSync(work, { recursive: true, force: true });
    if (!fs.existsSync(output)) throw error;
  }
  removeOldBuilds(parent);
  return output;
}

/** Keeps the three newest builds and any from the last day: a run in progress may still start one of their entries. */
function removeOldBuilds(parent) {
  const builds = fs.readdirSync(parent).map((name) => {
    const folder = path.join(parent, name);
    return { folder, ageMs: Date.now() - (fs.statSync(folder, { throwIfNoEntry: false })?.mtimeMs ?? Date.now()) };
  });
  for (const { folder, ageMs } of builds.sort((a, b) => a.ageMs - b.ageMs).slice(3)) {
    if (ageMs > DAY_MS) fs.rmSync(folder, { recursive: true, force: true });
  }
}

function compile() {
  const files = sourceFiles(path.join(ROOT, 'lib'));
  const id = fingerprint(files);
  const built = outputFolders().map((folder) => path.join(folder, id));
  return built.find((folder) => fs.existsSync(folder)) ?? build(files, id);
}

async function run(args) {
  const { main } = await import(pathToFileURL(path.join(compile(), 'main.mjs')).href);
  await main(args);
}

module.exports = { run };
if (require.main === module) console.log(compile());
