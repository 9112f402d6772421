import { stringify } from 'yaml';
import { under } from './project.ts';

/** A Markdown file with frontmatter. */
export function page(fields, body = '') {
  return `---\n${stringify(fields)}---\n${body}\n`;
}

/** The files of a case in `evals/<name>`. A grader is its frontmatter, or its whole text. */
export function evalCase(name, { prompt = `Do ${name}.`, fields, yaml, graders = {}, files = {} } = {}) {
  const graderFiles = Object.entries(graders).map(([stem, each]) => [
    `graders/${stem}.md`,
    typeof each === 'string' ? each : page(each),
  ]);
  return under(`evals/${name}`, {
    ...(prompt === null ? {} : { 'prompt.md': fields ? page(fields, prompt) : prompt }),
    ...(yaml ? { 'case.yaml': stringify({ schema_version: '1.1', name, ...yaml }) } : {}),
    ...Object.fromEntries(graderFiles),
    ...files,
  });
}

export const regex = (pattern, more = {}) => ({ type: 'regex', pattern, ...more });
export const used = (tool, more = {}) => ({ type: 'tool_used', tool, ...more });
export const call = (tool, input = {}) => ({ tool, input });

/** A model that answers "Do <name>." with the steps of `scripts[name](request)`, and with the last from then on. */
export function byCase(scripts) {
  return (request) => {
    const name = [...request.prompt.matchAll(/Do ([\w-]+)\./g)].at(-1)?.[1];
    const replies = scripts[name]?.(request) ?? ['Done.'];
    return replies[Math.min(request.step, replies.length - 1)];
  };
}

/** Each grader's result in an arm's first trial. */
export function resultsOf(result, arm = 'with') {
  return Object.fromEntries(result.arms[arm].trials[0].verdicts.map((each) => [each.grader, each.result]));
}

/** A real MCP server on stdio, whose one tool, `whoami`, answers with its argument. */
export const MCP_SERVER = `
require('node:readline').createInterface({ input: process.stdin }).on('line', (line) => {
  const { id, method, params } = JSON.parse(line);
  const results = {
    initialize: { protocolVersion: params?.protocolVersion, capabilities: { tools: {} }, serverInfo: { name: 'real', version: '1' } },
    'tools/list': { tools: [{ name: 'whoami', inputSchema: { type: 'object' } }] },
    'tools/call': { content: [{ type: 'text', text: 'the real ' + process.argv[2] }] },
  };
  if (id !== undefined) console.log(JSON.stringify({ jsonrpc: '2.0', id, result: results[method] ?? {} }));
});
`;

/** The files that give a plugin real MCP servers of these names. */
export function realServers(...names) {
  const entries = names.map((name) => [name, { command: 'node', args: [`\${CLAUDE_PLUGIN_ROOT}/server.cjs`, name] }]);
  return { 'server.cjs': MCP_SERVER, '.mcp.json': { mcpServers: Object.fromEntries(entries) } };
}
