import assert from 'node:assert/strict';
import { ROOT } from '../../scripts/harness.ts';
import { read } from './project.ts';

const PAGE = 'docs/trials.md';

/** The rows of the manual's table under the heading `## <host>`. */
export function listedDifferences(host) {
  const section = read(ROOT, PAGE)
    .split(/^## /m)
    .find((each) => each.startsWith(`${host}\n`));
  const rows = (section ?? '').split('\n').filter((line) => line.startsWith('|'));
  assert.ok(rows.length > 2, `${PAGE} has no table under "## ${host}".`);
  return rows.slice(2).map((row) => {
    const [what, inTrial, why] = row
      .split(/(?<!\\)\|/)
      .slice(1, -1)
      .map((cell) => cell.trim());
    assert.ok(what && inTrial && why, `This row of ${PAGE} needs a name, a difference and a reason:\n${row}`);
    return { what, inTrial, why };
  });
}

/** Each leaf of a value as `path: text`. Each line of a string is a leaf, so that one new sentence is one difference. */
function leaves(value, path) {
  if (typeof value === 'string') return value.split('\n').flatMap((line) => (line.trim() ? `${path}: ${line}` : []));
  if (value === null || typeof value !== 'object') return value === undefined ? [] : [`${path}: ${value}`];
  return Object.entries(value).flatMap(([key, each]) => leaves(each, path ? `${path}.${key}` : key));
}

/**
 * Everything that two observations do not share, as `- path: text` for plain use and `+ path: text` for a trial.
 * Arrays are compared by position, so give a list whose members may come and go as an object, by name.
 */
export function differences(plain, trial) {
  const without = (own, others) => {
    const left = [...others];
    return own.filter((leaf) => !left.includes(leaf) || !left.splice(left.indexOf(leaf), 1));
  };
  const [before, after] = [leaves(plain, ''), leaves(trial, '')];
  return [...without(before, after).map((leaf) => `- ${leaf}`), ...without(after, before).map((leaf) => `+ ${leaf}`)];
}

/**
 * Holds what a parity test found against the manual. `signs` has, for each row's name, the patterns of the
 * differences that it explains, or null where the test cannot observe it. Only the page's rows excuse anything.
 */
export function assertListed(host, found, signs) {
  const rows = listedDifferences(host).map(({ what }) => what);
  const patterns = rows.flatMap((what) => [signs[what] ?? []].flat().map((pattern) => ({ what, pattern })));
  assert.deepEqual(
    {
      'differences that the table lacks': found.filter((line) => !patterns.some(({ pattern }) => pattern.test(line))),
      'rows that were not seen': patterns
        .filter(({ pattern }) => !found.some((line) => pattern.test(line)))
        .map(({ what, pattern }) => `${what}: ${pattern}`),
      'rows that only the page or only the test has': [
        ...rows.filter((what) => !(what in signs)),
        ...Object.keys(signs).filter((what) => !rows.includes(what)),
      ],
    },
    {
      'differences that the table lacks': [],
      'rows that were not seen': [],
      'rows that only the page or only the test has': [],
    },
  );
}
