# The pkg-config adapter. dft-config reads this file for --write-pc, once it has looked for DFTracer.
# Part of dftracer-kit. SPDX-License-Identifier: MIT
# shellcheck shell=sh disable=SC2154,SC2034 # The variables are dft-config's.

# Sets $joined to the value of the template's @$1@.
pc_value() {
  case $1/$found in
    headers/*) joined=$headers ;;
    version/yes) read_version && joined=$version ;;
    version/) joined=0 ;;
    prefix/yes) joined=$prefix ;;
    includedir/yes) joined=$includedir ;;
    libdir/yes) joined=$libdir ;;
    preload/yes) joined=$preload ;;
    cflags/*) join_flags "$cflags" ;;
    libs/*) join_flags "$ldflags$libs" ;;
    private/yes) join_flags "$forced" ;;
    *) joined='' ;;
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

# Earlier files are replaced only by ones that passed. Without DFTracer, only dftracer-annotations.pc is written.
write_pc() {
  draft=$work_dir/draft-$$ headers=$work_dir/headers-off modules=dftracer-annotations
  [ "$found" != yes ] || headers=$work_dir/headers-$release_tag modules="dftracer $modules"
  mkdir -p "$draft" 2>/dev/null && fill_pc_template >"$draft/dftracer.pc" ||
    problem unwritable-file "cannot write in $pc_folder" 'name a folder that you may write' || return
  { [ "$found" != yes ] || test_pc "$draft/dftracer.pc"; } && copy_headers "$headers" && publish_pc
  written=$?
  rm -rf "$draft"
  return "$written"
}

publish_pc() {
  for module in $modules; do
    cp "$draft/dftracer.pc" "$draft/copy" && mv "$draft/copy" "$pc_folder/$module.pc" ||
      problem unwritable-file "cannot write $pc_folder/$module.pc" 'name a folder that you may write' || return
  done
  printf 'wrote %s; add its folder to PKG_CONFIG_PATH\n' "$pc_folder/${modules%% *}.pc" >&2
}
