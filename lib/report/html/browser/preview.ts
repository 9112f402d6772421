import DOMPurify from 'dompurify';
import { create } from './dom.ts';

const ADDRESSES = /^(?:src|srcset|href|xlink:href|poster|background|action|formaction|ping)$/;
const CSS_FETCH = /@import\s*(?:url\([^)]*\)|"[^"]*"|'[^']*')[^;]*;?|url\((?!\s*["']?(?:data:|#))[^)]*\)/gi;

// The sandbox and the page's policy are what stop scripts and requests. This keeps the browser from trying, and takes
// out what a policy does not cover, such as <link rel="preconnect">.
DOMPurify.addHook('uponSanitizeElement', (node, { tagName }) => {
  if (tagName === 'style') node.textContent = node.textContent?.replace(CSS_FETCH, '') ?? '';
});
DOMPurify.addHook('uponSanitizeAttribute', (node, attribute) => {
  const { attrName, attrValue } = attribute;
  const isInPage = attrValue.startsWith('data:image/') || (attrName.endsWith('href') && attrValue.startsWith('#'));
  if (ADDRESSES.test(attrName)) attribute.keepAttr = isInPage && !/^(a|area)$/i.test(node.nodeName);
  else if (attrName === 'style') attribute.attrValue = attrValue.replace(CSS_FETCH, '');
});

/** Even the parsing of an event handler or a <base> is logged as a breach of the policy. */
function quieted(html: string): string {
  return html.replace(/<[a-z][^<>]*>/gi, (tag) =>
    /^<base\b/i.test(tag) ? '' : tag.replace(/\son(?=\w+\s*=)/gi, ' x-'),
  );
}

/** A frame that shows the HTML file at a `data:` address. */
export function previewOf(address: string, path: string): HTMLElement {
  const bytes = Uint8Array.from(atob(address.slice(address.indexOf(',') + 1)), (each) => each.charCodeAt(0));
  const encoding = { 255: 'utf-16le', 254: 'utf-16be' }[bytes[0] ?? 0] ?? 'utf-8';
  const frame = create('iframe', { title: `Preview of ${path}` });
  frame.setAttribute('sandbox', '');
  frame.srcdoc = DOMPurify.sanitize(quieted(new TextDecoder(encoding).decode(bytes)), {
    WHOLE_DOCUMENT: true,
    FORBID_TAGS: ['form'],
  });
  const caption = (action: string, onclick: () => void): HTMLElement => {
    const line = create('p', { className: 'soft small' });
    const button = create('button', { type: 'button', textContent: action, onclick });
    line.append(button, ' Shown without its scripts, links and other files.');
    return line;
  };
  const fillWindow = (): void => {
    const dialog = create('dialog', { ariaLabel: frame.title, onclose: () => dialog.remove() });
    const close = caption('Close', () => dialog.close());
    // The copy has the same sandbox.
    dialog.append(close, frame.cloneNode());
    document.body.appendChild(dialog).showModal();
  };
  const view = create('div', { className: 'preview' });
  view.append(frame, caption('Fill the window', fillWindow));
  return view;
}
