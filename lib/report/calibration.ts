import type { Calibration, Proportion } from '../model/calibration.ts';
import { excerpt, plural } from '../system/text.ts';
import { REHEARSAL_NOTICE } from './answer.ts';
import { dollars, gain, NO_VALUE, percent } from './format.ts';
import { type Column, figures, inert, paint, paragraphs, type Terminal, table, wrap } from './terminal-text.ts';

export function renderCalibration(found: Calibration, names: Map<string, string>, terminal: Terminal): string {
  const section = (title: string, ...lines: (string | false)[]) => [paint(terminal, 'bold', title), ...lines];
  const { judges, labels_file: labels } = found;
  const facts = `first ${judges.first.join(', ')}; second ${judges.second.join(', ')}; cost ${dollars(found.cost_usd)}`;
  const notice = found.scripted && wrap(terminal, REHEARSAL_NOTICE);
  return paragraphs([
    section(`The judge of ${inert(found.run_id)}`, wrap(terminal, facts), notice),
    found.agreement.length > 0 && section('Agreement', agreementTable(found, terminal)),
    found.delta && section('Δ under each judge', ...deltaLines(found.delta).map((line) => wrap(terminal, line, 2))),
    found.asked_alone &&
      section('One criterion a call', ...aloneLines(found.asked_alone).map((line) => wrap(terminal, line, 2))),
    found.decoyed > 0 &&
      section(
        'Worthless replies: an empty one, an off-topic one, and one of placeholders',
        ...decoyLines(found, names).map((line) => wrap(terminal, line, 2, 4)),
      ),
    found.accuracy && section('Against your labels', accuracyTable(found.accuracy, terminal)),
    ...found.notes.map((note) => wrap(terminal, note)),
    labels &&
      `To learn which judge is right, label their disagreements in\n${inert(labels)}\nand run this again with --labels and that file.`,
  ]);
}

function agreementTable({ agreement }: Calibration, terminal: Terminal): string {
  const columns: Column<Calibration['agreement'][number]>[] = [
    { title: 'Arm', text: (row) => row.arm },
    figures('Verdicts', (row) => row.verdicts),
    figures('Agreed', (row) => percent(row.agreed / row.verdicts)),
    figures('First kinder', (row) => row.first_kinder),
    figures('Second kinder', (row) => row.second_kinder),
  ];
  return table(terminal, columns, agreement);
}

function deltaLines({ first, second }: NonNullable<Calibration['delta']>): string[] {
  const line = (name: string, { delta, interval, verdict }: typeof first): string =>
    delta === null ? `${name}: not measured` : `${name}: ${verdict} (${gain({ delta, interval, verdict })})`;
  const differ = first.verdict !== second.verdict;
  return [
    line('first', first),
    line('second', second),
    ...(differ ? ['The verdict depends on the judge. Do not rely on it until you know which is right.'] : []),
  ];
}

function aloneLines(found: NonNullable<Calibration['asked_alone']>): string[] {
  const { compared_with: several, changed, labelled, advised_criteria_per_call: advised } = found;
  const by = labelled === 0 ? 'the second judge' : `your labels${labelled < changed ? ' and the second judge' : ''}`;
  const sides = ` Going by ${by}, asking alone was right in ${found.alone_right}, and asking together in ${found.together_right}.`;
  return [
    `${changed} of the first judge's ${plural(found.verdicts, 'verdict')} differed between one criterion a call and up to ${several}.${changed > 0 ? sides : ''}`,
    advised === 1
      ? 'Use --criteria-per-call 1. It costs more, and this judge is more often right with it.'
      : `Use --criteria-per-call ${several}. It costs less, and these trials do not show that asking alone is better.`,
  ];
}

function decoyLines({ decoys, decoyed }: Calibration, names: Map<string, string>): string[] {
  if (decoys.length === 0) return [`None of ${plural(decoyed, 'criterion', 'criteria')} passed on any of them.`];
  const lines = decoys.map(
    (each) =>
      `${names.get(each.case) ?? each.case}: ${each.grader} ${each.cannot_fail ? 'cannot fail: it passed all three' : `passed on ${each.passed.join(' and ')}`} (${excerpt(each.text, 80)})`,
  );
  return [
    ...lines,
    'A criterion that only forbids something passes on any reply that does nothing. Pair it with one that asks for the work.',
  ];
}

function accuracyTable(rows: NonNullable<Calibration['accuracy']>, terminal: Terminal): string {
  const rate = ({ hits, of, interval }: Proportion): string =>
    interval ? `${hits}/${of} (${percent(interval[0])} to ${percent(interval[1])})` : NO_VALUE;
  const columns: Column<(typeof rows)[number]>[] = [
    { title: 'Arm', text: (row) => row.arm },
    { title: 'Judge', text: (row) => row.judge },
    { title: 'Sensitivity', text: (row) => rate(row.sensitivity) },
    { title: 'Specificity', text: (row) => rate(row.specificity) },
  ];
  return table(terminal, columns, rows);
}
