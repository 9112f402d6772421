import { dirname, join } from 'node:path';
import { DEFAULT_STORE, Store } from '../store/store.ts';
import { displayPath, isDirectory, shellQuote } from '../system/paths.ts';
import { withinProject } from '../target/locate.ts';
import { tell } from './output.ts';

/** The store that `--store` names, or the current folder's. From a subfolder, it points out the project's own. */
export function openStore(flag: string | undefined): Store {
  const store = new Store(flag);
  if (flag !== undefined || isDirectory(store.root)) return store;
  const above = withinProject(dirname(store.root))
    .map((folder) => join(folder, DEFAULT_STORE))
    .find((each) => isDirectory(join(each, 'runs')));
  if (above)
    tell(`note: A folder above has stored runs. To use its trials, pass --store ${shellQuote(displayPath(above))}`);
  return store;
}
