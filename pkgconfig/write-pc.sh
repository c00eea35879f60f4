# The pkg-config adapter. dft-config reads this file for --write-pc, once it has found DFTracer and its flags.
# Part of dftracer-kit. SPDX-License-Identifier: MIT
# shellcheck shell=sh disable=SC2154,SC2034 # The variables are dft-config's.

# Sets $joined to the value of the template's @$1@.
pc_value() {
  case $1 in
    version) read_version && joined=$version ;;
    prefix) joined=$prefix ;;
    includedir) joined=$includedir ;;
    libdir) joined=$libdir ;;
    preload) joined=$preload ;;
    cflags) join_flags "$cflags" ;;
    libs) join_flags "$ldflags$libs" ;;
    private) join_flags "$forced" ;;
  esac
}

fill_pc_template() {
  while IFS= read -r line; do
    case $line in *@*@)
      key=${line#*@}
      pc_value "${key%@}"
      line=${line%%@*}$joined
      ;;
    esac
    printf '%s\n' "$line"
  done <"$kit/pkgconfig/dftracer.pc.in"
}

# Links a program from what pkg-config reads in the file $1. It is not run, since $CC may be a cross compiler.
test_pc() {
  compiler=${CC:-cc}
  for tool in "${PKG_CONFIG:-pkg-config}" "${compiler%% *}"; do
    command -v "$tool" >/dev/null || { printf 'link test skipped: there is no %s\n' "$tool" >&2 && return; }
  done
  # shellcheck disable=SC2086 # CC may hold arguments. xargs undoes pkg-config's escapes.
  output=$({
    PKG_CONFIG_PATH=${1%/*} "${PKG_CONFIG:-pkg-config}" --cflags --libs dftracer |
      LC_ALL=C xargs $compiler "$kit_include/link_test.c" -o "$1.test"
  } 2>&1) && return
  evidence=$output$NL
  problem link-failed "$compiler cannot link a program with DFTracer in $location" 'run dft-probe to find the cause'
}

# An earlier dftracer.pc is replaced only by one that passed.
write_pc() {
  draft=$work_dir/draft-$$
  mkdir -p "$draft" 2>/dev/null && fill_pc_template >"$draft/dftracer.pc" ||
    problem unwritable-file "cannot write in $pc_folder" 'name a folder that you may write' || return
  test_pc "$draft/dftracer.pc" && mv "$draft/dftracer.pc" "$pc_folder/"
  written=$?
  rm -rf "$draft"
  [ "$written" -eq 0 ] && printf 'wrote %s; add its folder to PKG_CONFIG_PATH\n' "$pc_folder/dftracer.pc" >&2
}
