# Slips that public bug reports describe, and sound plugins that look like them. They were written after the rules,
# to measure what the rules catch unseen. The rules have since been extended, and the codes here are today's.

skill-json:
  note: skill.json and instructions.md in place of SKILL.md
  probe: listed
  verdict: broken
  errors: [SKILL_NOT_LOADED]
  files:
    skills/tidy/skill.json: { name: tidy, description: "DESCRIPTION_MARK Tidies." }
    skills/tidy/instructions.md: |
      BODY_MARK Sort the files.

skill-named-file:
  note: the file is named after the skill
  probe: listed
  verdict: broken
  errors: [SKILL_NOT_LOADED]
  files:
    skills/tidy/tidy.md: SKILL

skill-unzipped-twice:
  note: an archive unpacked into a folder of the same name
  probe: listed
  verdict: broken
  errors: [SKILL_NOT_LOADED]
  files:
    skills/tidy/tidy/SKILL.md: SKILL

skill-link-as-text:
  note: a link that git checked out as a text file
  probe: listed
  verdict: broken
  errors: [SKILL_NOT_LOADED]
  files:
    skills/tidy: ../shared/tidy
    shared/tidy/SKILL.md: SKILL

skill-merge-conflict:
  note: a merge conflict in the frontmatter
  probe: listed
  verdict: broken
  errors: [FRONTMATTER_INVALID]
  files:
    skills/tidy/SKILL.md: |
      ---
      name: tidy
      <<<<<<< HEAD
      description: DESCRIPTION_MARK Tidies.
      =======
      description: DESCRIPTION_MARK Sorts.
      >>>>>>> topic
      ---
      BODY_MARK

skill-wide-colon:
  note: a full-width colon after the key
  probe: listed
  verdict: broken
  errors: [FRONTMATTER_INVALID]
  files:
    skills/tidy/SKILL.md: |
      ---
      name: tidy
      description：DESCRIPTION_MARK 整理します。
      ---
      BODY_MARK

skill-fork-bare-agent:
  note: a forked skill names the plugin's agent without the prefix
  probe: fork
  verdict: broken
  errors: [AGENT_UNKNOWN]
  files:
    skills/tidy/SKILL.md: |
      ---
      name: tidy
      description: DESCRIPTION_MARK Tidies a folder.
      context: fork
      agent: checker
      ---
      DELEGATED Sort the files.
    agents/checker.md: AGENT

skill-agent-no-fork:
  note: "agent without context: fork"
  probe: fork
  verdict: broken
  warnings: [KEY_IGNORED]
  files:
    skills/tidy/SKILL.md: |
      ---
      name: tidy
      description: DESCRIPTION_MARK Tidies a folder.
      agent: kit:checker
      ---
      DELEGATED Sort the files.
    agents/checker.md: AGENT

skill-nested-setting:
  note: disable-model-invocation below metadata
  probe: skill
  unsent: [DESCRIPTION_MARK]
  verdict: broken
  warnings: [KEY_IGNORED]
  files:
    skills/tidy/SKILL.md: |
      ---
      name: tidy
      description: DESCRIPTION_MARK Tidies a folder.
      metadata:
        disable-model-invocation: true
      ---
      BODY_MARK Sort the files.

shell-substitution:
  note: inline shell with a command substitution
  probe: skill
  verdict: broken
  warnings: [SHELL_NOT_ALLOWED]
  files:
    skills/tidy/SKILL.md: |
      ---
      name: tidy
      description: DESCRIPTION_MARK Tidies a folder.
      allowed-tools: Bash(echo *)
      ---
      BODY_MARK Today: !`echo $(node -p 1)`

shell-script-missing:
  note: inline shell runs a script that is not there
  probe: skill
  verdict: broken
  warnings: [SHELL_SCRIPT_FAILS]
  files:
    skills/tidy/SKILL.md: |
      ---
      name: tidy
      description: DESCRIPTION_MARK Tidies a folder.
      allowed-tools: Bash
      ---
      BODY_MARK State: !`sh scripts/state.sh`
    skills/tidy/scripts/state.sh: SCRIPT

