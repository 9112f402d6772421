import type { Validation } from '../model/finding.ts';
import { HOSTS, type HostId } from '../model/host.ts';
import { plural } from '../system/text.ts';

export function summaryOf({ checked, findings, passed, error_count, warning_count }: Validation, host: HostId): string {
  const parts = Object.entries(checked).flatMap(([kind, count]) => (count > 0 ? plural(count, kind.slice(0, -1)) : []));
  const broken = findings.filter(({ impact }) => impact === 'broken').length;
  const errors = plural(error_count, 'error') + (passed ? '' : ` (${broken || 'none'} broken in ${HOSTS[host].name})`);
  const counts = findings.length > 0 ? `${errors}, ${plural(warning_count, 'warning')}` : 'no findings';
  return `Checked ${parts.join(', ') || 'nothing'}.\n${passed ? 'PASS' : 'FAIL'}: ${counts}.`;
}
