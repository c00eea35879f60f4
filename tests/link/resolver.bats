#!/usr/bin/env bats
# Where dft-config looks, and what it says.
load ../helpers

setup() {
  cd "$BATS_TEST_TMPDIR" || return
  export HOME=$PWD/home PATH=$DFT_BUILD/bin:/usr/bin:/bin
}

# environment FOLDER VERSION [PYTHON]: a pip layout that links to a reference wheel.
environment() {
  mkdir -p "$1/lib/python${3:-3.11}"
  ln -s "$WHEELS/$2" "$1/lib/python${3:-3.11}/site-packages"
}

@test "every wheel gives its true release, under dash, bash and busybox" {
  for version in $(wheel_versions); do
    expected=$(dft-config --root "$WHEELS/$version" --describe)
    assert_contains "$expected" "version=$version"$'\nversion_exact=yes'
    for shell in dash bash 'busybox sh'; do
      assert_equal "$($shell "$REPO/scripts/dft-config" --root "$WHEELS/$version" --describe)" \
        "$expected"
    done
  done
}

@test "the three shells agree on a moved prefix and on a failure" {
  for root in "$PREFIX_MOVED" "$PWD/typo"; do
    run dft-config --root "$root" --describe
    for shell in bash 'busybox sh'; do
      assert_equal "$($shell "$REPO/scripts/dft-config" --root "$root" --describe 2>&1)" "$output"
    done
  done
}

@test "a root may be a venv, its site-packages or the package, absolute or relative" {
  environment env 2.0.3
  for root in env "$PWD/env/" env/lib/python3.11/site-packages \
    ./env/lib/python3.11/site-packages/dftracer; do
    assert_equal "$(dft-config --root "$root" --prefix)" \
      "$PWD/env/lib/python3.11/site-packages/dftracer"
  done
}

@test "each step of the search order beats the next" {
  environment .venv 2.0.0
  export DFTRACER_ROOT=$WHEELS/2.2.0 DFTRACER_PREFIX=$WHEELS/2.1.0 DFTRACER_DIR=$WHEELS/2.0.3 \
    DFTRACER_INSTALL_DIR=$WHEELS/2.1.0.post21 CMAKE_PREFIX_PATH=/nowhere:$WHEELS/2.1.1.post45 \
    VIRTUAL_ENV=$WHEELS/2.0.2 CONDA_PREFIX=$WHEELS/1.0.11 PYTHONPATH=$WHEELS/1.0.8
  assert_equal "$(dft-config --root "$WHEELS/1.0.15.dev0" --modversion)" 1.0.15.dev0
  for hint in DFTRACER_{ROOT,PREFIX,DIR,INSTALL_DIR} CMAKE_PREFIX_PATH VIRTUAL_ENV CONDA_PREFIX; do
    assert_equal "$(dft-config --modversion)" "${!hint##*/}"
    unset "$hint"
  done
  assert_equal "$(dft-config --modversion)" 2.0.0
  rm -r .venv
  assert_equal "$(dft-config --modversion)" 1.0.8
}

@test "python3 finds the user site, and not a dftracer folder in the working directory" {
  environment home/.local 2.1.0 "$(python3 -c 'import sys; print("%d.%d" % sys.version_info[:2])')"
  mkdir dftracer
  touch dftracer/__init__.py
  assert_equal "$(dft-config --modversion)" 2.1.0
}

@test "Python is not started when an earlier step succeeds" {
  mkdir bin
  printf '#!/bin/sh\ntouch "%s/started"\n' "$PWD" >bin/python3
  chmod +x bin/python3
  PATH=$PWD/bin:$PATH VIRTUAL_ENV=$VENV dft-config --cflags --libs
  [ ! -e started ]
  PATH=$PWD/bin:$PATH run -1 dft-config --cflags
  [ -e started ]
}

@test "the project's venv is found from a subfolder, but not past the top of a repository" {
  environment .venv 2.0.3
  mkdir -p src/deep other/.git
  assert_equal "$(cd src/deep && dft-config --modversion)" 2.0.3
  cd other
  run -1 dft-config --modversion
}

@test "an environment's present Python beats the packages of an earlier one" {
  environment env 2.0.0 3.10
  environment env 2.2.0 3.12
  mkdir env/bin
  touch env/bin/python3.12
  ln -s python3.12 env/bin/python3
  assert_equal "$(dft-config --root env --modversion)" 2.2.0
}

@test "a prefix may use lib64 or a multiarch folder" {
  for folder in lib64 "lib/$(cc -print-multiarch)"; do
    rm -rf prefix
    mkdir -p "prefix/$folder"
    cp -a "$PREFIX_MOVED/include" prefix
    cp -a "$PREFIX_MOVED"/lib/lib* "prefix/$folder"
    assert_equal "$(dft-config --root prefix --libdir)" "$PWD/prefix/$folder"
    assert_contains "$(dft-config --root prefix --libs)" "$PWD/prefix/$folder/libbrahma.so.1"
  done
}

@test "a release that is on no list is decided from its files" {
  cp -a "$WHEELS/2.2.0" site
  rm site/dftracer/_version.py
  mv site/dftracer-2.2.0.dist-info site/dftracer-3.10.1.dist-info
  rm -r site/dftracer.libs
  run -0 dft-config --root site --min-version 3.9 --modversion --libdir
  assert_equal "$output" "3.10.1"$'\n'"$PWD/site/dftracer/lib64"
}

