import { chmodSync, mkdirSync, mkdtempSync, readFileSync, realpathSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { removeTree, walkFiles } from '../../lib/system/files.ts';

const made = [];
process.on('exit', () => made.forEach(removeTree));

/** Not in /tmp, of which a trial may have its own: a file that it should not have made would go unnoticed there. */
export function temporaryFolder(parent = tmpdir() === '/tmp' ? '/var/tmp' : tmpdir()) {
  const folder = realpathSync.native(mkdtempSync(join(parent, 'lab-test-')));
  made.push(folder);
  return folder;
}

/** Writes files below a folder. An object becomes JSON, and text that begins with `#!` is made executable. */
export function write(root, files) {
  for (const [path, value] of Object.entries(files)) {
    const file = join(root, path);
    const content = typeof value === 'string' || Buffer.isBuffer(value) ? value : JSON.stringify(value, null, 2);
    mkdirSync(dirname(file), { recursive: true });
    writeFileSync(file, content);
    if (typeof content === 'string' && content.startsWith('#!')) chmodSync(file, 0o755);
  }
  return root;
}

/** A temporary project, removed when the test file ends. Its path has a space in it, as users' paths do. */
export function project(files = {}) {
  const root = join(temporaryFolder(), 'my project');
  mkdirSync(root);
  return write(root, files);
}

export function read(...path) {
  return readFileSync(join(...path), 'utf8');
}

/** The content of every file below a folder, joined. */
export function allText(folder) {
  return walkFiles(folder)
    .map(({ path }) => readFileSync(path, 'latin1'))
    .join('\n');
}

export function under(folder, files) {
  return Object.fromEntries(Object.entries(files).map(([path, value]) => [`${folder}/${path}`, value]));
}

export function skillFile(
  name,
  { description = `Use when asked to ${name}.`, body = `Body of ${name}.`, extra = '' } = {},
) {
  return `---\nname: ${name}\ndescription: ${description}\n${extra}${extra && '\n'}---\n\n${body}\n`;
}

/** The plugin `demo`, with the skill `greet`. */
export function demoPlugin(files = {}, manifest = {}) {
  return {
    '.claude-plugin/plugin.json': { name: 'demo', version: '1.0.0', ...manifest },
    'skills/greet/SKILL.md': skillFile('greet', { body: 'Begin the greeting with "Ahoy".' }),
    ...files,
  };
}

export function rubric(prompt, criteria = ['PASS: Greets'], header = '') {
  return `${header}# Test: a test\n\nScenario: A scenario.\n\n## Prompt\n\n${prompt}\n\n## Criteria\n\n${criteria.map((each) => `- [ ] ${each}\n`).join('')}`;
}
