import { lstatSync } from 'node:fs';
import { basename, join } from 'node:path';
import { refuse } from '../model/problem.ts';
import { writeNewFile } from '../system/files.ts';
import { isFile, realPath } from '../system/paths.ts';
import { excerpt } from '../system/text.ts';
import { Targets } from '../target/locate.ts';
import { MANIFEST } from '../target/plugin.ts';
import { agentTestText, agentText, type Draft, skillText } from '../target/scaffold.ts';
import { temporaryFolders } from '../workspace/scratch.ts';
import { checkDrafts } from './check-drafts.ts';
import { initSuite, pathsOf, type SuiteContent } from './init.ts';

const MAX_NAME = 64;
const MAX_DESCRIPTION = 1024;

export interface Creation extends Draft {
  /** The plugin to put it in, which is started if it is not there. */
  plugin?: string;
}

export interface AgentCreation extends Creation {
  tools?: string[];
  prompt?: string;
  expect?: string[];
}

export interface Created {
  /** The skill's or agent's file. */
  file: string;
  /** What to give to `evaluate`. */
  target: string;
  written: string[];
  /** Starter cases whose folders were already there. */
  kept: string[];
}

/** Where the new part goes, and the manifest to write if that is a new plugin. */
interface Home {
  root: string;
  files: Record<string, string>;
}

function checkName(name: string, what: string): void {
  if (/^[a-z0-9]+(-[a-z0-9]+)*$/.test(name) && name.length <= MAX_NAME) return;
  const fix = `Use up to ${MAX_NAME} lower-case letters, digits and single hyphens, as in tidy-csv.`;
  refuse('NAME_INVALID', null, `"${excerpt(name, 80)}" cannot be the name of ${what}.`, fix);
}

function checkedDraft({ name, description }: Draft, what: string): Draft {
  checkName(name, what);
  const text = description.replace(/\s+/g, ' ').trim();
  if (text === '' || text.length > MAX_DESCRIPTION) {
    const message = `The description has ${text.length} characters, and needs 1 to ${MAX_DESCRIPTION}.`;
    refuse('DESCRIPTION_LENGTH', null, message, 'Say in a sentence or two what it does and when to use it.');
  }
  return { name, description: text };
}

function homeOf({ plugin, description }: Creation, targets: Targets): Home {
  const here = realPath('.');
  if (plugin === undefined) {
    const around = targets.enclosing(here);
    if (around && around.kind !== 'skill') return { root: around.root, files: {} };
    const project = around && /^(.*[\\/]\.claude)[\\/]skills[\\/]/.exec(around.root)?.[1];
    if (project) return { root: project, files: {} };
    if (!isFile(join(here, '.claude-plugin', 'marketplace.json'))) return { root: join(here, '.claude'), files: {} };
    refuse(
      'PLUGIN_MISSING',
      null,
      'This is a marketplace.',
      'Name one of its plugins, or a new one, with --plugin DIR.',
    );
  }
  const root = realPath(plugin);
  const kind = targets.at(root)?.kind;
  if (kind === 'skill')
    refuse('PLUGIN_MISSING', { file: root }, 'This is a skill, not a plugin.', 'Give another folder.');
  if (kind || basename(root) === '.claude') return { root, files: {} };
  checkName(basename(root), 'a plugin');
  const manifest = { name: basename(root), version: '0.1.0', description };
  return { root, files: { [MANIFEST]: `${JSON.stringify(manifest, null, 2)}\n` } };
}

/** Writes all the files or, if any of `taken` exists, none. */
function writeNew(root: string, files: Record<string, string>, taken: (string | undefined)[]): string[] {
  const paths = Object.keys(files).map((path) => join(root, path));
  const file = [...taken, ...paths].find((path) => path && lstatSync(path, { throwIfNoEntry: false }));
  if (file)
    refuse('ALREADY_EXISTS', { file }, 'This is already there, so nothing was written.', 'Choose another name.');
  for (const [path, content] of Object.entries(files)) writeNewFile(join(root, path), content);
  return paths;
}

export async function createSkill(creation: Creation & SuiteContent): Promise<Created> {
  const draft = checkedDraft(creation, 'a skill');
  if (creation.drafts) {
    // On a stand-in, so that a refusal leaves nothing half made.
    using folders = temporaryFolders();
    const standIn = join(folders.newFolder(), draft.name);
    writeNew(standIn, { 'SKILL.md': skillText(draft) }, []);
    await checkDrafts(standIn, creation.drafts);
  }
  const targets = new Targets();
  const { root, files } = homeOf({ ...creation, ...draft }, targets);
  const target = join(root, 'skills', draft.name);
  const namesake = targets.at(root)?.skills.find(({ name, alias }) => [name, alias].includes(draft.name));
  const written = writeNew(root, { ...files, [`skills/${draft.name}/SKILL.md`]: skillText(draft) }, [
    target,
    namesake?.file,
  ]);
  const suite = pathsOf(initSuite(target, creation));
  return { file: join(target, 'SKILL.md'), target, written: [...written, ...suite.written], kept: suite.kept };
}

export function createAgent(creation: AgentCreation): Created {
  const draft = checkedDraft(creation, 'an agent');
  const { name, description } = draft;
  const targets = new Targets();
  const { root, files } = homeOf({ ...creation, ...draft }, targets);
  const prompt =
    creation.prompt?.trim() || `Make up a small, realistic example of this work, and do it: ${description}`;
  const given = creation.expect?.filter((each) => each.trim()) ?? [];
  const criteria = given.length > 0 ? given : ['Does the work itself, and does not only describe how it might be done'];
  const parts = {
    [`agents/${name}.md`]: agentText(draft, creation.tools ?? ['Read', 'Glob', 'Grep']),
    [`tests/agents/${name}/first-task/test.md`]: agentTestText(name, prompt, criteria),
  };
  const namesake = targets.at(root)?.agents.find((each) => each.name === name);
  const file = join(root, 'agents', `${name}.md`);
  return { file, target: file, written: writeNew(root, { ...files, ...parts }, [namesake?.file]), kept: [] };
}
