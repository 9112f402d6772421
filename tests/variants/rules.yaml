# The experiments from which the rules were written.

skills-beside-manifest:
  note: skills/ inside .claude-plugin/
  probe: listed
  verdict: broken
  errors: [PART_MISPLACED]
  files:
    .claude-plugin/skills/tidy/SKILL.md: SKILL

skills-beside-manifest-named:
  note: the same, and the manifest names the folder
  probe: listed
  verdict: works
  files:
    .claude-plugin/plugin.json: { name: kit, skills: ./.claude-plugin/skills }
    .claude-plugin/skills/tidy/SKILL.md: SKILL

agents-singular:
  note: agent/ for agents/
  probe: agent
  verdict: broken
  errors: [PART_MISPLACED]
  files:
    agent/checker.md: AGENT

agents-singular-beside:
  note: agent/ holds another tool's copy
  probe: agent
  verdict: works
  files:
    agent/checker.md: AGENT
    agents/checker.md: AGENT

commands-beside-manifest:
  note: commands/ inside .claude-plugin/
  probe: slash
  verdict: broken
  errors: [PART_MISPLACED]
  files:
    .claude-plugin/commands/tidy.md: COMMAND

agent-extension:
  note: an agent saved as .md.txt
  probe: agent
  verdict: broken
  errors: [PART_MISPLACED]
  files:
    agents/checker.md.txt: AGENT

project-skill-singular:
  note: ".claude/skill/ for .claude/skills/"
  probe: listed
  from: project
  verdict: broken
  errors: [PART_MISPLACED]
  files:
    .claude/skill/tidy/SKILL.md: SKILL
    .claude/agents/checker.md: AGENT

only-project-parts:
  note: the plugin's only skill is in its .claude/
  probe: listed
  verdict: broken
  warnings: [PLUGIN_EMPTY]
  files:
    .claude/skills/tidy/SKILL.md: SKILL

hooks-folder-singular:
  note: hook/hooks.json
  probe: hook
  verdict: broken
  errors: [HOOKS_MISPLACED]
  files:
    hook/hooks.json: HOOKS

hooks-in-plugin-settings:
  note: hooks in the plugin's settings.json
  probe: hook
  verdict: broken
  errors: [HOOKS_MISPLACED]
  files:
    settings.json: HOOKS

servers-no-dot:
  note: mcp.json without its dot
  probe: server
  verdict: broken
  errors: [PART_MISPLACED]
  files:
    mcp.json: SERVERS
    server.cjs: SERVER

servers-beside-manifest:
  note: ".mcp.json inside .claude-plugin/"
  probe: server
  verdict: broken
  errors: [PART_MISPLACED]
  files:
    .claude-plugin/.mcp.json: SERVERS
    server.cjs: SERVER

manifest-in-root:
  note: plugin.json in the root, and it names the hooks
  probe: hook
  verdict: broken
  warnings: [PART_MISPLACED]
  files:
    .claude-plugin/plugin.json: null
    plugin.json: { name: kit, hooks: ./config/hooks.json }
    config/hooks.json: HOOKS
    skills/tidy/SKILL.md: SKILL

skill-unreachable:
  note: hidden from the model and from the user
  probe: slash
  verdict: broken
  errors: [SKILL_UNREACHABLE]
  files:
    skills/tidy/SKILL.md: |
      ---
      name: tidy
      description: DESCRIPTION_MARK Tidies a folder.
      disable-model-invocation: true
      user-invocable: false
      ---
      BODY_MARK Sort the files.

shell-read-only:
  note: inline shell that only reads
  probe: skill
  verdict: works
  files:
    skills/tidy/SKILL.md: |
      ---
      name: tidy
      description: DESCRIPTION_MARK Tidies a folder.
      ---
      BODY_MARK The files: !`ls`

shell-not-granted:
  note: inline shell without a grant
  probe: skill
  verdict: broken
  warnings: [SHELL_NOT_ALLOWED]
  files:
    skills/tidy/SKILL.md: |
      ---
      name: tidy
      description: DESCRIPTION_MARK Tidies a folder.
      ---
      BODY_MARK Version: !`node -p 1`

shell-granted:
  note: inline shell with its grant
  probe: skill
  verdict: works
  files:
    skills/tidy/SKILL.md: |
      ---
      name: tidy
      description: DESCRIPTION_MARK Tidies a folder.
      allowed-tools: Bash(node *)
      ---
      BODY_MARK Version: !`node -p 1`

shell-other-grant:
  note: inline shell with a grant for another program
  probe: skill
  verdict: broken
  warnings: [SHELL_NOT_ALLOWED]
  files:
    skills/tidy/SKILL.md: |
      ---
      name: tidy
      description: DESCRIPTION_MARK Tidies a folder.
      allowed-tools: Bash(git *)
      ---
      BODY_MARK Version: !`node -p 1`

frontmatter-root:
  note: a skill's hook runs a script below the plugin's root
  probe: skill-hook
  verdict: works
  files:
    skills/tidy/SKILL.md: |
      ---
      name: tidy
      description: DESCRIPTION_MARK Tidies a folder.
      hooks:
        PreToolUse:
          - matcher: Glob
            hooks:
              - type: command
                command: '"${CLAUDE_PLUGIN_ROOT}/mark.sh"'
      ---
      BODY_MARK Sort the files.
    mark.sh: SCRIPT

frontmatter-skill-dir:
  note: a skill's hook uses CLAUDE_SKILL_DIR
  probe: skill-hook
  verdict: broken
  errors: [HOOK_VARIABLE_UNSET]
  files:
    skills/tidy/SKILL.md: |
      ---
      name: tidy
      description: DESCRIPTION_MARK Tidies a folder.
      hooks:
        PreToolUse:
          - matcher: Glob
            hooks:
              - type: command
                command: '"${CLAUDE_SKILL_DIR}/mark.sh"'
      ---
      BODY_MARK Sort the files.
    skills/tidy/mark.sh: SCRIPT

frontmatter-relative:
  note: a skill's hook names its script from the skill's folder
  probe: skill-hook
  verdict: broken
  errors: [HOOK_SCRIPT_RELATIVE]
  files:
    skills/tidy/SKILL.md: |
      ---
      name: tidy
      description: DESCRIPTION_MARK Tidies a folder.
      hooks:
        PreToolUse:
          - matcher: Glob
            hooks:
              - type: command
                command: ./scripts/mark.sh
      ---
      BODY_MARK Sort the files.
    skills/tidy/scripts/mark.sh: SCRIPT

frontmatter-event:
  note: a skill's hook has a misspelt event
  probe: skill-hook
  verdict: broken
  errors: [HOOK_EVENT_UNKNOWN]
  files:
    skills/tidy/SKILL.md: |
      ---
      name: tidy
      description: DESCRIPTION_MARK Tidies a folder.
      hooks:
        preToolUse:
          - matcher: Glob
            hooks:
              - type: command
                command: 'touch "$MARK"'
      ---
      BODY_MARK Sort the files.

