import { createPatch } from 'diff';
import type { Source } from '../model/grader.ts';
import type { Step } from '../model/transcript.ts';
import type { StoredFile } from '../model/trial.ts';
import { decodeText, plural } from '../system/text.ts';
import { actionExhibits } from './actions.ts';
import type { Evidence } from './evidence.ts';
import { type Image, imageOf } from './images.ts';
import { mockCallLines } from './mock-calls.ts';

/** One piece of evidence for the judge. Only `text` is the trial's own work, and can be quoted. */
export interface Exhibit {
  label: string;
  text: string;
  /** A file's name can be quoted too: it may be all that there is to see of a binary. */
  path?: string;
  /** Shown beside the text. Nothing in it can be quoted. */
  image?: Image;
}

/** What a package manager or compiler wrote. The judge is told of these folders, and not shown their files. */
const GENERATED =
  /^(.*?(?:^|\/)(?:node_modules|\.venv|venv|__pycache__|\.tox|\.pytest_cache|\.mypy_cache|\.ruff_cache|\.gradle|\.nuget|\.next|target\/(?:debug|release)|(?:bin|obj)\/(?:Debug|Release)))\//;

export function splitGenerated(files: StoredFile[]): { written: StoredFile[]; generated: Map<string, number> } {
  const generated = new Map<string, number>();
  const written = files.filter(({ path }) => {
    const folder = GENERATED.exec(path)?.[1];
    if (folder) generated.set(folder, (generated.get(folder) ?? 0) + 1);
    return !folder;
  });
  return { written, generated };
}

/** The evidence that a source names, as the judge reads it. Nothing is cut, and nothing says which arm it is from. */
export async function exhibitsOf(source: Source, evidence: Evidence): Promise<Exhibit[]> {
  switch (source.source) {
    case 'output':
      return [
        ...answers(evidence),
        ...replies(evidence),
        ...files(evidence),
        ...(source.actions ? await actionExhibits(evidence) : []),
      ];
    case 'last_message':
      return [...answers(evidence), ...replies(evidence).slice(evidence.trial.question ? -2 : -1)];
    case 'trace':
      return [...answers(evidence), ...(await evidence.transcript()).flatMap(stepExhibit)];
    case 'mock_calls':
      return [{ label: 'Calls of mocked tools, one on each line', text: mockCallLines(evidence) }];
    case 'files':
      return [{ label: 'Paths of the files that were created', text: createdPaths(evidence).join('\n') }];
    case 'file': {
      const file = evidence.file(source.path);
      const image = file && imageOf(evidence.content(file));
      if (image) return [{ label: `File ${source.path} (the attached image)`, text: '', image }];
      return [
        file
          ? fileExhibit(file, evidence, `File ${source.path}`)
          : { label: `File ${source.path} does not exist`, text: '' },
      ];
    }
  }
}

/** From the working directory, sorted. */
export function createdPaths(evidence: Evidence): string[] {
  const prefix = evidence.trial.cwd === '.' ? '' : `${evidence.trial.cwd}/`;
  return evidence
    .outputFiles()
    .filter(({ change, path }) => change === 'created' && path.startsWith(prefix))
    .map(({ path }) => path.slice(prefix.length))
    .sort();
}

/** An answer is the user's, not the trial's work, so it stands in the label and cannot be quoted. */
function answers({ trial }: Evidence): Exhibit[] {
  return trial.answers.map(({ question, answer }) => ({
    label: `Question put to the user, who answered ${JSON.stringify(answer)}`,
    text: question,
  }));
}

function replies({ trial }: Evidence): Exhibit[] {
  const texts = trial.replies.length > 0 ? trial.replies : [''];
  return [
    ...texts.map((text, index) => ({ label: texts.length > 1 ? `Reply ${index + 1}` : 'Reply', text })),
    ...(trial.question ? [{ label: 'Question put to the user, who did not answer', text: trial.question }] : []),
  ];
}

function files(evidence: Evidence): Exhibit[] {
  const { written, generated } = splitGenerated(evidence.outputFiles());
  return [
    ...written.flatMap((file): Exhibit[] => {
      if (file.change === 'deleted') return [{ label: `File deleted: ${file.path}`, text: '', path: file.path }];
      const whole = { ...fileExhibit(file, evidence, `File ${file.change}: ${file.path}`), path: file.path };
      const before = file.before && decodeText(evidence.pool.getObject(file.before));
      const patch = before && whole.text && diffOf(before, whole.text, 0);
      return patch ? [whole, { label: `What changed in ${file.path}`, text: patch }] : [whole];
    }),
    ...[...generated].map(([folder, count]) => ({
      label: `Generated folder, not shown: ${folder} (${plural(count, 'file')})`,
      text: '',
    })),
  ];
}

/** The hunks of a unified diff; undefined if the texts differ too much to compare quickly. */
export function diffOf(before: string, after: string, context: number): string | undefined {
  const patch = createPatch('', before, after, '', '', { context, timeout: 2000 });
  return patch?.slice(patch.indexOf('\n@@') + 1);
}

function fileExhibit(file: StoredFile, evidence: Evidence, label: string): Exhibit {
  if (file.type === 'link') return { label: `${label} (a link to ${file.hash})`, text: '' };
  const text = decodeText(evidence.content(file));
  return text === null ? { label: `${label} (binary, ${file.size} bytes)`, text: '' } : { label, text };
}

function stepExhibit(step: Step): Exhibit[] {
  if (step.kind === 'hook' || step.kind === 'user') return [];
  const by = step.agent ? ' (in a subagent)' : '';
  if (step.kind !== 'tool') return [{ label: `Assistant${by}`, text: step.text }];
  return [
    {
      label: `Tool call ${step.name}${by}, outcome: ${step.outcome}`,
      text: `${step.name} ${JSON.stringify(step.input)}\n${step.output}`,
    },
  ];
}
