import { basename, dirname } from 'node:path';
import type { Agent } from '../../model/plugin.ts';
import { textField } from '../../target/header.ts';
import { definitionOf, hasManifest } from '../../target/plugin.ts';
import { missingDescription, yamlCuts } from './description.ts';
import { blemishes, unseenFrontmatter } from './frontmatter.ts';
import { checkFrontmatterHooks } from './hooks.ts';
import type { Install } from './install.ts';
import { checkSettings } from './keys.ts';
import { checkLinks } from './links.ts';
import { checkPreload } from './references.ts';
import { type DefinitionFile, faultsAt, withoutCode } from './source.ts';
import { fault, inRuleOrder, type RuleViolation } from './table.ts';

const IGNORED_IN_PLUGINS = ['permissionMode', 'mcpServers', 'hooks'];

export function checkAgent(owner: DefinitionFile['owner'], agent: Agent, install?: Install): RuleViolation[] {
  const { file } = agent;
  const source: DefinitionFile = { ...definitionOf(agent), file, role: 'agent', owner };
  const inProject = owner.kind === 'project';
  if (isDocument(source)) {
    const message = 'This has no frontmatter, yet Claude Code offers it to the model as an agent with every tool.';
    return hasManifest(owner.root) ? [fault('AGENT_STRAY', { file }, message, 'Move it out of agents/.')] : [];
  }
  const unseen = unseenFrontmatter(source);
  if (unseen) return [unseen];
  const faults = [
    ...blemishes(source),
    ...yamlCuts(source, 'description'),
    ...checkSettings(source),
    ...checkFrontmatterHooks(source),
    ...agent.preloadedSkills.flatMap((name) => checkPreload(source, name)),
    ...checkLinks(source, install),
  ];
  const loss = inProject ? 'The agent is skipped.' : 'The model sees only a placeholder.';
  if (!agent.description) faults.push(missingDescription(source, loss, 'broken'));
  if (inProject && !textField(source.fields.name)) {
    const fix = `Add \`name: ${basename(file, '.md')}\`.`;
    faults.push(fault('NAME_MISSING', { file }, 'There is no name, so the agent is skipped.', fix, 'broken'));
  }
  for (const key of owner.kind === 'plugin' ? IGNORED_IN_PLUGINS : []) {
    if (!source.fields[key] || source.fields[key] === 'default') continue;
    const fix = 'Remove it, or keep the agent in .claude/agents/, where it applies.';
    faults.push(faultsAt(source)('KEY_IGNORED', key, `Claude Code ignores \`${key}\` in a plugin's agent.`, fix));
  }
  return inRuleOrder(faults);
}

/** A README, a GUIDE, or a reference in a subfolder: never meant as an agent, though it may show one's header. */
function isDocument({ file, text }: DefinitionFile): boolean {
  const isNamedSo = /^(readme|claude|agents)\b|^_/i.test(basename(file)) || /^[A-Z_-]+\.md$/.test(basename(file));
  const isAside = isNamedSo || basename(dirname(file)) !== 'agents';
  return isAside && file.includes('agents') && !/^\s*---/.test(text) && !/^description:/m.test(withoutCode(text));
}
