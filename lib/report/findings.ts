import type { Finding } from '../model/finding.ts';
import { plural } from '../system/text.ts';
import { fixText, placeOf } from './problems.ts';
import { inert, paint, type Terminal, wrap } from './terminal-text.ts';

const WARNINGS_IN_FULL = 3;
/** With the summary, they then fit a screen. */
const ROWS_OF_WARNINGS = 18;
const KINDS_SHOWN = 8;
const PLACES_SHOWN = 3;

/** Errors in full, the broken last so that they stay on screen. Many warnings shrink to one example of each kind. */
export function renderFindings(findings: Finding[], terminal: Terminal, all: boolean): string {
  const warnings = findings.filter(({ severity }) => severity === 'warning');
  const errors = findings.filter(({ severity }) => severity === 'error');
  const isBroken = ({ impact }: Finding): number => Number(impact === 'broken');
  const inFull = (each: Finding): string => renderFinding(each, terminal, all);
  const full = warnings.map(inFull);
  const fits = full.length <= WARNINGS_IN_FULL && full.join('\n').split('\n').length <= ROWS_OF_WARNINGS;
  return [
    ...(all || fits || full.length === 1 ? full : digest(warnings, terminal)),
    ...errors.sort((a, b) => isBroken(a) - isBroken(b)).map(inFull),
  ].join('\n');
}

function renderFinding(finding: Finding, terminal: Terminal, all: boolean): string {
  const { severity, impact, code, message, fix, others = [] } = finding;
  const shown = all || others.length <= PLACES_SHOWN + 1 ? others : others.slice(0, PLACES_SHOWN);
  const places = shown.flatMap((each) => {
    const isNews = each.message !== message && (all || severity === 'error');
    const said = `${each.message} ${each.fix === fix ? '' : (each.fix ?? '')}`.trim();
    return [`  also ${inert(placeOf(each))}`, isNews ? wrap(terminal, said, 4) : ''];
  });
  if (shown.length < others.length)
    places.push(`  and ${others.length - shown.length} more places, which \`skill-lab validate --all\` lists`);
  const label = paint(terminal, severity === 'error' ? 'red' : 'yellow', `${severity}:`);
  const head = `${label} ${inert(placeOf(finding))} ${paint(terminal, 'dim', `${code} (${impact})`)}`;
  return [head, wrap(terminal, message, 2), fix && fixText(terminal, fix), ...places].filter(Boolean).join('\n');
}

function digest(warnings: Finding[], terminal: Terminal): string[] {
  const lines = warnings.slice(0, KINDS_SHOWN).map((each) => {
    const times = each.others ? `, ${each.others.length + 1} times, first` : '';
    return `${paint(terminal, 'yellow', 'warning:')} ${each.code}${times} at ${inert(placeOf(each))}`;
  });
  const more = warnings.length > KINDS_SHOWN ? `And ${plural(warnings.length - KINDS_SHOWN, 'more kind')}. ` : '';
  return [...lines, `${more}\`skill-lab validate --all\` explains each warning.`];
}