frontmatter-matcher:
  note: a skill's hook has a lower-case matcher
  probe: skill-hook
  verdict: broken
  errors: [HOOK_MATCHER_INVALID]
  files:
    skills/tidy/SKILL.md: |
      ---
      name: tidy
      description: DESCRIPTION_MARK Tidies a folder.
      hooks:
        PreToolUse:
          - matcher: glob
            hooks:
              - type: command
                command: 'touch "$MARK"'
      ---
      BODY_MARK Sort the files.

frontmatter-list:
  note: a skill's hooks are a list
  probe: skill-hook
  verdict: broken
  errors: [HOOK_INVALID]
  files:
    skills/tidy/SKILL.md: |
      ---
      name: tidy
      description: DESCRIPTION_MARK Tidies a folder.
      hooks:
        - event: PreToolUse
          command: touch "$MARK"
      ---
      BODY_MARK Sort the files.

frontmatter-flat-skill-loads:
  note: a skill with a malformed hook still loads, but the hook is lost
  probe: skill-hook
  verdict: broken
  errors: [HOOK_INVALID]
  files:
    skills/tidy/SKILL.md: |
      ---
      name: tidy
      description: DESCRIPTION_MARK Tidies a folder.
      hooks:
        PreToolUse:
          - command: touch "$MARK"
      ---
      BODY_MARK Sort the files.

frontmatter-project-root:
  note: in a project's skill, CLAUDE_PLUGIN_ROOT is the skill's folder
  probe: skill-hook
  from: project
  verdict: works
  files:
    .claude/skills/tidy/SKILL.md: |
      ---
      name: tidy
      description: DESCRIPTION_MARK Tidies a folder.
      hooks:
        PreToolUse:
          - matcher: Glob
            hooks:
              - type: command
                command: '"${CLAUDE_PLUGIN_ROOT}/mark.sh"'
      ---
      BODY_MARK Sort the files.
    .claude/skills/tidy/mark.sh: SCRIPT

frontmatter-project-relative:
  note: a project's skill names a script from the project's root
  probe: skill-hook
  from: project
  verdict: works
  files:
    .claude/skills/tidy/SKILL.md: |
      ---
      name: tidy
      description: DESCRIPTION_MARK Tidies a folder.
      hooks:
        PreToolUse:
          - matcher: Glob
            hooks:
              - type: command
                command: ./scripts/mark.sh
      ---
      BODY_MARK Sort the files.
    scripts/mark.sh: SCRIPT

agent-tools-map:
  note: tools as a map
  probe: agent
  sent: ["tool:Read"]
  verdict: broken
  errors: [VALUE_IGNORED]
  files:
    agents/checker.md: |
      ---
      name: checker
      description: Checks a change.
      tools:
        Read: true
        Glob: true
      ---
      AGENT_MARK Check the change.

agent-skill:
  note: a skill is preloaded
  probe: agent
  sent: [BODY_MARK]
  verdict: works
  files:
    agents/checker.md: |
      ---
      name: checker
      description: Checks a change.
      skills: [tidy]
      ---
      AGENT_MARK Check the change.
    skills/tidy/SKILL.md: SKILL

agent-skill-misspelt:
  note: a preloaded skill is misspelt
  probe: agent
  sent: [BODY_MARK]
  verdict: broken
  warnings: [SKILL_NOT_PRELOADED]
  files:
    agents/checker.md: |
      ---
      name: checker
      description: Checks a change.
      skills: [tidi]
      ---
      AGENT_MARK Check the change.
    skills/tidy/SKILL.md: SKILL

agent-skill-path:
  note: a preloaded skill is given as a path
  probe: agent
  sent: [BODY_MARK]
  verdict: broken
  errors: [SKILL_NOT_PRELOADED]
  files:
    agents/checker.md: |
      ---
      name: checker
      description: Checks a change.
      skills: [./skills/tidy]
      ---
      AGENT_MARK Check the change.
    skills/tidy/SKILL.md: SKILL

agent-skill-hidden:
  note: a preloaded skill is hidden from the model
  probe: agent
  sent: [BODY_MARK]
  verdict: broken
  errors: [SKILL_NOT_PRELOADED]
  files:
    agents/checker.md: |
      ---
      name: checker
      description: Checks a change.
      skills: [tidy]
      ---
      AGENT_MARK Check the change.
    skills/tidy/SKILL.md: |
      ---
      name: tidy
      description: DESCRIPTION_MARK Tidies a folder.
      disable-model-invocation: true
      ---
      BODY_MARK Sort the files.

agent-server-tool:
  note: a tool of the plugin's server, by its full name
  probe: agent
  sent: [__ping]
  verdict: works
  files:
    agents/checker.md: |
      ---
      name: checker
      description: Checks a change.
      tools: Read, mcp__plugin_kit_desk__ping
      ---
      AGENT_MARK Check the change.
    .mcp.json: SERVERS
    server.cjs: SERVER

agent-server-tool-short:
  note: the same without the plugin's prefix
  probe: agent
  sent: [__ping]
  verdict: broken
  errors: [SERVER_PREFIX_MISSING]
  files:
    agents/checker.md: |
      ---
      name: checker
      description: Checks a change.
      tools: Read, mcp__desk__ping
      ---
      AGENT_MARK Check the change.
    .mcp.json: SERVERS
    server.cjs: SERVER

matcher-server-short:
  note: a matcher for the plugin's server, without its prefix
  probe: hook
  call: { tool: mcp__plugin_kit_desk__ping, input: {} }
  verdict: broken
  errors: [SERVER_PREFIX_MISSING]
  files:
    hooks/hooks.json:
      { hooks: { PreToolUse: [{ matcher: "mcp__desk__.*", hooks: [{ type: command, command: 'touch "$MARK"' }] }] } }
    .mcp.json: SERVERS
    server.cjs: SERVER

matcher-server:
  note: the same with the prefix
  probe: hook
  call: { tool: mcp__plugin_kit_desk__ping, input: {} }
  verdict: works
  files:
    hooks/hooks.json:
      {
        hooks:
          {
            PreToolUse: [{ matcher: "mcp__plugin_kit_desk__.*", hooks: [{ type: command, command: 'touch "$MARK"' }] }],
          },
      }
    .mcp.json: SERVERS
    server.cjs: SERVER

matcher-source:
  note: SessionStart with a matcher that is no source
  probe: hook
  verdict: broken
  warnings: [HOOK_MATCHER_INVALID]
  files:
    hooks/hooks.json:
      { hooks: { SessionStart: [{ matcher: start, hooks: [{ type: command, command: 'touch "$MARK"' }] }] } }

