// A case's body stands in a <noscript>. A browser that runs scripts keeps that as text, and so opens a large report quickly.

const bodies = new WeakMap<Element, string>();
const said = new WeakMap<Element, string>();
/** What a suite, a trial or the judge said stands in a <pre> or a <bdi>, and our own words outside them. */
const SAID = /<(pre|bdi)(?! class="call")[^>]*>(.*?)<\/\1>/gs;
const OURS = /<span class="cut">[^<]*|<[^>]*>/g;

export function markupOf(testCase: Element): string {
  const markup = bodies.get(testCase) ?? testCase.querySelector('noscript')?.textContent ?? '';
  bodies.set(testCase, markup);
  return markup;
}

/** Builds a case's body, unless it has been built. The markup is the report's own, with a trial's text escaped. */
export function unpack(testCase: Element): void {
  const packed = testCase.querySelector('noscript');
  if (packed) packed.outerHTML = markupOf(testCase);
}

/** A case's name, prompts, replies, files and checks, whether or not its body has been built. */
export function saidIn(testCase: Element): string {
  const known = said.get(testCase);
  if (known !== undefined) return known;
  const pieces = Array.from(markupOf(testCase).matchAll(SAID), ([, , text = '']) => text.replace(OURS, ''));
  const body = pieces.join('\0').replaceAll('&lt;', '<').replaceAll('&quot;', '"').replaceAll('&amp;', '&');
  const text = `${testCase.querySelector('.name')?.textContent}\0${body}`.normalize('NFC');
  said.set(testCase, text);
  return text;
}
