import { randomBytes } from 'node:crypto';
import { cpSync, mkdirSync, writeFileSync } from 'node:fs';
import { basename, dirname, join, resolve } from 'node:path';
import type { Fixture, Setup, WorkspaceSpec } from '../model/case.ts';
import type { RunOptions } from '../model/options.ts';
import { refuse } from '../model/problem.ts';
import { cached } from '../system/cached.ts';
import { copyFile, copyTree, walkFiles } from '../system/files.ts';
import { git, gitRevision } from '../system/git.ts';
import { hashOf, hashOfFile } from '../system/hash.ts';
import { isDirectory, isFile, isWithin, realPath } from '../system/paths.ts';
import { type Env, runProcess } from '../system/process.ts';
import { excerpt } from '../system/text.ts';
import { type Scratch, temporaryRoot } from './scratch.ts';
import { asStaged } from './stage-setup.ts';

export interface Workspace {
  /** What `{workspace}` names. */
  root: string;
  cwd: string;
  /** The working directory's name among the stored files. */
  cwdName: string;
  /** Beside it, and never stored: the trial's home, temporary files and copies of the plugins. */
  folder: string;
  /** The variables that name its folders. */
  env: Record<string, string>;
  /** Whether the working directory is the user's own `--project-dir`. */
  inPlace: boolean;
}

/** Where workspaces are made, and whether they stay. */
export type Placement = Pick<RunOptions, 'workspaceRoot' | 'keepWorkspace' | 'projectDir'>;

export interface SetupContext {
  env: Env;
  /** For a script written in the test itself. */
  timeoutSeconds?: number;
  signal: AbortSignal;
}

/** With no commit, with an empty one, or with one that holds a README. */
type Template = 'empty' | 'begun' | 'seeded';

const AUTHOR = { name: 'Workspace', email: 'workspace@example.invalid' };
const FIRST_COMMIT = ['commit', '--quiet', '--allow-empty', '--no-gpg-sign', '--message', 'Initial commit'];
/** A hook that a set-up script installed is there for the trial's commits. */
const NO_PROGRAMS = ['-c', 'core.hooksPath=/dev/null', '-c', 'core.fsmonitor=false'];
const SETUP_TIMEOUT_MS = 120_000;
const templates = new WeakMap<Scratch, Map<string, Promise<string>>>();

export function newWorkspace(spec: WorkspaceSpec, options: Placement, scratch: Scratch): Workspace {
  const folder = scratch.newFolder();
  // A sandbox may need a parent that holds no other trial's workspace.
  const parent = options.workspaceRoot ?? (options.keepWorkspace ? temporaryRoot() : `${folder}.work`);
  const root = join(realPath(parent), `eval-${Math.floor(Date.now() / 1000)}-${randomBytes(4).toString('hex')}`);
  const env = Object.fromEntries(Object.entries(spec.folders).map(([name, folder]) => [name, join(root, folder)]));
  const cwd = options.projectDir ? realPath(options.projectDir) : join(root, spec.cwd);
  return { root, cwd, cwdName: spec.cwd, folder, env, inPlace: options.projectDir !== undefined };
}

/** Lays out the repository and the fixtures, and runs the set-up script. */
export async function fillWorkspace(
  workspace: Workspace,
  spec: WorkspaceSpec,
  scratch: Scratch,
  context: SetupContext,
): Promise<void> {
  const { root, cwd, inPlace } = workspace;
  for (const folder of [root, cwd, ...Object.values(workspace.env)]) mkdirSync(folder, { recursive: true });
  const repository = spec.git === 'none' || inPlace ? null : spec.git === 'above' ? root : cwd;
  // Where the first commit can only be an empty one, it comes with the template.
  const isBare = !spec.setup && (spec.git === 'above' || spec.fixtures.length === 0);
  const template = spec.git === 'seeded' ? 'seeded' : isBare ? 'begun' : 'empty';
  if (repository) cpSync(await repositoryTemplate(template, scratch), repository, { recursive: true });
  for (const file of spec.fixtures.flatMap(fixtureFiles)) {
    const to = resolve(cwd, file.to);
    if (!isWithin(cwd, to))
      refuse('FIXTURE_OUTSIDE', null, `The fixture ${file.to} lies outside the workspace.`, 'Give it a relative path.');
    if (inPlace && isFile(to) && hashOfFile(to) !== fixtureHash(file)) {
      refuse('FIXTURE_CLASH', null, `A fixture would overwrite ${to}.`, 'Move that file away, or drop --project-dir.');
    }
    mkdirSync(dirname(to), { recursive: true });
    if ('from' in file) copyFile(file.from, to);
    else writeFileSync(to, file.content);
  }
  if (repository && spec.git === 'committed' && !isBare) await commitAll(cwd);
  if (spec.setup) await runSetup(spec.setup, workspace, context);
  if (repository && template === 'empty') await ensureCommit(repository, spec.git !== 'above');
}

