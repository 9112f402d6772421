// The promise of reuse: after any change, a run agrees with `--fresh`. What a trial would have done is learnt by
// running it, and so owes nothing to the rules that are being checked.
import assert from 'node:assert/strict';
import { join } from 'node:path';
import fc from 'fast-check';
import { startResponsesModel } from '../../lib/hosts/codex/scripted-model.ts';
import { startScriptedModel } from '../../lib/llm/scripted-model.ts';
import type { ModelRequest } from '../../lib/llm/scripted-request.ts';
import type { Scorecard } from '../../lib/model/scorecard.ts';
import { Store } from '../../lib/store/store.ts';
import { runProcess } from '../../lib/system/process.ts';
import { isolatedEnv, SKILL_LAB } from '../harness.ts';
import { caseOf, makeWorld, NARROW, reply, type Shape, WIDE } from './changing-plugin.ts';
import { writeFiles } from './reference.ts';

export interface Scenario extends Shape {
  /** The names of the changes that are made before each further run. */
  rounds: string[][];
}

export interface Round {
  changes: string[];
  reused: string[];
  /** The cases that were paid for again, each with the reason given. */
  paid: Record<string, string | null>;
  /** Reused, though a fresh trial sent other requests or left other files. */
  stale: string[];
  /** Paid for again, and then went as before. */
  needless: string[];
}

export function scenarios(rounds: number): fc.Arbitrary<Scenario> {
  const among = (changes: object) => fc.constantFrom(...Object.keys(changes));
  // A wide change hides whatever else is made with it.
  const round = fc.oneof(
    { weight: 3, arbitrary: fc.uniqueArray(among(NARROW), { minLength: 1, maxLength: 3 }) },
    { weight: 1, arbitrary: fc.tuple(among(WIDE)) },
  );
  return fc.noBias(
    fc.record({
      host: fc.constantFrom('claude', 'claude', 'codex'),
      code: fc.constantFrom('none', 'none', 'hooks', 'hooks', 'server'),
      recorder: fc.constantFrom('usual', 'usual', 'access-times'),
      rounds: fc.array(round, { minLength: rounds, maxLength: rounds }),
    }),
  );
}

/** Paths, ids, times and the scripts' own noise differ in every trial. */
const MADE_UP =
  /<<.*?>>|^Filesystem: .*|<permissions instructions>[\s\S]*?<\/permissions instructions>|<file_?system>.*|\/(sl-|tmp\/claude-)[^\s`'"]+|\b[0-9a-f]{7,}\b|duration_ms: \d+|Wall time.*|Chunk ID.*/gm;

function seenIn({ text, body }: ModelRequest): string {
  return [body.model, JSON.stringify(body.output_config), text.replace(MADE_UP, '')].join('\n');
}

/** Evaluates the plugin, and again after each round. Without `check`, nothing is run afresh and no trial is found stale. */
export async function tryChanges(scenario: Scenario, folder: string, check = true): Promise<Round[]> {
  let sent = new Map<string, string[]>();
  const model = await (scenario.host === 'codex' ? startResponsesModel : startScriptedModel)((request) => {
    sent.set(caseOf(request), [...(sent.get(caseOf(request)) ?? []), seenIn(request)]);
    // A subagent's tokens are shown to the model, and would otherwise follow the lengths of temporary paths.
    return { ...reply(request), usage: { input_tokens: 1, output_tokens: 1 } };
  });
  const world = makeWorld(folder, scenario);
  const byTimes = scenario.recorder === 'access-times';
  const env = {
    ...isolatedEnv(folder, model.url),
    KEY: 'dummy-key',
    ...(byTimes && { SKILL_LAB_RECORDER: 'access-times' }),
  };
  const provider = `name = "gateway"\nbase_url = "${model.url}/v1"\nenv_key = "KEY"`;
  writeFiles(folder, {
    'home/.codex/config.toml': `model_provider = "gateway"\n[model_providers.gateway]\n${provider}\n`,
  });

  const evaluate = async (store: string, ...args: string[]) => {
    sent = new Map();
    const flags = [
      '--json',
      '--trust-plugin',
      '--ablation',
      'none',
      '--runs',
      '1',
      '--model',
      'sonnet',
      '--allow-tools',
      'Bash',
    ];
    if (scenario.host === 'codex') flags.splice(flags.indexOf('--model'), 2);
    const all = [...flags, '--store', store, ...(byTimes ? ['--no-sandbox'] : []), ...world.flags, ...args];
    const options = { cwd: world.root, env: { ...env, ...world.env }, timeoutMs: 600_000 };
    const { code, stdout, stderr } = await runProcess(SKILL_LAB, ['evaluate', ...all], options);
    assert.equal(code, 0, stderr + stdout.slice(0, 3000));
    const { cases }: Scorecard = JSON.parse(stdout);
    return cases.map(({ name, arms: { with: arm } }) => {
      const files = new Store(store).pool.getTrial(arm.trials[0]?.id ?? '')?.files ?? [];
      const left = files.flatMap(({ path, hash, type }) => (path.startsWith('.git/') ? [] : `${path} ${type} ${hash}`));
      return { name, arm, did: [...(sent.get(name) ?? []).sort(), ...left].join('\n') };
    });
  };

  try {
    const store = join(folder, 'store');
    const first = await evaluate(store);
    const stored = new Map(first.map(({ name, did }) => [name, did]));
    // A change that is undone brings an older trial back.
    const byTrial = new Map(first.map(({ arm, did }) => [arm.trials[0]?.id, did]));
    const results: Round[] = [];
    for (const changes of scenario.rounds) {
      for (const name of changes) (NARROW[name] ?? WIDE[name] ?? assert.fail(name))(world);
      const round: Round = { changes, reused: [], paid: {}, stale: [], needless: [] };
      for (const { name, arm, did } of await evaluate(store)) {
        const id = arm.trials[0]?.id;
        if (arm.reused > 0) round.reused.push(name);
        else {
          round.paid[name] = arm.rerun_reason;
          if (stored.get(name) === did) round.needless.push(name);
          byTrial.set(id, did);
        }
        stored.set(name, byTrial.get(id) ?? assert.fail(`${name} has a trial that no run made.`));
      }
      const only = round.reused.flatMap((name) => ['--case', name]);
      const afresh = check && only.length > 0 ? await evaluate(join(folder, 'afresh'), '--fresh', ...only) : [];
      for (const { name, did } of afresh.filter((each) => stored.get(each.name) !== each.did)) {
        const before = new Set(stored.get(name)?.split('\n'));
        round.stale.push(`${name}: ${did.split('\n').find((line) => !before.has(line)) ?? 'it met less'}`);
      }
      results.push(round);
    }
    return results;
  } finally {
    await model.close();
  }
}
