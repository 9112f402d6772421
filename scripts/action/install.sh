#!/usr/bin/env bash
# The GitHub Action's first step: installs Claude Code and what its sandbox needs, unless they are there.
set -euo pipefail

label="$NAME${SHARD:+-shard-${SHARD/\//-of-}}${SUFFIX:-}"
work="$RUNNER_TEMP/$label"
mkdir -p "$work/report"
printf 'label=%s\nwork=%s\n' "$label" "$work" >>"$GITHUB_OUTPUT"
if [ "$MERGE" = true ]; then exit 0; fi

if [ "$(claude --version 2>/dev/null | cut -d' ' -f1)" != "$CLAUDE_VERSION" ]; then
  npm install --global --prefix "$RUNNER_TEMP/claude-code" "@anthropic-ai/claude-code@$CLAUDE_VERSION"
  echo "$RUNNER_TEMP/claude-code/bin" >>"$GITHUB_PATH"
fi

as_root() { if [ "$(id -u)" = 0 ]; then "$@"; else sudo "$@"; fi; }

if [ "$(uname)" = Linux ]; then
  if ! command -v bwrap >/dev/null || ! command -v socat >/dev/null; then
    as_root apt-get update -qq
    as_root apt-get install -y -qq bubblewrap socat
  fi
  # Ubuntu 24.04 forbids the namespaces that the sandbox needs. Only GitHub's own throw-away machines are changed.
  if [ "${RUNNER_ENVIRONMENT:-}" = github-hosted ] && ! bwrap --ro-bind / / --unshare-net true 2>/dev/null; then
    as_root sysctl -w kernel.apparmor_restrict_unprivileged_userns=0 || true
  fi
fi
