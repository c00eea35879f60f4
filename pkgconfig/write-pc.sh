# The pkg-config adapter. dft-config reads this file for --write-pc, once it has looked for
# DFTracer, and calls write_pc.
# Part of dftracer-kit. SPDX-License-Identifier: MIT
# shellcheck shell=sh disable=SC2154,SC2034 # The variables are dft-config's.

# Sets $value to what stands for @$1@ in the template, for a value that only an install has.
install_pc_value() {
  case $1 in
    version)
      read_version
      value=$version
      ;;
    prefix) value=$prefix ;;
    includedir) value=$includedir ;;
    libdir) value=$libdir ;;
    preload) value=$preload ;;
    private)
      join_flags "$unreachable"
      value=$joined
      ;;
  esac
}

# Sets $value to what stands for @$1@ in the template, with DFTracer or with the off switch.
pc_value() {
  case $1 in
    headers) value=$pc_headers ;;
    cflags)
      join_flags "$cflags"
      value=$joined
      ;;
    libs)
      join_flags "$ldflags$libs"
      value=$joined
      ;;
    version) value=0 ;;
    *) value='' ;;
  esac
  if [ "$found" = yes ]; then
    install_pc_value "$1"
  fi
}

fill_pc_template() {
  while IFS= read -r line; do
    case $line in
      *@*@)
        key=${line#*@}
        pc_value "${key%@}"
        line=${line%%@*}$value
        ;;
    esac
    printf '%s\n' "$line"
  done <"$kit/pkgconfig/dftracer.pc.in"
}

# Links a program with the flags that pkg-config reads from the draft. xargs undoes their escapes.
link_with_draft() {
  # shellcheck disable=SC2086 # CC may hold arguments.
  PKG_CONFIG_PATH=$drafts "$pkg_config" --cflags --libs dftracer |
    LC_ALL=C xargs $compiler "$kit_include/link_test.c" -o "$drafts/link_test"
}

# The program is linked but not run, since $CC may be a cross compiler.
test_draft() {
  compiler=${CC:-cc}
  pkg_config=${PKG_CONFIG:-pkg-config}
  for tool in "$pkg_config" "${compiler%% *}"; do
    if ! command -v "$tool" >/dev/null; then
      printf 'link test skipped: there is no %s\n' "$tool" >&2
      return 0
    fi
  done
  if ! output=$(link_with_draft 2>&1); then
    evidence=$output$NL
    problem link-failed "$compiler cannot link a program with DFTracer in $location" \
      'run dft-probe to find the cause'
    return 1
  fi
}

write_draft() {
  mkdir -p "$drafts" 2>/dev/null || return
  fill_pc_template >"$drafts/dftracer.pc"
}

# Replaces the file $1 by the draft in one step, since another build may be reading it.
install_draft() {
  cp "$drafts/dftracer.pc" "$drafts/copy" || return
  mv "$drafts/copy" "$1"
}

# Earlier files are replaced only by ones that have passed the test.
write_tested_files() {
  if ! write_draft; then
    problem unwritable-file "cannot write in $pc_folder" 'name a folder that you may write'
    return 1
  fi
  if [ "$found" = yes ]; then
    test_draft || return
  fi
  copy_headers "$pc_headers" || return
  for module in $modules; do
    if ! install_draft "$pc_folder/$module.pc"; then
      problem unwritable-file "cannot write $pc_folder/$module.pc" \
        'name a folder that you may write'
      return 1
    fi
  done
  printf 'wrote %s; add its folder to PKG_CONFIG_PATH\n' "$pc_folder/${modules%% *}.pc" >&2
}

write_pc() {
  if [ "$found" = yes ]; then
    modules='dftracer dftracer-annotations'
    pc_headers=$work_dir/headers-$release_tag
  else
    modules=dftracer-annotations
    pc_headers=$work_dir/headers-off
  fi
  drafts=$work_dir/draft-$$
  write_tested_files
  status=$?
  rm -rf "$drafts"
  return "$status"
}