matcher-source-case:
  note: SessionStart with a capital in its matcher
  probe: hook
  verdict: broken
  errors: [HOOK_MATCHER_INVALID]
  files:
    hooks/hooks.json:
      { hooks: { SessionStart: [{ matcher: Startup, hooks: [{ type: command, command: 'touch "$MARK"' }] }] } }

hook-single-quotes:
  note: the root in single quotes
  probe: hook
  verdict: broken
  errors: [HOOK_VARIABLE_UNSET]
  files:
    hooks/hooks.json:
      {
        hooks:
          {
            PreToolUse: [{ matcher: Glob, hooks: [{ type: command, command: "sh '${CLAUDE_PLUGIN_ROOT}/mark.sh'" }] }],
          },
      }
    mark.sh: SCRIPT

hook-inner-shell:
  note: single quotes around a command for another shell
  probe: hook
  verdict: works
  files:
    hooks/hooks.json:
      {
        hooks:
          {
            PreToolUse:
              [{ matcher: Glob, hooks: [{ type: command, command: 'sh -c ''"${CLAUDE_PLUGIN_ROOT}/mark.sh"''' }] }],
          },
      }
    mark.sh: SCRIPT

hook-other-variable:
  note: another tool's name for the root
  probe: hook
  verdict: broken
  errors: [HOOK_VARIABLE_UNSET]
  files:
    hooks/hooks.json:
      { hooks: { PreToolUse: [{ matcher: Glob, hooks: [{ type: command, command: '"${PLUGIN_ROOT}/mark.sh"' }] }] } }
    mark.sh: SCRIPT

hook-own-variable:
  note: a variable that the command sets
  probe: hook
  verdict: works
  files:
    hooks/hooks.json:
      {
        hooks:
          {
            PreToolUse:
              [{ matcher: Glob, hooks: [{ type: command, command: 'ROOT="${CLAUDE_PLUGIN_ROOT}"; "$ROOT/mark.sh"' }] }],
          },
      }
    mark.sh: SCRIPT

hook-project-variable:
  note: the plugin's script below CLAUDE_PROJECT_DIR
  probe: hook
  verdict: broken
  warnings: [HOOK_SCRIPT_RELATIVE]
  files:
    hooks/hooks.json:
      {
        hooks:
          { PreToolUse: [{ matcher: Glob, hooks: [{ type: command, command: '"$CLAUDE_PROJECT_DIR/mark.sh"' }] }] },
      }
    mark.sh: SCRIPT

hook-unquoted:
  note: the root without quotes, in a path without spaces
  probe: hook
  verdict: works
  warnings: [HOOK_VARIABLE_UNQUOTED]
  files:
    hooks/hooks.json:
      {
        hooks:
          { PreToolUse: [{ matcher: Glob, hooks: [{ type: command, command: "${CLAUDE_PLUGIN_ROOT}/mark.sh" }] }] },
      }
    mark.sh: SCRIPT

hook-arguments:
  note: the root in args, which no shell reads
  probe: hook
  verdict: works
  files:
    hooks/hooks.json:
      {
        hooks:
          {
            PreToolUse:
              [{ matcher: Glob, hooks: [{ type: command, command: sh, args: ["${CLAUDE_PLUGIN_ROOT}/mark.sh"] }] }],
          },
      }
    mark.sh: SCRIPT

hook-second-script:
  note: a missing script after a pipe
  probe: hook
  verdict: broken
  errors: [HOOK_SCRIPT_MISSING]
  files:
    hooks/hooks.json:
      {
        hooks:
          {
            PreToolUse:
              [{ matcher: Glob, hooks: [{ type: command, command: 'cat | "${CLAUDE_PLUGIN_ROOT}/mrak.sh"' }] }],
          },
      }
    mark.sh: SCRIPT

hook-optional-script:
  note: a missing script behind a test
  probe: hook
  verdict: works
  files:
    hooks/hooks.json:
      {
        hooks:
          {
            PreToolUse:
              [
                {
                  matcher: Glob,
                  hooks:
                    [
                      {
                        type: command,
                        command: '[ -x "${CLAUDE_PLUGIN_ROOT}/extra.sh" ] && "${CLAUDE_PLUGIN_ROOT}/extra.sh"; touch "$MARK"',
                      },
                    ],
                },
              ],
          },
      }

hook-no-shebang-node:
  note: "a Node script without a #! line"
  probe: hook
  verdict: broken
  errors: [HOOK_SCRIPT_NO_INTERPRETER]
  files:
    hooks/hooks.json:
      {
        hooks:
          { PreToolUse: [{ matcher: Glob, hooks: [{ type: command, command: '"${CLAUDE_PLUGIN_ROOT}/mark.cjs"' }] }] },
      }
    mark.cjs: |
      require('node:fs').writeFileSync(process.env.MARK, '');

hook-no-shebang-shell:
  note: "a shell script without a #! line"
  probe: hook
  verdict: works
  files:
    hooks/hooks.json:
      {
        hooks:
          { PreToolUse: [{ matcher: Glob, hooks: [{ type: command, command: '"${CLAUDE_PLUGIN_ROOT}/mark.sh"' }] }] },
      }
    mark.sh: |
      touch "$MARK"

hook-if-stop:
  note: if on Stop
  probe: hook
  verdict: broken
  errors: [HOOK_CONDITION_INVALID]
  files:
    hooks/hooks.json: { hooks: { Stop: [{ hooks: [{ type: command, command: 'touch "$MARK"', if: Glob }] }] } }

hook-if:
  note: if on a tool event
  probe: hook
  verdict: works
  files:
    hooks/hooks.json:
      {
        hooks: { PreToolUse: [{ matcher: Glob, hooks: [{ type: command, command: 'touch "$MARK"', if: "Glob(*)" }] }] },
      }

settings-sound:
  note: a project's hook
  probe: hook
  from: project
  verdict: works
  files:
    .claude/settings.json:
      {
        hooks:
          {
            PreToolUse:
              [{ matcher: Glob, hooks: [{ type: command, command: '"$CLAUDE_PROJECT_DIR"/.claude/hooks/mark.sh' }] }],
          },
      }
    .claude/hooks/mark.sh: SCRIPT

settings-missing:
  note: a project's hook has no script
  probe: hook
  from: project
  verdict: broken
  errors: [HOOK_SCRIPT_MISSING]
  files:
    .claude/settings.json:
      {
        hooks:
          {
            PreToolUse:
              [{ matcher: Glob, hooks: [{ type: command, command: '"$CLAUDE_PROJECT_DIR"/.claude/hooks/mark.sh' }] }],
          },
      }

settings-plugin-root:
  note: a project's hook uses CLAUDE_PLUGIN_ROOT
  probe: hook
  from: project
  verdict: broken
  errors: [HOOK_VARIABLE_UNSET]
  files:
    .claude/settings.json:
      {
        hooks:
          { PreToolUse: [{ matcher: Glob, hooks: [{ type: command, command: '"${CLAUDE_PLUGIN_ROOT}/mark.sh"' }] }] },
      }
    mark.sh: SCRIPT

