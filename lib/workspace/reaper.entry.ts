// Started by the watchdog of a run that was killed, with the run's temporary folder.
import { removeTree } from '../system/files.ts';
import { endOrphans } from '../system/orphans.ts';
import { ownerOf } from './scratch.ts';

const root = process.argv[2] ?? '';
const owner = ownerOf(root);
if (owner) {
  endOrphans(owner.family);
  // One of them may have been starting another.
  setTimeout(() => {
    endOrphans(owner.family);
    removeTree(root);
  }, 200);
}
