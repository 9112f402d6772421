// Installs what development needs, when it is missing or a version has changed, so that npm scripts work on a fresh clone.
const path = require('node:path');
const { install, isUnfinished } = require('./install.cjs');
const { isInstalled } = require('./installed.cjs');

async function setUp() {
  // An argument names a further folder of tools, which only one check needs.
  const tools = ['tools', ...process.argv.slice(2)].map((name) => path.join(__dirname, name));
  for (const folder of [path.dirname(__dirname), ...tools]) {
    const isDone = () => isInstalled(folder, ['dependencies', 'devDependencies']);
    if (isDone() && !isUnfinished(folder)) continue;
    const message = `Installing the packages of ${path.relative('', path.join(folder, 'package.json'))}`;
    await install(folder, { command: 'npm ci --include=dev --ignore-scripts', message, isDone });
  }
}

setUp().catch((error) => {
  console.error(error.message);
  process.exit(1);
});
