// Installs a folder's packages, one process at a time, since two `npm ci` in one folder destroy each other's work.
const { spawn } = require('node:child_process');
const fs = require('node:fs');
const { hostname } = require('node:os');
const path = require('node:path');
const { setTimeout: sleep } = require('node:timers/promises');

const HEARTBEAT_MS = 1000;
/** After this long in silence, a holder is taken for dead: its number may have gone to another process. */
const SILENCE_MS = 20_000;

const lockOf = (folder) => path.join(folder, 'dist', 'installing');

/** An install is at work, or one was cut short. */
function isUnfinished(folder) {
  return fs.existsSync(lockOf(folder));
}

function isAlive(pid) {
  try {
    return pid !== process.pid && process.kill(pid, 0);
  } catch (error) {
    return error.code === 'EPERM';
  }
}

function isHeld(lock) {
  try {
    if (Date.now() - fs.statSync(lock).mtimeMs > SILENCE_MS) return false;
    const { host, pids } = JSON.parse(fs.readFileSync(lock, 'utf8'));
    return host !== hostname() || pids.some(isAlive);
  } catch (error) {
    // It is empty for a moment as it is written. One that has just gone is looked for again.
    return error instanceof SyntaxError || error.code === 'ENOENT';
  }
}

const holder = (...pids) => JSON.stringify({ host: hostname(), pids });

/** Gives whether the last holder died at its work. */
async function takeLock(lock) {
  fs.mkdirSync(path.dirname(lock), { recursive: true });
  let [wasAbandoned, hasSaid] = [false, false];
  for (;;) {
    try {
      fs.writeFileSync(lock, holder(process.pid), { flag: 'wx' });
      return wasAbandoned;
    } catch (error) {
      if (!fs.existsSync(lock) && error.code !== 'EEXIST') throw error;
    }
    if (isHeld(lock)) {
      if (!hasSaid) console.error('Skill Lab is waiting for another process that is installing its libraries.');
      hasSaid = true;
      await sleep(200);
    } else {
      fs.rmSync(lock, { recursive: true, force: true });
      wasAbandoned = true;
    }
  }
}

/** Runs `command` in `folder`, unless `isDone` says that another process has finished the work meanwhile. */
async function install(folder, { command, message, isDone }) {
  const lock = lockOf(folder);
  const wasAbandoned = await takeLock(lock);
  const touch = () => fs.existsSync(lock) && fs.utimesSync(lock, new Date(), new Date());
  const heartbeat = setInterval(touch, HEARTBEAT_MS);
  try {
    if (!wasAbandoned && isDone()) return;
    console.error(wasAbandoned ? `The last install was cut short. ${message}` : message);
    const npm = spawn(command, { cwd: folder, shell: true, stdio: ['ignore', 2, 2] });
    fs.writeFileSync(lock, holder(process.pid, npm.pid));
    const status = await new Promise((resolve) => npm.on('error', resolve).on('close', resolve));
    if (status !== 0) throw new Error(`Skill Lab could not install its libraries. Run \`${command}\` in ${folder}.`);
  } finally {
    clearInterval(heartbeat);
    fs.rmSync(lock, { force: true });
  }
}

module.exports = { install, isUnfinished };