settings-flat:
  note: a project's hook has no inner list
  probe: hook
  from: project
  verdict: broken
  errors: [HOOK_INVALID]
  files:
    .claude/settings.json: { hooks: { PreToolUse: [{ matcher: Glob, command: 'touch "$MARK"' }] } }

settings-comment:
  note: settings.json has a comment
  probe: hook
  from: project
  verdict: broken
  errors: [HOOKS_INVALID]
  files:
    .claude/settings.json: |
      // Marks.
      {"hooks": {"PreToolUse": [{"matcher": "Glob", "hooks": [{"type": "command", "command": "touch \"$MARK\""}]}]}}

settings-bom:
  note: settings.json has a BOM
  probe: hook
  from: project
  verdict: works
  files:
    .claude/settings.json: "\ufeff{\"hooks\": {\"PreToolUse\": [{\"matcher\": \"Glob\", \"hooks\": [{\"type\": \"command\", \"command\": \"touch \\\"$MARK\\\"\"}]}]}}"

server-unwrapped:
  note: servers without the mcpServers wrapper
  probe: server
  verdict: works
  files:
    .mcp.json: { desk: { command: node, args: ["${CLAUDE_PLUGIN_ROOT}/server.cjs"] } }
    server.cjs: SERVER

server-one-string:
  note: the arguments stand in command
  probe: server
  verdict: broken
  errors: [SERVER_CANNOT_START]
  files:
    .mcp.json: { mcpServers: { desk: { command: "node ${CLAUDE_PLUGIN_ROOT}/server.cjs" } } }
    server.cjs: SERVER

server-env-number:
  note: a number in env
  probe: server
  verdict: broken
  errors: [SERVER_INVALID]
  files:
    .mcp.json:
      { mcpServers: { desk: { command: node, args: ["${CLAUDE_PLUGIN_ROOT}/server.cjs"], env: { PORT: 8080 } } } }
    server.cjs: SERVER

server-local-type:
  note: "type: local"
  probe: server
  verdict: broken
  errors: [SERVER_INVALID]
  files:
    .mcp.json: { mcpServers: { desk: { type: local, command: node, args: ["${CLAUDE_PLUGIN_ROOT}/server.cjs"] } } }
    server.cjs: SERVER

server-missing:
  note: the script was never built
  probe: server
  verdict: broken
  warnings: [SERVER_CANNOT_START]
  files:
    .mcp.json: { mcpServers: { desk: { command: node, args: ["${CLAUDE_PLUGIN_ROOT}/dist/server.cjs"] } } }
    server.cjs: SERVER

server-misspelt:
  note: the path of the script is misspelt
  probe: server
  verdict: broken
  errors: [SERVER_CANNOT_START]
  files:
    .mcp.json: { mcpServers: { desk: { command: node, args: ["${CLAUDE_PLUGIN_ROOT}/sever.cjs"] } } }
    server.cjs: SERVER

server-cwd:
  note: a relative script, with cwd
  probe: server
  verdict: broken
  errors: [SERVER_CANNOT_START]
  files:
    .mcp.json: { mcpServers: { desk: { command: node, args: [server.cjs], cwd: "${CLAUDE_PLUGIN_ROOT}" } } }
    server.cjs: SERVER

server-no-braces:
  note: the root without braces
  probe: server
  verdict: broken
  errors: [SERVER_CANNOT_START]
  files:
    .mcp.json: { mcpServers: { desk: { command: node, args: ["$CLAUDE_PLUGIN_ROOT/server.cjs"] } } }
    server.cjs: SERVER

server-inline:
  note: a server in the manifest has args as a string
  probe: server
  verdict: broken
  errors: [SERVER_INVALID]
  files:
    .claude-plugin/plugin.json:
      { name: kit, mcpServers: { desk: { command: node, args: "${CLAUDE_PLUGIN_ROOT}/server.cjs" } } }
    server.cjs: SERVER

manifest-commands-replace:
  note: commands in the manifest replace commands/
  probe: slash
  verdict: broken
  errors: [MANIFEST_HIDES_FOLDER]
  files:
    .claude-plugin/plugin.json: { name: kit, commands: [./more] }
    more/sweep.md: COMMAND
    commands/tidy.md: COMMAND

manifest-agents-partial:
  note: the manifest lists one of two agents in agents/
  probe: agent
  verdict: broken
  warnings: [MANIFEST_HIDES_FOLDER]
  files:
    .claude-plugin/plugin.json: { name: kit, agents: [./agents/other.md] }
    agents/other.md: |
      ---
      name: other
      description: Checks a change.
      tools: Read
      ---
      AGENT_MARK Check the change.
    agents/checker.md: AGENT

manifest-skills-empty:
  note: the skills path is one folder too high
  probe: listed
  verdict: broken
  errors: [MANIFEST_PATH_MISSING]
  files:
    .claude-plugin/plugin.json: { name: kit, skills: ./src }
    src/skills/tidy/SKILL.md: SKILL

manifest-option-type:
  note: an option has a type that is not one
  probe: listed
  verdict: broken
  errors: [MANIFEST_INVALID]
  files:
    .claude-plugin/plugin.json:
      { name: kit, userConfig: { size: { type: integer, title: Size, description: "The size." } } }
    skills/tidy/SKILL.md: SKILL

agent-skill-own-misspelt:
  note: a preloaded skill with the plugin's prefix is misspelt
  probe: agent
  sent: [BODY_MARK]
  verdict: broken
  errors: [SKILL_NOT_PRELOADED]
  files:
    agents/checker.md: |
      ---
      name: checker
      description: Checks a change.
      skills: [kit:tidi]
      ---
      AGENT_MARK Check the change.
    skills/tidy/SKILL.md: SKILL

commands-singular-complete:
  note: OpenCode's command/ beside a plugin that is complete
  probe: listed
  verdict: works
  warnings: [PART_MISPLACED]
  files:
    command/sweep.md: COMMAND
    skills/tidy/SKILL.md: SKILL

hook-if-names:
  note: two tool names in one if
  probe: hook
  verdict: broken
  errors: [HOOK_CONDITION_INVALID]
  files:
    hooks/hooks.json:
      {
        hooks:
          { PreToolUse: [{ matcher: Glob, hooks: [{ type: command, command: 'touch "$MARK"', if: "Glob|Grep" }] }] },
      }

hook-if-comma:
  note: two rules in one if, with a comma
  probe: hook
  call: { tool: Bash, input: { command: "git status" } }
  verdict: broken
  errors: [HOOK_CONDITION_INVALID]
  files:
    hooks/hooks.json:
      {
        hooks:
          {
            PreToolUse:
              [{ matcher: Bash, hooks: [{ type: command, command: 'touch "$MARK"', if: "Bash(git *), Bash(npm *)" }] }],
          },
      }

