#!/usr/bin/env bash
# The GitHub Action's first step: installs Claude Code and what its sandbox needs, unless they are there.
set -euo pipefail

label="$NAME${SHARD:+-shard-${SHARD/\//-of-}}${SUFFIX:-}"
work="$RUNNER_TEMP/$label"
# A cache is restored only to the path from which it was saved, so shards use that of an unsharded job.
whole="$NAME${SUFFIX:-}"
mkdir -p "$work"
printf 'label=%s\nwork=%s\nwhole=%s\nstore=%s\n' "$label" "$work" "$whole" "$RUNNER_TEMP/$whole/store" >>"$GITHUB_OUTPUT"
if [ "$MERGE" = true ]; then exit 0; fi

if [ "$(claude --version 2>/dev/null | cut -d' ' -f1)" != "$CLAUDE_VERSION" ]; then
  npm install --global --prefix "$RUNNER_TEMP/claude-code" "@anthropic-ai/claude-code@$CLAUDE_VERSION"
  echo "$RUNNER_TEMP/claude-code/bin" >>"$GITHUB_PATH"
  PATH="$RUNNER_TEMP/claude-code/bin:$PATH"
fi

as_root() { if [ "$(id -u)" = 0 ]; then "$@"; else sudo "$@"; fi; }

# Doctor has Claude Code run one command in its sandbox. Its other checks are left to the next step.
sandbox_works() {
  { "$GITHUB_ACTION_PATH/bin/skill-lab" doctor --json || true; } |
    node -e 'process.exit(JSON.parse(fs.readFileSync(0, "utf8")).checks.some((c) => c.name === "Sandbox" && c.ok) ? 0 : 1)'
}

if [ "$(uname)" = Linux ]; then
  if ! command -v bwrap >/dev/null || ! command -v socat >/dev/null; then
    as_root apt-get update -qq
    as_root apt-get install -y -qq bubblewrap socat
  fi
  # Ubuntu forbids the namespaces that the sandbox needs. Only GitHub's own throw-away machines are changed.
  if [ "${RUNNER_ENVIRONMENT:-}" = github-hosted ] && ! sandbox_works; then
    as_root sysctl -w kernel.apparmor_restrict_unprivileged_userns=0 || true
    # Later releases also have a profile that lets bwrap start, and denies the namespace that is nested in it.
    sandbox_works || as_root apparmor_parser -R /etc/apparmor.d/bwrap-userns-restrict || true
  fi
fi
