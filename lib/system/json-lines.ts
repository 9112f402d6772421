/** Strings are matched only at their opening quote: a pattern for a whole one overflows the stack on a long text. */
const TOKEN = /["[\]{},]|[^\s"[\]{},:]+/g;

/** Where a value begins, and where to point for it: at its key, if it has one. */
interface Position {
  value: number;
  marker: number;
}

/** Gives the line of the value at a path in valid JSON, or of the nearest one above it. It reads only what is asked for. */
export function jsonLineFinder(text: string): (path: readonly PropertyKey[]) => number {
  const containers = new Map<number, Map<PropertyKey, Position>>();
  let breaks: number[] | undefined;
  return (path) => {
    let position: Position = { value: text.search(/\S/), marker: 0 };
    for (const key of path) {
      const children = containers.get(position.value) ?? childrenAt(text, position.value);
      containers.set(position.value, children);
      const child = children.get(key);
      if (!child) break;
      position = child;
    }
    breaks ??= lineBreaksIn(text);
    return countBelow(breaks, position.marker) + 1;
  };
}

function childrenAt(text: string, start: number): Map<PropertyKey, Position> {
  const children = new Map<PropertyKey, Position>();
  const isList = text[start] === '[';
  if (!isList && text[start] !== '{') return children;
  const tokens = new RegExp(TOKEN);
  tokens.lastIndex = start + 1;
  let key: { name: string; marker: number } | null = null;
  let depth = 1;
  for (let match = tokens.exec(text); match && depth > 0; match = tokens.exec(text)) {
    const { 0: token, index } = match;
    if (token === '"') tokens.lastIndex = endOfString(text, index);
    if (token === ']' || token === '}') depth--;
    else if (depth === 1 && token !== ',') {
      if (isList || key) children.set(key?.name ?? children.size, { value: index, marker: key?.marker ?? index });
      key = isList || key ? null : { name: JSON.parse(text.slice(index, tokens.lastIndex)), marker: index };
    }
    if (token === '[' || token === '{') depth++;
  }
  return children;
}

function endOfString(text: string, open: number): number {
  let index = open + 1;
  while (index < text.length && text[index] !== '"') index += text[index] === '\\' ? 2 : 1;
  return index + 1;
}

function lineBreaksIn(text: string): number[] {
  const offsets: number[] = [];
  for (let index = text.indexOf('\n'); index !== -1; index = text.indexOf('\n', index + 1)) offsets.push(index);
  return offsets;
}

function countBelow(sorted: number[], limit: number): number {
  let [low, high] = [0, sorted.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if ((sorted[middle] ?? limit) < limit) low = middle + 1;
    else high = middle;
  }
  return low;
}
