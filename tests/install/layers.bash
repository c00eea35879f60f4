# shellcheck shell=bash
load ../guard/guard

# assert_layers_nest FILE [OPTION]... COMMAND...: the command writes FILE collectively through HDF5.
# The trace has each layer under the one above, and the bytes that strace sees, once.
assert_layers_nest() {
  local file=$1 options=()
  shift
  while [[ $1 == --* ]]; do options+=("$1") && shift; done
  plain "$@" && traced "${options[@]}" "$@" || return
  assert_equal "$(cat plain/status traced/status)" $'0\n0' || return
  assert_same_bytes "^$file " || return
  traces tree >nodes || return
  grep -E "(^|/)H5Dwrite/MPI_File_write_at_all/pwrite[a-z0-9]*:$file " nodes ||
    fail 'the layers do not nest' "$(<nodes)"
}
