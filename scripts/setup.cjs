// Installs what development needs, when it is missing or a version has changed, so that npm scripts work on a fresh clone.
const { spawnSync } = require('node:child_process');
const path = require('node:path');
const { isInstalled } = require('./installed.cjs');

for (const folder of [path.dirname(__dirname), path.join(__dirname, 'tools')]) {
  if (isInstalled(folder, ['dependencies', 'devDependencies'])) continue;
  console.error(`Installing the packages of ${path.relative('', path.join(folder, 'package.json'))}`);
  const { status } = spawnSync('npm ci --include=dev --ignore-scripts', { cwd: folder, shell: true, stdio: [0, 2, 2] });
  if (status !== 0) process.exit(status ?? 1);
}
