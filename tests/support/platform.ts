/** The options of a quick test that runs a suite's shell script. On Windows that takes WSL, as trials do. */
export const NEEDS_SHELL = { skip: process.platform === 'win32' && 'Windows has no shell for a suite' };
