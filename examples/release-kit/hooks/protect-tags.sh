#!/bin/sh
# Blocks a forced push of tags. Exit 2 is the only status that stops a tool call.
if grep 'git push' | grep -e '--force' | grep -q -e '--tags'; then
  echo "Published tags must not be rewritten. Release a new version instead." >&2
  exit 2
fi
