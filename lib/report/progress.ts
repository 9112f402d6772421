import type { Progress } from '../model/manifest.ts';
import { plural } from '../system/text.ts';
import { dollars } from './format.ts';

export function progressLine({ done, total, errors, reused, known_cost_usd }: Progress): string {
  const notes = [
    reused > 0 && `${reused} reused`,
    errors > 0 && plural(errors, 'error'),
    known_cost_usd > 0 && `${dollars(known_cost_usd)} so far`,
  ];
  return [`${done} of ${plural(total, 'trial')} done`, ...notes].filter(Boolean).join(', ');
}