hook-option-quoted:
  note: an option in quotes in a shell command
  probe: hook
  settings: { pluginConfigs: { "kit@inline": { options: { level: high } } } }
  verdict: broken
  errors: [HOOK_VARIABLE_UNSET]
  files:
    .claude-plugin/plugin.json:
      { name: kit, userConfig: { level: { type: string, title: Level, description: "How strict.", default: low } } }
    hooks/hooks.json:
      {
        hooks:
          {
            PreToolUse:
              [{ matcher: Glob, hooks: [{ type: command, command: 'touch "$MARK" "${user_config.level}"' }] }],
          },
      }

hook-option-argument:
  note: an option in args
  probe: hook
  settings: { pluginConfigs: { "kit@inline": { options: { level: high } } } }
  verdict: works
  files:
    .claude-plugin/plugin.json:
      { name: kit, userConfig: { level: { type: string, title: Level, description: "How strict.", default: low } } }
    hooks/hooks.json:
      {
        hooks:
          {
            PreToolUse:
              [
                {
                  matcher: Glob,
                  hooks:
                    [{ type: command, command: sh, args: ["${CLAUDE_PLUGIN_ROOT}/mark.sh", "${user_config.level}"] }],
                },
              ],
          },
      }
    mark.sh: SCRIPT

matcher-optional-colon:
  note: a colon that the regular expression does not need
  probe: hook
  call: { tool: Bash, input: { command: "git status" } }
  verdict: works
  files:
    hooks/hooks.json:
      { hooks: { PreToolUse: [{ matcher: "Bash:*", hooks: [{ type: command, command: 'touch "$MARK"' }] }] } }

matcher-one-sound:
  note: a sound alternative beside an impossible one
  probe: hook
  verdict: works
  files:
    hooks/hooks.json:
      { hooks: { PreToolUse: [{ matcher: "Glob|Bash:git.*", hooks: [{ type: command, command: 'touch "$MARK"' }] }] } }

matcher-file-pattern:
  note: a pattern for file names as the matcher
  probe: hook
  verdict: broken
  errors: [HOOK_MATCHER_INVALID]
  files:
    hooks/hooks.json:
      { hooks: { PreToolUse: [{ matcher: 'Glob.*\.py$', hooks: [{ type: command, command: 'touch "$MARK"' }] }] } }

settings-own-variable:
  note: a variable that the project's settings set
  probe: hook
  from: project
  verdict: works
  files:
    .claude/settings.json:
      {
        env: { PLUGIN_ROOT: "." },
        hooks: { PreToolUse: [{ matcher: Glob, hooks: [{ type: command, command: '"$PLUGIN_ROOT/mark.sh"' }] }] },
      }
    mark.sh: SCRIPT

manifest-servers-folder:
  note: '"mcpServers" names a folder'
  probe: listed
  verdict: broken
  errors: [MANIFEST_INVALID]
  files:
    .claude-plugin/plugin.json: { name: kit, mcpServers: ./config }
    config/.mcp.json: SERVERS
    skills/tidy/SKILL.md: SKILL

manifest-languages-folder:
  note: '"lspServers" names a folder'
  probe: listed
  verdict: broken
  errors: [MANIFEST_INVALID]
  files:
    .claude-plugin/plugin.json: { name: kit, lspServers: ./config }
    config/.lsp.json: {}
    skills/tidy/SKILL.md: SKILL

shell-substitution-any:
  note: a command substitution, with all of Bash allowed
  probe: skill
  verdict: works
  files:
    skills/tidy/SKILL.md: |
      ---
      name: tidy
      description: DESCRIPTION_MARK Tidies a folder.
      allowed-tools: Bash
      ---
      BODY_MARK Today: !`echo $(node -p 1)`

shell-substitution-read-only:
  note: a command substitution that only reads
  probe: skill
  verdict: broken
  warnings: [SHELL_NOT_ALLOWED]
  files:
    skills/tidy/SKILL.md: |
      ---
      name: tidy
      description: DESCRIPTION_MARK Tidies a folder.
      ---
      BODY_MARK Here: !`echo $(pwd)`

fork-project:
  note: a project's skill is forked into the project's agent
  probe: fork
  from: project
  verdict: works
  files:
    .claude/skills/tidy/SKILL.md: |
      ---
      name: tidy
      description: DESCRIPTION_MARK Tidies a folder.
      context: fork
      agent: checker
      ---
      DELEGATED Sort.
    .claude/agents/checker.md: AGENT

server-bom:
  note: ".mcp.json has a BOM"
  probe: server
  verdict: broken
  errors: [SERVERS_INVALID]
  files:
    .mcp.json: "\ufeff{\"mcpServers\": {\"desk\": {\"command\": \"node\", \"args\": [\"${CLAUDE_PLUGIN_ROOT}/server.cjs\"]}}}"
    server.cjs: SERVER

manifest-agents-none:
  note: an empty list of agents beside agents/
  probe: agent
  verdict: broken
  warnings: [MANIFEST_HIDES_FOLDER]
  files:
    .claude-plugin/plugin.json: { name: kit, agents: [] }
    agents/checker.md: AGENT

settings-null-event:
  note: an event is null
  probe: hook
  from: project
  verdict: works
  files:
    .claude/settings.json:
      { hooks: { Stop: null, PreToolUse: [{ matcher: Glob, hooks: [{ type: command, command: 'touch "$MARK"' }] }] } }

frontmatter-empty-list:
  note: an empty list of hooks
  probe: skill
  verdict: works
  files:
    skills/tidy/SKILL.md: |
      ---
      name: tidy
      description: DESCRIPTION_MARK Tidies a folder.
      hooks: []
      ---
      BODY_MARK Sort the files.

frontmatter-other-tool:
  note: another tool's hooks key
  probe: skill
  verdict: works
  warnings: [HOOK_INVALID]
  files:
    skills/tidy/SKILL.md: |
      ---
      name: tidy
      description: DESCRIPTION_MARK Tidies a folder.
      hooks: [pre-commit]
      ---
      BODY_MARK Sort the files.

market-agent-named:
  note: the entry names an agent in agent/
  probe: agent
  from: marketplace
  verdict: works
  files:
    .claude-plugin/plugin.json: null
    .claude-plugin/marketplace.json:
      { name: shop, owner: { name: Shop }, plugins: [{ name: kit, source: ./kit, agents: [./agent/checker.md] }] }
    kit/.claude-plugin/plugin.json: { name: kit }
    kit/agent/checker.md: AGENT
    kit/skills/tidy/SKILL.md: SKILL

market-skill-stale:
  note: one of the entry's skills is gone
  probe: listed
  from: marketplace
  verdict: works
  warnings: [MANIFEST_PATH_MISSING]
  files:
    .claude-plugin/plugin.json: null
    .claude-plugin/marketplace.json:
      {
        name: shop,
        owner: { name: Shop },
        plugins: [{ name: kit, source: ./kit, skills: [./skills/tidy, ./skills/gone] }],
      }
    kit/skills/tidy/SKILL.md: SKILL

