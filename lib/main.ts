import { EXIT } from './cli/exit-code.ts';
import { type Invocation, invoke } from './cli/invocation.ts';
import { print, tell } from './cli/output.ts';
import { ownVersion } from './system/install.ts';

interface Entry {
  summary: string;
  /** Loaded on demand, so that each command starts only its own code. */
  load(): Promise<{ run(args: string[]): Promise<number> }>;
}

/** The commands, under what a user wants to do. */
const GROUPS: Record<string, Record<string, Entry>> = {
  'Write tests': {
    init: { summary: 'write three starter cases for a skill', load: () => import('./cli/init.ts') },
    capture: { summary: 'make a case from a conversation that went wrong', load: () => import('./cli/capture.ts') },
    create: { summary: 'write a new skill or agent, with tests', load: () => import('./cli/create.ts') },
    'map-keys': { summary: "say what a suite's own keys mean", load: () => import('./cli/map-keys.ts') },
  },
  'Check files, for free': {
    validate: { summary: 'find what Claude Code or Codex would fail to load', load: () => import('./cli/validate.ts') },
    audit: { summary: 'check how a skill or agent is written', load: () => import('./cli/audit.ts') },
    doctor: { summary: 'check the host, the login, git and the sandbox', load: () => import('./cli/doctor.ts') },
  },
  'Run tests': {
    evaluate: { summary: 'run the cases, grade them, and report the result', load: () => import('./cli/evaluate.ts') },
    'run-test': { summary: 'run one test.md', load: () => import('./compat/run-test.ts') },
    'run-hook-test': { summary: 'run one hook-test.md', load: () => import('./compat/run-hook-test.ts') },
  },
  'Read results': {
    status: {
      summary: 'list each skill, its last result, and whether that stands',
      load: () => import('./cli/status.ts'),
    },
    report: { summary: 'show a run or one of its cases, or merge shards', load: () => import('./cli/report.ts') },
    compare: { summary: 'say whether one run is better than another', load: () => import('./compat/compare.ts') },
    review: { summary: "get a model's opinion of a run's outputs", load: () => import('./cli/review.ts') },
    calibrate: { summary: 'test how far the judge can be trusted', load: () => import('./cli/calibrate.ts') },
  },
  'Fix a skill': {
    improve: {
      summary: 'search for small edits that fix failing cases',
      load: () => import('./cli/search.ts').then(({ runImprove }) => ({ run: runImprove })),
    },
    trim: {
      summary: 'take out the parts of a skill that its cases can do without',
      load: () => import('./cli/search.ts').then(({ runTrim }) => ({ run: runTrim })),
    },
    tune: {
      summary: 'search for a description that triggers better',
      load: () => import('./cli/search.ts').then(({ runTune }) => ({ run: runTune })),
    },
  },
  'Manage stored results': {
    runs: { summary: 'list the stored runs, follow one, or prune them', load: () => import('./cli/runs.ts') },
    aggregate: {
      summary: 'total a file of criteria into a scorecard',
      load: () => import('./compat/aggregate-command.ts'),
    },
  },
};

const COMMANDS: Record<string, Pick<Entry, 'load'>> = {
  ...Object.fromEntries(Object.values(GROUPS).flatMap(Object.entries)),
  // The `skill-lab-*` programs call this one, so the usage leaves it out.
  compat: { load: () => import('./compat/commands.ts') },
};

function usage(): string {
  const groups = Object.entries(GROUPS).map(([title, commands]) =>
    [`${title}:`, ...Object.entries(commands).map(([name, { summary }]) => `  ${name.padEnd(15)}${summary}`)].join(
      '\n',
    ),
  );
  const start = 'To start: skill-lab init <skill>, then skill-lab evaluate.\nEach command takes --help.';
  return ['Usage: skill-lab <command> [options]', ...groups, start].join('\n\n');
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

/** Runs one command, and gives its exit code. It takes nothing from the process, so several may run at once. */
export function main(args: string[], invocation: Invocation): Promise<number> {
  return invoke(invocation, async () => {
    try {
      return await dispatch(args);
    } catch (error) {
      // Commander has already printed its help or its message.
      const fromCommander = error instanceof Error && 'exitCode' in error;
      if (!fromCommander) (await import('./cli/errors.ts')).reportError(error);
      return fromCommander && error.exitCode === 0 ? EXIT.pass : EXIT.unmeasured;
    }
  });
}
