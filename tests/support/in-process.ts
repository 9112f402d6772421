// The helpers of `lab.ts`, but the command runs in the test's own process. Its environment is the same built one.
import { setMaxListeners } from 'node:events';
import { Writable } from 'node:stream';
import { main } from '../../lib/main.ts';
import { ending, envFor, withCases, withoutCrash } from './lab.ts';

setMaxListeners(0);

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
  const code = await main(args, { cwd, env: envFor(cwd, model, env), stdout, stderr, ...more });
  return withoutCrash(ending({ code, ...output }));
}

export async function evaluate(cwd, model, args = [], env = {}) {
  return withCases(await lab(['evaluate', ...args, '--json'], { cwd, model, env }));
}