market-hooks-file:
  note: the entry names a file of hooks
  probe: hook
  from: marketplace
  verdict: broken
  warnings: [HOOKS_MISPLACED]
  files:
    .claude-plugin/plugin.json: null
    .claude-plugin/marketplace.json:
      { name: shop, owner: { name: Shop }, plugins: [{ name: kit, source: ./kit, hooks: ./config/hooks.json }] }
    kit/config/hooks.json: HOOKS

market-strict-bare:
  note: "strict: false, and the entry names no parts"
  probe: listed
  from: marketplace
  verdict: works
  files:
    .claude-plugin/plugin.json: null
    .claude-plugin/marketplace.json:
      { name: shop, owner: { name: Shop }, plugins: [{ name: kit, source: ./kit, strict: false }] }
    kit/.claude-plugin/plugin.json: { name: kit }
    kit/skills/tidy/SKILL.md: SKILL

market-strict-parts:
  note: "strict: false with parts, and a manifest"
  probe: listed
  from: marketplace
  verdict: broken
  errors: [MARKETPLACE_CONFLICT]
  files:
    .claude-plugin/plugin.json: null
    .claude-plugin/marketplace.json:
      {
        name: shop,
        owner: { name: Shop },
        plugins: [{ name: kit, source: ./kit, strict: false, skills: [./skills/tidy] }],
      }
    kit/.claude-plugin/plugin.json: { name: kit }
    kit/skills/tidy/SKILL.md: SKILL

market-strict-no-manifest:
  note: "strict: false with parts, and no manifest"
  probe: listed
  from: marketplace
  verdict: works
  files:
    .claude-plugin/plugin.json: null
    .claude-plugin/marketplace.json:
      {
        name: shop,
        owner: { name: Shop },
        plugins: [{ name: kit, source: ./kit, strict: false, skills: [./skills/tidy] }],
      }
    kit/skills/tidy/SKILL.md: SKILL

market-other-name:
  note: the entry and the manifest have different names
  probe: listed
  from: marketplace
  verdict: works
  files:
    .claude-plugin/plugin.json: null
    .claude-plugin/marketplace.json: { name: shop, owner: { name: Shop }, plugins: [{ name: kit, source: ./kit }] }
    kit/.claude-plugin/plugin.json: { name: toolkit }
    kit/skills/tidy/SKILL.md: SKILL

market-other-version:
  note: the entry and the manifest have different versions
  probe: listed
  from: marketplace
  verdict: works
  warnings: [MARKETPLACE_CONFLICT]
  files:
    .claude-plugin/plugin.json: null
    .claude-plugin/marketplace.json:
      { name: shop, owner: { name: Shop }, plugins: [{ name: kit, source: ./kit, version: "2.0.0" }] }
    kit/.claude-plugin/plugin.json: { name: kit, version: "1.0.0" }
    kit/skills/tidy/SKILL.md: SKILL

market-skill-missing:
  note: the entry's skill path leads nowhere
  probe: listed
  from: marketplace
  verdict: broken
  errors: [MANIFEST_PATH_MISSING]
  files:
    .claude-plugin/plugin.json: null
    .claude-plugin/marketplace.json:
      { name: shop, owner: { name: Shop }, plugins: [{ name: kit, source: ./kit, strict: false, skills: [./tidy] }] }
    kit/src/tidy/SKILL.md: SKILL

market-path-no-dot:
  note: the entry's skill path has no ./
  probe: listed
  from: marketplace
  verdict: broken
  errors: [MARKETPLACE_INVALID]
  files:
    .claude-plugin/plugin.json: null
    .claude-plugin/marketplace.json:
      { name: shop, owner: { name: Shop }, plugins: [{ name: kit, source: ./kit, skills: [src/tidy] }] }
    kit/src/tidy/SKILL.md: SKILL

market-author-string:
  note: the entry's author is a string
  probe: listed
  from: marketplace
  verdict: broken
  errors: [MARKETPLACE_INVALID]
  files:
    .claude-plugin/plugin.json: null
    .claude-plugin/marketplace.json:
      { name: shop, owner: { name: Shop }, plugins: [{ name: kit, source: ./kit, author: Shop }] }
    kit/.claude-plugin/plugin.json: { name: kit }
    kit/skills/tidy/SKILL.md: SKILL

market-homepage:
  note: the entry's homepage is no URL
  probe: listed
  from: marketplace
  verdict: broken
  errors: [MARKETPLACE_INVALID]
  files:
    .claude-plugin/plugin.json: null
    .claude-plugin/marketplace.json:
      { name: shop, owner: { name: Shop }, plugins: [{ name: kit, source: ./kit, homepage: example.invalid }] }
    kit/.claude-plugin/plugin.json: { name: kit }
    kit/skills/tidy/SKILL.md: SKILL

market-repository:
  note: the entry's repository is an object
  probe: listed
  from: marketplace
  verdict: broken
  errors: [MARKETPLACE_INVALID]
  files:
    .claude-plugin/plugin.json: null
    .claude-plugin/marketplace.json:
      { name: shop, owner: { name: Shop }, plugins: [{ name: kit, source: ./kit, repository: { type: git } }] }
    kit/.claude-plugin/plugin.json: { name: kit }
    kit/skills/tidy/SKILL.md: SKILL

market-keywords:
  note: the entry's keywords are a string
  probe: listed
  from: marketplace
  verdict: broken
  errors: [MARKETPLACE_INVALID]
  files:
    .claude-plugin/plugin.json: null
    .claude-plugin/marketplace.json:
      { name: shop, owner: { name: Shop }, plugins: [{ name: kit, source: ./kit, keywords: tidy }] }
    kit/.claude-plugin/plugin.json: { name: kit }
    kit/skills/tidy/SKILL.md: SKILL

market-agents-folder:
  note: the entry's agents are a folder
  probe: agent
  from: marketplace
  verdict: broken
  errors: [MARKETPLACE_INVALID]
  files:
    .claude-plugin/plugin.json: null
    .claude-plugin/marketplace.json:
      { name: shop, owner: { name: Shop }, plugins: [{ name: kit, source: ./kit, agents: ./agents }] }
    kit/agents/checker.md: AGENT

market-strict-agents:
  note: "strict: false with agents, and a manifest"
  probe: agent
  from: marketplace
  verdict: broken
  errors: [MARKETPLACE_CONFLICT]
  files:
    .claude-plugin/plugin.json: null
    .claude-plugin/marketplace.json:
      {
        name: shop,
        owner: { name: Shop },
        plugins: [{ name: kit, source: ./kit, strict: false, agents: [./agents/checker.md] }],
      }
    kit/.claude-plugin/plugin.json: { name: kit }
    kit/agents/checker.md: AGENT

