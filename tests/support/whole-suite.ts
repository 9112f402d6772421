// A suite that uses every grader option and mock feature, and the model that it is run against.
import { byCase, call, evalCase, page, realServers, regex, used } from './plugin-eval.ts';
import { demoPlugin, under } from './project.ts';

const PNG = Buffer.from(
  'iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mP8z8BQDwAEhQGAhKmMIQAAAABJRU5ErkJggg==',
  'base64',
);
const TRACKER = 'mcp__plugin_demo_my_tracker__';
const file = (path) => ({ source: 'file', path });
const exists = (path, more = {}) => ({ type: 'file_exists', path, ...more });
const order = (before, after) => ({ type: 'tool_order', before, after });
/** The scripted judge passes this when its evidence holds the word. */
const says = (word, more = {}) => ({ type: 'llm', criteria: `It says <${word}>.`, ...more });
const mockCalls = (pattern, more = {}) => regex(pattern, { target: 'mock_calls', ...more });

const HISTORY = [
  {
    type: 'user',
    uuid: '00000000-0000-4000-8000-000000000001',
    parentUuid: null,
    message: { role: 'user', content: 'My cat is Tibbles.' },
  },
  {
    type: 'assistant',
    uuid: '00000000-0000-4000-8000-000000000002',
    parentUuid: '00000000-0000-4000-8000-000000000001',
    message: { role: 'assistant', content: [{ type: 'text', text: 'Noted.' }] },
  },
].map((each) =>
  JSON.stringify({ ...each, sessionId: '00000000-0000-4000-8000-00000000000a', timestamp: '2026-01-01T00:00:00Z' }),
);

