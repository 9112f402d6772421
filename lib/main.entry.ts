import { EXIT } from './cli/exit-code.ts';
import { print, tell, watchOutput } from './cli/output.ts';
import { ownVersion } from './system/install.ts';

interface Entry {
  /** Null keeps it out of the usage. */
  summary: string | null;
  /** Loaded on demand, so that each command starts only its own code. */
  load(): Promise<{ run(args: string[]): Promise<number> }>;
}

const COMMANDS: Record<string, Entry> = {
  evaluate: { summary: 'run the cases, grade them, and write a scorecard', load: () => import('./cli/evaluate.ts') },
  validate: { summary: 'check files as Claude Code loads them; free', load: () => import('./cli/validate.ts') },
  'run-test': { summary: 'run one test.md', load: () => import('./compat/run-test.ts') },
  'run-hook-test': { summary: 'run one hook-test.md', load: () => import('./compat/run-hook-test.ts') },
  calibrate: { summary: "test a run's judge on its stored trials", load: () => import('./cli/calibrate.ts') },
  report: { summary: 'render a run again, or merge its shards', load: () => import('./cli/report.ts') },
  improve: { summary: 'search for small edits that fix failing cases', load: () => import('./cli/improve.ts') },
  tune: { summary: 'search for a description that triggers better', load: () => import('./cli/tune.ts') },
  capture: { summary: 'make a case from a conversation that went wrong', load: () => import('./cli/capture.ts') },
  init: { summary: 'write a starter suite for a skill', load: () => import('./cli/init.ts') },
  compare: { summary: 'say whether one run is better than another', load: () => import('./compat/compare.ts') },
  create: { summary: 'write a new skill or agent, with a test', load: () => import('./cli/create.ts') },
  audit: { summary: 'check how a skill or agent is written', load: () => import('./cli/audit.ts') },
  review: { summary: 'hand a run to output-evaluator, or fold in its reply', load: () => import('./cli/review.ts') },
  runs: { summary: 'list the stored runs, follow one, or prune them', load: () => import('./cli/runs.ts') },
  aggregate: { summary: 'total criteria into a scorecard', load: () => import('./compat/aggregate-command.ts') },
  compat: { summary: null, load: () => import('./compat/commands.ts') },
  doctor: { summary: 'check Claude Code, the login, git and the sandbox', load: () => import('./cli/doctor.ts') },
};

function usage(): string {
  const commands = Object.entries(COMMANDS).flatMap(([name, { summary }]) =>
    summary ? `  ${name.padEnd(15)}${summary}` : [],
  );
  return ['Usage: skill-lab <command> [options]', '', ...commands, '', 'Each command takes --help.'].join('\n');
}

async function dispatch([name = '', ...args]: string[]): Promise<number> {
  if (['--version', '-V', '-v'].includes(name)) {
    print(ownVersion());
    return EXIT.pass;
  }
  const wantsHelp = ['--help', '-h', 'help'].includes(name);
  if (wantsHelp && args[0]) return dispatch([args[0], '--help']);
  const entry = Object.hasOwn(COMMANDS, name) ? COMMANDS[name] : undefined;
  if (entry) return (await entry.load()).run(args);
  if (wantsHelp) print(usage());
  else tell(name ? `error: There is no command ${JSON.stringify(name)}.\n\n${usage()}` : usage());
  return wantsHelp ? EXIT.pass : EXIT.unmeasured;
}

export async function main(args: string[]): Promise<void> {
  watchOutput(EXIT.unmeasured);
  try {
    process.exitCode = await dispatch(args);
  } catch (error) {
    // Commander has already printed its help or its message.
    const fromCommander = error instanceof Error && 'exitCode' in error;
    if (!fromCommander) (await import('./cli/errors.ts')).reportError(error);
    process.exitCode = fromCommander && error.exitCode === 0 ? EXIT.pass : EXIT.unmeasured;
  }
}
