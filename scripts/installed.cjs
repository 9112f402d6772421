// Whether a folder's packages are installed. The launcher asks before it has any library, so this uses none.
const fs = require('node:fs');
const { createRequire } = require('node:module');
const path = require('node:path');

/** An install that was cut short may have left any file missing or half written. */
function readJson(file) {
  try {
    return JSON.parse(fs.readFileSync(file, 'utf8'));
  } catch {
    return {};
  }
}

/** A tarball has no lockfile. Optional packages are each for one platform. */
function matchesLockfile(folder, withDev) {
  const wanted = readJson(path.join(folder, 'package-lock.json')).packages ?? {};
  const versionAt = (at) => readJson(path.join(folder, at, 'package.json')).version;
  const isNeeded = ({ dev, optional, devOptional }) => !optional && !devOptional && (withDev || !dev);
  return Object.entries(wanted).every(([at, each]) => !at || !isNeeded(each) || versionAt(at) === each.version);
}

/** True if each package in these `fields` of the folder's package.json, and each that they need, has its exact version. */
function isInstalled(folder, fields) {
  const file = path.join(folder, 'package.json');
  const manifest = JSON.parse(fs.readFileSync(file, 'utf8'));
  // An install through npm puts them beside the folder, not inside it.
  const places = createRequire(file).resolve.paths('any-package');
  const hasOwn = fields
    .flatMap((field) => Object.entries(manifest[field] ?? {}))
    .every(([name, version]) => {
      const found = places.map((place) => path.join(place, name, 'package.json')).find((each) => fs.existsSync(each));
      return found !== undefined && readJson(found).version === version;
    });
  return hasOwn && matchesLockfile(folder, fields.includes('devDependencies'));
}

module.exports = { isInstalled };
