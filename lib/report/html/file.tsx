import { posix } from 'node:path';
import type { JSX } from 'preact';
import type { Attachment, FileView } from '../../model/trial-view.ts';
import { plural } from '../../system/text.ts';
import { type Passage, Text } from './passage.tsx';
import { Prose } from './prose.tsx';

interface Props {
  file: FileView;
  attachment: Attachment;
  /** Its text, its diff, or a document's text. */
  passage: Passage;
  limit: number;
  open: boolean;
}

function sizeText(bytes: number): string {
  if (bytes < 1000) return plural(bytes, 'byte');
  return bytes < 999_500 ? `${Math.round(bytes / 1000)} kB` : `${(bytes / 1_000_000).toFixed(1)} MB`;
}

/** The page holds a file's bytes once: in the picture if it is one, and otherwise in the link that saves it. */
export function ProducedFile({ file, attachment, passage, limit, open }: Props): JSX.Element {
  const { path, change, size } = file;
  const { base64, picture, documentText, notice } = attachment;
  const isDiff = change === 'changed' && documentText === undefined;
  const address = `data:${picture ?? 'application/octet-stream'};base64,${base64}`;
  const isHtml = base64 !== undefined && file.text !== null && /\.x?html?$/i.test(path);
  const text = passage.text !== '' && (
    <div class="view" tabIndex={0}>
      <Text
        passage={passage}
        limit={limit}
        kind={isDiff ? 'diff' : undefined}
        markdown={!isDiff && /\.(md|markdown)$/i.test(path)}
      />
    </div>
  );
  return (
    <details class="file" open={open || passage.marks.length > 0} data-html={isHtml ? path : undefined}>
      <summary>
        <code>
          <bdi>{path}</bdi>
        </code>{' '}
        <span class="soft">
          {change}
          {change !== 'deleted' && `, ${sizeText(size)}`}
        </span>
      </summary>
      {base64 !== undefined && (
        <a class="save" download={posix.basename(path)} href={picture ? undefined : address}>
          Save
        </a>
      )}
      {notice && (
        <p class="notice">
          <Prose text={notice} />
        </p>
      )}
      {picture && <img src={address} alt={path} />}
      {picture && text ? (
        <details class="step">
          <summary>Source</summary>
          {text}
        </details>
      ) : (
        text
      )}
    </details>
  );
}
