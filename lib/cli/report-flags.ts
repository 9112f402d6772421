export const JUNIT_FLAG = [
  '--junit <file>',
  'write JUnit XML, in which an outage is an error and not a failure',
] as const;
export const MARKDOWN_FLAG = ['--markdown <file>', 'write a summary for a CI job or a pull request'] as const;

export const REPORT_FLAG = ['--report <file>', "write a copy of the run's report.html"] as const;

export const VERBOSE_FLAG = ['--verbose', 'print the whole report: every case, list and routing table'] as const;
