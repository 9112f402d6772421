import { posix } from 'node:path';

export interface Listed {
  name: string;
  /** Empty where Codex sent the name alone. */
  description: string;
  path: string;
}

/** Reads the message in which Codex tells the model of the skills. */
export function readListing(text: string): Listed[] {
  const message = /<skills_instructions>.*?<\/skills_instructions>/s.exec(text)?.[0] ?? '';
  const roots = new Map([...message.matchAll(/^- `(\w+)` = `(.*)`$/gm)].map(([, alias, path]) => [alias, path]));
  return [...message.matchAll(/^- (.+?): (?:(.*) )?\(file: (.*)\)$/gm)].map(
    ([, name = '', description = '', file = '']) => {
      const [alias, ...rest] = file.split('/');
      const root = roots.get(alias);
      return { name, description, path: root ? posix.join(root, ...rest) : file };
    },
  );
}
