import { readCredentials } from '../hosts/claude/credentials.ts';
import type { Claude } from '../hosts/claude/environment.ts';
import { findClaude } from '../hosts/claude/locate.ts';
import { confirmLogin } from '../hosts/claude/login.ts';
import { preflight } from '../hosts/claude/preflight.ts';
import { inOuterSandbox, sandboxProblem } from '../hosts/claude/sandbox.ts';
import { refuse, UserError } from '../model/problem.ts';
import { Scratch } from '../workspace/scratch.ts';
import { git } from '../system/git.ts';

export interface Check {
  name: string;
  ok: boolean;
  found: string;
  fix: string | null;
}

/** The release that Skill Lab's tests run against. */
export const TESTED_CLAUDE = '2.1.358';

async function check(name: string, look: () => Promise<string> | string): Promise<Check> {
  try {
    return { name, ok: true, found: await look(), fix: null };
  } catch (error) {
    if (!(error instanceof UserError)) throw error;
    return { name, ok: false, found: error.problems[0]?.message ?? '', fix: error.problems[0]?.fix ?? null };
  }
}

/** Checks what a run needs. It makes no request to a model. */
export async function doctor(claudeFlag: string | undefined): Promise<Check[]> {
  const scratch = new Scratch();
  const claude = (): Claude => ({
    command: findClaude(claudeFlag, process.env),
    credentials: readCredentials(process.env),
  });
  try {
    const program = await check('Claude Code', async () => {
      const { claude_code_version: version } = await preflight(claude(), {
        folder: scratch.newFolder(),
        model: 'sonnet',
      });
      const older = version.localeCompare(TESTED_CLAUDE, 'en', { numeric: true }) < 0;
      return `${version} at ${claude().command}${older ? `; Skill Lab is tested with ${TESTED_CLAUDE}, which \`claude update\` brings` : ''}`;
    });
    const login = async (): Promise<string> =>
      `paid by ${(await confirmLogin(claude(), scratch.newFolder())).credentials.payer}`;
    return [
      await check('Node.js', () => process.versions.node),
      program,
      ...(program.ok ? [await check('Login', login)] : []),
      await check('git', gitVersion),
      await check('Sandbox', sandbox),
      ...(process.env.CLAUDECODE || inOuterSandbox() ? [await check('This session', session)] : []),
    ];
  } finally {
    scratch.remove();
  }
}

async function gitVersion(): Promise<string> {
  const { code, stdout } = await git('.', ['--version']);
  const version = /\d+\.\d+(\.\d+)?/.exec(stdout)?.[0] ?? '';
  if (code === 0 && version.localeCompare('2.28', 'en', { numeric: true }) >= 0) return version;
  return refuse(
    'GIT_MISSING',
    null,
    version ? `git ${version} is too old.` : 'git is not on PATH.',
    'Install git 2.28 or later.',
  );
}

async function sandbox(): Promise<string> {
  const found = await sandboxProblem();
  if (found) throw new UserError(found);
  return 'starts';
}

function session(): string {
  if (!inOuterSandbox()) return 'inside Claude Code, with no sandbox around this command';
  const fix = "Run skill-lab in a terminal, or add it to `sandbox.excludedCommands` in this session's settings.";
  return refuse(
    'OUTER_SANDBOX',
    null,
    "This command runs inside a Claude Code session's sandbox, which cuts trials off from the model.",
    fix,
  );
}
