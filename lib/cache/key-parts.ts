import { hostName } from '../model/host.ts';
import type { LastSeen } from '../model/last-seen.ts';
import { KEY_PART_NAMES, type KeyPart, type RerunReason } from '../model/rerun-reason.ts';
import { hashValue } from '../system/hash.ts';
import { Redactor } from '../system/redactor.ts';
import { isSecret } from '../system/secrets.ts';
import type { TrialKey } from './trial-key.ts';

export type KeyParts = LastSeen['traits'];

/** Each fixture is a part of its own, with its path after this. */
const FIXTURE = 'fixture:';
/** These are kept as they are, and shown. The others are hashes, since they may hold a secret. */
const SHOWN: KeyPart[] = ['model', 'effort', 'version'];

export function keyParts(key: TrialKey): KeyParts {
  const { engine, task } = key;
  const { pluginOptions, optionFiles, ...settings } = key.settings;
  // A fixture's name may hold a secret, and any long value may have been passed as one.
  const secrets = Object.entries(key.settings.env).filter(
    ([name, value]) => value.length >= 8 || isSecret(name, value),
  );
  const { text: redacted } = new Redactor(Object.fromEntries(secrets));
  const fixtures = task.workspace.files.flat().map(([path, ...content]) => [redacted(`${FIXTURE}${path}`), content]);
  const hashed = {
    harness: key.harness,
    endpoint: engine.endpoint,
    aliases: engine.modelSettings,
    prompt: key.prompt,
    setup: task.workspace.setup,
    mocks: [task.action.mocks, engine.mockModel],
    tools: [key.grants, key.removed],
    others: key.others,
    isolation: settings,
    options: [pluginOptions, optionFiles],
  } satisfies Partial<Record<KeyPart, unknown>>;
  const short = [...Object.entries(hashed), ...fixtures].map(([name, value]) => [name, hashValue(value).slice(0, 12)]);
  return {
    host: hostName(engine),
    model: engine.model,
    ...(engine.effort && { effort: engine.effort }),
    version: engine.claudeVersion ?? '',
    ...Object.fromEntries(short),
  };
}

/** Why two keys that are known to differ do so. The host's version is named last, since it alone can be allowed for. */
export function keyChange(before: KeyParts, after: KeyParts): RerunReason {
  const kind = 'key-changed';
  if (before.harness === after.harness && before.host !== after.host)
    return { kind, part: 'model', from: `${before.model} in ${before.host}`, to: `${after.model} in ${after.host}` };
  const changed = Object.keys({ ...after, ...before }).filter((each) => before[each] !== after[each]);
  const fixture = changed.find((each) => each.startsWith(FIXTURE))?.slice(FIXTURE.length);
  const part = KEY_PART_NAMES.find((each) => (each === 'fixture' ? fixture : changed.includes(each))) ?? 'other';
  const name = part === 'fixture' ? fixture : part === 'version' ? after.host : undefined;
  return { kind, part, ...(name && { name }), ...(SHOWN.includes(part) && { from: before[part], to: after[part] }) };
}
