# shellcheck shell=bash
# Part of the GitHub Action's main step: makes sure that the checkout holds the old version.

in_checkout() {
  if [ -d "$TARGET" ]; then git -C "$TARGET" "$@"; else git -C "$(dirname "$TARGET")" "$@"; fi
}

# Its first argument applies only to a shallow clone, since a depth would cut a whole one short.
fetch() {
  if [ "$(in_checkout rev-parse --is-shallow-repository)" != true ]; then shift; fi
  in_checkout fetch --quiet --no-tags "$@"
}

# Later steps get the ref back as it was.
restore_ref() {
  if [ -n "$was" ]; then in_checkout update-ref "$ref" "$was"; else in_checkout update-ref -d "$ref"; fi
}

# Sets `base` to what --against should be given for $AGAINST.
# shellcheck disable=SC2034
find_base() {
  local head commit name="origin/$AGAINST"
  head="$(in_checkout rev-parse HEAD)" || return
  if [ "$AGAINST" = "${GITHUB_BASE_REF:-}" ] && [ "$head" = "${GITHUB_SHA:-}" ] && [[ "${GITHUB_REF:-}" = refs/pull/*/merge ]]; then
    # The branch may have moved since this merge commit was made, and a job that is run again keeps the commit.
    in_checkout rev-parse --quiet --verify 'HEAD^1' >/dev/null || fetch --depth=2 origin "$head" || return
    commit="$(in_checkout rev-parse --verify 'HEAD^1')" || return
  elif in_checkout ls-remote --exit-code origin "refs/heads/$AGAINST" >/dev/null; then
    fetch --unshallow --refmap= origin "refs/heads/$AGAINST" "$head" || fetch --unshallow --refmap= origin "refs/heads/$AGAINST" || return
    commit="$(in_checkout rev-parse 'FETCH_HEAD^{commit}')" || return
  else
    fetch --depth=1 origin -- "$AGAINST" && base="$(in_checkout rev-parse 'FETCH_HEAD^{commit}')"
    return
  fi
  # Under its branch's name, the commands in the report work in a clone too.
  ref="refs/remotes/$name"
  was="$(in_checkout rev-parse --quiet --verify "$ref")"
  trap restore_ref EXIT
  in_checkout update-ref "$ref" "$commit" && base="$name"
}
