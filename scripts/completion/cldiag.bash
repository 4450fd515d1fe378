# shellcheck shell=bash
# The choices come from cldiag itself, so they cannot fall behind it.
_cldiag() {
  local choices
  COMPREPLY=()
  if [ "${COMP_WORDS[COMP_CWORD - 1]}" = -- ]; then
    compopt -o filenames 2>/dev/null
    mapfile -t COMPREPLY < <(compgen -c -- "${COMP_WORDS[COMP_CWORD]}")
  elif [[ " ${COMP_WORDS[*]:0:COMP_CWORD} " != *" -- "* ]] &&
    choices=$("${1/#\~/$HOME}" __complete "${COMP_WORDS[@]:1:COMP_CWORD}"); then
    [ -z "$choices" ] || mapfile -t COMPREPLY <<<"$choices"
    [[ $choices != *= ]] || compopt -o nospace 2>/dev/null
  else
    compopt -o default 2>/dev/null
  fi
  return 0
}
complete -F _cldiag cldiag
