# Usage: sh libtool-keep-flags.sh LIBTOOL ARGUMENT...
# libtool leaves -Wl flags out of a .la file, so a program that links a static or convenience
# library would lose DFTracer. This script runs libtool, and then adds DFTracer's flags to those
# that the .la file hands on.
# Part of dftracer-kit. SPDX-License-Identifier: MIT
# shellcheck shell=sh

# Sets $output to the file that libtool will make, and $flags to DFTracer's among the arguments.
read_arguments() {
  output='' flags='' previous=''
  for argument in "$@"; do
    if [ "$previous" = -o ]; then
      output=$argument
    fi
    previous=$argument
    case $argument in
      -Wl,--push-state,--no-as-needed,/*,--pop-state)
        library=${argument#*--no-as-needed,}
        rpath=-Wl,-rpath,${library%/*}
        case " $* " in
          *" $rpath "*) flags="$flags $rpath" ;;
        esac
        flags="$flags $argument"
        ;;
    esac
  done
}

# dft-config refuses a path that sed would read as more than text.
add_flags_to() {
  [ -f "$1" ] || return 0
  sed "s|^\(inherited_linker_flags='.*\)'\$|\1$flags'|" "$1" >"$1.tmp" || return
  mv -f "$1.tmp" "$1"
}

read_arguments "$@"
if [ -z "$flags" ] || [ "${output%.la}" = "$output" ]; then
  exec "$@"
fi
"$@" || exit
add_flags_to "$output" || exit
# The .lai file is the one that gets installed.
add_flags_to "$(dirname "$output")/.libs/${output##*/}i"
