import { HOST_IDS, hostName } from '../model/host.ts';
import type { LastSeen } from '../model/last-seen.ts';
import { hashValue } from '../system/hash.ts';
import { Redactor } from '../system/redactor.ts';
import { isSecret } from '../system/secrets.ts';
import type { TrialKey } from './trial-key.ts';

export type KeyParts = LastSeen['traits'];

const MODEL_PART = 'the model';
const EFFORT_PART = 'the effort';
/** The part that holds a host's version is named for the host. */
const HOST_PARTS = HOST_IDS.map((host) => hostName({ host }));
/** These are kept as they are, and shown. The others are hashes, since they may hold a secret. */
const SHOWN = [MODEL_PART, EFFORT_PART, ...HOST_PARTS];

/** The parts of a key that a user would know by name, the likeliest cause of a change first. */
export function keyParts(key: TrialKey): KeyParts {
  const { engine, task } = key;
  const { pluginOptions, ...settings } = key.settings;
  // A fixture's name may hold a secret, and any long value may have been passed as one.
  const secrets = Object.entries(key.settings.env).filter(
    ([name, value]) => value.length >= 8 || isSecret(name, value),
  );
  const { text: redacted } = new Redactor(Object.fromEntries(secrets));
  const fixtures = task.workspace.files.flat().map(([path, ...content]) => [redacted(`the fixture ${path}`), content]);
  const hashed = {
    'the endpoint': engine.endpoint,
    'the prompt': key.prompt,
    ...Object.fromEntries(fixtures),
    'the set-up script': task.workspace.setup,
    ...(key.setupData && { 'a file beside the set-up script': key.setupData }),
    'a mock': [task.action.mocks, engine.mockModel],
    'the tools granted': [key.grants, key.removed],
    'another loaded plugin': key.others,
    'a variable or an isolation flag': settings,
    ...(pluginOptions?.length ? { 'a plugin option': pluginOptions } : {}),
    'the way that Skill Lab runs trials': key.harness,
  };
  return {
    [MODEL_PART]: engine.model,
    ...(engine.effort && { [EFFORT_PART]: engine.effort }),
    [hostName(engine)]: engine.claudeVersion ?? '',
    ...Object.fromEntries(Object.entries(hashed).map(([name, value]) => [name, hashValue(value).slice(0, 12)])),
  };
}

export function isModelChange(reason: string): boolean {
  return reason.startsWith(`${MODEL_PART} changed`);
}

export function isHostUpdate(reason: string): boolean {
  return HOST_PARTS.some((part) => reason.startsWith(part));
}

/** Why two keys that are known to differ do so. The host's version is named last, since it alone can be allowed for. */
export function changeBetween(before: KeyParts, after: KeyParts): string {
  const changed = Object.keys({ ...after, ...before }).filter((each) => before[each] !== after[each]);
  const [was, is] = [before, after].map((parts) => HOST_PARTS.find((each) => each in parts));
  if (was && is && was !== is)
    return `${MODEL_PART} changed from ${before[MODEL_PART]} in ${was} to ${after[MODEL_PART]} in ${is}`;
  const name = changed.find((each) => !HOST_PARTS.includes(each)) ?? changed[0];
  if (!name) return "the case's set-up changed";
  const [from, to] = [before, after].map((parts) => parts[name] ?? 'the default');
  return SHOWN.includes(name) ? `${name} changed from ${from} to ${to}` : `${name} changed`;
}