/**
 * A user's project has a commit. Ours comes last, and only where there is none, so that a set-up script can make its own.
 * What a script has staged stays staged, and a script that removed the repository has its way.
 */
async function ensureCommit(repository: string, withFiles: boolean): Promise<void> {
  const gitDir = join(repository, '.git');
  if (!isDirectory(gitDir) || (await gitRevision(repository))) return;
  // A repository within the fixtures that has no commit cannot be added.
  if (withFiles && !isFile(join(gitDir, 'index'))) {
    await git(repository, [...NO_PROGRAMS, 'add', '--all', '--ignore-errors']);
    await runGit(repository, ...FIRST_COMMIT);
  } else await runGit(repository, ...FIRST_COMMIT, '--only');
}

/** Gives a trial its own copies of the folders that it may read. */
export function copyReadable({ readable }: WorkspaceSpec, folder: string): string[] {
  return readable.map((from, index) => {
    const copy = join(folder, 'dirs', String(index), basename(from));
    copyTree(from, copy);
    return copy;
  });
}

/** One fixture for each file of a folder. */
export function fixtureFiles(fixture: Fixture): Fixture[] {
  if (!('from' in fixture) || !isDirectory(fixture.from)) return [fixture];
  const without = new Set(fixture.without);
  return walkFiles(fixture.from, { skip: (path) => without.has(path) }).map(({ path, relative }) => ({
    from: path,
    to: join(fixture.to, relative),
  }));
}

export function fixtureHash(file: Fixture): string {
  return 'from' in file ? hashOfFile(file.from) : hashOf(file.content);
}

/** Made once per run and then copied, which spares each trial three git processes. */
function repositoryTemplate(kind: Template, scratch: Scratch): Promise<string> {
  const made = cached(templates, scratch, () => new Map());
  return cached(made, kind, () => makeRepository(kind, scratch.newFolder()));
}

async function runGit(folder: string, ...args: string[]): Promise<void> {
  const date = '2020-01-01T00:00:00Z';
  const identity = ['-c', `user.name=${AUTHOR.name}`, '-c', `user.email=${AUTHOR.email}`];
  const dates = { GIT_AUTHOR_DATE: date, GIT_COMMITTER_DATE: date };
  const { code, stderr } = await git(folder, [...NO_PROGRAMS, ...identity, ...args], dates);
  if (code === 0) return;
  const message = `git could not make the workspace's repository: ${excerpt(stderr)}.`;
  refuse('GIT_FAILED', null, message, 'Install git 2.28 or later.');
}

async function commitAll(folder: string): Promise<void> {
  await runGit(folder, 'add', '--all');
  await runGit(folder, ...FIRST_COMMIT);
}

async function makeRepository(kind: Template, folder: string): Promise<string> {
  await runGit(folder, 'init', '--quiet', '--template=', '--initial-branch=main');
  // A trial has no home of its own to take an identity from, and may need to commit.
  writeFileSync(join(folder, '.git', 'config'), `[user]\n\tname = ${AUTHOR.name}\n\temail = ${AUTHOR.email}\n`, {
    flag: 'a',
  });
  if (kind === 'seeded') writeFileSync(join(folder, 'README.md'), '# Workspace\n');
  if (kind !== 'empty') await commitAll(folder);
  return folder;
}

async function runSetup(setup: Setup, workspace: Workspace, context: SetupContext): Promise<void> {
  const timeoutMs = 'file' in setup ? SETUP_TIMEOUT_MS : (context.timeoutSeconds ?? 30) * 1000;
  const options = { ...context, cwd: workspace.cwd, timeoutMs };
  const { code, cause, stderr } = await ('file' in setup
    ? asStaged(setup, (file) => runProcess('bash', [file], options))
    : runProcess('bash', ['-c', setup.script.replaceAll('{workspace}', () => workspace.root)], options));
  if (code === 0 && !cause) return;
  const how = cause === 'timeout' ? `had not finished after ${timeoutMs / 1000} s` : `exited with ${code}`;
  refuse(
    'SETUP_FAILED',
    null,
    `The set-up script ${how}${stderr.trim() ? `: ${excerpt(stderr.slice(-400), 300)}` : '.'}`,
    '',
  );
}
