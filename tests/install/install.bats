#!/usr/bin/env bats
# dft-probe install. scripts/setup has made $PREFIX_IN_PLACE with it, so these tests build nothing
# more: they examine that install, and stop other runs at their first compile.
# tests/install/other-sites makes whole installs.
load ../probe/probe

SDIST=$DFT_DEPS/cache/dftracer-kit/install/dftracer-2.2.0.tar.gz

# install [OPTION]...: with the flags of the set-up's install.
install() {
  CFLAGS=-O0 CXXFLAGS=-O0 run dft-probe install --sdist "$SDIST" "$@"
}

# stop_cmake BODY: a cmake that runs BODY in place of the first configure.
stop_cmake() {
  mkdir -p tools
  script tools/cmake "[ \"\$1\" != --version ] || exec $(command -v cmake) --version; $1"
  PATH=$PWD/tools:$PATH
}

# skip_build [COMMAND]: a cmake that runs COMMAND, and then hands over the set-up's install as what
# it has built.
skip_build() {
  stop_cmake "[ ! -e \"\$TMPDIR/build\" ] || exit 0; ${1:-:}
    cd \"\$TMPDIR\" && mkdir -p build/dftracer/lib dependencies &&
    cp -a '$PREFIX_IN_PLACE/include' build/dftracer &&
    cp -a '$PREFIX_IN_PLACE/include' '$PREFIX_IN_PLACE/lib' dependencies"
}

announced_prefix() { sed -n 's/^  prefix  *//p' <<<"$output"; }

assert_nothing_left() { assert_equal "$(find "$TMPDIR" "$@" -mindepth 1)" ''; }

@test "the install has both features, its release, and no path of the build" {
  run -0 dft-config --root "$PREFIX_IN_PLACE" --describe
  assert_contains "$output" $'version=2.2.0\nversion_exact=yes'
  assert_contains "$output" 'features=mpi hdf5'
  mkdir tools
  for tool in grep tr; do ln -s "$(command -v busybox)" "tools/$tool"; done
  PATH=$PWD/tools:$PATH dft-config --root "$PREFIX_IN_PLACE" --require mpi,hdf5 --prefix
  for library in "$PREFIX_IN_PLACE"/lib/lib*.so; do
    assert_equal "$(patchelf --print-rpath "$library")" "\$ORIGIN"
  done
  # A program's own yaml-cpp and libuv must not meet the core's.
  assert_equal "$(nm -DC "$PREFIX_IN_PLACE/lib/libdftracer_core.so" | grep -cE ' (YAML::|uv_)')" 0
  assert_equal "$(ldd "$PREFIX_IN_PLACE/lib/libdftracer_core.so" |
    grep -cE 'libuv|libyaml|libhdf5')" 0
}

@test "a second run builds nothing" {
  stop_cmake 'exit 1'
  install --prefix "$PREFIX_IN_PLACE/" --cc mpicc.openmpi
  assert_reports 0 "already installed: DFTracer 2.2.0 with mpi and hdf5 in $PREFIX_IN_PLACE" \
    "export DFTRACER_ROOT=$PREFIX_IN_PLACE"
  install --prefix "$PREFIX_IN_PLACE" --cc mpicc.openmpi --json
  assert_equal "$(jq -c '[.ok, .was_there, .taken, .features]' <<<"$output")" \
    '[true,true,false,["mpi","hdf5"]]'
  assert_nothing_left
}

