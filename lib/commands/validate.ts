import type { Validation } from '../model/finding.ts';
import { hostIdOf } from '../model/host.ts';
import { type Request, toRunOptions } from '../model/request.ts';
import { silencedBy } from '../validate/ignore.ts';
import { validate } from '../validate/validate.ts';

export function validateRequest(request: Request): Promise<Validation> {
  const options = toRunOptions(request);
  const { paths, profile, model } = options;
  return validate(paths.length > 0 ? paths : ['.'], {
    host: hostIdOf(options),
    profile,
    model,
    isSilenced: silencedBy(options),
  });
}
