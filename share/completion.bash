# Bash completion for the kit's commands. It reads their --help, so it cannot fall behind.
# shellcheck shell=bash

_dft_subcommands() { "$1" --help 2>/dev/null | awk '/^[^ ]/ { inside = toupper($0) ~ /^SUBCOMMANDS:/ } inside && /^  [a-z]/ { print $1 }'; }

_dft_complete() {
  local word=${COMP_WORDS[COMP_CWORD]} subcommands earlier command=("$1")
  COMPREPLY=()
  subcommands=$(_dft_subcommands "$1")
  for earlier in "${COMP_WORDS[@]:1:COMP_CWORD-1}"; do
    [[ $earlier != -- ]] || return 0
    if [[ ${#command[@]} == 1 && $'\n'$subcommands$'\n' == *$'\n'"$earlier"$'\n'* ]]; then command+=("$earlier"); fi
  done
  if [[ ${1##*/} == dft-cc && $word != -* && ${COMP_WORDS[COMP_CWORD - 1]} == @(*dft-cc|--annotate) ]]; then
    mapfile -t COMPREPLY < <(compgen -c -- "$word")
  elif [[ $word == -* ]]; then
    mapfile -t COMPREPLY < <(compgen -W "$("${command[@]}" --help 2>/dev/null |
      sed -nE 's/^ +(-[a-zA-Z], *)?(--[a-z0-9-]+).*/\2/p')" -- "$word")
  elif [[ ${#command[@]} == 1 && ($COMP_CWORD == 1 || -n $word) ]]; then
    mapfile -t COMPREPLY < <(compgen -W "$subcommands" -- "$word")
  fi
}

complete -o default -F _dft_complete dft-config dft-cc dft-probe dft-annotate dft-report
