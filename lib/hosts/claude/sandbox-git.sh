# The `git` of sandboxed commands. sandbox-shell.ts sets $bin, $state and $workspace above these lines.
#
# The sandbox keeps a repository's configuration and list of worktrees read-only, because git outside the sandbox obeys
# them. This gives such a repository a private copy of both, which git inside the sandbox uses in their place. Commits,
# branches and the index stay in the repository itself.

PATH=$(printf %s "$PATH" | tr : '\n' | grep -vxF "$bin" | paste -sd : -)

if [ -z "$GIT_CONFIG_GLOBAL" ]; then
  export GIT_CONFIG_GLOBAL="$state/gitconfig"
  [ -f "$GIT_CONFIG_GLOBAL" ] || cat "$HOME/.config/git/config" "$HOME/.gitconfig" >"$GIT_CONFIG_GLOBAL" 2>/dev/null
fi

# Finds the folder that -C names, the command, and its first operand.
folder=. command= operand= previous=
for word do
  case $previous in
    -C) if [ -z "$command" ]; then case $word in /*) folder=$word ;; *) folder=$folder/$word ;; esac; fi ;;
    -c | -b | --initial-branch) ;;
    *) case $word in
      --git-dir* | --work-tree* | --bare) [ -n "$command" ] || exec git "$@" ;;
      -*) ;;
      *) if [ -z "$command" ]; then command=$word; else operand=$word; break; fi ;;
    esac ;;
  esac
  previous=$word
done

{ read -r top; read -r repository; } <<END
$(git -C "$folder" rev-parse --show-toplevel --absolute-git-dir 2>/dev/null)
END
case $command in
  clone) repository= ;;
  init) [ "$(cd "$folder" 2>/dev/null && cd "${operand:-.}" 2>/dev/null && pwd -P)" = "$top" ] || repository= ;;
esac
[ -n "$repository" ] || exec git "$@"

# On Linux the sandbox guards some names by mounting a device on each. Nobody made those, so git must not see them.
case $command in add | status | stash | clean | commit | ls-files)
  ignored=$state/ignored.$$
  {
    cat "$(git -C "$folder" config --path core.excludesFile || echo "$HOME/.config/git/ignore")" 2>/dev/null
    printf '\n.cc-writes/\n'
    for each in "$top" "$workspace" "$PWD"; do
      for file in "$each"/.[!.]* "$each"/.claude/*; do
        if [ -c "$file" ]; then printf '%s\n' "${file#"$top"}"; fi
      done
    done
  } >"$ignored"
  set -- -c "core.excludesFile=$ignored" "$@" ;;
esac

copies=$state/repositories
case $repository in "$copies"/*) repository=${repository#"$copies"} && repository=${repository%/worktrees/*} ;; esac
copy=$copies$repository
case $command in branch | checkout | config | init | lfs | push | remote | sparse-checkout | switch | worktree)
  if [ ! -d "$copy" ] && [ -f "$repository/config" ] && [ ! -w "$repository/config" ]; then
    mkdir -p "$copy.$$/.git" "$repository/logs"
    cat "$repository/config" >"$copy.$$/.git/config"
    cp -R "$repository/worktrees" "$copy.$$/.git" 2>/dev/null
    for name in HEAD objects refs packed-refs reftable logs hooks info shallow lfs modules; do
      ln -s "$repository/$name" "$copy.$$/.git/$name"
    done
    # Of two commands that get here together, the second finds the name taken.
    mv "$copy.$$/.git" "${copy%/*}" 2>/dev/null
  fi ;;
esac
[ -d "$copy" ] || exec git "$@"
# With a copy, these would take the main worktree for another one. They need only to read the settings.
case $command in rebase | gc) exec git -c "include.path=$copy/config" "$@" ;; esac

export GIT_COMMON_DIR="$copy" GIT_TEMPLATE_DIR=
case $command:$operand in
  rev-parse:* | worktree:list | init:*)
    # These print where the repository is, and must name the real one.
    git "$@" >"$state/output.$$"
    status=$?
    prefix=$(printf %s "$copies" | sed 's/[][\\.*^$#]/\\&/g')
    sed "\\#/\\.git/worktrees/#!s#$prefix##" "$state/output.$$" ;;
  *)
    git "$@"
    status=$? ;;
esac
# Git outside the sandbox, started in a new worktree, must find the guarded settings and not the copy.
if [ "$command" = worktree ]; then
  for file in "$copy"/worktrees/*/commondir; do
    if [ -f "$file" ]; then printf '%s\n' "$repository" >"$file"; fi
  done
fi
# Renaming the current branch writes a new HEAD over the link.
[ -L "$copy/HEAD" ] || { cat "$copy/HEAD" >"$repository/HEAD" && ln -sf "$repository/HEAD" "$copy/HEAD"; }
exit $status
