/** Where a command was given, and with which variables. */
export interface Caller {
  cwd: string;
  env: Record<string, string | undefined>;
}
