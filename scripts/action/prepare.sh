#!/usr/bin/env bash
# The GitHub Action's first step: tells this use from others in the workflow, and finds out whether Node.js will do.
set -euo pipefail

# Without this, each job of a matrix over `path` would overwrite the last one's report.
suffix=""
if [ "$NAME" = skill-lab ] && [ "${TARGET%/}" != . ]; then
  words="$(printf %s "$TARGET" | LC_ALL=C tr -cs 'A-Za-z0-9' - | cut -c1-60)"
  suffix="-$words-$(printf %s "$TARGET" | cksum | cut -d' ' -f1)"
fi
echo "suffix=$suffix" >>"$GITHUB_OUTPUT"

IFS=v. read -r _ major minor _ <<<"$(node --version 2>/dev/null || echo v0.0.0)"
if ((major > 20 || (major == 20 && minor >= 19))); then
  echo has-node=true >>"$GITHUB_OUTPUT"
  exit 0
fi
echo has-node=false >>"$GITHUB_OUTPUT"

# setup-node puts its Node.js first on the PATH of every later step. The last step puts these before it.
if command -v node >/dev/null; then
  own="$(mktemp -d "$RUNNER_TEMP/own-node.XXXXXX")"
  for name in node npm npx corepack; do
    if program="$(command -v "$name")"; then ln -s "$program" "$own/$name"; fi
  done
  echo "own-node=$own" >>"$GITHUB_OUTPUT"
fi
