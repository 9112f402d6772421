#!/usr/bin/env bash
# The GitHub Action's main step: validates, then evaluates, merges shards, or with no credentials runs the free checks.
set -uo pipefail

lab="$GITHUB_ACTION_PATH/bin/skill-lab"
report="$WORK/report"
upload="$WORK/upload"
outputs=(--store "$STORE" --json "$report/scorecard.json" --junit "$report/junit.xml" --markdown "$report/summary.md" --report "$report/report.html")
rm -rf "$report" "$upload"
mkdir -p "$report" "$upload"
# shellcheck source=scripts/action/base.sh
. "$GITHUB_ACTION_PATH/scripts/action/base.sh"

# A reply or a file name could otherwise be read by the runner as one of its own commands.
token="$(od -An -N16 -tx1 /dev/urandom | tr -d ' \n')"
echo "::stop-commands::$token"

finish() {
  echo "::$token::"
  if [ -n "${2:-}" ]; then
    echo "::notice title=Skill Lab::$2"
    printf '## Skill Lab\n\n%s\n' "$2" >"$report/summary.md"
  elif [ "$PRIVATE" != true ]; then
    echo "This repository is public. A pull request from any fork can read its caches, and Skill Lab's holds transcripts."
  fi
  cat "$report/summary.md" >>"$GITHUB_STEP_SUMMARY"
  cp -R "$report/." "$upload"
  if [ "$TRANSCRIPTS" != true ]; then rm -f "$upload/report.html"; fi
  echo "exit-code=$1" >>"$GITHUB_OUTPUT"
  exit "$1"
}

finish_unevaluated() {
  echo evaluated=false >>"$GITHUB_OUTPUT"
  if [ "$1" = 0 ] && [ "$REQUIRE_EVALUATION" = true ]; then finish 3 "$2 This workflow requires an evaluation, so the step fails."; fi
  finish "$1" "$2"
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
    if [ "${#free[@]}" -gt 0 ]; then finish_unevaluated 0 "No credentials were given, so only the free checks ran, and there is nothing to merge."; fi
    finish_unevaluated 3 "No shard uploaded a run, so nothing was measured."
  fi
  "$lab" report "${stores[@]}" "${outputs[@]}"
  code=$?
  if [ ! -f "$report/summary.md" ]; then finish_unevaluated "$code" "The shards could not be merged: see the log."; fi
  echo evaluated=true >>"$GITHUB_OUTPUT"
  # A lone shard's own summary would pass for the whole.
  if [ "${#stores[@]}" = 1 ] && [ "$code" -gt 2 ]; then finish "$code" "Only one shard uploaded a run, and the result is incomplete: see the log."; fi
  finish "$code"
fi

# Split as a shell would, without running anything in it.
extra=()
if [ -n "${ARGS//[[:space:]]/}" ]; then
  xargs printf '%s\0' <<<"$ARGS" >"$WORK/args" || finish_unevaluated 3 "The args input has an unmatched quote."
  while IFS= read -r -d '' word; do extra+=("$word"); done <"$WORK/args"
fi
if [ -n "$API_KEY" ]; then export ANTHROPIC_API_KEY="$API_KEY"; fi
if [ -n "$OAUTH_TOKEN" ]; then export CLAUDE_CODE_OAUTH_TOKEN="$OAUTH_TOKEN"; fi
unset API_KEY OAUTH_TOKEN

compared=(--no-changed)
base=""
if [ -n "$AGAINST" ] && find_base; then
  compared+=(--against "$base")
  if [ -n "${GITHUB_BASE_REF:-}" ]; then compared=(--changed --against "$base"); fi
fi

# With credentials, a finding fails evaluate's own gate, under the profile that it is given.
"$lab" validate "$TARGET"
validated=$?

if [ -z "${ANTHROPIC_API_KEY:-}${ANTHROPIC_AUTH_TOKEN:-}${CLAUDE_CODE_OAUTH_TOKEN:-}${CLAUDE_CODE_USE_BEDROCK:-}${CLAUDE_CODE_USE_VERTEX:-}${CLAUDE_CODE_USE_FOUNDRY:-}${CLAUDE_CODE_USE_MANTLE:-}${CLAUDE_CODE_USE_ANTHROPIC_AWS:-}${CLAUDE_CODE_USE_ANTHROPIC_GOOGLE_CLOUD:-}" ]; then
  touch "$report/free-checks-only"
  "$lab" evaluate "$TARGET" --dry-run --store "$STORE" "${compared[@]}" ${extra[@]+"${extra[@]}"}
  code=$?
  while IFS= read -r -d '' test; do
    "$lab" run-hook-test --test-dir "$(dirname "$test")" --no-write-result --store "$STORE" </dev/null || code=$?
  done < <(find "$TARGET" -name hook-test.md -not -path '*/node_modules/*' -not -path '*/fixtures/*' -print0)
  if [ "$validated" != 0 ] && [ "$code" = 0 ]; then code=2; fi
  result=passed
  if [ "$code" != 0 ]; then result="failed: see the log"; fi
  finish_unevaluated "$code" "No credentials were given, so no model was asked and nothing is scored. The free checks (validation, loading the suites, and hook tests) $result."
fi
if [ -n "$AGAINST" ] && [ -z "$base" ]; then finish_unevaluated 3 "The old version could not be fetched from origin: see the log."; fi

flags=(--trust-plugin --no-write-result "${compared[@]}")
# A job always has a limit: the input's, else the project file's, else this one.
if [ -z "$MAX_COST_USD" ] && ! grep -Eqs "(^|[{,]) *[\"']?max-cost-usd[\"']? *:" <(sed 's/#.*//' skill-lab.yaml 2>/dev/null); then MAX_COST_USD=10; fi
if [ -n "$MAX_COST_USD" ]; then flags+=(--max-cost-usd "$MAX_COST_USD"); fi
if [ -n "$SHARD" ]; then flags+=(--shard "$SHARD"); fi
# So each shard's cache holds the cases that the same shard of a pull request will get.
if [ -n "$SHARD" ] && [ "${GITHUB_EVENT_NAME:-}" = push ]; then flags+=(--shard-by-skill); fi

echo started=true >>"$GITHUB_OUTPUT"
"$lab" evaluate "$TARGET" "${flags[@]}" "${outputs[@]}" ${extra[@]+"${extra[@]}"}
code=$?
if [ ! -f "$report/summary.md" ]; then finish_unevaluated "$code" "The run gave no result: see the log."; fi
echo evaluated=true >>"$GITHUB_OUTPUT"

"$lab" runs --store "$STORE" --prune --older-than 30d >/dev/null
if [ -n "$SHARD" ] && [ "$TRANSCRIPTS" = true ]; then
  cp -R "$STORE" "$report/store"
elif [ -n "$SHARD" ]; then
  run="runs/$(node -p 'JSON.parse(fs.readFileSync(0, "utf8")).run_id' <"$report/scorecard.json")"
  mkdir -p "$report/store/$run"
  cp "$STORE/$run/manifest.json" "$STORE/$run/scorecard.json" "$report/store/$run"
fi
finish "$code"
