import { join } from 'node:path';
import { refuse } from '../../model/problem.ts';
import { reviewReplySchema } from '../../model/review.ts';
import type { Scorecard } from '../../model/scorecard.ts';
import { type Snapshot, snapshotSchema } from '../../model/trial.ts';
import { otherRuns } from '../../runs/history.ts';
import { chooseCheckpoint } from '../../score/checkpoints.ts';
import { counterparts } from '../../score/comparable.ts';
import { withReview } from '../../score/review.ts';
import type { RunFolder, Store } from '../../store/store.ts';
import { checked, parseJson } from '../../system/documents.ts';
import { tryReadJson } from '../../system/files.ts';
import { globalIgnoreFile } from '../../system/git-ignore.ts';
import { displayPath, isFile } from '../../system/paths.ts';
import type { Env } from '../../system/process.ts';
import { readText } from '../../system/text.ts';
import { Targets } from '../../target/locate.ts';
import { isOwnOutput } from '../../workspace/own-output.ts';
import { Scratch } from '../../workspace/scratch.ts';
import { changedPaths, stage, unstaged } from '../../workspace/stage.ts';
import { checkedReview } from './evidence.ts';
import { type PacketContents, readPacket, skillFiles, writePacket } from './packet.ts';
import { lackingTests, type Reviewed, skillUnderReview } from './scope.ts';

const PACKET = join('evaluations', 'skill-lab-packet');
const REPLY = join('evaluations', 'skill-lab-review.json');
const SNAPSHOT = join('evaluations', 'reviewed-files.json');
/** What a trial did is worth a review. Any other failed gate has to be fixed first. */
const TRIAL_GATES = ['gate:hard-checks', 'gate:isolation'];

/** Where the skill and its tests stand, for the steps that follow a review. */
function situation(reviewed: Reviewed, targets: Targets) {
  const { skill } = reviewed;
  return { skill: skill.name, skill_path: skill.dir ?? skill.file, lacks: lackingTests(reviewed, targets) };
}

function requireUnchanged({ plugin }: Reviewed, tested: Snapshot, store: Store): void {
  const now = unstaged(plugin, [store.root]).snapshot;
  // The run's secrets are not known here, so a file with one in its name is matched by its content.
  const renamed = Object.entries(tested).flatMap(([path, { hash }]) => {
    const real =
      path.includes('[redacted:') && Object.keys(now).find((each) => !tested[each] && now[each]?.hash === hash);
    return real ? [path, real] : [];
  });
  const changed = changedPaths(tested, now).filter(
    (path) => !renamed.includes(path) && !isOwnOutput(join(plugin.root, path), plugin),
  );
  if (changed.length === 0) return;
  const names = changed.slice(0, 5).map((path) => displayPath(join(plugin.root, path)));
  refuse(
    'TARGET_CHANGED',
    null,
    `The target has changed since the run, so a review would not be of what was measured: ${names.join(', ')}.`,
    'Evaluate it again. The scorecard is as it was.',
  );
}

/** Null if the run made no trial. */
function testedFiles({ plugin }: Reviewed, card: Scorecard, run: RunFolder): Snapshot | null {
  const id = card.provenance.targets.find(({ name, arm }) => name === plugin.name && arm === 'with')?.snapshot;
  return id ? snapshotSchema.parse(JSON.parse(run.pool().getObject(id).toString())) : null;
}

/** For a run that made no trial. The list is kept in the run's folder, for the reply to be checked against. */
function filesOfToday({ plugin }: Reviewed, run: RunFolder, store: Store, env: Env): Snapshot {
  const pool = run.pool();
  using scratch = new Scratch();
  const { newFolder } = scratch;
  const ignoreFile = globalIgnoreFile(env);
  const { snapshot } = stage(plugin, { newFolder, pool, hidden: [store.root], ignoreFile });
  run.write(SNAPSHOT, snapshot);
  return snapshot;
}