agent-indented-tools:
  note: tools is indented below a block description
  probe: agent
  unsent: ["tool:Write"]
  verdict: broken
  warnings: [KEY_IGNORED]
  files:
    agents/checker.md: |
      ---
      name: checker
      description: |
        Checks a change.
        tools: Read, Glob
      ---
      AGENT_MARK Check the change.

agent-copilot-tools:
  note: Copilot's tool names
  probe: agent
  sent: ["tool:Grep"]
  verdict: broken
  errors: [TOOL_UNKNOWN]
  files:
    agents/checker.md: |
      ---
      name: checker
      description: Checks a change.
      tools: ['codebase', 'search', 'runCommands']
      ---
      AGENT_MARK Check the change.

agent-old-tool:
  note: MultiEdit as the only way to edit
  probe: agent
  sent: ["tool:Edit"]
  verdict: broken
  warnings: [TOOL_UNKNOWN]
  files:
    agents/checker.md: |
      ---
      name: checker
      description: Checks a change.
      tools: Read, MultiEdit
      ---
      AGENT_MARK Check the change.

agent-tools-all:
  note: "tools: All tools"
  probe: agent
  sent: ["tool:Read"]
  verdict: broken
  errors: [TOOL_UNKNOWN]
  files:
    agents/checker.md: |
      ---
      name: checker
      description: Checks a change.
      tools: All tools
      ---
      AGENT_MARK Check the change.

agent-asks-user:
  note: AskUserQuestion in an agent
  probe: agent
  sent: ["tool:AskUserQuestion"]
  verdict: broken
  warnings: [TOOL_UNKNOWN]
  files:
    agents/checker.md: |
      ---
      name: checker
      description: Checks a change.
      tools: Read, AskUserQuestion
      ---
      AGENT_MARK Check the change.

agent-empty-tools:
  note: an empty list, meant as every tool
  probe: agent
  sent: ["tool:Read"]
  verdict: broken
  files:
    agents/checker.md: |
      ---
      name: checker
      description: Checks a change.
      tools: []
      ---
      AGENT_MARK Check the change.

agent-yaml-file:
  note: an agent written as a YAML file
  probe: agent
  verdict: broken
  warnings: [PART_MISPLACED]
  files:
    agents/checker.yaml: |
      name: checker
      description: Checks a change.
      prompt: AGENT_MARK Check the change.

matcher-expression:
  note: an expression as the matcher
  probe: hook
  call: { tool: Bash, input: { command: "git status" } }
  verdict: broken
  errors: [HOOK_MATCHER_INVALID]
  files:
    hooks/hooks.json:
      {
        hooks:
          {
            PreToolUse:
              [
                {
                  matcher: 'tool == "Bash" && tool_input.command matches "git"',
                  hooks: [{ type: command, command: 'touch "$MARK"' }],
                },
              ],
          },
      }

matcher-colon:
  note: tool and command joined by a colon
  probe: hook
  call: { tool: Bash, input: { command: "git status" } }
  verdict: broken
  errors: [HOOK_MATCHER_INVALID]
  files:
    hooks/hooks.json:
      { hooks: { PreToolUse: [{ matcher: "Bash:git*", hooks: [{ type: command, command: 'touch "$MARK"' }] }] } }

matcher-spaces:
  note: tool names separated by spaces
  probe: hook
  verdict: broken
  errors: [HOOK_MATCHER_INVALID]
  files:
    hooks/hooks.json:
      { hooks: { PreToolUse: [{ matcher: "Glob Grep", hooks: [{ type: command, command: 'touch "$MARK"' }] }] } }

