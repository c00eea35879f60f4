# shellcheck shell=sh
# The DFTracer prefixes that the tests use. The caller has read places.sh and build.sh.

# Builds DFTracer in $1. It is unoptimised, since the tests need its layout and behaviour, not its
# speed. tests/install/install.bats repeats the flags.
build_prefix() {
  build_kit "$DFT_BUILD" dft-probe -DDFT_WARNINGS_AS_ERRORS=ON
  PATH=$DFT_DEPS/tools/bin:$PATH XDG_CACHE_HOME=$DFT_DEPS/cache \
    CFLAGS=-O0 CXXFLAGS=-O0 CMAKE_CXX_COMPILER_LAUNCHER='' \
    "$DFT_BUILD/bin/dft-probe" install --prefix "$1" --with mpi,hdf5 --cc mpicc.openmpi
}

# copy_as_moved FROM TO: what a prefix that was built by hand looks like after a move. It has no
# record of its release, and its search paths are a folder that is gone and, as upstream sets them,
# relative ones.
copy_as_moved() {
  cp -a "$1" "$2"
  rm "$2/share/dft-probe-install.txt"
  gone=$DFT_DEPS/prefix-gone/lib
  find "$2" -type f -name 'lib*.so*' -exec patchelf --set-rpath "$gone" {} \;
  find "$2" -type f -name 'libdftracer*.so*' \
    -exec patchelf --set-rpath "$gone:../lib:../lib64" {} \;
}

# The old prefixes serve until the new ones are ready.
install_prefixes() {
  new=$DFT_DEPS/new-prefixes
  rm -rf "$new"
  build_prefix "$new/prefix"
  copy_as_moved "$new/prefix" "$new/prefix-moved"
  for name in prefix prefix-moved; do
    if [ -e "$DFT_DEPS/$name" ]; then
      mv "$DFT_DEPS/$name" "$new/old-$name"
    fi
    mv "$new/$name" "$DFT_DEPS/$name"
  done
  rm -rf "$new"
}

# Prints a checksum of all that decides what the prefixes hold.
prefix_recipe() {
  cat "$REPO/scripts/lib/test-prefixes.sh" "$REPO"/cmake/Build/* "$REPO"/src/probe/install/* |
    cksum
}