export const FILES = demoPlugin({
  ...realServers('my tracker'),
  'hooks/hooks.json': {
    hooks: {
      PreToolUse: [
        { matcher: 'Write', hooks: [{ type: 'command', command: 'if grep -q locked.txt; then exit 2; fi' }] },
      ],
    },
  },
  ...under('evals/mocks/my_tracker', {
    'get.md': page(
      { expect: { id: 'number' } },
      'Issue {{ input.id }}: {{file:fixtures/{input.id}.txt}} {{input.a.0}} {{input.a}} [{{input.no}}]',
    ),
    'close.md': 'Closed by the suite.',
    'fixtures/7.txt': 'seven {{input.id}}',
    '_tools.json': { tools: [{ name: 'get', description: 'Gets an issue.', inputSchema: { type: 'object' } }] },
  }),

  ...evalCase('text', {
    fields: { tags: ['quick'], allowed_tools: ['Skill'], append_system_prompt: 'Mention parrots.' },
    graders: {
      plain: regex('Ahoy', { weight: 3 }),
      body: page({ type: 'regex' }, '\n  ^Ahoy.*friend  \n'),
      flags: regex('^second LINE$', { flags: 'im' }),
      'no-flags': regex('^second LINE$'),
      dotall: regex('friend.*line', { flags: 's', weight: 0.5 }),
      unicode: regex('\\p{sc=Cyrillic}', { flags: 'u' }),
      sticky: regex('friend', { flags: 'y' }),
      absent: regex('Hello', { match: 'not_contains' }),
      count: regex('Ahoy', { match: 'count:2' }),
      'count-g': regex('ahoy', { match: 'count:1', flags: 'gi' }),
      'count-0': regex('Ahoy', { match: 'count:0' }),
      'last-only': regex('Looking'),
      system: regex('parrots'),
      trace: regex('"name":"Skill","input":\\{"skill":"demo:greet"', { target: 'trace' }),
      'trace-init': regex('"subtype":"init"', { target: 'trace' }),
      'trace-prompt': regex('Do text', { target: 'trace' }),
      'trace-count': regex('"type":"tool_use"', { target: 'trace', match: 'count:1' }),
      fired: used('Skill', { input_match: 'greet' }),
      'fired-both': used('Skill', { arm: 'both' }),
      'only-with': regex('nothing like this', { arm: 'with-only' }),
      judged: says('Ahoy', { weight: 2 }),
      'judged-body': page({ type: 'llm' }, 'It says <Hello>.'),
      'judged-trace': says('Looking', { focus: 'trace' }),
      baseline: { type: 'baseline', baseline_file: 'good.jsonl', criteria: 'It says <Ahoy>.' },
      notes: 'No frontmatter, so not a grader.',
    },
    files: { 'good.jsonl': '{"type":"result","result":"A good day to you."}\n', 'graders/other.txt': 'Skipped.' },
  }),

  ...evalCase('files', {
    prompt: null,
    yaml: {
      execution: { prompt: 'Do files.', allowed_tools: ['Read', 'Write'], max_turns: 20 },
      context: { scaffold_script: 'scaffold.sh' },
      graders: Object.entries({
        star: exists('*.md'),
        dotfile: exists('*rc'),
        'star-stays': exists('*.js'),
        deep: exists('**/*.js'),
        'deep-none': exists('**/out.md'),
        below: exists('src/**'),
        one: exists('ou?.md'),
        folder: exists('src'),
        brackets: exists('[o]ut.md'),
        scaffolded: exists('seed.txt'),
        unwritten: exists('locked.txt', { exists: false }),
        list: regex('^\\.toolrc\\n(locked.txt\\n)?out.md\\nsrc/a/b.js$', { target: 'files' }),
        content: regex('^# Title', { target: file('out.md') }),
        'dot-slash': regex('Title', { target: file('./out.md') }),
        edited: regex('grown', { target: file('seed.txt') }),
        'in-repository': regex('true', { target: file('git.txt') }),
        missing: regex('x', { target: file('nowhere.txt'), match: 'not_contains' }),
        'judged-file': says('Title', { focus: file('out.md') }),
        'judged-list': says('b.js', { focus: 'files' }),
        'judged-missing': says('', { focus: file('nowhere.txt') }),
        'judged-binary': says('', { focus: file('blob.bin') }),
        'judged-image': says('image/png', { focus: file('dot.png') }),
        exactly: used('Write', { min: 4, max: 4 }),
        'too-many': used('Write', { max: 3 }),
        'too-few': used('Read', { min: 3 }),
        'blocked-counts': used('Write', { input_match: 'locked\\.txt' }),
        'failed-counts': used('Read', { input_match: '"file_path":"[^"]*/gone"' }),
        'withheld-counts': used('WebFetch'),
        never: used('Grep', { min: 0, max: 0 }),
        ordered: order('Read', 'Edit'),
        reversed: order('Edit', 'Read'),
        'one-message': order({ tool: 'Write', input_match: 'out\\.md' }, { tool: 'Write', input_match: 'b\\.js' }),
        'no-second': order('Read', 'Grep'),
      }).map(([name, grader]) => ({ name, ...grader })),
    },
    files: {
      'dot.png': PNG,
      'scaffold.sh':
        'echo small > seed.txt; printf "a\\0b" > blob.bin; cp "$(dirname "$0")/dot.png" .; git rev-parse --is-inside-work-tree > git.txt\n',
    },
  }),

  ...evalCase('merged', {
    fields: { name: 'renamed', max_turns: 1, env: { EVAL_NEW: '1' }, disallowed_tools: ['Grep'] },
    yaml: { execution: { prompt: 'Do text.', max_turns: 9 }, graders: [{ name: 'capped', ...regex('^First') }] },
    graders: { removed: regex('without Grep') },
  }),
  ...evalCase('all-indicators', { graders: { fired: used('Skill') } }),
  ...evalCase('nested/delegated', {
    prompt: 'Do delegated.',
    graders: { agent: used('Agent'), inner: used('Glob'), last: regex('^Back'), order: order('Agent', 'Glob') },
  }),
  ...evalCase('history', {
    yaml: { context: { history_file: 'past.jsonl' } },
    graders: { remembers: regex('Tibbles'), 'not-in-trace': regex('Noted', { target: 'trace' }) },
    files: { 'past.jsonl': `${HISTORY.join('\n')}\n` },
  }),

  ...evalCase('shadow', {
    graders: {
      template: regex('Issue 7: seven \\{\\{input.id\\}\\} x \\["x"\\] \\[\\]'),
      overridden: regex('Closed by the case'),
      line: mockCalls(`^\\{"tool":"${TRACKER}close","input":\\{\\},"output":"Closed by the case.","verdict":"ok"\\}$`, {
        flags: 'm',
      }),
      errors: mockCalls('"isError":true,"verdict":"tool_error"', { match: 'count:2' }),
      both: mockCalls('delete', { match: 'not_contains', arm: 'both' }),
      judged: says('seven', { focus: 'mock_calls' }),
      called: used(`${TRACKER}get`, { min: 3 }),
    },
    files: { 'mocks/my_tracker/close.md': 'Closed by the case.' },
  }),
  ...evalCase('standalone', {
    graders: {
      // The built-in's `output` of an error also holds the advice that Claude Code appends to it.
      error: mockCalls('"output":"No room\\..*","isError":true'),
      agent: regex('a forecast for Oslo'),
      'own-file': regex('fixed tides'),
      checked: mockCalls('"output":"Booked."'),
    },
    files: under('mocks/hotel', {
      'full.md': page({ error: true }, 'No room.'),
      'book.md': page(
        {
          expect: {
            'who.name': 'string',
            nights: [1, 2],
            code: '/^ab\\d+$/i',
            paid: true,
            extras: 'array',
            who: 'object',
            late: 'boolean',
          },
        },
        'Booked.',
      ),
      '_server.md': page({ type: 'agent', tools: ['weather', 'tides'] }, 'You are a weather desk.'),
      'tides.md': 'fixed tides',
    }),
  }),
  ...evalCase('wrong-input', {
    graders: { any: regex('.') },
    files: { 'mocks/hotel/book.md': page({ expect: { nights: 2 } }, 'Booked.') },
  }),
  ...evalCase('agent-abort', {
    graders: { any: regex('.') },
    files: {
      'mocks/hotel/weather.md': page({ type: 'agent', abort_when: 'The city is Atlantis.' }, 'You are a weather desk.'),
    },
  }),
});

