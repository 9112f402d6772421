# Sound files. A variant names one in place of a file's content.
SKILL: |
  ---
  name: tidy
  description: DESCRIPTION_MARK Tidies a folder. Use when asked to tidy.
  ---
  BODY_MARK Sort the files.
AGENT: |
  ---
  name: checker
  description: Checks a change. Use after edits.
  tools: Read, Glob
  ---
  AGENT_MARK Check the change.
COMMAND: |
  ---
  description: Tidies a folder.
  ---
  BODY_MARK Sort the files.
SCRIPT: |
  #!/bin/sh
  touch "$MARK"
HOOKS: { hooks: { PreToolUse: [{ matcher: Glob, hooks: [{ type: command, command: 'touch "$MARK"' }] }] } }
SERVERS: { mcpServers: { desk: { command: node, args: ["${CLAUDE_PLUGIN_ROOT}/server.cjs"] } } }
SERVER: |
  #!/usr/bin/env node
  const results = {
    initialize: { protocolVersion: '2025-06-18', capabilities: { tools: {} }, serverInfo: { name: 'desk', version: '1' } },
    'tools/list': { tools: [{ name: 'ping', description: 'Answers.', inputSchema: { type: 'object' } }] },
    'tools/call': { content: [{ type: 'text', text: 'PONG_MARK' }] },
  };
  require('node:readline').createInterface({ input: process.stdin }).on('line', (line) => {
    const { id, method } = JSON.parse(line);
    const reply = results[method] ? { result: results[method] } : { error: { code: -32601, message: 'Unknown' } };
    if (id !== undefined) console.log(JSON.stringify({ jsonrpc: '2.0', id, ...reply }));
  });
