# shellcheck shell=sh
# The compiler and libraries that build the manylinux wheel. The caller has read places.sh and
# build.sh.

WHEEL_DEPS=$DFT_DEPS/manylinux
WHEEL_RECIPES=$REPO/packaging/wheel

# conda_create FOLDER PACKAGE...
conda_create() {
  if ! conda=$(command -v micromamba || command -v mamba || command -v conda); then
    die 1 'micromamba, mamba or conda must be on PATH, to install the compiler for the wheel'
  fi
  "$conda" create --quiet --yes --override-channels --channel conda-forge --prefix "$@"
}

# Makes CMake and pip in this shell use the toolchain, and none of the user's flags and search
# paths.
use_wheel_toolchain() {
  unset CFLAGS CXXFLAGS CPPFLAGS LDFLAGS CPATH C_INCLUDE_PATH CPLUS_INCLUDE_PATH \
    LIBRARY_PATH LD_LIBRARY_PATH LD_RUN_PATH PYTHONPATH CONDA_PREFIX
  export PATH="$WHEEL_DEPS/toolchain/bin:$PATH"
  export CC=x86_64-conda-linux-gnu-gcc CXX=x86_64-conda-linux-gnu-g++
  export CMAKE_PREFIX_PATH="$WHEEL_DEPS/static:$WHEEL_DEPS/libraries"
  export CMAKE_GENERATOR=Ninja CMAKE_BUILD_PARALLEL_LEVEL="$DFT_JOBS"
}

# install_static_library NAME SOURCE [CMAKE_OPTION]...
install_static_library() {
  folder=$WHEEL_DEPS/sources/build-$1 source_folder=$2
  shift 2
  cmake -S "$source_folder" -B "$folder" -DCMAKE_BUILD_TYPE=Release \
    -DCMAKE_POSITION_INDEPENDENT_CODE=ON -DCMAKE_INSTALL_PREFIX="$WHEEL_DEPS/static" \
    -DCMAKE_INSTALL_LIBDIR=lib "$@"
  cmake --build "$folder" --target install
}

install_wheel_toolchain() {
  rm -rf "$WHEEL_DEPS"
  conda_create "$WHEEL_DEPS/toolchain" --file "$WHEEL_RECIPES/toolchain.txt"
  conda_create "$WHEEL_DEPS/libraries" --no-deps --file "$WHEEL_RECIPES/libraries.txt"
  use_wheel_toolchain
  # conda-forge's gcc would write its own folder into the rpath of everything that it links.
  sed -i 's/%{!static:-rpath [^}]*}//' "$WHEEL_DEPS"/toolchain/lib/gcc/*/*/specs

  python -m pip download --no-deps --no-binary pysimdjson,deflate -r "$WHEEL_RECIPES/sources.txt" \
    -d "$WHEEL_DEPS/sources"
  cd "$WHEEL_DEPS/sources" || return
  for archive in *.tar.gz; do
    tar -xf "$archive"
  done
  install_static_library simdjson "$WHEEL_RECIPES/simdjson" \
    -DSOURCE="$(realpath pysimdjson-*/simdjson)"
  install_static_library libdeflate deflate-*/libdeflate \
    -DLIBDEFLATE_BUILD_SHARED_LIB=OFF -DLIBDEFLATE_BUILD_GZIP=OFF
  collect_licences >"$WHEEL_DEPS/licences.txt"
}

# conda leaves a package's licence in its download cache, which the record of the install names.
collect_licences() {
  python - "$WHEEL_DEPS"/libraries/conda-meta/*.json <<'END'
import json, pathlib, sys
for path in sys.argv[1:]:
    record = json.loads(pathlib.Path(path).read_text())
    for licence in sorted(pathlib.Path(record["link"]["source"], "info/licenses").iterdir()):
        print(f"== {record['name']} {record['version']}\n\n{licence.read_text()}")
END
}
