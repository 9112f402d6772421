// Compiles lib/ on first use. Git holds no bundle, and installing a plugin runs no script, so the launcher calls this.
const { spawnSync } = require('node:child_process');
const { createHash } = require('node:crypto');
const fs = require('node:fs');
const os = require('node:os');
const path = require('node:path');
const { pathToFileURL } = require('node:url');
const { install, isUnfinished } = require('./install.cjs');
const { isInstalled } = require('./installed.cjs');

const ROOT = path.dirname(__dirname);
const DAY_MS = 86_400_000;
const LOCKFILE = path.join(ROOT, 'package-lock.json');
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
  for (const file of [...files, path.join(ROOT, 'package.json'), __filename, ...[LOCKFILE].filter(fs.existsSync)]) {
    const { size, mtimeMs } = fs.statSync(file);
    hash.update(`${file}\0${size}\0${mtimeMs}\0`);
  }
  return hash.digest('hex').slice(0, 16);
}

function outputFolders() {
  const cache = process.env.XDG_CACHE_HOME || path.join(os.homedir(), '.cache');
  return [path.join(ROOT, 'dist'), path.join(cache, 'skill-lab', 'dist')];
}

/** A sandbox that keeps us from installing keeps trials from the model too, so both have this one way out. */
function refuseInSandbox() {
  if (process.env.SANDBOX_RUNTIME !== '1') return;
  const quoted = (word) => (/^[\w@%+=:,./-]+$/.test(word) ? word : `'${word.replaceAll("'", `'\\''`)}'`);
  const command = `cd ${quoted(process.cwd())} && ${process.argv.slice(1).map(quoted).join(' ')}`;
  throw new Error(
    `Skill Lab cannot set itself up inside a Claude Code session's sandbox. Run this in a terminal:\n  ${command}`,
  );
}

async function installLibraries(message, isDone) {
  refuseInSandbox();
  const command = `npm ${fs.existsSync(LOCKFILE) ? 'ci' : 'install'} --omit=dev --ignore-scripts`;
  await install(ROOT, { command, message, isDone }).catch((error) => {
    if (!error.code) throw error;
    throw new Error(
      `Skill Lab cannot install its libraries in ${ROOT} (${error.code}). Have its owner run \`${command}\` there.`,
    );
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
  refuseInSandbox();
  throw new Error(`Skill Lab cannot write to ${outputFolders().join(' or ')}. Make one of them writable.`);
}

/** The script that every HTML report holds. */
function bundlePageScript() {
  return require('esbuild').buildSync({
    entryPoints: [path.join(ROOT, 'lib', 'report', 'html', 'browser', 'main.ts')],
    absWorkingDir: ROOT,
    write: false,
    bundle: true,
    format: 'iife',
    target: 'es2022',
    jsx: 'automatic',
    jsxImportSource: 'preact',
    minify: true,
    logLevel: 'silent',
  }).outputFiles[0].text;
}

function bundle(files, work) {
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
    define: { INSTALL_ROOT: JSON.stringify(ROOT), PAGE_SCRIPT: JSON.stringify(bundlePageScript()) },
    logLevel: 'silent',
  });
}

/** Whether a library is at fault. An error in our own source is not, and a new install would not cure it. */
function isLibraryFault({ errors }) {
  const own = Object.keys(JSON.parse(fs.readFileSync(path.join(ROOT, 'package.json'), 'utf8')).dependencies);
  const blames = ({ location, text }) =>
    location?.file.includes('node_modules') || own.some((name) => text.startsWith(`Could not resolve "${name}`));
  return !errors || errors.some(blames);
}

async function bundleOrRepair(files, work) {
  try {
    bundle(files, work);
  } catch (error) {
    if (!isLibraryFault(error)) throw error;
    // Node remembers what it has loaded and where it found it, so each new attempt needs a new process.
    const retry = (stderr) => spawnSync(process.execPath, [__filename, work], { stdio: ['ignore', 'ignore', stderr] });
    const bundles = () => retry('ignore').status === 0;
    await installLibraries("Some of Skill Lab's libraries are damaged, so it is installing them again.", bundles);
    if (retry('inherit').status !== 0) throw new Error(`Skill Lab could not be compiled in ${ROOT}. Install it again.`);
  }
}

async function build(files, id) {
  const hasLibraries = () => isInstalled(ROOT, ['dependencies']);
  if (!hasLibraries() || isUnfinished(ROOT))
    await installLibraries('Skill Lab is installing its libraries. This happens once for each version.', hasLibraries);
  const work = makeWorkFolder();
  await bundleOrRepair(files, work).catch((error) => {
    fs.rmSync(work, { recursive: true, force: true });
    throw error;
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
  const names = fs.readdirSync(parent).filter((name) => /^([0-9a-f]{16}|partial-\w+)$/.test(name));
  const builds = names.map((name) => {
    const folder = path.join(parent, name);
    return { folder, ageMs: Date.now() - (fs.statSync(folder, { throwIfNoEntry: false })?.mtimeMs ?? Date.now()) };
  });
  for (const { folder, ageMs } of builds.sort((a, b) => a.ageMs - b.ageMs).slice(3)) {
    if (ageMs > DAY_MS) fs.rmSync(folder, { recursive: true, force: true });
  }
}

async function compile() {
  const files = sourceFiles(path.join(ROOT, 'lib'));
  const id = fingerprint(files);
  const built = outputFolders().map((folder) => path.join(folder, id));
  return built.find((folder) => fs.existsSync(folder)) ?? build(files, id);
}

/** Imports the compiled form of `<name>.entry.ts`. */
async function load(name) {
  return import(pathToFileURL(path.join(await compile(), `${name}.mjs`)).href);
}

async function run(args) {
  await (await load('main')).main(args);
}

module.exports = { load, run, bundlePageScript };
if (require.main === module) {
  const [work] = process.argv.slice(2);
  if (work) bundle(sourceFiles(path.join(ROOT, 'lib')), work);
  else void compile().then(console.log);
}
