// Whether a folder's packages are installed. The launcher asks before it has any library, so this uses none.
const fs = require('node:fs');
const { createRequire } = require('node:module');
const path = require('node:path');

const readJson = (file) => JSON.parse(fs.readFileSync(file, 'utf8'));

/** True if each package in these `fields` of the folder's package.json resolves to the exact version named there. */
function isInstalled(folder, fields) {
  const file = path.join(folder, 'package.json');
  const manifest = readJson(file);
  // An install through npm puts them beside the folder, not inside it.
  const places = createRequire(file).resolve.paths('any-package');
  return fields
    .flatMap((field) => Object.entries(manifest[field] ?? {}))
    .every(([name, version]) => {
      const found = places.map((place) => path.join(place, name, 'package.json')).find((each) => fs.existsSync(each));
      return found !== undefined && readJson(found).version === version;
    });
}

module.exports = { isInstalled };