@test "dependencies are linked only when the core cannot reach them, and listed in the .pc file" {
  refute_contains "$(dft-config --root "$PREFIX_IN_PLACE" --libs)" brahma
  dft-config --root "$PREFIX_MOVED" --write-pc pc
  assert_equal "$(grep ^Libs.private pc/dftracer.pc)" \
    "Libs.private: $PREFIX_MOVED/lib/libbrahma.so.1 $PREFIX_MOVED/lib/libgotcha.so.2"
  # Neither the user's LD_LIBRARY_PATH nor the core's relative rpath may hide the need.
  assert_contains "$(cd "$PREFIX_MOVED/include" &&
    LD_LIBRARY_PATH=$PREFIX_MOVED/lib dft-config --root .. --libs)" brahma
}

@test "a dependency that is nowhere is named" {
  mkdir prefix
  cp -a "$PREFIX_MOVED"/{include,lib} prefix
  rm prefix/lib/libgotcha*
  run -1 dft-config --root prefix --libs
  assert_contains "$output" 'error[dependency-missing]'
  assert_contains "$output" libgotcha.so.2
}

@test "a source prefix gives a floor for its release, and its features" {
  dft-config --root "$PREFIX_IN_PLACE" --min-version 2.2 --require mpi --prefix
  run -1 dft-config --root "$PREFIX_MOVED" --min-version 2.2.1 --prefix
  assert_contains "$output" 'known only to be at least 2.2.0'
  run -1 dft-config --root "$VENV" --require mpi --prefix
  assert_contains "$output" 'error[feature-missing]'
}

@test "a broken install in the active venv stops the search; one on a search path does not" {
  mkdir half
  cp -a "$WHEELS/2.2.0/dftracer/include" half
  VIRTUAL_ENV=$PWD/half CONDA_PREFIX=$VENV run -1 dft-config --cflags
  assert_contains "$output" 'error[library-missing]'
  CMAKE_PREFIX_PATH=$PWD/half VIRTUAL_ENV=$WHEELS/2.0.3 run -0 dft-config --modversion
  assert_equal "$output" 2.0.3
}

@test "a hint that leads nowhere gets a warning" {
  DFTRACER_PREFIX=/typo VIRTUAL_ENV=$VENV run -0 dft-config --prefix
  assert_contains "$output" 'warning[wrong-root]: DFTRACER_PREFIX is passed over: /typo'
}

@test "--list gives each candidate with its verdict" {
  DFTRACER_DIR=/nowhere VIRTUAL_ENV=$WHEELS/2.1.0 CONDA_PREFIX=$PREFIX_IN_PLACE \
    run -0 dft-config --list
  assert_equal "${lines[0]}" $'rejected\tDFTRACER_DIR\t/nowhere\tno such folder'
  assert_equal "${lines[1]}" $'taken\tVIRTUAL_ENV\t'"$WHEELS/2.1.0"$'\t2.1.0'
  assert_equal "${lines[2]}" $'usable\tCONDA_PREFIX\t'"$PREFIX_IN_PLACE"$'\t2.2.0, with mpi hdf5'
}

@test "--optional gives the off switch when there is none, but never for a wrong root" {
  run -0 dft-config --optional --cflags --libs
  assert_equal "$output" "-I$REPO/include/off"
  VIRTUAL_ENV=$VENV DFTRACER_ROOT=no run -0 dft-config --optional --cflags
  assert_equal "$output" "-I$REPO/include/off"
  run -1 dft-config --optional --root typo --cflags
}

@test "a Makefile that includes --makefile stops when dft-config fails or is missing" {
  cp -r "$REPO/examples/make_app" "my app"
  cd "my app"
  run -2 make DFTRACER_ROOT=/nowhere
  assert_contains "$output" 'error[wrong-root]'
  PATH=/usr/bin:/bin run -2 make
  assert_contains "$output" 'dft-config failed'
  [ ! -e greet ]
  mkdir "../my kit"
  cp -r "$REPO"/{include,make,scripts} "../my kit"
  PATH="$PWD/../my kit/scripts:$PATH" make DFTRACER_ROOT="$VENV"
  assert_contains "$(ldd greet)" libdftracer_core
}

@test "a path stays text" {
  # shellcheck disable=SC2016
  for name in '$(touch ran)' '`touch ran`' 'a;touch ran' $'a\033[2Jb'; do
    ln -s "$WHEELS/2.2.0" "$name"
    run -1 dft-config --root "$name" --cflags
    assert_contains "$output" unusable-path
    refute_contains "$output" $'\033'
  done
  ln -s "$WHEELS/2.2.0" "it's & (x)"
  run -0 sh -c "printf '%s\n' $(dft-config --root "it's & (x)" --libs)"
  assert_equal "$output" "$(dft-config --root "it's & (x)" --libs --lines)"
  [ ! -e ran ]
}

@test "with no usable cache, the include folder goes into the working directory" {
  XDG_CACHE_HOME=/dev/null/cache run -0 dft-config --root "$VENV" --cflags
  assert_contains "$output" "-I$PWD/.dftracer-kit/view"
}

@test "wrong usage gives 2" {
  for arguments in '' --flags --root '--require cuda --libs' '--min-version new --libs' \
    '--optional --prefix' '--min-version 2,3 --libs' '--write-pc --cflags' \
    '--python /nowhere --optional --cflags' '--project /nowhere --libs'; do
    # shellcheck disable=SC2086
    run -2 dft-config $arguments
    assert_contains "$output" 'error[usage]'
  done
}

@test "the scripts and the programs have one version" {
  version=$(sed -n 's/^project(dftracer-kit VERSION \([^ ]*\).*/\1/p' "$REPO/CMakeLists.txt")
  assert_equal "$(dft-config --version)" "dft-config $version"
}
