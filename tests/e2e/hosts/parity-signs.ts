// How each row of the manual's table shows in the parity test. Null is for a row that its one conversation cannot show.

const variables = (where, names) => new RegExp(`^\\+ (${where})\\.env\\.(${names.join('|')}):`);
const ANYWHERE = 'bash|hook|server';

export const SIGNS = {
  'Your own set-up': [/^- \w+\.env\.USERS_OWN:/, /^. request\.messages\.user\.gitStatus: Git user:/],
  Memory: [/^- request\.system\.Memory:/, variables(ANYWHERE, ['CLAUDE_CODE_DISABLE_AUTO_MEMORY'])],
  "The project's configuration": null,
  'Configuration that the trial writes': null,
  'Your files': /^. bash\.can\.(read|change)-users-file:/,
  'Your credentials': /^- bash\.env\.ANTHROPIC_API_KEY:/,
  Folders: [
    variables(ANYWHERE, ['USERPROFILE', 'TE?MP', 'CLAUDE(_CODE)?_TMPDIR', 'GIT_CONFIG_NOSYSTEM']),
    /^. bash\.env\.CLAUDE_CODE_EXECPATH:/,
  ],
  'Download caches': [
    variables(ANYWHERE, ['\\w+_CACHE_(HOME|DIR|FOLDER)', 'npm_config_cache', 'GO(PATH|CACHE)', 'NUGET_PACKAGES']),
    variables(ANYWHERE, ['(CARGO|COMPOSER|DOTNET_CLI|GRADLE_USER)_HOME']),
  ],
  '`/tmp`': null,
  "A hook's privileges": null,
  'Packages that a trial installs': variables(ANYWHERE, ['PYTHONUSERBASE']),
  'The network': [
    /^. bash\.can\.reach-users-server:/,
    /^\+ bash\.env\.(\w+_proxy(_\w+)?|GIT_SSH_COMMAND|GIT_CONFIG_PARAMETERS):/i,
    /^\+ request\.tools\.Bash\.input_schema\.properties\.allowed_domains\./,
  ],
  Sockets: /^. bash\.can\.listen-on-socket:/,
  'Guarded names': [
    /^. bash\.can\.write-guarded-name:/,
    /^\+ bash\.files\.\.((bash_|z)?profile|(bash|zsh|ripgrep)rc|git(config|modules)|idea|vscode|mcp\.json):/,
  ],
  "The sandbox's notice": [
    /^\+ request\.messages\.system\.Bash command sandbox:/,
    /^\+ request\.system\.[^:]+: Whatever the sandbox notice says of git/,
    /^. request\.system\.text: You are (a Claude agent|Claude Code), /,
  ],
  Git: [
    /^. bash\.env\.PATH: (\S+\/shell-bin:)?[^:]+:\/usr\/bin:\/bin:<plugin>\/bin$/,
    variables(ANYWHERE, ['GIT_CONFIG_(COUNT|KEY_\\d|VALUE_\\d)']),
  ],
  'Further variables': [
    variables(ANYWHERE, ['TERM', 'SKILL_LAB_FAMILY', 'CLAUDE_ENV_FILE', 'ENABLE_CLAUDEAI_MCP_SERVERS']),
    variables(ANYWHERE, ['CLAUDE_CODE_(EMIT_SESSION_STATE_EVENTS|PROMPT_CACHE_TTL|ENABLE_APPEND_SUBAGENT_PROMPT)']),
    variables('bash', ['SANDBOX_RUNTIME', 'TMPPREFIX', 'NODE_DISABLE_COMPILE_CACHE', 'DISABLE_V8_COMPILE_CACHE']),
    /^. bash\.env\.SHLVL:/,
  ],
  Permissions: /^\+ called: PermissionRequest\/(Write|mcp__\w+|Bash\/echo ask first)$/,
  'Glob and Grep': [
    /^\+ request\.tools\.(Glob|Grep)\./,
    /^. request\.tools\.Bash\.description: - IMPORTANT: Avoid using/,
  ],
  'Questions and plans': [
    /^\+ request\.tools\.AskUserQuestion\./,
    /^\+ request\.messages\.system\.Environment: (Enter|Exit)PlanMode$/,
  ],
  'Notes between tool calls': [
    /^. request\.parameters\.thinking\.display:/,
    /^\+ request\.headers\.anthropic-beta: thinking-display-updates/,
  ],
  'Background work': /^. request\.tools\.Bash\.\S*description: .*in the background.*\(default (600|1800)000/,
  'Model errors': variables(ANYWHERE, ['CLAUDE_CODE_NO_MODEL_FALLBACK']),
  "A hook's transcript": null,
};