market-strict-hooks:
  note: "strict: false with hooks, and a manifest"
  probe: listed
  from: marketplace
  verdict: broken
  errors: [MARKETPLACE_CONFLICT]
  files:
    .claude-plugin/plugin.json: null
    .claude-plugin/marketplace.json:
      {
        name: shop,
        owner: { name: Shop },
        plugins:
          [
            {
              name: kit,
              source: ./kit,
              strict: false,
              hooks: { PreToolUse: [{ matcher: Glob, hooks: [{ type: command, command: 'touch "$MARK"' }] }] },
            },
          ],
      }
    kit/.claude-plugin/plugin.json: { name: kit }
    kit/skills/tidy/SKILL.md: SKILL

market-skill-file:
  note: the entry names a SKILL.md
  probe: listed
  from: marketplace
  verdict: broken
  errors: [MANIFEST_PATH_MISSING]
  files:
    .claude-plugin/plugin.json: null
    .claude-plugin/marketplace.json:
      { name: shop, owner: { name: Shop }, plugins: [{ name: kit, source: ./kit, skills: [./src/tidy/SKILL.md] }] }
    kit/src/tidy/SKILL.md: SKILL

market-skill-file-default:
  note: the entry names a SKILL.md that is in skills/
  probe: listed
  from: marketplace
  verdict: works
  warnings: [MANIFEST_PATH_MISSING]
  files:
    .claude-plugin/plugin.json: null
    .claude-plugin/marketplace.json:
      { name: shop, owner: { name: Shop }, plugins: [{ name: kit, source: ./kit, skills: [./skills/tidy/SKILL.md] }] }
    kit/skills/tidy/SKILL.md: SKILL

manifest-skill-file-default:
  note: the manifest names a SKILL.md that is in skills/
  probe: listed
  verdict: works
  warnings: [MANIFEST_PATH_MISSING]
  files:
    .claude-plugin/plugin.json: { name: kit, skills: [./skills/tidy/SKILL.md] }
    skills/tidy/SKILL.md: SKILL

agent-hook-project:
  note: a project's agent has a hook
  probe: agent-hook
  from: project
  verdict: works
  files:
    .claude/agents/checker.md: |
      ---
      name: checker
      description: Checks a change.
      hooks:
        PreToolUse:
          - matcher: Glob
            hooks:
              - type: command
                command: 'touch "$MARK"'
      ---
      AGENT_MARK Check the change.

agent-hook-flat:
  note: a project's agent has a hook without the inner list
  probe: agent-hook
  from: project
  verdict: broken
  errors: [HOOK_INVALID]
  files:
    .claude/agents/checker.md: |
      ---
      name: checker
      description: Checks a change.
      hooks:
        PreToolUse:
          - command: touch "$MARK"
      ---
      AGENT_MARK Check the change.

agent-denied-map:
  note: disallowedTools as a map
  probe: agent
  unsent: ["tool:Bash"]
  verdict: broken
  errors: [VALUE_IGNORED]
  files:
    agents/checker.md: |
      ---
      name: checker
      description: Checks a change.
      disallowedTools:
        Bash: true
      ---
      AGENT_MARK Check the change.

server-remark:
  note: a remark beside unwrapped servers
  probe: server
  verdict: works
  files:
    .mcp.json: { "$schema": x, desk: { command: node, args: ["${CLAUDE_PLUGIN_ROOT}/server.cjs"] } }
    server.cjs: SERVER

server-other-variable:
  note: a variable that is not set
  probe: server
  verdict: broken
  errors: [SERVER_CANNOT_START]
  files:
    .mcp.json: { mcpServers: { desk: { command: node, args: ["${CLAUDE_PLUGIN_DIR}/server.cjs"] } } }
    server.cjs: SERVER

server-inline-url-no-type:
  note: a server in the manifest has a url and no type, which takes the skill with it
  probe: listed
  verdict: broken
  errors: [SERVER_INVALID]
  files:
    .claude-plugin/plugin.json: { name: kit, mcpServers: { desk: { url: mcp } } }
    skills/tidy/SKILL.md: SKILL

server-inline-no-url:
  note: a server in the manifest has the type http and no url, which takes the skill with it
  probe: listed
  verdict: broken
  errors: [SERVER_INVALID]
  files:
    .claude-plugin/plugin.json: { name: kit, mcpServers: { desk: { type: http } } }
    skills/tidy/SKILL.md: SKILL

server-inline-remote:
  note: "a server in the manifest has type: remote, which takes the skill with it"
  probe: listed
  verdict: broken
  errors: [SERVER_INVALID]
  files:
    .claude-plugin/plugin.json: { name: kit, mcpServers: { desk: { type: remote, url: mcp } } }
    skills/tidy/SKILL.md: SKILL

server-inline-headers:
  note: a server in the manifest has headers as a list, which takes the skill with it
  probe: listed
  verdict: broken
  errors: [SERVER_INVALID]
  files:
    .claude-plugin/plugin.json: { name: kit, mcpServers: { desk: { type: http, url: mcp, headers: ["A: b"] } } }
    skills/tidy/SKILL.md: SKILL

settings-list:
  note: a project's hooks are a list
  probe: hook
  from: project
  verdict: broken
  errors: [HOOKS_INVALID]
  files:
    .claude/settings.json: { hooks: [{ event: PreToolUse, command: 'touch "$MARK"' }] }

market-reserved:
  note: a reserved name
  probe: listed
  from: marketplace
  verdict: broken
  errors: [MARKETPLACE_INVALID]
  files:
    .claude-plugin/plugin.json: null
    .claude-plugin/marketplace.json:
      { name: agent-skills, owner: { name: Shop }, plugins: [{ name: kit, source: ./kit }] }
    kit/.claude-plugin/plugin.json: { name: kit }
    kit/skills/tidy/SKILL.md: SKILL

install-whole:
  note: a server whose files are all committed
  from: git
  probe: server
  verdict: works
  files:
    .gitignore: "*.log"
    .mcp.json: SERVERS
    server.cjs: SERVER

install-servers-ignored:
  note: git ignores .mcp.json
  from: git
  probe: server
  verdict: broken
  warnings: [FILE_NOT_INSTALLED]
  files:
    ../.gitignore: .mcp.json
    .mcp.json: SERVERS
    server.cjs: SERVER

install-script-ignored:
  note: git ignores the server's script
  from: git
  probe: server
  verdict: broken
  warnings: [FILE_NOT_INSTALLED]
  files:
    .gitignore: "*.cjs"
    .mcp.json: SERVERS
    server.cjs: SERVER

install-hook-outside:
  note: a hook's script lies beside the plugin
  from: git
  probe: hook
  verdict: broken
  warnings: [FILE_NOT_INSTALLED]
  files:
    ../shared/mark.sh: SCRIPT
    hooks/hooks.json:
      hooks: { PreToolUse: [{ hooks: [{ type: command, command: '"${CLAUDE_PLUGIN_ROOT}/../shared/mark.sh"' }] }] }

