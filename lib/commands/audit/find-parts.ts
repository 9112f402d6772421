import { dirname, join } from 'node:path';
import type { Plugin } from '../../model/plugin.ts';
import { refuse } from '../../model/problem.ts';
import { listIfReadable } from '../../system/files.ts';
import { displayPath, isFile, realPath, statOf } from '../../system/paths.ts';
import { closest } from '../../system/text.ts';
import type { Targets } from '../../target/locate.ts';
import type { Part } from '../../validate/audit/examine.ts';
import { survey } from '../../validate/survey.ts';

function partsOf(plugin: Plugin, targets: Targets): Part[] {
  const beside = dirname(plugin.root);
  // A loose skill competes with those in the folders beside it.
  const skills =
    plugin.kind === 'skill'
      ? listIfReadable(beside).flatMap(({ name }) =>
          isFile(join(beside, name, 'SKILL.md')) ? (targets.at(join(beside, name))?.skills ?? []) : [],
        )
      : plugin.skills;
  const part = (kind: Part['kind'], definition: Part['definition'], all: Part['siblings']): Part => ({
    kind,
    definition,
    plugin,
    siblings: all.filter(({ file }) => file !== definition.file),
  });
  return [
    ...plugin.skills.map((skill) => part('skill', skill, skills)),
    ...plugin.agents.map((agent) => part('agent', agent, plugin.agents)),
  ];
}

function partsUnder(path: string, targets: Targets): Part[] {
  const { plugins, holds } = survey([path], targets);
  const parts = plugins.flatMap((plugin) => partsOf(plugin, targets));
  return parts.filter(({ definition }) => holds(definition.file));
}

/** The skills and agents that a word stands for: `all` below the current folder, those at a path, or one by name. */
export function findParts(word: string, kind: Part['kind'] | undefined, targets: Targets): Part[] {
  const what = kind ?? 'skill or agent';
  const under = (path: string): Part[] =>
    partsUnder(realPath(path), targets).filter((part) => !kind || part.kind === kind);
  const path = word === 'all' ? '.' : word;
  const atPath = statOf(path) ? under(path) : [];
  if (atPath.length > 0) return atPath;
  if (path === '.' || /[\\/]/.test(path)) {
    const message = statOf(path) ? `There is no ${what} here.` : 'There is no such file or folder.';
    refuse('NOTHING_TO_AUDIT', { file: path }, message, `Give the name or path of one, or a folder above it.`);
  }
  const all = under('.');
  const named = all.filter(({ definition: { name }, plugin }) => [name, `${plugin.name}:${name}`].includes(word));
  if (named.length > 1) {
    const paths = named.map(({ definition }) => displayPath(definition.file)).join(', ');
    refuse('NAME_AMBIGUOUS', null, `Several have the name "${word}".`, `Give one of these paths: ${paths}`);
  }
  if (named.length === 1) return named;
  const names = all.map(({ definition }) => definition.name);
  const meant = closest(word, names);
  const fix = meant ? `Did you mean "${meant}"?` : 'Give its path, or `all`.';
  return refuse('NOTHING_TO_AUDIT', null, `There is no ${what} "${word}" below this folder.`, fix);
}