@test "by default it goes ahead of the environment's wheel, with a folder for each MPI" {
  mkdir -p 'my env/lib/python3.11'
  ln -s "$CURRENT" 'my env/lib/python3.11/site-packages'
  export VIRTUAL_ENV="$PWD/my env"
  stop_cmake 'echo "error: no room"; exit 1'

  install --cc mpicc.mpich
  assert_reports 1 'error[build-failed]' 'no room' 'note[nearest-wrappers]' 'MPICH 3.4.3 are used' \
    'note[hdf5-not-found]' 'built with another MPI'
  local for_mpich for_openmpi
  for_mpich=$(announced_prefix)
  grep -q 'DBRAHMA_MPI_VERSION=300403' "$(sed -n 's/^  log  *//p' <<<"$output")"
  install --cc mpicc.openmpi
  assert_reports 1 'OPENMPI 4.1.6 are used' 'parallel HDF5 1.10'
  for_openmpi=$(announced_prefix)
  assert_contains "$for_mpich" "$VIRTUAL_ENV/opt/dftracer-builds/mpich-4."
  assert_contains "$for_openmpi" "$VIRTUAL_ENV/opt/dftracer-builds/openmpi-4."
  [[ ! -e $VIRTUAL_ENV/opt ]]
  assert_nothing_left

  mkdir -p "${for_openmpi%/*}"
  cp -a "$PREFIX_IN_PLACE" "$for_openmpi"
  cp -a "$PREFIX_IN_PLACE" "$for_mpich"
  install --cc mpicc.openmpi
  assert_reports 0 'builds in this environment now take it'
  run -0 dft-config --list
  assert_equal "${lines[0]}" $'taken\tVIRTUAL_ENV\t'"$for_openmpi"$'\t2.2.0, with mpi hdf5'
  assert_contains "${lines[1]}" $'usable\tVIRTUAL_ENV\t'"$for_mpich"
  assert_equal "${lines[2]}" $'usable\tVIRTUAL_ENV\t'"$VIRTUAL_ENV"$'\t2.2.0'
  assert_equal "$(dft-config --root "$VIRTUAL_ENV" --prefix)" "$for_openmpi"

  rm -r "$for_openmpi"
  assert_contains "$(dft-config --prefix)" site-packages/dftracer
}

@test "with no environment, the user's builds come before what python3 imports" {
  export HOME=$PWD/home PYTHONPATH=$CURRENT
  local prefix
  prefix=$(dft-config --build-prefix one)
  assert_equal "$prefix" "$HOME/.local/opt/dftracer-builds/one"
  mkdir -p "${prefix%/*}"
  ln -s "$PREFIX_IN_PLACE" "$prefix"
  echo one >"${prefix%/*}/current"
  assert_equal "$(dft-config --prefix)" "$prefix"
}

@test "an interrupt leaves nothing" {
  # shellcheck disable=SC2016 # For the script.
  stop_cmake 'kill -TERM $PPID; sleep 60'
  mkdir parent
  install --prefix parent/new --cc mpicc.openmpi --with mpi
  assert_status 143
  assert_nothing_left parent
}

@test "an empty folder is filled and not replaced, and a killed run's leftovers do not block it" {
  skip_build
  mkdir -p group/.dft-install-abcdef
  chmod 2770 group
  local before
  before=$(stat -c '%i %a' group)
  install --prefix group/. --cc mpicc.openmpi
  assert_reports 0 'proved: '
  assert_equal "$(announced_prefix)" "$PWD/group"
  assert_equal "$(stat -c '%i %a' group)" "$before"
  assert_equal "$(LC_ALL=C ls -A group)" $'.dft-install-abcdef\ninclude\nlib\nshare'
}

@test "of two runs at once one builds, also through a link to a folder that is yet to be made" {
  skip_build "echo >>'$PWD/builds'
    timeout 60 sh -c 'until grep -q waiting \"\$0\"; do sleep 0.1; done' '$PWD/both.log'"
  ln -s scratch/new link
  export CFLAGS=-O0 CXXFLAGS=-O0
  dft-probe install --sdist "$SDIST" --prefix link --cc mpicc.openmpi >>both.log 2>&1 3>&- &
  dft-probe install --sdist "$SDIST" --prefix link --cc mpicc.openmpi >>both.log 2>&1
  wait $!
  assert_equal "$(wc -l <builds)" 1
  assert_equal "$(grep -oE '^(waiting|installed|already)' both.log | sort | xargs)" \
    'already installed waiting'
  assert_equal "$(ls -A scratch)" new
  dft-config --root link --require mpi,hdf5 --prefix
}

