import type { List, Nodes, Table } from 'mdast';
import { fromMarkdown } from 'mdast-util-from-markdown';
import { gfmFromMarkdown } from 'mdast-util-gfm';
import { gfm } from 'micromark-extension-gfm';
import { type ComponentChild, h } from 'preact';

const FRONTMATTER = /^---\n(?=[\w-]+:)[\s\S]*?\n---(?:\n|$)/;
const TAGS: Partial<Record<Nodes['type'], string>> = {
  paragraph: 'p',
  blockquote: 'blockquote',
  emphasis: 'em',
  strong: 'strong',
  delete: 'del',
  break: 'br',
  thematicBreak: 'hr',
};

/** A trial's Markdown as elements that can do nothing: raw HTML stays text, and so does every address. */
export function markdownView(text: string): ComponentChild {
  const head = FRONTMATTER.exec(text)?.[0] ?? '';
  const body = text.slice(head.length);
  // "~5 min or ~10 min" is not struck through.
  const tree = fromMarkdown(body, { extensions: [gfm({ singleTilde: false })], mdastExtensions: [gfmFromMarkdown()] });
  const sourceOf = ({ position }: Nodes): string => body.slice(position?.start.offset, position?.end.offset);
  const inside = (node: Nodes): ComponentChild[] => ('children' in node ? node.children.map(view) : []);

  const definitionsIn = (node: Nodes): [string, string][] =>
    node.type === 'definition'
      ? [[node.identifier, node.url]]
      : 'children' in node
        ? node.children.flatMap(definitionsIn)
        : [];
  // The first definition of a label is the one that counts.
  const addresses = new Map(definitionsIn(tree).reverse());
  const link = (text: ComponentChild, address?: string): ComponentChild => [
    <u>{text}</u>,
    address && <span class="soft"> ({address})</span>,
  ];

  const table = ({ children: [header, ...rows], align }: Table): ComponentChild => {
    const cells = (tag: string, row: Table['children'][number] | undefined): ComponentChild => (
      <tr>
        {row?.children.map((cell, index) => h(tag, { class: align?.[index] && `to-${align[index]}` }, inside(cell)))}
      </tr>
    );
    return (
      <div class="scroll" tabIndex={0}>
        <table>
          <thead>{cells('th', header)}</thead>
          <tbody>{rows.map((row) => cells('td', row))}</tbody>
        </table>
      </div>
    );
  };

  const list = ({ ordered, start, children }: List): ComponentChild => {
    const items = children.map((item) => (
      <li class={typeof item.checked === 'boolean' ? `task ${item.checked ? 'done' : ''}` : undefined}>
        {inside(item)}
      </li>
    ));
    return ordered ? <ol start={start ?? 1}>{items}</ol> : <ul>{items}</ul>;
  };

  function view(node: Nodes): ComponentChild {
    const tag = TAGS[node.type];
    if (tag) return h(tag, null, ...inside(node));
    switch (node.type) {
      case 'text':
        return node.value;
      case 'html':
        return <span class="raw">{node.value}</span>;
      case 'inlineCode':
        return <code>{node.value}</code>;
      case 'code':
        return <pre>{node.value}</pre>;
      case 'heading':
        // To a screen reader, an output's headings stand below the page's own.
        return h(`h${node.depth}`, { 'aria-level': 4 }, inside(node));
      case 'list':
        return list(node);
      case 'table':
        return table(node);
      case 'link':
        return link(inside(node), node.position && sourceOf(node).startsWith('[') ? node.url : '');
      case 'linkReference':
        return link(inside(node), addresses.get(node.identifier));
      case 'imageReference':
        return <span class="soft">{`![${node.alt}](${addresses.get(node.identifier)})`}</span>;
      case 'definition':
        return null;
      case 'footnoteDefinition':
        return <p class="soft">{sourceOf(node)}</p>;
      default:
        return <span class="soft">{sourceOf(node)}</span>;
    }
  }
  return [head && <pre>{head}</pre>, inside(tree)];
}
