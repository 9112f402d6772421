import { HEADROOM } from '../../engine/lab.ts';
import { RunLease } from '../../engine/run-lease.ts';
import type { RunEvent } from '../../engine/task.ts';
import type { DryRun } from '../../model/dry-run.ts';
import { hostIdOf } from '../../model/host.ts';
import type { Spending } from '../../model/manifest.ts';
import type { Measurement } from '../../model/measurement.ts';
import type { GroupRecord } from '../../model/model-group.ts';
import { judgeHostOf } from '../../model/model-name.ts';
import type { Problem } from '../../model/problem.ts';
import { sum } from '../../stats/summary.ts';
import { GROUP_RECORD, type RunFolder } from '../../store/store.ts';
import { removeTree } from '../../system/files.ts';
import type { CommandContext } from '../context.ts';
import type { Plan } from '../plan.ts';
import { measureInRounds } from '../rounds.ts';
import { type OpenRun, startRun } from '../run.ts';
import type { Entry } from './entries.ts';
import type { DescribedEntry } from './joint-plan.ts';

export interface PlannedEntry extends Entry {
  plan: Plan;
}

interface Member extends DescribedEntry {
  run: OpenRun;
}

/** The runs of several models, all begun. Its own folder has the progress of the whole. */
export interface OpenGroup extends AsyncDisposable {
  folder: RunFolder;
  lease: RunLease;
  members: Member[];
  /** Writes the record. A new group that is closed without one leaves nothing behind. */
  keep(warnings: Problem[]): void;
}

export async function startGroup(
  entries: PlannedEntry[],
  context: CommandContext,
  resume?: RunFolder,
): Promise<OpenGroup> {
  const [first] = entries;
  if (!first) throw new Error('A run needs a model.');
  const folder = resume ?? context.store.createRun('models', first.plan.name);
  const scripted = first.options.modelScript !== undefined;
  const lease = new RunLease(folder, scripted);
  const members: Member[] = [];
  let [isKept, isClosed] = [resume !== undefined, false];
  const close = async (): Promise<void> => {
    if (isClosed) return;
    isClosed = true;
    await Promise.all(members.map(({ run }) => run[Symbol.asyncDispose]())).finally(() => lease.release());
    if (!isKept) for (const each of [folder, ...members.map(({ run }) => run.folder)]) removeTree(each.dir);
  };
  const start = async (entry: PlannedEntry): Promise<Member> => {
    const announced: DryRun[] = [];
    const listener = {
      ...context.listener,
      onPlan: (plan: DryRun) => announced.push(plan),
      onEvent(given: RunEvent) {
        const event = 'label' in given ? { ...given, label: `${entry.name}: ${given.label}` } : given;
        lease.see(event);
        context.listener.onEvent(event, lease.progress);
      },
    };
    const run = await startRun(entry.plan, { ...context, listener }, entry.resume, {
      groupId: folder.id,
      name: entry.name,
      spentElsewhereUsd: () => countedUsd(spendingOf(members.filter(({ name }) => name !== entry.name))),
      isOnExtraUsage: () =>
        members.some(({ run }) => run.plan.host.id === entry.plan.host.id && run.lab.isOnExtraUsage),
      onPay: () => lease.account(spendingOf(members)),
    });
    return { ...entry, run, described: announced[0] as DryRun };
  };
  const keep = (warnings: Problem[]): void => {
    const record: GroupRecord = {
      format_version: 1,
      run_id: folder.id,
      skill_name: first.plan.name,
      scripted,
      started_at: members[0]?.run.manifest.started_at ?? '',
      judge_host: judgeHostOf(first.options),
      models: members.map(({ name, options, run }) => ({ name, host: hostIdOf(options), run_id: run.folder.id })),
      warnings,
    };
    folder.write(GROUP_RECORD, record);
    isKept = true;
  };
  try {
    for (const entry of entries) members.push(await start(entry));
    return { folder, lease, members, keep, [Symbol.asyncDispose]: close };
  } catch (error) {
    await close();
    throw error;
  }
}

/** Each model stops for reasons of its own, so one host's usage limit leaves the others to finish. */
export async function measureInTurn({
  lease,
  members,
}: OpenGroup): Promise<{ run: OpenRun; measurement: Measurement }[]> {
  const expected = ({ described: { forecast } }: Member): number => forecast.trials + forecast.reused;
  lease.see({ type: 'queued', trials: sum(members.map(expected)) });
  const measured: { run: OpenRun; measurement: Measurement }[] = [];
  for (const member of members) {
    const [{ run }, began] = [member, Date.now()];
    // It is about to queue its trials itself.
    lease.see({ type: 'queued', trials: -expected(member) });
    const measure = (): Promise<Measurement> => measureInRounds(run.plan, run.lab);
    // An interruption during the free checks throws, and the other models' results must outlast that.
    const measurement = await measure().catch((error) =>
      run.lab.stop?.reason === 'manual_stop' ? measure() : Promise.reject(error),
    );
    measured.push({ run, measurement });
    for (const other of members) if (other !== member) other.run.lease.waited(Date.now() - began);
  }
  // Resuming any of the runs resumes them all, so each names a limit under which all should finish.
  const neededUsd = countedUsd(spendingOf(members)) + HEADROOM * sum(members.map(({ run }) => run.lab.remainingUsd));
  const needed_usd = Math.ceil(neededUsd * 100) / 100;
  return measured.map(({ run, measurement: { stop, ...rest } }) => ({
    run,
    measurement: { ...rest, stop: stop?.needed_usd === undefined ? stop : { ...stop, needed_usd } },
  }));
}

function spendingOf(members: Member[]): Spending {
  const parts = members.map(({ run }) => run.lab.spending);
  return {
    known_cost_usd: sum(parts.map((part) => part.known_cost_usd)),
    assumed_cost_usd: sum(parts.map((part) => part.assumed_cost_usd)),
    cost_unknown: parts.some((part) => part.cost_unknown),
  };
}

function countedUsd({ known_cost_usd, assumed_cost_usd }: Spending): number {
  return known_cost_usd + assumed_cost_usd;
}
