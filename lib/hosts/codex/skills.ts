import { readFileSync, rmSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { type PlannedArm, type PlannedCase, pluginsOf } from '../../model/experiment.ts';
import { findSkill, leadingCommand, type Plugin, type Skill } from '../../model/plugin.ts';
import { toolCalls } from '../../model/transcript.ts';
import type { SkillUse } from '../../model/trial.ts';
import { isFile, isWithin, relativePath } from '../../system/paths.ts';
import { closest, excerpt } from '../../system/text.ts';
import type { Installed } from '../../workspace/stage.ts';
import type { UserMessage } from './dialogue.ts';
import type { SkillFile, SkillList } from './events.ts';
import type { Observer } from './observer.ts';

const OPENING_LINES = 2;

/** The start of the frontmatter and of the body. A search that lists the skills' descriptions shows only the first. */
export function openingOf(text: string): string[] {
  const [, frontmatter = '', body = text] = /^---(.*?)\n---(.*)$/s.exec(text) ?? [];
  return [frontmatter, body].flatMap((part) =>
    (part.match(/[\p{L}\p{N}][^\r\n]{0,80}/gu) ?? []).slice(0, OPENING_LINES).map((line) => line.trim()),
  );
}

export function fullName(plugin: Plugin, skill: Skill): string {
  return `${plugin.name}:${skill.name}`;
}

/** The skills in a trial's copies of its plugins. Codex has no commands, so a skill is one with a folder. */
export function placeSkills(copies: Installed[]): SkillFile[] {
  return copies.flatMap(({ plugin, pluginDir, root }) => {
    // Codex puts a manifest's name before a skill's, and a loose skill has only the one that wraps it for Claude Code.
    if (plugin.kind !== 'plugin') rmSync(join(pluginDir, '.claude-plugin'), { recursive: true, force: true });
    return plugin.skills.flatMap((skill) => {
      const path = join(root, relativePath(plugin.root, skill.file));
      if (!skill.dir || !isFile(path)) return [];
      return [{ name: fullName(plugin, skill), path, opening: openingOf(readFileSync(path, 'utf8')) }];
    });
  });
}

/** Of an installed plugin Codex searches all of `skills`, and so finds those in groups, which Claude Code does not. */
export function rootsOf(skills: SkillFile[]): string[] {
  const folders = skills.map(({ path }) => dirname(path));
  return [...new Set(folders.map((dir) => (basename(dirname(dir)) === 'skills' ? dirname(dir) : dir)))];
}

function invokedBy(text: string, arm: PlannedArm): string | undefined {
  const command = leadingCommand(text)?.name ?? '';
  return pluginsOf(arm).flatMap((plugin) => {
    const skill = findSkill(plugin, command);
    return skill ? fullName(plugin, skill) : [];
  })[0];
}

/** Codex sends `/name` on as plain text, and has `$name` in its place. */
export function userMessage(text: string, arm: PlannedArm, placed: SkillFile[]): UserMessage {
  const path = placed.find(({ name }) => name === invokedBy(text, arm))?.path;
  return {
    text,
    input({ skills }) {
      const skill = skills.find((each) => each.path === path);
      if (!skill) return [{ type: 'text', text }];
      return [
        { type: 'text', text: `$${skill.name}${leadingCommand(text)?.rest}` },
        { type: 'skill', ...skill },
      ];
    },
  };
}

/** The target's skills without which a case measures nothing. */
export function neededSkills(
  { case: { subject }, selection }: Pick<PlannedCase, 'case' | 'selection'>,
  plugin: Plugin,
): Skill[] {
  const names = [...(subject.kind === 'skill' ? [subject.name] : []), ...selection.flatMap(({ skills }) => skills)];
  return names.flatMap((name) => findSkill(plugin, name) ?? []);
}

/** What is wrong with an arm, going by what Codex says it loaded. The preflight and every trial are checked alike. */
export function armFault(
  list: SkillList,
  placed: SkillFile[],
  planned: PlannedCase,
  arm: PlannedArm,
  ownFolders: string[],
): string | null {
  const { target } = planned.case;
  const { plugin } = arm;
  const isOfTarget = (name: string): boolean => !!target && !!findSkill(target, name);
  const stray = list.skills.find(
    ({ name, path }) => isOfTarget(name) && !ownFolders.some((folder) => isWithin(folder, path)),
  );
  if (stray) return `Codex also loads ${stray.name} from ${stray.path}, in every arm. Remove it from there.`;
  const command = leadingCommand(arm.prompt)?.name;
  const invoked = invokedBy(arm.prompt, arm);
  if (command && !invoked) {
    const meant = closest(
      command,
      placed.map(({ name }) => name.replace(/^.*:/, '')),
    );
    return `The prompt begins with /${command}, and there is no such skill. ${meant ? `Did you mean /${meant}?` : 'Correct the name, or ask in plain words.'}`;
  }
  if (!plugin) return null;
  const isLoaded = (name: string): boolean =>
    list.skills.some(({ path }) => placed.some((each) => each.name === name && each.path === path));
  const all = plugin.skills.filter(({ dir }) => dir).map((skill) => fullName(plugin, skill));
  const needed = neededSkills(planned, plugin)
    .filter(({ dir }) => dir)
    .map((skill) => fullName(plugin, skill));
  const { lacks } = plugin;
  if (lacks && list.skills.some(({ name }) => [lacks.name, lacks.alias].includes(name.replace(`${plugin.name}:`, ''))))
    return `Codex still loads ${lacks.name}, so there is nothing to compare.`;
  const dropped = [...needed, ...(invoked ? [invoked] : []), ...(!lacks && all.some(isLoaded) ? [] : all)].find(
    (name) => !isLoaded(name),
  );
  if (!dropped) return null;
  const why = list.errors.find(({ path }) => path === placed.find(({ name }) => name === dropped)?.path)?.message;
  return `Codex did not load ${dropped.replace(/^.*:/, '')}${why ? `: ${excerpt(why, 300)}.` : '.'} Check it with \`skill-lab validate --host codex\`.`;
}

/** The skills that a trial invoked or read, in order. */
export function skillsUsed(observer: Observer, plugin: Plugin | null): SkillUse[] {
  const named = (name: string): Pick<SkillUse, 'name' | 'own'> => {
    const skill = plugin && name.startsWith(`${plugin.name}:`) ? findSkill(plugin, name) : undefined;
    return { name: skill?.name ?? name, own: skill !== undefined };
  };
  const typed = observer.invoked.flatMap(({ path, position }): SkillUse[] => {
    const skill = observer.setting.skills.find((each) => each.path === path);
    return skill ? [{ ...named(skill.name), via: 'slash', loaded: true, position }] : [];
  });
  const read = toolCalls(observer.transcript).flatMap(({ role, input, outcome }, position): SkillUse[] =>
    role === 'skill' ? [{ ...named(String(input.skill)), via: 'tool', loaded: outcome === 'ok', position }] : [],
  );
  return [...typed, ...read].sort((a, b) => a.position - b.position);
}
