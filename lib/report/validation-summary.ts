import type { Validation } from '../model/finding.ts';
import { HOSTS, type HostId } from '../model/host.ts';
import { plural } from '../system/text.ts';

export function summaryOf(report: Validation, host: HostId): string {
  const { checked, findings, passed, error_count, warning_count, ignored_count } = report;
  const parts = Object.entries(checked).flatMap(([kind, count]) => (count > 0 ? plural(count, kind.slice(0, -1)) : []));
  const broken = findings.filter(({ impact }) => impact === 'broken').length;
  const errors = plural(error_count, 'error') + (passed ? '' : ` (${broken || 'none'} broken in ${HOSTS[host].name})`);
  const counts = findings.length > 0 ? `${errors}, ${plural(warning_count, 'warning')}` : 'no findings';
  const ignored = ignored_count ? ` ${ignoredNote(ignored_count)}` : '';
  return `Checked ${parts.join(', ') || 'nothing'}.\n${passed ? 'PASS' : 'FAIL'}: ${counts}.${ignored}`;
}

export function ignoredNote(count: number): string {
  return `skill-lab.yaml ignores ${plural(count, 'finding')}.`;
}
