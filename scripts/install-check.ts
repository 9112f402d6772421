// Installs Skill Lab outside the checkout in each supported way, and has each install evaluate the example plugin.
// It needs the npm registry.
import assert from 'node:assert/strict';
import { mkdirSync, mkdtempSync } from 'node:fs';
import { homedir, tmpdir } from 'node:os';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { type Respond, startScriptedModel } from '../lib/llm/scripted-model.ts';
import { Store } from '../lib/store/store.ts';
import { copyFile, copyTree, removeTree, writeAtomic } from '../lib/system/files.ts';
import { isFile, realPath } from '../lib/system/paths.ts';
import { type Env, runProcess } from '../lib/system/process.ts';
import { isolatedEnv, ROOT } from './harness.ts';

const EVALUATE = [
  'evaluate',
  'release-kit',
  '--case',
  'changelog',
  '--trust-plugin',
  '--model-script',
  'rehearsal.yaml',
];

interface Machine {
  folder: string;
  /** Holds a copy of the example, and nothing of Skill Lab's. */
  cwd: string;
  env: Env;
}

async function run({ cwd, env }: Pick<Machine, 'cwd' | 'env'>, command: string, ...args: string[]): Promise<string> {
  const { code, stdout, stderr } = await runProcess(command, args, { cwd, env, timeoutMs: 600_000 });
  assert.equal(code, 0, `${command} ${args.join(' ')}\n${stdout}\n${stderr}`);
  return stdout;
}

function newMachine(folder: string): Machine {
  const cwd = join(folder, 'project');
  copyTree(join(ROOT, 'examples'), cwd);
  // npm keeps the developer's cache and its way to the registry.
  const network = Object.entries(process.env).filter(([name]) =>
    /^(npm_config_(registry|cafile|userconfig)|NODE_EXTRA_CA_CERTS|SSL_CERT_FILE|(HTTPS?|NO)_PROXY)$/i.test(name),
  );
  const npm = {
    npm_config_cache: join(homedir(), '.npm'),
    npm_config_prefer_offline: 'true',
    npm_config_audit: 'false',
  };
  return { folder, cwd, env: { ...isolatedEnv(folder), ...Object.fromEntries(network), ...npm } };
}

/** A repository with the files that a clone would have, uncommitted changes included. */
async function makeSource(machine: Machine): Promise<string> {
  const source = join(machine.folder, 'source');
  const listed = await run(
    { ...machine, cwd: ROOT },
    'git',
    '-c',
    'safe.directory=*',
    'ls-files',
    '-z',
    '--cached',
    '--others',
    '--exclude-standard',
  );
  for (const file of listed.split('\0').filter((each) => isFile(join(ROOT, each))))
    copyFile(join(ROOT, file), join(source, file));
  const commit =
    'git init -q && git add -A && git -c user.name=check -c user.email=check@example.invalid commit -qm source';
  await run({ ...machine, cwd: source }, 'sh', '-c', commit);
  return source;
}

async function withNpm(machine: Machine, spec: string): Promise<void> {
  const prefix = join(machine.folder, 'global');
  mkdirSync(prefix);
  await run(machine, 'npm', 'install', '--global', '--prefix', prefix, spec);
  await run(machine, join(prefix, 'bin', 'skill-lab'), ...EVALUATE);
  await run(
    machine,
    join(prefix, 'bin', 'run-hook-test'),
    '--test-dir',
    'release-kit/tests/hooks/protect-tags/force-push',
    '--store',
    'hook-store',
  );
  await asLibrary(machine, spec);
}

const CONSUMER = `import { compare, evaluate, type Scorecard, UserError, validate } from 'skill-lab';

const here = { cwd: '../project' };
const report = await validate({ ...here, paths: ['release-kit'] });
const card: Scorecard = await evaluate({ ...here, paths: ['release-kit'], case: ['changelog'], modelScript: 'rehearsal.yaml' });
const { comparison } = await compare({ ...here, paths: ['previous', card.run_id] });
// @ts-expect-error: the number of runs is a number.
const refusal = await evaluate({ runs: 'many' }).catch((error: unknown) => error);
console.log(report.passed, card.totals.passed > 0, comparison.verdict !== 'worse', refusal instanceof UserError);
`;

/** A project that depends on Skill Lab, and compiles with no setting made for its sake. */
async function asLibrary(machine: Machine, spec: string): Promise<void> {
  const consumer = { ...machine, cwd: join(machine.folder, 'consumer') };
  writeAtomic(join(consumer.cwd, 'package.json'), '{ "private": true }');
  writeAtomic(join(consumer.cwd, 'use.mts'), CONSUMER);
  await run(consumer, 'npm', 'install', '--save-dev', spec);
  await run(consumer, join(ROOT, 'node_modules', '.bin', 'tsc'), '--strict', '--module', 'nodenext', 'use.mts');
  assert.equal(await run(consumer, process.execPath, 'use.mjs'), 'true true true true\n');
}

/** Types `/evaluate` into a session that has the installed plugin. The model calls the program that the skill names. */
async function asPlugin(machine: Machine, source: string): Promise<void> {
  await run(machine, 'claude', 'plugin', 'marketplace', 'add', source);
  await run(machine, 'claude', 'plugin', 'install', 'plugin-curator@skill-lab');
  const respond: Respond = ({ step, text, toolResults }) => {
    const command = `${/^"[^"\n]+\/bin\/skill-lab"/m.exec(text)?.[0]} ${EVALUATE.join(' ')}`;
    return step === 0 ? { tool: 'Bash', input: { command, timeout: 600_000 } } : toolResults.join('\n');
  };
  const model = await startScriptedModel(respond);
  try {
    const env = { ...machine.env, ...isolatedEnv(machine.folder, model.url) };
    assert.match(
      await run({ ...machine, env }, 'claude', '-p', '--permission-mode', 'default', '/evaluate'),
      /Scorecard: /,
    );
  } finally {
    await model.close();
  }
}

const WAYS: Record<string, (machine: Machine, source: string) => Promise<void>> = {
  'claude plugin marketplace add, then install': asPlugin,
  'npm install, as a command and as a library, from a tarball': async (machine, source) =>
    withNpm(machine, join(source, (await run({ ...machine, cwd: source }, 'npm', 'pack', '--silent')).trim())),
  'npm install, as a command and as a library, from a git URL': (machine, source) =>
    withNpm(machine, `git+${pathToFileURL(source).href}`),
};

for (const [name, install] of Object.entries(WAYS)) {
  const machine = newMachine(realPath(mkdtempSync(join(tmpdir(), 'lab-install-'))));
  try {
    await install(machine, await makeSource(machine));
    const card = new Store(join(machine.cwd, '.skill-lab')).findRun('latest').scorecard();
    assert.deepEqual([card.totals.passed > 0, card.complete], [true, true]);
    console.log(`ok    ${name}`);
  } finally {
    removeTree(machine.folder);
  }
}