@test "a damaged download is fetched again, and what is left out is explained before the build" {
  export XDG_CACHE_HOME=$PWD/cache
  local cached=cache/dftracer-kit/install/${SDIST##*/}
  mkdir -p "${cached%/*}"
  head -c 100000 "$SDIST" >"$cached"
  stop_cmake 'exit 1'
  script tools/python3 "[ \"\$3\" = --version ] || cp '$SDIST' \"\$8\""
  HDF5_ROOT=/nowhere probe install --prefix new --cc mpicc.openmpi
  assert_reports 1 'configuring brahma failed'
  cmp "$SDIST" "$cached"
  assert_contains "${output%%building brahma*}" -I/nowhere/include
}

@test "no-wrappers: an HDF5 that lacks functions of every set is refused before the build" {
  library hdf5/lib/libhdf5.so 'int H5open(void) { return 0; } int H5Fopen(void) { return 0; }'
  mkdir hdf5/include
  printf '#define H5_VERS_%s\n' 'MAJOR 2' 'MINOR 1' 'RELEASE 0' >hdf5/include/hdf5.h
  echo 'int H5open(void);' >>hdf5/include/hdf5.h
  stop_cmake 'touch configured; exit 1'
  HDF5_ROOT=hdf5 install --prefix new --cc mpicc.openmpi --with mpi,hdf5
  assert_reports 1 'error[no-wrappers]' 'fit HDF5 2.1.0' \
    'wrappers for HDF5 1.14.5, it lacks 765 functions'
  [[ ! -e configured ]]
  HDF5_ROOT=hdf5 install --prefix new --cc mpicc.openmpi
  assert_reports 1 'warning[no-wrappers]' 'left out: no wrappers fit' 'configuring brahma failed'
}

@test "what is missing is named" {
  install --prefix new --cc cc --with mpi
  assert_reports 1 'error[mpi-not-found]' 'mpi.h'
  HDF5_ROOT=/nowhere install --prefix new --cc mpicc.openmpi --with hdf5
  assert_reports 1 'error[hdf5-not-found]'
  install --prefix new --cc mpicc.openmpi --cxx mpicxx.mpich --with mpi
  assert_reports 1 'error[mpi-not-found]' 'does not use the MPI of'
  install --prefix new --cc mpicc.openmpi --with mpi --launcher false
  assert_reports 1 'error[launch-failed]' 'even without DFTracer'

  mkdir tools
  # shellcheck disable=SC2016 # For the script.
  script tools/python3 'case $3 in --version) ;;
    *) echo "ERROR: no route to the index" >&2 && exit 1 ;; esac'
  PATH=$PWD/tools:$PATH probe install --prefix new --cc mpicc.openmpi --with mpi
  assert_reports 1 'error[download-failed]' 'no route' --sdist
  script tools/cmake 'echo cmake version 3.20.2'
  PATH=$PWD/tools:$PATH install --prefix new --cc mpicc.openmpi --with mpi
  assert_reports 1 'error[build-tool-missing]' 3.20.2 'pip install cmake'
  assert_equal "$(ls -A)" tools
  assert_nothing_left
}

@test "a folder in use, a bad path and a bad file are refused, and nothing changes" {
  cp -a "$PREFIX_IN_PLACE" taken
  install --prefix taken --cc mpicc.mpich
  assert_reports 2 'error[prefix-in-use]' 'mpi=Open MPI 4.'
  diff -r "$PREFIX_IN_PLACE" taken
  install --prefix . --cc mpicc.mpich --with mpi
  assert_reports 2 'error[prefix-in-use]' 'not an empty folder'
  install --prefix a,b --cc mpicc.mpich --with mpi
  assert_reports 2 'error[unusable-path]' 'a comma'
  ln -s absent/../loop loop
  install --prefix loop --cc mpicc.mpich --with mpi
  assert_reports 2 'error[unwritable-file]' 'form a loop'
  head -c 100000 "$SDIST" >cut.tar.gz
  probe install --sdist cut.tar.gz
  assert_reports 2 'error[wrong-sdist]'
  probe install --sdist absent.tar.gz
  assert_reports 2 'error[unreadable-file]'
}

@test "a wheel whose core was relinked with modules has their features, and that core is linked" {
  cp -rs "$CURRENT" site
  local libraries=$PWD/site/dftracer/lib64
  mkdir "$libraries/dftracer" "$PWD/site/dftracer/share" 2>/dev/null || :
  echo 'mpi - absent' >"$libraries/dftracer/composition.txt"
  assert_contains "$(dft-config --root site --libs)" dftracer.libs/

  # As dftracer-compose does, leave the headers and the wheel's second core as they are.
  cp -L --remove-destination "$PREFIX_IN_PLACE"/lib/lib{dftracer_core,brahma,gotcha}.so* \
    "$libraries"
  printf '%s\n' 'mpi mpi-openmpi-4.1 linked' 'cuda - absent' >"$libraries/dftracer/composition.txt"
  assert_contains "$(dft-config --root site --require mpi,hdf5 --libs)" \
    "$libraries/libdftracer_core.so"
  probe --root site --require mpi,hdf5 --cc mpicc.openmpi
  assert_reports 0 'with mpi and hdf5'
}
