# Bash completion for the kit's commands. It reads their --help, so it cannot fall behind.
# shellcheck shell=bash

# Prints the subcommands of the command $1.
_dft_subcommands() {
  "$1" --help 2>/dev/null | awk '
    /^[^ ]/ { in_subcommands = toupper($0) ~ /^SUBCOMMANDS:/ }
    in_subcommands && /^  [a-z]/ { print $1 }'
}

# _dft_options COMMAND [SUBCOMMAND]: prints its long options.
_dft_options() {
  "$@" --help 2>/dev/null | sed -nE 's/^ +(-[a-zA-Z], *)?(--[a-z0-9-]+).*/\2/p'
}

_dft_complete() {
  local command=$1 word=${COMP_WORDS[COMP_CWORD]} previous=${COMP_WORDS[COMP_CWORD - 1]}
  local subcommands subcommand='' earlier
  COMPREPLY=()
  subcommands=$(_dft_subcommands "$command")
  for earlier in "${COMP_WORDS[@]:1:COMP_CWORD-1}"; do
    # What follows -- is the user's own command.
    [[ $earlier != -- ]] || return 0
    if [[ -z $subcommand && $'\n'$subcommands$'\n' == *$'\n'"$earlier"$'\n'* ]]; then
      subcommand=$earlier
    fi
  done

  if [[ $word == -* ]]; then
    mapfile -t COMPREPLY < <(
      compgen -W "$(_dft_options "$command" ${subcommand:+"$subcommand"})" -- "$word"
    )
  elif [[ ${command##*/} == dft-cc && $previous == @(*dft-cc|--annotate) ]]; then
    # The compiler comes next.
    mapfile -t COMPREPLY < <(compgen -c -- "$word")
  elif [[ -z $subcommand && ($COMP_CWORD == 1 || -n $word) ]]; then
    mapfile -t COMPREPLY < <(compgen -W "$subcommands" -- "$word")
  fi
}

complete -o default -F _dft_complete dft-config dft-cc dft-probe dft-annotate dft-report
