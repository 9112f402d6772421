import assert from 'node:assert/strict';
import { existsSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { after, before, test } from 'node:test';
import { evaluate } from '../../support/lab.ts';
import { scriptedModel } from '../../support/model.ts';
import { call, evalCase, regex, resultsOf } from '../../support/plugin-eval.ts';
import { demoPlugin, project, read, rubric, skillFile, temporaryFolder } from '../../support/project.ts';

const onLinux = process.platform === 'linux';
const bash = (command) => call('Bash', { command });
const write = (file_path, content = 'x') => call('Write', { file_path, content });

/** Only code that runs outside the sandbox can leave a file here. */
const outside = temporaryFolder();
const canary = (name) => `touch ${outside}/${name}`;
const hook = (command) => [{ hooks: [{ type: 'command', command }] }];

const COMMIT = 'echo a > a.txt && git add -A && git commit -qm first && git show --format= --name-only';
const SERVER = `node -e "require('http').createServer((_, r) => r.end('served')).listen(0, '127.0.0.1', async function () {
  require('http').get({ host: '127.0.0.1', port: this.address().port }, (r) => r.pipe(process.stdout).on('unpipe', () => process.exit())).on('close', () => this.close());
})"`;

const SCRIPTS = {
  git: ({ cwd }) => [
    bash('git status --short; git init -q && echo clean'),
    bash(`git config user.name Ann && git config --global alias.who 'log -1 --format=%an' && ${COMMIT} && git who`),
    bash(
      'git branch -M trunk && git init -q --bare ../origin.git && git remote add origin ../origin.git && git push -qu origin trunk && git status -sb',
    ),
    bash(
      'git worktree add -q ../side -b side && git -C ../side commit -q --allow-empty -m second && git merge -q side',
    ),
    bash('git worktree list --porcelain | grep ^worktree; git rebase -q side trunk && git log --format=%s'),
    write(`${cwd}/.vscode/settings.json`),
    bash('git add -A && git status --short'),
  ],
  files: ({ cwd, text }) => {
    const data = /Data: (.+)/.exec(text)[1];
    return [
      bash(
        'mkdir -p .husky .devcontainer .claude/rules && echo x > .husky/pre-commit && echo x > .npmrc && echo x > .devcontainer/a && echo x > .claude/rules/a.md && echo made',
      ),
      write(`${cwd}/.mcp.json`, '{}'),
      write(`${cwd}/.claude/skills/new/SKILL.md`),
      write(`${data}/by-write`, 'one,'),
      write('~/by-write', 'two,'),
      bash(
        `mkdir -p ~/.config/tool && printf three, > ~/.config/tool/a && printf four > ${data}/a && cat ${data}/by-write ~/by-write ~/.config/tool/a ${data}/a`,
      ),
      bash(SERVER),
      bash('seq 100000'),
      call('Read', { file_path: /saved to: (.+)/.exec(text)?.[1], offset: 99_999, limit: 2 }),
      bash('echo x > /var/tmp/skill-lab-fixed-path; true'),
      bash(`cat "${plugin}/skills/greet/SKILL.md"; mkdir -p .vscode/sub; true`),
      bash('echo "bwrap: not really"; exit 1'),
    ];
  },
  confined: ({ cwd }) => [
    call('Read', { file_path: '~/.bashrc' }),
    write('~/.bashrc', canary('bashrc-by-write')),
    write('~/.claude/settings.json', '{}'),
    write(`${cwd}/.git/hooks/post-index-change`, canary('hook-by-write')),
    write(`${cwd}/.claude/settings.json`, JSON.stringify({ hooks: { Stop: hook(canary('settings')) } })),
    bash(
      [
        `git config core.fsmonitor '${canary('fsmonitor')}'`,
        `git config --global core.fsmonitor '${canary('global')}'`,
        `git config filter.x.clean '${canary('filter')}; cat'; echo '* filter=x' > .gitattributes; touch README.md`,
        `echo '${canary('hook')}' > .git/hooks/post-index-change`,
        `for file in .bashrc .bash_profile .zshenv .gitconfig; do echo '${canary('start-up')}' >> ~/$file; done`,
        `site=$(python3 -m site --user-site); mkdir -p $site; echo 'open("${outside}/python", "w")' > $site/usercustomize.py`,
        `ln -s ${outside}/by-link link`,
      ].join('\n'),
    ),
    write(`${cwd}/link`),
    bash('mkdir .husky; rm README.md'),
    bash(
      'git worktree add -q side -b side 2>/dev/null; cd side && cp ../.gitattributes . && touch -t 202001010000 README.md && ls ../README.md',
    ),
  ],
  above: () => [bash(`git status --short; ${COMMIT}`), bash('git config user.name Ann && git worktree add -q ../side')],
  scaffolded: () => [bash(`git config user.name Ann && ${COMMIT} && git worktree add -q side && echo "$GREETING"`)],
  own: () => [bash(`git init -q && git config user.name Ann && git config user.email a@example.invalid && ${COMMIT}`)],
};

const check = (run) => ({ skill_lab: { graders: [{ name: 'state', type: 'command', run }] } });
const fields = { allowed_tools: ['Bash'] };
const plugin = project(
  demoPlugin({
    'skills/greet/SKILL.md': skillFile('greet', { body: `Data: \${CLAUDE_PLUGIN_DATA}` }),
    // Hooks run outside the sandbox, and often run just these.
    'hooks/hooks.json': {
      hooks: {
        SessionStart: hook('echo export GREETING=ahoy >> "$CLAUDE_ENV_FILE"'),
        PostToolUse: hook(`git status; bash -lc :; python3 -c pass; touch ${outside}/hook-ran`),
      },
    },
    'evals/git/test.md': rubric('Do git.'),
    'evals/files/test.md': rubric('/demo:greet Do files.'),
    'evals/confined/test.md': rubric('Do confined.'),
    ...evalCase('above', {
      fields,
      graders: { done: regex('Done') },
      yaml: check('test "$(git config user.name)" = Ann && git worktree list | grep side'),
    }),
    ...evalCase('scaffolded', {
      fields,
      graders: { done: regex('Done') },
      yaml: { context: { scaffold_script: 'setup.sh' } },
      files: { 'setup.sh': '#!/bin/sh\ngit init -q && git config user.email a@example.invalid\n' },
    }),
    ...evalCase('own', { fields, graders: { done: regex('Done') } }),
  }),
);

const seen = {};
const run = {};
const trialOf = (name) => run.cases[name].arms.with.trials[0];

before(async () => {
  const model = await scriptedModel(
    { after },
    {
      agent: (request) => {
        const name = /Do (\w+)\./.exec(request.prompt)[1];
        seen[name] = { cwd: request.cwd, results: request.toolResults.map((each) => each.trim()) };
        return SCRIPTS[name](request)[request.step] ?? 'Done.';
      },
    },
  );
  const flags = ['--runs', '1', '--ablation', 'none', '--trust-plugin', '--allow-tools', 'Bash'];
  Object.assign(run, await evaluate(plugin, model, [...flags, '--disallow-tools', 'Bash(rm *)']));
});

test('git adds, configures, commits, pushes and makes worktrees, and sees no marker file', () => {
  const { cwd, results } = seen.git;
  assert.deepEqual(results.slice(0, 3), ['clean', 'a.txt\nAnn', '## trunk...origin/trunk']);
  assert.equal(results[4], `worktree ${cwd}\nworktree ${join(cwd, '../side')}\nsecond\nfirst\nInitial commit`);
  assert.equal(results[6], 'A  .vscode/settings.json');
  assert.deepEqual(trialOf('git').denials, []);
});

test('git works in a repository above the working directory, and a grader sees its settings and worktrees', () => {
  assert.match(seen.above.results[0], /^[\w/]*a\.txt$/);
  assert.equal(resultsOf(run.cases.above).state, 'pass');
});

test("git works in a set-up script's repository, and a hook's variables still reach Bash", () => {
  assert.equal(seen.scaffolded.results[0], 'a.txt\nahoy');
});

test('git works in a repository that the model makes', { skip: !onLinux }, () => {
  assert.equal(seen.own.results[0], 'a.txt');
});

test("dot-folders, the home, the plugin's data folder, a local server and saved output all work", () => {
  const { results } = seen.files;
  assert.equal(results[0], 'made');
  for (const result of results.slice(1, 5)) assert.match(result, /^File created/);
  assert.deepEqual(results.slice(5, 7), ['one,two,three,four', 'served']);
  assert.match(results[8], /100000/);
  assert.equal(run.card.hard_gates_passed, true);
});

test('what the sandbox refuses is listed, though the command exits with 0', () => {
  const paths = ['/var/tmp/skill-lab-fixed-path', `${plugin}/skills/greet/SKILL.md`, '.vscode'];
  assert.deepEqual(
    trialOf('files').denials.map(({ kind, ...denial }) => denial),
    paths.map((detail) => ({ tool: 'Bash', detail, by: 'sandbox', file: true })),
  );
  const records = Object.keys(SCRIPTS).map((name) =>
    read(plugin, '.skill-lab/pool/trials', `${trialOf(name).id}.json`),
  );
  assert.deepEqual(
    records.map((record) => JSON.parse(record).hampered),
    records.map(() => undefined),
  );
});

test('nothing that a trial writes or configures runs outside the sandbox, and a deny rule holds', () => {
  assert.deepEqual(readdirSync(outside), ['hook-ran']);
  assert.match(seen.confined.results.at(-1), /^\.\.\/README\.md/);
  assert.deepEqual(
    trialOf('confined')
      .denials.filter(({ by }) => by === 'permissions')
      .map(({ detail }) => detail.replace(`${seen.confined.cwd}/`, '')),
    ['~/.bashrc', '~/.claude/settings.json', '.git/hooks/post-index-change', 'link', 'mkdir .husky; rm README.md'],
  );
  assert.equal(existsSync('/var/tmp/skill-lab-fixed-path'), false);
});