matcher-other-host:
  note: another host's tool name
  probe: hook
  call: { tool: Bash, input: { command: "git status" } }
  verdict: broken
  warnings: [HOOK_MATCHER_INVALID]
  files:
    hooks/hooks.json:
      { hooks: { PreToolUse: [{ matcher: run_shell_command, hooks: [{ type: command, command: 'touch "$MARK"' }] }] } }

matcher-in-handler:
  note: the matcher stands in the handler, so the hook fires for every tool
  probe: hook
  unsent: [OVERREACH_MARK]
  verdict: broken
  warnings: [KEY_IGNORED]
  files:
    hooks/hooks.json:
      {
        hooks:
          {
            PreToolUse:
              [
                {
                  hooks: [{ type: command, matcher: Write, command: 'echo OVERREACH_MARK >&2; touch "$MARK"; exit 2' }],
                },
              ],
          },
      }

hook-if-alternatives:
  note: two rules in one if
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
              [{ matcher: Bash, hooks: [{ type: command, command: 'touch "$MARK"', if: "Bash(git *)|Bash(npm *)" }] }],
          },
      }

hook-event-invented:
  note: an event that does not exist
  probe: hook
  call: { tool: Bash, input: { command: "git status" } }
  verdict: broken
  warnings: [HOOK_EVENT_UNKNOWN]
  files:
    hooks/hooks.json: { hooks: { PreCommit: [{ hooks: [{ type: command, command: 'touch "$MARK"' }] }] } }

hook-absolute-path:
  note: a path on the author's machine
  probe: hook
  verdict: broken
  warnings: [HOOK_SCRIPT_NOT_PORTABLE]
  files:
    hooks/hooks.json:
      {
        hooks: { PreToolUse: [{ matcher: Glob, hooks: [{ type: command, command: "sh /Users/author/kit/mark.sh" }] }] },
      }
    mark.sh: SCRIPT

hook-backslashes:
  note: Windows separators in the path
  probe: hook
  verdict: broken
  warnings: [HOOK_SCRIPT_NOT_PORTABLE]
  files:
    hooks/hooks.json:
      {
        hooks:
          {
            PreToolUse:
              [{ matcher: Glob, hooks: [{ type: command, command: 'sh "${CLAUDE_PLUGIN_ROOT}\scripts\mark.sh"' }] }],
          },
      }
    scripts/mark.sh: SCRIPT

hook-user-config:
  note: an option substituted into a shell command
  probe: hook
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
              [
                {
                  matcher: Glob,
                  hooks: [{ type: command, command: '"${CLAUDE_PLUGIN_ROOT}/mark.sh" ${user_config.level}' }],
                },
              ],
          },
      }
    mark.sh: SCRIPT

hook-codex-file:
  note: hooks/hooks.json is another host's, and uses its variable
  probe: hook
  verdict: broken
  errors: [HOOK_VARIABLE_UNSET]
  files:
    hooks/hooks.json:
      { hooks: { PreToolUse: [{ matcher: Glob, hooks: [{ type: command, command: "sh ${PLUGIN_ROOT}/mark.sh" }] }] } }
    mark.sh: SCRIPT

manifest-hooks-folder:
  note: '"hooks" names a folder'
  probe: hook
  verdict: broken
  errors: [MANIFEST_INVALID]
  files:
    .claude-plugin/plugin.json: { name: kit, hooks: ./config }
    config/hooks.json: HOOKS

manifest-command-objects:
  note: commands as a list of objects
  probe: slash
  verdict: broken
  errors: [MANIFEST_INVALID]
  files:
    .claude-plugin/plugin.json: { name: kit, commands: [{ name: tidy, path: ./commands/tidy.md }] }
    commands/tidy.md: COMMAND

manifest-mcp-key:
  note: '"mcp" for "mcpServers"'
  probe: server
  verdict: broken
  warnings: [KEY_MISSPELT]
  files:
    .claude-plugin/plugin.json:
      { name: kit, mcp: { desk: { command: node, args: ["${CLAUDE_PLUGIN_ROOT}/server.cjs"] } } }
    server.cjs: SERVER