/** Compares a run with earlier checkpoints, and writes the evaluator's packet if the run was about one skill. */
export async function prepareReview(run: RunFolder, store: Store, env: Env) {
  const card = run.scorecard();
  const targets = new Targets();
  const checkpoints = compareCheckpoints(run, card);
  run.write('scorecard.json', { ...card, best_checkpoint: checkpoints.best });
  const reviewed = skillUnderReview(run.manifest().options, card, targets);
  const gate = card.criteria.find(
    ({ severity, passed, criterion_id }) => severity === 'hard' && !passed && !TRIAL_GATES.includes(criterion_id),
  );
  const common = { run_id: run.id, checkpoints };
  if (gate) return { ...common, packet: null, reason: `a hard gate failed (${String(gate.expected)})` };
  if (!reviewed) return { ...common, packet: null, reason: 'the run is not about exactly one skill' };
  const snapshot = testedFiles(reviewed, card, run) ?? filesOfToday(reviewed, run, store, env);
  requireUnchanged(reviewed, snapshot, store);
  const packet = await writePacket(run.path(PACKET), card, reviewed, snapshot, run.pool());
  return { ...common, packet, reply: run.path(REPLY), ...situation(reviewed, targets) };
}

/** A model may put its JSON in a code fence, or a sentence before it. Lines keep their numbers. */
function jsonIn(text: string): string {
  const [start, end] = [text.search(/^\s*\{/m), text.lastIndexOf('}')];
  return start === -1 || end < start ? text : text.slice(0, start).replace(/[^\n]/g, '') + text.slice(start, end + 1);
}

/** The packet that was written for a run, provided that the skill is still as it was then. */
export function packetOf(run: RunFolder, store: Store): { skill: string; packet: PacketContents } {
  const card = run.scorecard();
  const targets = new Targets();
  const reviewed = skillUnderReview(run.manifest().options, card, targets);
  const missing = (): never =>
    refuse('PACKET_MISSING', null, 'The run has no review packet.', `Run \`skill-lab review ${run.id}\` first.`);
  if (!isFile(run.path(PACKET, 'packet.md'))) missing();
  if (!reviewed) refuse('TARGET_CHANGED', null, 'The skill is no longer where it was.', 'Evaluate it again.');
  const snapshot =
    testedFiles(reviewed, card, run) ?? snapshotSchema.safeParse(tryReadJson(run.path(SNAPSHOT))).data ?? missing();
  requireUnchanged(reviewed, snapshot, store);
  return {
    skill: reviewed.skill.name,
    packet: readPacket(run.path(PACKET), skillFiles(reviewed, snapshot, run.pool())),
  };
}

/** Checks the evaluator's reply against the packet, and adds its criteria to the run's scorecard. */
export function foldReview(run: RunFolder, store: Store, file: string = run.path(REPLY)) {
  const { skill, packet } = packetOf(run, store);
  const document = parseJson(jsonIn(readText(file)), file);
  const reply = checked(reviewReplySchema, document);
  if (reply.run_id !== run.id) {
    const place = { file, line: document.lineOf(['run_id']) };
    refuse(
      'REVIEW_OTHER_RUN',
      place,
      `This is a review of ${reply.run_id}, not of ${run.id}.`,
      'Have this run reviewed.',
    );
  }
  const review = checkedReview(skill, reply, packet);
  return { scorecard: withReview(run.scorecard(), review), review };
}

interface Checkpoints {
  /** How many earlier runs measured the same thing. */
  earlier: number;
  /** The best of those and this one, among those whose gates held. */
  best: Scorecard['best_checkpoint'];
}

function compareCheckpoints(run: RunFolder, card: Scorecard): Checkpoints {
  if (!card.complete || card.overall_score === null) return { earlier: 0, best: null };
  const isAlike = (other: Scorecard): boolean =>
    other.complete && other.cases.length === card.cases.length && counterparts(card, card.cases, other) !== null;
  const earlier = [];
  for (const other of otherRuns(run, Infinity))
    if (other.card.started_at < card.started_at && isAlike(other.card)) earlier.push(other);
  const candidates = [...earlier, { folder: run, card }].map(({ folder, card: each }) => ({
    id: folder.id,
    path: displayPath(folder.dir),
    score: each.overall_score ?? 0,
    hard_gates_passed: each.hard_gates_passed,
    created_at: each.started_at,
  }));
  return { earlier: earlier.length, best: chooseCheckpoint(candidates).selected };
}
