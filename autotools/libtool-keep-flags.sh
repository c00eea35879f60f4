# Usage: sh libtool-keep-flags.sh LIBTOOL ARGUMENT...
# libtool leaves -Wl flags out of a .la file, so a program that links a static or convenience library would lose
# DFTracer. This runs libtool, then adds DFTracer's flags to those that the .la file hands on.
# Part of dftracer-kit. SPDX-License-Identifier: MIT
# shellcheck shell=sh

output='' flags='' previous=''
for argument in "$@"; do
  [ "$previous" != -o ] || output=$argument
  previous=$argument
  case $argument in -Wl,--push-state,--no-as-needed,/*,--pop-state) ;; *) continue ;; esac
  library=${argument#*--no-as-needed,}
  rpath=-Wl,-rpath,${library%/*}
  case " $* " in *" $rpath "*) flags="$flags $rpath" ;; esac
  flags="$flags $argument"
done
case ${flags:+$output} in *.la) ;; *) exec "$@" ;; esac

"$@" || exit
# The .lai file is the one that gets installed. dft-config refuses a path that sed would read as more than text.
for file in "$output" "$(dirname "$output")/.libs/${output##*/}i"; do
  [ -f "$file" ] || continue
  sed "s|^\(inherited_linker_flags='.*\)'\$|\1$flags'|" "$file" >"$file.tmp" && mv -f "$file.tmp" "$file" || exit
done
