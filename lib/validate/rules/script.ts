import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { isExecutable, isReadable, readStart } from '../../system/files.ts';
import { isFile, relativePath } from '../../system/paths.ts';
import type { Launch } from './command-line.ts';
import type { Code } from './table.ts';

/** Where a command's scripts can be looked for. */
export interface Folders {
  /** What CLAUDE_PLUGIN_ROOT may stand for; empty where it is not set. */
  plugin: string[];
  /** What CLAUDE_PROJECT_DIR stands for; null where the project is some user's. */
  project: string | null;
  /** Variables that the same file sets for its commands. */
  variables?: string[];
  /** The folder of the skill that holds the command. */
  skill?: string | null;
}

export interface ScriptFault {
  code: Code;
  cause: string;
  fix: string;
  /** It may work on another machine, or after a step that we cannot see. */
  isUnsure?: boolean;
}

const BELOW_VARIABLE = /^(\\?)\$(?:\{(\w+)\}|(\w+))\/(.*)$/s;
/** Names that authors take for the plugin's or skill's folder. Claude Code sets none of them for a command. */
const LOOKS_LIKE_ROOT = /^(CLAUDE_(CODE_)?)?(PLUGINS?|SKILLS?)_(ROOT|DIR|PATH|HOME)$/;
export const INSTALLED_LATER = /(^|\/)(node_modules|\.?venv)\//;
/** A path in one person's home folder, or with Windows separators. */
const ONE_MACHINE = /^(\/(Users|home)\/(?!Shared\/|linuxbrew\/)|[A-Z]:[\\/]|\$\{?CLAUDE_PLUGIN_ROOT\}?\\)/;
const SHELL = /^(ba|z|da)?sh$/;
const NOT_FOR_SHELL = /\.(py|[cm]?[jt]s|rb|pl)$/;

/** Why a script cannot start. `command` is all that the shell is given, and may set variables of its own. */
export function scriptFault(launch: Launch, folders: Folders, command: string): ScriptFault | null {
  const [, escaped, braced, bare, path = launch.script] = BELOW_VARIABLE.exec(launch.script) ?? [];
  const variable = braced ?? bare;
  if (folders.plugin.length > 0 && ONE_MACHINE.test(launch.script)) {
    const fix = `Begin the path with \${CLAUDE_PLUGIN_ROOT}, and write it with forward slashes.`;
    const cause = `The path ${launch.script} exists only on some machines.`;
    return { code: 'HOOK_SCRIPT_NOT_PORTABLE', cause, fix, isUnsure: true };
  }
  const isSet = variable && (command.includes(`${variable}=`) || folders.variables?.includes(variable));
  if (!path || isSet || /^[/~]|[$*?`{]/.test(path)) return null;
  if (!variable) return relativeFault(launch, folders);
  if (escaped) {
    const cause = `The shell does not expand ${variable} in single quotes.`;
    return { code: 'HOOK_VARIABLE_UNSET', cause, fix: 'Put the path in double quotes.' };
  }
  if (variable === 'CLAUDE_PLUGIN_ROOT' && folders.plugin.length > 0) return fileFault(launch, folders.plugin, path);
  if (variable === 'CLAUDE_PROJECT_DIR') return projectFault(launch, folders, path);
  if (!LOOKS_LIKE_ROOT.test(variable)) return null;
  const cause = `Claude Code does not set ${variable} here.`;
  return { code: 'HOOK_VARIABLE_UNSET', cause, fix: rightPath(path, folders) };
}

function rightPath(path: string, { plugin: [root], skill }: Folders): string {
  const clean = path.replace(/^\.\//, '');
  if (!root) return `Write "$CLAUDE_PROJECT_DIR/${clean}".`;
  const inSkill = skill && skill !== root && isFile(join(skill, path));
  return `Write "\${CLAUDE_PLUGIN_ROOT}/${inSkill ? `${relativePath(root, skill)}/` : ''}${clean}".`;
}

function relativeFault(launch: Launch, folders: Folders): ScriptFault | null {
  const { script, interpreter } = launch;
  if (!interpreter && !script.includes('/')) return null;
  if (folders.project && isFile(join(folders.project, script))) return fileFault(launch, [folders.project], script);
  if (![folders.skill, ...folders.plugin].some((folder) => folder && isFile(join(folder, script))))
    return script.includes('.claude/') ? projectFault(launch, folders, script) : null;
  const cause = `${script} is looked up in the user's working directory, not in the ${folders.skill ? 'skill' : 'plugin'}.`;
  return { code: 'HOOK_SCRIPT_RELATIVE', cause, fix: rightPath(script, folders) };
}

function projectFault(launch: Launch, folders: Folders, path: string): ScriptFault | null {
  if (folders.project) {
    const found = fileFault(launch, [folders.project], path);
    // A project's build may make any file outside .claude/.
    const mayBeBuilt = found?.code === 'HOOK_SCRIPT_MISSING' && !path.includes('.claude/');
    return found && mayBeBuilt ? { ...found, isUnsure: true } : found;
  }
  if (!folders.plugin.some((root) => isFile(join(root, path)))) return null;
  const cause = `${path} is looked up in the user's project, not in the plugin.`;
  return { code: 'HOOK_SCRIPT_RELATIVE', cause, fix: rightPath(path, folders), isUnsure: true };
}

function fileFault({ interpreter }: Launch, roots: string[], path: string): ScriptFault | null {
  const files = roots.map((root) => join(root, path));
  const file = files.find(existsSync);
  if (!file) {
    // Node adds an extension by itself.
    if (interpreter && files.some((each) => existsSync(`${each}.js`))) return null;
    const [cause, fix] = [`There is no file ${path}.`, 'Add it, or correct the path.'];
    return { code: 'HOOK_SCRIPT_MISSING', cause, fix, isUnsure: INSTALLED_LATER.test(path) };
  }
  if (!interpreter && process.platform !== 'win32' && !isExecutable(file)) {
    const fix = `Run \`chmod +x ${path}\`, and commit that.`;
    return { code: 'HOOK_SCRIPT_NOT_EXECUTABLE', cause: `${path} is not executable.`, fix };
  }
  const start = isFile(file) && isReadable(file) ? readStart(file, 512).toString('latin1') : '';
  if (!interpreter && !start.startsWith('#!') && NOT_FOR_SHELL.test(path)) {
    const cause = `${path} does not begin with a #! line, so it is read as a shell script.`;
    return { code: 'HOOK_SCRIPT_NO_INTERPRETER', cause, fix: 'Add that line, or put the interpreter before the path.' };
  }
  const needsLf = interpreter ? SHELL.test(interpreter) : start.startsWith('#!');
  if (!needsLf || !/^.*\r\n/.test(start)) return null;
  const fix = 'Save it with LF, and set `eol=lf` for it in .gitattributes.';
  return { code: 'HOOK_SCRIPT_CRLF', cause: `${path} has CRLF line ends.`, fix };
}
