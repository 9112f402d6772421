// The helpers of lab.ts, but the command runs in the test's own process, on the fake host. Its environment is built alike.
import { setMaxListeners } from 'node:events';
import { Writable } from 'node:stream';
import { main } from '../../lib/main.ts';
import { hostFor as realHost } from '../../lib/runs/hosts.ts';
import { ending, envFor, withCases, withoutCrash } from './lab.ts';
import { script } from './model.ts';
import { scriptedHost } from './scripted-host.ts';

setMaxListeners(0);

/** With no model a command gets what a real host tells from its files alone, which is all that a dry run asks. */
function unstarted(...args) {
  const { connect, checks } = scriptedHost(script({ agent: noModel, judge: noModel }));
  return { ...realHost(...args), connect, checks, sandboxProblem: async () => null };
}

function noModel() {
  throw new Error('The test gave no model.');
}

/** `model` is made by `script()`. Any other option goes to `main`. */
export async function lab(args, { cwd, model, env, ...more }) {
  const output = { stdout: '', stderr: '' };
  const [stdout, stderr] = ['stdout', 'stderr'].map(
    (name) =>
      new Writable({
        write(chunk, _encoding, done) {
          output[name] += chunk;
          done();
        },
      }),
  );
  const hostFor = model ? () => scriptedHost(model) : unstarted;
  const code = await main(args, { cwd, env: envFor(cwd, undefined, env), stdout, stderr, hostFor, ...more });
  return withoutCrash(ending({ code, ...output }));
}

export async function evaluate(cwd, model, args = [], env = {}) {
  return withCases(await lab(['evaluate', ...args, '--json'], { cwd, model, env }));
}

/** A command's help, with every flag. */
export async function wholeHelp(words, cwd) {
  const { stdout } = await lab([...words, '--help'], { cwd });
  return stdout.includes('--help-all') ? (await lab([...words, '--help-all'], { cwd })).stdout : stdout;
}
