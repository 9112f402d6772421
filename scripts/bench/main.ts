// Usage: npm run bench [-- name [options]]   Each benchmark is a `<name>.bench.ts` file here. The default is `peer`.
import { mkdtempSync } from 'node:fs';
import { cpus, loadavg, tmpdir } from 'node:os';
import { join } from 'node:path';
import { listFolder, removeTree } from '../../lib/system/files.ts';
import { realPath } from '../../lib/system/paths.ts';
import { ROOT } from '../harness.ts';

/** A benchmark prints its own table. `folder` is its own, and is removed afterwards. */
export type Benchmark = (folder: string, args: string[]) => Promise<void>;

const [name = 'peer', ...args] = process.argv.slice(2);
const names = listFolder(join(ROOT, 'scripts', 'bench')).flatMap(
  (entry) => /^(.+)\.bench\.ts$/.exec(entry.name)?.[1] ?? [],
);
if (!names.includes(name)) {
  console.error(`There is no benchmark "${name}". Choose from: ${names.join(', ')}.`);
  process.exit(3);
}

console.log(
  `${name}: Node ${process.versions.node}, ${process.platform}, ${cpus().length} cores, load ${loadavg()[0]?.toFixed(1)}. The model is scripted.\n`,
);
const folder = realPath(mkdtempSync(join(tmpdir(), 'lab-bench-')));
try {
  const { benchmark }: { benchmark: Benchmark } = await import(`./${name}.bench.ts`);
  await benchmark(folder, args);
} finally {
  removeTree(folder);
}
