#!/usr/bin/env bash
# The GitHub Action's main step: validates, then evaluates, merges shards, or with no credentials runs the free checks.
set -uo pipefail

lab="$GITHUB_ACTION_PATH/bin/skill-lab"
report="$WORK/report"
store="$WORK/store"
outputs=(--store "$store" --json "$report/scorecard.json" --junit "$report/junit.xml" --markdown "$report/summary.md" --report "$report/report.html")

# A reply or a file name could otherwise be read by the runner as one of its own commands.
token="$(od -An -N16 -tx1 /dev/urandom | tr -d ' \n')"
echo "::stop-commands::$token"

finish() {
  echo "::$token::"
  if [ -n "${2:-}" ]; then
    echo "::notice title=Skill Lab::$2"
    printf '## Skill Lab\n\n%s\n' "$2" >"$report/summary.md"
  fi
  if [ -f "$report/summary.md" ]; then cat "$report/summary.md" >>"$GITHUB_STEP_SUMMARY"; fi
  echo "exit-code=$1" >>"$GITHUB_OUTPUT"
  exit "$1"
}

if [ "$MERGE" = true ]; then
  shopt -s nullglob
  # A lone artifact is downloaded without a folder of its own.
  if [ -f "$WORK/shards/summary.md" ]; then shards=("$WORK/shards"); else shards=("$WORK"/shards/*); fi
  stores=()
  free=()
  for shard in ${shards[@]+"${shards[@]}"}; do
    if [ -d "$shard/store" ]; then stores+=("$shard/store"); fi
    if [ -f "$shard/free-checks-only" ]; then free+=("$shard"); fi
  done
  if [ "${#stores[@]}" = 0 ]; then
    echo evaluated=false >>"$GITHUB_OUTPUT"
    if [ "${#free[@]}" -gt 0 ]; then finish 0 "No credentials were given, so only the free checks ran, and there is nothing to merge."; fi
    finish 3 "No shard uploaded a run, so nothing was measured."
  fi
  echo evaluated=true >>"$GITHUB_OUTPUT"
  "$lab" report "${stores[@]}" "${outputs[@]}"
  finish $?
fi

# Split as a shell would, without running anything in it.
extra=()
if [ -n "${ARGS//[[:space:]]/}" ]; then
  xargs printf '%s\0' <<<"$ARGS" >"$WORK/args" || finish 3 "The args input has an unmatched quote."
  while IFS= read -r -d '' word; do extra+=("$word"); done <"$WORK/args"
fi
if [ -n "$API_KEY" ]; then export ANTHROPIC_API_KEY="$API_KEY"; fi
if [ -n "$OAUTH_TOKEN" ]; then export CLAUDE_CODE_OAUTH_TOKEN="$OAUTH_TOKEN"; fi
unset API_KEY OAUTH_TOKEN

# With credentials, a finding fails evaluate's own gate, under the profile that it is given.
"$lab" validate "$TARGET"
validated=$?

if [ -z "${ANTHROPIC_API_KEY:-}${ANTHROPIC_AUTH_TOKEN:-}${CLAUDE_CODE_OAUTH_TOKEN:-}${CLAUDE_CODE_USE_BEDROCK:-}${CLAUDE_CODE_USE_VERTEX:-}${CLAUDE_CODE_USE_FOUNDRY:-}${CLAUDE_CODE_USE_MANTLE:-}${CLAUDE_CODE_USE_ANTHROPIC_AWS:-}${CLAUDE_CODE_USE_ANTHROPIC_GOOGLE_CLOUD:-}" ]; then
  echo evaluated=false >>"$GITHUB_OUTPUT"
  touch "$report/free-checks-only"
  "$lab" evaluate "$TARGET" --dry-run --store "$store" ${extra[@]+"${extra[@]}"}
  code=$?
  while IFS= read -r -d '' test; do
    "$lab" run-hook-test --test-dir "$(dirname "$test")" --no-write-result --store "$store" </dev/null || code=$?
  done < <(find "$TARGET" -name hook-test.md -not -path '*/node_modules/*' -not -path '*/fixtures/*' -print0)
  if [ "$validated" != 0 ] && [ "$code" = 0 ]; then code=2; fi
  result=passed
  if [ "$code" != 0 ]; then result="failed: see the log"; fi
  finish "$code" "No credentials were given, so no model was asked and nothing is scored. The free checks (validation, loading the suites, and hook tests) $result."
fi

flags=(--trust-plugin --no-write-result --max-cost-usd "$MAX_COST_USD")
if [ -n "$SHARD" ]; then flags+=(--shard "$SHARD"); fi
if [ -n "$AGAINST" ]; then
  folder="$TARGET"
  if [ ! -d "$folder" ]; then folder="$(dirname "$TARGET")"; fi
  depth=()
  if [ "$(git -C "$folder" rev-parse --is-shallow-repository)" = true ]; then depth=(--depth=1); fi
  git -C "$folder" fetch --quiet --no-tags ${depth[@]+"${depth[@]}"} origin -- "$AGAINST" ||
    finish 3 "The ref given as against could not be fetched from origin."
  flags+=(--against "$(git -C "$folder" rev-parse 'FETCH_HEAD^{commit}')")
fi

echo evaluated=true >>"$GITHUB_OUTPUT"
"$lab" evaluate "$TARGET" "${flags[@]}" "${outputs[@]}" ${extra[@]+"${extra[@]}"}
code=$?
if [ ! -f "$report/scorecard.json" ]; then finish "$code" "The run could not start: see the log."; fi

"$lab" runs --store "$store" --prune --older-than 30d >/dev/null
if [ -n "$SHARD" ]; then cp -R "$store" "$report/store"; fi
finish "$code"
