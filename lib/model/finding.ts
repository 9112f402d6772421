import * as z from 'zod';

export const findingSchema = z.object({
  /** Follows from the rule and the profile. An error fails validation. */
  severity: z.enum(['error', 'warning']),
  code: z.string(),
  message: z.string(),
  /** `broken`: the host loses something that the author meant. `portability`: it fails in another tool or place. */
  impact: z.enum(['broken', 'portability', 'style']),
  file: z.string(),
  /** 1 where the finding is about the whole file. */
  line: z.number().int(),
  fix: z.string(),
  /** The other places with this code, impact and severity; and, if it is broken, with this message. */
  others: z
    .array(z.object({ file: z.string(), line: z.number().int(), message: z.string(), fix: z.string().optional() }))
    .optional(),
});
export type Finding = z.infer<typeof findingSchema>;
export type Impact = Finding['impact'];

export const profileSchema = z.enum(['default', 'claude-code', 'portable']);
export type Profile = z.infer<typeof profileSchema>;

const code = z.string().regex(/^[A-Z][A-Z_]*$/, "Give a finding's code, such as LINK_MISSING.");
/** Each entry is a code, or a code with the paths where it is silenced. */
export const ignoreSchema = z.array(z.union([code, z.record(code, z.union([z.string(), z.array(z.string())]))]));

const count = z.number().int();

/** What `validate --json` prints. */
export const validationSchema = z.object({
  /** The folder that was validated; for several, the nearest one above them all. */
  skill_dir: z.string(),
  skill_name: z.string(),
  passed: z.boolean(),
  error_count: count,
  findings: z.array(findingSchema),
  warning_count: count,
  /** How many findings `ignore:` in skill-lab.yaml silenced, if any. */
  ignored_count: count.optional(),
  profile: profileSchema,
  checked: z.object({ marketplaces: count, plugins: count, skills: count, agents: count, hooks: count, cases: count }),
});
export type Validation = z.infer<typeof validationSchema>;
