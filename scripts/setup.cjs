// Installs what development needs, when it is missing or a lockfile has changed, so that npm scripts work on a fresh clone.
const { spawnSync } = require('node:child_process');
const fs = require('node:fs');
const path = require('node:path');

function isInstalled(folder) {
  const manifest = require(path.join(folder, 'package.json'));
  return Object.entries({ ...manifest.dependencies, ...manifest.devDependencies }).every(([name, version]) => {
    const file = path.join(folder, 'node_modules', name, 'package.json');
    return fs.existsSync(file) && JSON.parse(fs.readFileSync(file, 'utf8')).version === version;
  });
}

for (const folder of [path.dirname(__dirname), path.join(__dirname, 'tools')]) {
  if (isInstalled(folder)) continue;
  console.error(`Installing the packages of ${path.relative('', path.join(folder, 'package.json'))}`);
  const { status } = spawnSync('npm ci --include=dev --ignore-scripts', { cwd: folder, shell: true, stdio: [0, 2, 2] });
  if (status !== 0) process.exit(status ?? 1);
}
