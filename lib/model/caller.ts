/** Where a command was given, and with which variables. Only the command line reads these from the process. */
export interface Caller {
  cwd: string;
  env: Record<string, string | undefined>;
}
