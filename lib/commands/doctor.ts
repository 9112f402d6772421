import type { Host } from '../hosts/host.ts';
import { refuse, UserError } from '../model/problem.ts';
import { git } from '../system/git.ts';
import { Scratch } from '../workspace/scratch.ts';

export interface Check {
  name: string;
  ok: boolean;
  found: string;
  fix: string | null;
}

/** Checks what a run needs. It makes no request to a model. */
export async function doctor(host: Host): Promise<Check[]> {
  using scratch = new Scratch();
  const looks = {
    'Node.js': async () => process.versions.node,
    ...host.checks(scratch.newFolder, { git: gitVersion }),
  };
  const checks: Check[] = [];
  for (const [name, look] of Object.entries(looks)) {
    try {
      const found = await look();
      if (found !== null) checks.push({ name, ok: true, found, fix: null });
    } catch (error) {
      if (!(error instanceof UserError)) throw error;
      checks.push({ name, ok: false, found: error.problems[0]?.message ?? '', fix: error.problems[0]?.fix ?? null });
    }
  }
  return checks;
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
