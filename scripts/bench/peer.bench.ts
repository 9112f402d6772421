// Skill Lab, `claude plugin eval` and bare `claude -p` do the same work in turn, against one scripted model.
// Usage: npm run bench [-- peer [requests] [input] [reuse] [wall] [cpu] [--repeats N] [--skills N]]
// With no part named, all are run. Counts of requests hold on a busy machine, and times do not.
import assert from 'node:assert/strict';
import { mkdirSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { parseArgs } from 'node:util';
import { sum } from '../../lib/stats/summary.ts';
import { isolatedEnv, laterClaude, pinnedClaude, SKILL_LAB } from '../harness.ts';
import type { Benchmark } from './main.ts';
import { type Measured, measure, met, middle, printTable } from './measure.ts';
import { inputBills } from './prompt-cache.ts';
import {
  type Files,
  hookedSkills,
  manifest,
  ONE_SKILL,
  PROMPTS,
  type ReferenceModel,
  referenceModel,
  scriptedSkill,
  skill,
  styleGrader,
  writeFiles,
} from './reference.ts';

type Sample = Measured & { agent: number; requests: number; weightedKb: number };
type Row = [work: string, builtIn: string, ours: string, target: string, met: string];

const MODELS = ['--model', 'sonnet', '--judge-model', 'sonnet'];
const RUNS = 3;

/** One plugin folder, in which either tool can be run. */
class Project {
  static #count = 0;
  readonly #root: string;
  readonly #model: ReferenceModel;
  readonly plugin: string;

  constructor(folder: string, model: ReferenceModel, files: Files) {
    this.#root = join(folder, String(++Project.#count));
    this.#model = model;
    this.plugin = writeFiles(join(this.#root, 'crier'), files);
  }

  async ours(...args: string[]): Promise<Sample> {
    const sample = await this.#run(SKILL_LAB, ['evaluate', '--json', ...MODELS, ...args]);
    assert.equal(JSON.parse(sample.stdout).overall_score, 1);
    return sample;
  }

  builtIn(...args: string[]): Promise<Sample> {
    return this.#run(pinnedClaude(), ['plugin', 'eval', '.', '--trust-plugin', '--no-publish', ...MODELS, ...args]);
  }

  /** The same sessions with nothing around them: each in a fresh home, two at a time, and not graded. */
  bare(): Promise<Sample> {
    const sessions = PROMPTS.flatMap((prompt) => Array.from({ length: 2 * RUNS }, () => prompt)).map(
      (prompt, index) => {
        const home = join(this.#root, `bare-${index}`);
        mkdirSync(home);
        const plugin = index % 2 === 0 ? `--plugin-dir "${this.plugin}"` : '';
        const flags = `--output-format stream-json --verbose --model sonnet --tools Skill --allowedTools Skill ${plugin}`;
        return `cd "${home}" && HOME="${home}" claude -p "${prompt}" ${flags} </dev/null >/dev/null`;
      },
    );
    const half = (from: number): string => `(${sessions.slice(from, from + sessions.length / 2).join(' && ')})`;
    return this.#run('bash', ['-c', `${half(0)} & ${half(sessions.length / 2)} && wait $!`]);
  }

  async #run(command: string, args: string[]): Promise<Sample> {
    const { counts, url } = this.#model;
    const before = { ...counts };
    this.#model.requests.length = 0;
    const measured = await measure(command, args, { cwd: this.plugin, env: isolatedEnv(this.#root, url) });
    assert.equal(measured.code, 0, `${command} failed:\n${measured.stdout.slice(-1500)}\n${measured.stderr}`);
    const agent = counts.agent - before.agent;
    const weightedKb = sum(inputBills(this.#model.requests).map(({ weighted }) => weighted)) / 1000;
    return { ...measured, agent, requests: agent + counts.judge - before.judge, weightedKb };
  }
}

interface Bench {
  project(files?: Files): Project;
  model: ReferenceModel;
  repeats: number | undefined;
  skills: number;
}

async function requestRows({ project }: Bench): Promise<Row[]> {
  const both = project();
  const row = async (work: string, edit: Files, count: 'agent' | 'requests', most: number): Promise<Row> => {
    writeFiles(both.plugin, edit);
    const [theirs, ours] = [(await both.builtIn('-j', '2'))[count], (await both.ours('-j', '2'))[count]];
    return [work, String(theirs), String(ours), most > 0 ? `at most ${most}` : '0', met(ours <= most)];
  };
  return [
    await row('Requests, first run', {}, 'requests', 39),
    await row('Requests, nothing changed', {}, 'requests', 0),
    await row('Agent requests after editing a grader', styleGrader('announce-fair', 'It is loud.'), 'agent', 0),
    await row("Agent requests after editing the skill's body", skill('announce', 'Cry "Hear ye".'), 'agent', 12),
  ];
}

const HOOKED = ['--runs', '1', '--allow-tools', 'Bash'];
const SKILL_EDIT = { ...scriptedSkill('announce0', 'Cry "Hear ye".'), ...manifest('1.0.1') };

function shareRow(work: string, theirs: number, ours: number, most: number, show: (value: number) => string): Row {
  const target = most > 0 ? `at most ${most} of its` : '0';
  return [work, show(theirs), `${show(ours)} (${(ours / theirs).toFixed(3)})`, target, met(ours <= most * theirs)];
}

/** Each tool at its defaults. A reply takes 1.5 s to begin, and until then no other request can read what it caches. */
async function inputRows({ project, model }: Bench): Promise<Row[]> {
  const rows: Row[] = [];
  model.latencyMs = 1500;
  for (const flags of [[], ['--allow-tools', 'Bash']]) {
    const both = project();
    const [theirs, ours] = [await both.builtIn(...flags), await both.ours(...flags)];
    const work = `Input weighted by cache prices, first run${flags.length > 0 ? ', with Bash granted' : ''}`;
    rows.push(shareRow(work, theirs.weightedKb, ours.weightedKb, 0.45, (kb) => `${Math.round(kb)} kB`));
  }
  model.latencyMs = 0;
  return rows;
}

/** The built-in stores nothing and so does the same work whatever has changed. It is run once for all the rows. */
async function reuseRows({ project, model, skills }: Bench): Promise<Row[]> {
  const both = project(hookedSkills(skills));
  const flags = ['-j', '2', ...HOOKED];
  const after = (edit: Files, ...args: string[]): Promise<Sample> => {
    writeFiles(both.plugin, edit);
    return both.ours(...flags, '--trust-plugin', ...args);
  };
  model.latencyMs = 1000;
  const [first, theirs] = [await after({}), await both.builtIn(...flags)];
  const [unchanged, edited] = [await after({}), await after(SKILL_EDIT)];
  const [readme, version] = [await after({ 'README.md': '# Crier\n\nNotices.\n' }), await after(manifest('1.0.2'))];
  const updated = await after({}, '--claude', laterClaude(dirname(both.plugin)), '--reuse-across-updates');
  model.latencyMs = 0;
  const { provenance, cases } = JSON.parse(updated.stdout);
  assert.notEqual(cases[0].claude_version ?? provenance.claude_version, provenance.claude_version);
  const requests = (work: string, ours: Sample, most: number): Row =>
    shareRow(work, theirs.requests, ours.requests, most, String);
  const wall = (work: string, ours: Sample, most: number): Row =>
    shareRow(work, theirs.wallMs, ours.wallMs, most, (ms) => `${(ms / 1000).toFixed(1)} s`);
  return [
    requests(`${skills} skills with hooks: requests after editing one's body and bumping the version`, edited, 0.05),
    requests('The same, after editing the README', readme, 0),
    requests('The same, after bumping only the version', version, 0),
    requests('The same, after a patch update, with the flag', updated, 0),
    wall('Wall time at 1 s latency and -j 2, after that edit and bump', edited, 0.08),
    wall('The same, first run', first, 0.6),
    wall('The same, nothing changed', unchanged, 0.04),
  ];
}

async function wallRows({ project, model, repeats = 1 }: Bench): Promise<Row[]> {
  const rounds: Sample[][] = [];
  model.latencyMs = 1000;
  for (let round = 0; round < repeats; round++) {
    const [paired, byDefault] = [project(), project()];
    const first = [await paired.builtIn('-j', '2'), await paired.ours('-j', '2')];
    const second = [await byDefault.builtIn(), await byDefault.ours()];
    rounds.push([...first, ...second, await paired.builtIn('-j', '2'), await paired.ours('-j', '2')]);
  }
  model.latencyMs = 0;
  const row = (work: string, pair: number, most: number): Row => {
    const seconds = (index: number): number => middle(rounds, (round) => (round[index]?.wallMs ?? Number.NaN) / 1000);
    const [theirs, ours] = [seconds(2 * pair), seconds(2 * pair + 1)];
    const shown = `${ours.toFixed(2)} s (${(ours / theirs).toFixed(3)})`;
    return [work, `${theirs.toFixed(1)} s`, shown, `at most ${most} of its`, met(ours <= most * theirs)];
  };
  return [
    row('Wall time at 1 s latency, both at -j 2', 0, 0.55),
    row('The same, each at its defaults', 1, 0.2),
    row('The same at -j 2, nothing changed', 2, 0.03),
  ];
}

async function cpuRows({ project, repeats = 5 }: Bench): Promise<Row[]> {
  const rounds: Record<'bare' | 'theirs' | 'ours', Sample>[] = [];
  for (let round = 0; round < repeats; round++) {
    const all = project();
    const samples = { bare: await all.bare(), theirs: await all.builtIn('-j', '2'), ours: await all.ours('-j', '2') };
    assert.deepEqual([samples.theirs.agent, samples.ours.agent], [samples.bare.agent, samples.bare.agent]);
    rounds.push(samples);
  }
  const ratio = (who: 'theirs' | 'ours'): number => middle(rounds, (round) => round[who].cpuMs / round.bare.cpuMs);
  const bare = middle(rounds, (round) => round.bare.cpuMs / 1000).toFixed(1);
  const work = `CPU over bare claude -p (${bare} s), instant model, median of ${repeats}`;
  return [
    [work, ratio('theirs').toFixed(2), ratio('ours').toFixed(2), 'below its', met(ratio('ours') < ratio('theirs'))],
  ];
}

const PARTS = { requests: requestRows, input: inputRows, reuse: reuseRows, wall: wallRows, cpu: cpuRows };

export const benchmark: Benchmark = async (folder, args) => {
  const { values, positionals } = parseArgs({
    args,
    allowPositionals: true,
    options: { repeats: { type: 'string' }, skills: { type: 'string' } },
  });
  assert.ok(
    positionals.every((name) => name in PARTS),
    `The parts are: ${Object.keys(PARTS).join(', ')}.`,
  );
  const model = await referenceModel();
  const project = (files = ONE_SKILL): Project => new Project(folder, model, files);
  const rows: Row[] = [];
  try {
    // The first start compiles, and is left out.
    await measure(SKILL_LAB, ['--version'], { cwd: folder, env: isolatedEnv(folder) });
    for (const [name, part] of Object.entries(PARTS)) {
      if (positionals.length > 0 && !positionals.includes(name)) continue;
      console.error(`Measuring: ${name}`);
      const repeats = values.repeats ? Number(values.repeats) : undefined;
      rows.push(...(await part({ project, model, repeats, skills: Number(values.skills ?? 10) })));
    }
  } finally {
    await model.close();
  }
  printTable(['Same work', 'Built-in', 'Skill Lab', 'Target', ''], rows);
};
