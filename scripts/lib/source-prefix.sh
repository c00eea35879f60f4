# shellcheck shell=sh
# Builds DFTracer from its PyPI sdist, with Open MPI, for the tests. The caller has read places.sh.

SDIST_VERSION=2.2.0

# install_project SOURCE [CMAKE_OPTION]...
install_project() {
  source_folder=$1
  shift
  # Unoptimised, since the tests need its layout and behaviour, not its speed.
  CXXFLAGS=-DOMPI_OMIT_MPI1_COMPAT_DECLS=0 cmake -G Ninja -S "$source_folder" -B "$source_folder/build" \
    -DCMAKE_INSTALL_PREFIX="$DFT_DEPS/prefix" -DCMAKE_PREFIX_PATH="$DFT_DEPS/prefix" -DCMAKE_BUILD_TYPE=None \
    -DMPI_C_COMPILER=mpicc.openmpi -DMPI_CXX_COMPILER=mpicxx.openmpi "$@"
  cmake --build "$source_folder/build" --target install --parallel "$DFT_JOBS"
}

build_source_prefix() {
  rm -rf "$DFT_DEPS/sdist" "$DFT_DEPS/prefix"
  "$DFT_DEPS/tools/bin/pip" download --no-deps --no-binary dftracer "dftracer==$SDIST_VERSION" -d "$DFT_DEPS/sdist"
  cd "$DFT_DEPS/sdist" || return
  tar -xf "dftracer-$SDIST_VERSION.tar.gz"
  # DFTracer's own dependency step needs the network, but the sdist holds the archives.
  for project in cpp-logger GOTCHA brahma; do
    mkdir "$project"
    tar -xf "dftracer-$SDIST_VERSION/dependency/source/$project"-*.tar.gz -C "$project" --strip-components 1
  done
  install_project cpp-logger
  # brahma intercepts Open MPI only from 4.1.6. Claiming that version is sound for these tests, not for users.
  install_project brahma -DBRAHMA_BUILD_DEPENDENCIES=ON -DFETCHCONTENT_SOURCE_DIR_GOTCHA="$PWD/GOTCHA" \
    -DBRAHMA_BUILD_WITH_MPI=ON -DBRAHMA_MPI_VERSION=400106
  install_project "dftracer-$SDIST_VERSION" -DDFTRACER_BUILD_PYTHON_BINDINGS=OFF -DDFTRACER_ENABLE_MPI=ON
}

# The original must stay for other tests, so the copy's search paths are pointed at a folder that does not exist:
# what the loader sees after a real move.
copy_as_moved_prefix() {
  rm -rf "$DFT_DEPS/prefix-moved"
  cp -a "$DFT_DEPS/prefix" "$DFT_DEPS/prefix-moved"
  find "$DFT_DEPS/prefix-moved" -type f -name 'lib*.so*' | while IFS= read -r library; do
    patchelf --set-rpath "$(patchelf --print-rpath "$library" | sed 's|/prefix/|/prefix-gone/|g')" "$library"
  done
}