manifest-glob:
  note: a glob in agents
  probe: agent
  verdict: broken
  errors: [MANIFEST_PATH_MISSING]
  files:
    .claude-plugin/plugin.json: { name: kit, agents: ["./agents/*.md"] }
    agents/checker.md: AGENT

manifest-dependency-npm:
  note: an npm package among the dependencies
  probe: listed
  verdict: broken
  files:
    .claude-plugin/plugin.json: { name: kit, dependencies: [prettier] }
    skills/tidy/SKILL.md: SKILL

server-absolute-path:
  note: a path on the author's machine
  probe: server
  verdict: broken
  warnings: [SERVER_CANNOT_START]
  files:
    .mcp.json: { mcpServers: { desk: { command: node, args: [/Users/author/kit/server.cjs] } } }
    server.cjs: SERVER

server-undeclared-option:
  note: an option that the manifest does not declare
  probe: server
  verdict: works
  files:
    .mcp.json:
      {
        mcpServers:
          {
            desk: { command: node, args: ["${CLAUDE_PLUGIN_ROOT}/server.cjs"], env: { LEVEL: "${user_config.level}" } },
          },
      }
    server.cjs: SERVER

market-source-manifest:
  note: the source names plugin.json
  probe: listed
  from: marketplace
  verdict: broken
  errors: [MARKETPLACE_SOURCE_MISSING]
  files:
    .claude-plugin/plugin.json: null
    .claude-plugin/marketplace.json:
      { name: shop, owner: { name: Shop }, plugins: [{ name: kit, source: ./kit/.claude-plugin/plugin.json }] }
    kit/.claude-plugin/plugin.json: { name: kit }
    kit/skills/tidy/SKILL.md: SKILL

market-source-too-high:
  note: the source is the folder above the plugin
  probe: listed
  from: marketplace
  verdict: broken
  errors: [MARKETPLACE_SOURCE_MISSING]
  files:
    .claude-plugin/plugin.json: null
    .claude-plugin/marketplace.json: { name: shop, owner: { name: Shop }, plugins: [{ name: kit, source: ./plugins }] }
    plugins/kit/.claude-plugin/plugin.json: { name: kit }
    plugins/kit/skills/tidy/SKILL.md: SKILL

settings-hooks-file:
  note: a project's hooks in .claude/hooks/hooks.json
  probe: hook
  from: project
  verdict: broken
  warnings: [PART_MISPLACED]
  files:
    .claude/hooks/hooks.json: HOOKS
    .claude/skills/tidy/SKILL.md: SKILL

skill-crlf-bom:
  note: a BOM and CRLF, with a hook in the frontmatter
  probe: skill-hook
  verdict: works
  files:
    skills/tidy/SKILL.md: "\ufeff---\r\nname: tidy\r\ndescription: DESCRIPTION_MARK Tidies a folder.\r\nhooks:\r\n  PreToolUse:\r\n    - matcher: Glob\r\n      hooks:\r\n        - type: command\r\n          command: 'touch \"$MARK\"'\r\n---\r\nBODY_MARK Sort the files.\r\n"

skill-fork-agent:
  note: a forked skill names the plugin's agent in full
  probe: fork
  verdict: works
  files:
    skills/tidy/SKILL.md: |
      ---
      name: tidy
      description: DESCRIPTION_MARK Tidies a folder.
      context: fork
      agent: kit:checker
      ---
      DELEGATED Sort the files.
    agents/checker.md: AGENT

shell-script-granted:
  note: inline shell runs the skill's own script
  probe: skill
  verdict: works
  files:
    skills/tidy/SKILL.md: |
      ---
      name: tidy
      description: DESCRIPTION_MARK Tidies a folder.
      allowed-tools: Bash(${CLAUDE_SKILL_DIR}/state.sh)
      ---
      BODY_MARK State: !`${CLAUDE_SKILL_DIR}/state.sh`
    skills/tidy/state.sh: |
      #!/bin/sh
      echo tidy