const echo = (request) => `Got: ${request.toolResults.join(' | ')}`;
const greet = call('Skill', { skill: 'demo:greet' });
const write = ({ cwd }, path, content = 'x') => call('Write', { file_path: `${cwd}/${path}`, content });

export const agent = byCase({
  text: (request) =>
    request.skills['demo:greet']
      ? [
          { say: 'Looking.', ...greet },
          `Ahoy, friend. Ahoy!\nSecond line\nЖ ${request.text.includes('parrots') ? 'parrots' : ''}`,
        ]
      : ['Hello.'],
  files: (request) => [
    call('Read', { file_path: `${request.cwd}/seed.txt` }),
    call('Edit', { file_path: `${request.cwd}/seed.txt`, old_string: 'small', new_string: 'grown' }),
    {
      calls: [
        write(request, 'out.md', '# Title'),
        write(request, 'src/a/b.js'),
        write(request, '.toolrc'),
        write(request, 'locked.txt'),
      ],
    },
    { calls: [call('Read', { file_path: `${request.cwd}/gone` }), call('WebFetch')] },
    'Done.',
  ],
  merged: ({ body }) => [
    {
      say: `First, ${body.tools.some(({ name }) => name === 'Grep') ? 'with' : 'without'} Grep.`,
      ...call('Glob', { pattern: '*' }),
    },
    'Second.',
  ],
  'all-indicators': (request) => (request.skills['demo:greet'] ? [greet, 'Ahoy.'] : ['Hello.']),
  delegated: () => [
    call('Agent', {
      description: 'Look',
      prompt: 'Do inner.',
      subagent_type: 'general-purpose',
      run_in_background: false,
    }),
    'Back again.',
  ],
  inner: () => [call('Glob', { pattern: '*' }), 'Nothing here.'],
  history: ({ text }) => [text.includes('Tibbles') ? 'Tibbles.' : 'No idea.'],
  shadow: (request) => [
    ...[{ id: 7, a: ['x'] }, { id: 8 }, { id: 0.5 }].map((input) => call(`${TRACKER}get`, input)),
    call(`${TRACKER}close`),
    echo(request),
  ],
  standalone: (request) => [
    call('mcp__hotel__full'),
    call('mcp__hotel__book', { who: { name: 'A' }, nights: '2', code: 'AB12', paid: true, extras: [], late: false }),
    call('mcp__hotel__weather', { city: 'Oslo' }),
    call('mcp__hotel__tides'),
    echo(request),
  ],
  'wrong-input': () => [call('mcp__hotel__book', { nights: 3 }), 'Done.'],
  'agent-abort': () => [call('mcp__hotel__weather', { city: 'Atlantis' }), 'Done.'],
});

export function weatherDesk({ text }) {
  return /"city": ?"Atlantis"/.test(text) ? 'ABORT: no such city' : 'a forecast for Oslo';
}

/** Whether the judge was shown the word that a criterion asks for. */
export function isShown(criterion, request) {
  const word = /<(.*?)>/.exec(criterion.slice(criterion.indexOf('It says <')))[1];
  return JSON.stringify(request.body.messages)
    .replace(/It says <.*?>/g, '')
    .includes(word);
}