install-skill-outside:
  note: a skill attaches a file that lies beside the plugin
  from: git
  probe: slash
  sent: [RULES_MARK]
  verdict: broken
  warnings: [FILE_NOT_INSTALLED]
  files:
    ../shared/rules.md: RULES_MARK
    skills/tidy/SKILL.md: |
      ---
      name: tidy
      description: Tidies a folder.
      ---
      BODY_MARK Follow @${CLAUDE_PLUGIN_ROOT}/../shared/rules.md

install-skill-inside:
  note: the same, and the file is in the plugin
  from: git
  probe: slash
  sent: [RULES_MARK]
  verdict: works
  files:
    shared/rules.md: RULES_MARK
    skills/tidy/SKILL.md: |
      ---
      name: tidy
      description: Tidies a folder.
      ---
      BODY_MARK Follow @${CLAUDE_PLUGIN_ROOT}/shared/rules.md

install-link-outside:
  note: a link to a skill elsewhere in the repository
  from: git
  probe: listed
  verdict: broken
  warnings: [FILE_NOT_INSTALLED]
  files:
    ../shared/tidy/SKILL.md: SKILL
    skills/tidy: -> ../../shared/tidy

install-link-in-marketplace:
  note: a link to a skill elsewhere in the marketplace
  from: marketplace
  probe: listed
  verdict: works
  files:
    .claude-plugin/plugin.json: null
    .claude-plugin/marketplace.json: { name: shelf, owner: { name: Kit }, plugins: [{ name: kit, source: ./kit }] }
    kit/.claude-plugin/plugin.json: { name: kit }
    shared/tidy/SKILL.md: SKILL
    kit/skills/tidy: -> ../../shared/tidy

argument-in-awk:
  note: $2 in an awk program
  probe: skill
  args: one two three
  sent: ["s+=$2"]
  verdict: broken
  warnings: [ARGUMENT_REPLACES_TEXT]
  files:
    skills/tidy/SKILL.md: |
      ---
      name: tidy
      description: Tidies a folder.
      ---
      BODY_MARK Run `awk '{s+=$2} END {print s}' sizes.txt`.

argument-escaped:
  note: the same with a backslash, and a sum that is beyond any call's words
  probe: skill
  args: one two three
  sent: ["s+=$2", "$250"]
  verdict: works
  files:
    skills/tidy/SKILL.md: |
      ---
      name: tidy
      description: Tidies a folder.
      ---
      BODY_MARK Run `awk '{s+=\$2} END {print s}' sizes.txt`. Stop at $250 a month.

argument-in-price:
  note: a price that begins with $0 is left alone
  probe: skill
  args: one
  sent: ["costs $0.50"]
  verdict: works
  files:
    skills/tidy/SKILL.md: |
      ---
      name: tidy
      description: Tidies a folder.
      ---
      BODY_MARK Each file costs $0.50 to keep.

timeout-milliseconds:
  note: a timeout of 1000 does not stop a hook after a second
  probe: hook
  verdict: broken
  warnings: [HOOK_TIMEOUT_LONG]
  files:
    hooks/hooks.json:
      hooks:
        { PreToolUse: [{ hooks: [{ type: command, timeout: 1000, command: 'touch "$MARK"; sleep 3; rm "$MARK"' }] }] }

timeout-seconds:
  note: a timeout of 1 does
  probe: hook
  verdict: works
  files:
    hooks/hooks.json:
      hooks: { PreToolUse: [{ hooks: [{ type: command, timeout: 1, command: 'touch "$MARK"; sleep 3; rm "$MARK"' }] }] }

stdin-fields:
  note: a hook gets tool_response, and no tool_result or tool_output
  probe: hook
  verdict: works
  files:
    hooks/hooks.json:
      hooks:
        {
          PostToolUse:
            [
              {
                hooks:
                  [
                    {
                      type: command,
                      command: 'in=$(cat); case $in in *\"tool_result\"*|*\"tool_output\"*) ;; *\"tool_response\"*) touch "$MARK";; esac',
                    },
                  ],
              },
            ],
        }

stdin-prompt:
  note: a hook gets prompt, and no user_prompt
  probe: hook
  verdict: works
  files:
    hooks/hooks.json:
      hooks:
        {
          UserPromptSubmit:
            [
              {
                hooks:
                  [
                    {
                      type: command,
                      command: 'in=$(cat); case $in in *\"user_prompt\"*) ;; *\"prompt\"*) touch "$MARK";; esac',
                    },
                  ],
              },
            ],
        }

hooks-beside-empty:
  note: hooks.json in the root, beside an empty hooks/hooks.json
  probe: hook
  verdict: broken
  errors: [HOOKS_MISPLACED]
  files:
    hooks.json: HOOKS
    hooks/hooks.json: { hooks: {} }

servers-beside-empty:
  note: servers in .claude-plugin/, beside an empty .mcp.json
  probe: server
  verdict: broken
  errors: [PART_MISPLACED]
  files:
    .claude-plugin/.mcp.json: SERVERS
    .mcp.json: { mcpServers: {} }
    server.cjs: SERVER

name-reserved:
  note: a name that begins claude-, which loads though `claude plugin validate` refuses it
  probe: listed
  verdict: works
  warnings: [PLUGIN_NAME_RESERVED]
  files:
    .claude-plugin/plugin.json: { name: claude-kit }
    skills/tidy/SKILL.md: SKILL

context-unknown:
  note: a context that names what happens anyway
  probe: skill
  verdict: works
  files:
    skills/tidy/SKILL.md: |
      ---
      name: tidy
      description: Tidies a folder.
      context: main
      ---
      BODY_MARK Sort the files.

shell-after-comment:
  note: an allowed command, after a comment
  probe: slash
  verdict: works
  files:
    skills/tidy/SKILL.md: |
      ---
      name: tidy
      description: Tidies a folder.
      allowed-tools: Bash(node *)
      ---
      BODY_MARK
      ```!
      # The version
      node --version
      ```

shell-in-code-span:
  note: inline shell that is only shown, inside double backticks
  probe: slash
  verdict: works
  files:
    skills/tidy/SKILL.md: |
      ---
      name: tidy
      description: Tidies a folder.
      ---
      BODY_MARK Write `` !`node --version` `` to run a command.

shell-with-variables:
  note: commands that only read, in a branch that depends on a variable
  probe: slash
  verdict: broken
  warnings: [SHELL_NOT_ALLOWED]
  files:
    skills/tidy/SKILL.md: |
      ---
      name: tidy
      description: Tidies a folder.
      ---
      BODY_MARK
      ```!
      HERE="${CLAUDE_SKILL_DIR}"
      if [ -r "${NOTES:-}" ]; then cat "$NOTES"; else cat "$HERE/SKILL.md"; fi
      ```
