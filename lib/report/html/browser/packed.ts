// A case's body stands in a <noscript>. A browser that runs scripts keeps that as text, and so opens a large report quickly.

const bodies = new WeakMap<Element, string>();
const TAG = /<[^>"]*(?:"[^"]*"[^>"]*)*>/g;
const ENTITIES: Record<string, string> = { '&lt;': '<', '&quot;': '"', '&amp;': '&' };

function markupOf(testCase: Element): string {
  const markup = bodies.get(testCase) ?? testCase.querySelector('noscript')?.textContent ?? '';
  bodies.set(testCase, markup);
  return markup;
}

/** Builds a case's body, unless it has been built. The markup is the report's own, with a trial's text escaped. */
export function unpack(testCase: Element): void {
  const packed = testCase.querySelector('noscript');
  if (packed) packed.outerHTML = markupOf(testCase);
}

/** All the text of a case, whether or not its body has been built. */
export function textOf(testCase: Element): string {
  const body = markupOf(testCase)
    .replace(TAG, (tag) => (/^<\/?mark/.test(tag) ? '' : ' '))
    .replace(/&(?:lt|quot|amp);/g, (entity) => ENTITIES[entity] ?? entity);
  return `${testCase.querySelector('summary')?.textContent} ${body}`;
}
