import type { Caller } from '../../model/caller.ts';
import type { Edit, Improvement } from '../../model/improvement.ts';
import type { RunOptions } from '../../model/options.ts';
import { NOT_APPLIED } from '../../model/search.ts';
import { readVariables, stillKnown } from '../../plan/variables.ts';
import type { RunFolder } from '../../store/store.ts';
import { hashOf, hashValue } from '../../system/hash.ts';
import { locateSkill } from '../../target/locate-skill.ts';
import { applyChanges, type FileChange } from '../change.ts';
import { type Document, documentsOf } from './documents.ts';
import { changesBetween, withEdits } from './edits.ts';
import { improveState, RESULT_FILE } from './stored.ts';

/** The skill with the edits that a search has put on offer. */
export function offered(documents: Document[], edits: Edit[] | null): { edited: Document[]; changes: FileChange[] } {
  const edited = edits ? withEdits(documents, edits) : documents;
  if ('reason' in edited) throw new Error(`Rejected edits were on offer. ${edited.message}`);
  return { edited, changes: changesBetween(documents, edited) };
}

/** Writes what a finished search found. It needs no host and no suite, so the cases may have changed since. */
export function applyStored(
  found: Improvement,
  run: RunFolder,
  options: RunOptions,
  { cwd, env }: Caller,
): Improvement {
  readVariables(stillKnown(options.env, env), env);
  const { settings, files, offer } = improveState.read(run);
  const { plugin, skill } = locateSkill(settings.file);
  const documents = documentsOf(plugin, skill, []).filter(({ path, text }) => files[path] === hashOf(text));
  const changed = Object.keys(files).find((path) => !documents.some((each) => each.path === path));
  const obstacle = changed
    ? `${NOT_APPLIED}, because ${changed} has changed since the search. Run \`skill-lab improve\` again without --resume.`
    : offer && hashValue(offer.edits) !== offer.hash
      ? `${NOT_APPLIED}, because the edit holds a secret. Give each variable of --env the value that it had in the search.`
      : applyChanges(offered(documents, offer?.edits ?? found.edits).changes, found.scripted, cwd);
  const notes = found.notes.filter((note) => !note.startsWith(NOT_APPLIED));
  if (obstacle) return { ...found, applied: false, notes: [obstacle, ...notes] };
  return run.write(RESULT_FILE, { ...found, applied: true, notes });
}