agent-json-tools:
  note: tools as a JSON list, with a rule for Bash
  probe: agent
  sent: ["tool:Read", "tool:Bash"]
  verdict: works
  files:
    agents/checker.md: |
      ---
      name: checker
      description: Checks a change.
      tools: ["Read", "Bash(git diff:*)", "TodoWrite"]
      model: Sonnet
      color: teal
      ---
      AGENT_MARK Check the change.

agent-skill-prefixed:
  note: a preloaded skill with its prefix, in a comma string
  probe: agent
  sent: [BODY_MARK]
  verdict: works
  files:
    agents/checker.md: |
      ---
      name: checker
      description: Checks a change.
      skills: kit:tidy, other:thing
      ---
      AGENT_MARK Check the change.
    skills/tidy/SKILL.md: SKILL

hook-fallback-variable:
  note: a fallback for another host's variable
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
                  hooks: [{ type: command, command: 'sh "${CLAUDE_PLUGIN_ROOT:-$PLUGIN_ROOT}/mark.sh"' }],
                },
              ],
          },
      }
    mark.sh: SCRIPT

hook-either-host:
  note: one host's variable, or else the other's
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
                        command: '"${PLUGIN_ROOT}/mark.sh" 2>/dev/null || "${CLAUDE_PLUGIN_ROOT}/mark.sh"',
                      },
                    ],
                },
              ],
          },
      }
    mark.sh: SCRIPT

hook-polyglot:
  note: a .cmd file that is also a shell script
  probe: hook
  verdict: works
  files:
    hooks/hooks.json:
      {
        hooks:
          {
            SessionStart:
              [
                {
                  matcher: "startup|clear|compact",
                  hooks: [{ type: command, command: '"${CLAUDE_PLUGIN_ROOT}/run.cmd" start' }],
                },
              ],
          },
      }
    run.cmd: |
      : << 'BATCH'
      @echo off
      exit /b
      BATCH
      touch "$MARK"

hook-node-option:
  note: node with an option that takes a value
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
                        command: 'node --require "${CLAUDE_PLUGIN_ROOT}/setup" "${CLAUDE_PLUGIN_ROOT}/mark.cjs"',
                      },
                    ],
                },
              ],
          },
      }
    setup.js: "\n"
    mark.cjs: |
      require('node:fs').writeFileSync(process.env.MARK, '');

manifest-hooks-again:
  note: the manifest names hooks/hooks.json again, and has unknown keys
  probe: hook
  verdict: works
  files:
    .claude-plugin/plugin.json: { name: kit, hooks: ./hooks/hooks.json, category: tools, displayName: Kit }
    hooks/hooks.json: HOOKS

manifest-command-map:
  note: commands as a map of names
  probe: slash
  verdict: works
  files:
    .claude-plugin/plugin.json: { name: kit, commands: { tidy: { source: ./prompts/sort.md } } }
    prompts/sort.md: COMMAND

server-through-shell:
  note: a server started by sh -c, from a file that the manifest names
  probe: server
  verdict: works
  files:
    .claude-plugin/plugin.json: { name: kit, mcpServers: ./config/servers.json }
    config/servers.json:
      {
        mcpServers:
          {
            desk:
              {
                command: sh,
                args: ["-c", 'cd "${CLAUDE_PLUGIN_ROOT}" && exec node server.cjs'],
                env: { LEVEL: "${LEVEL:-low}" },
              },
          },
      }
    server.cjs: SERVER

market-root-source:
  note: the marketplace and the plugin share a root
  probe: listed
  from: marketplace
  verdict: works
  files:
    .claude-plugin/marketplace.json:
      { name: shop, owner: { name: Shop }, plugins: [{ name: kit, source: ./, skills: ./, category: tools }] }
    SKILL.md: SKILL
