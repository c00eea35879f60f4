#!/usr/bin/env bats
# The kit as users install it, away from the checkout.
load ../helpers

# One build proves that gcc 8 compiles each file of the kit by itself and without a warning, and
# that the source archive and the wheel are whole. It is unoptimised, to save time.
setup_file() {
  cd "$BATS_FILE_TMPDIR" || return
  DFT_DIST=$PWD/dist SKBUILD_CMAKE_BUILD_TYPE=None \
    CMAKE_ARGS='-DDFT_WARNINGS_AS_ERRORS=ON -DCMAKE_UNITY_BUILD=OFF' "$REPO/scripts/build-wheel"
  new_venv from-wheel --no-index dist/*.whl
}

# empty_venv FOLDER: its DFTracer comes through a .pth file.
empty_venv() {
  "$DFT_DEPS/tools/bin/python" -m venv --without-pip "$1"
  echo "$WHEELS/2.1.0" >"$(echo "$1"/lib/python*/site-packages)/dftracer.pth"
}

# new_venv FOLDER PIP_ARGUMENT...
new_venv() {
  empty_venv "$1"
  "$DFT_DEPS/tools/bin/pip" --python "$1/bin/python" install "${@:2}"
}

setup() {
  cd "$BATS_TEST_TMPDIR" || return
  PATH=${PATH#"$DFT_BUILD/bin:"}
  PYTHON=$BATS_FILE_TMPDIR/from-wheel/bin/python
}

# The commands under PREFIX probe, annotate, build, trace and report; and each build system finds
# its adapter.
kit_works() {
  export PATH=$1/bin:$PATH
  for name in dft-config dft-cc dft-probe dft-annotate dft-report; do
    assert_equal "$(command -v $name)" "$1/bin/$name"
    grep -q '^\.TH' "$1/share/man/man1/$name.1"
    [ -f "$1/share/bash-completion/completions/$name" ]
  done
  dft-probe --lang c

  cp -r "$REPO/examples/make_app" app
  make -C app
  dft-probe run --out traces -- app/greet
  run -0 dft-report traces --source app
  assert_contains "$output" save_greeting

  sed '/DFTRACER_\|dftracer.h/d' app/greet.c >plain.c
  dft-cc --annotate cc plain.c -o annotated
  run_traced annotated-traces "$PWD/annotated"
  assert_traced annotated-traces save_greeting

  printf '%s\n' 'cmake_minimum_required(VERSION 3.16)' 'project(a C)' \
    'find_package(dftracer-kit REQUIRED)' 'find_package(Dftracer REQUIRED)' >app/CMakeLists.txt
  cmake -S app -B build
  printf '%s\n' 'AC_INIT([a], [1])' DFT_CHECK >app/configure.ac
  (cd app && ACLOCAL_PATH=$1/share/aclocal autoreconf && ./configure --with-dftracer)
  dft-config --write-pc pc
  dft-probe vendor app
}

@test "the manylinux wheel" { kit_works "$BATS_FILE_TMPDIR/from-wheel"; }

@test "the wheel comes from gcc 8, and needs nothing but glibc 2.28" {
  wheel=$(echo "$BATS_FILE_TMPDIR"/dist/*-manylinux_2_28_x86_64.whl)
  run -0 "$DFT_DEPS/manylinux/toolchain/bin/auditwheel" show "$wheel"
  [[ $(xargs <<<"$output") =~ following\ platform\ tag:\ manylinux_2_([0-9]+)_ ]] || fail "$output"
  [ "${BASH_REMATCH[1]}" -le 28 ]

  python3 -m zipfile --extract "$wheel" files
  for file in files/*.data/scripts/dft-{probe,annotate,report} \
    files/*.data/data/lib/dftracer-kit/{libdft-guard.so,dft-forward} files/dft_probe/_native*.so; do
    assert_contains "$(readelf -p .comment "$file")" ') 8.5.0'
    assert_equal "$(patchelf --print-rpath "$file")" ''
    assert_equal \
      "$(patchelf --print-needed "$file" | grep -vE '^(lib(c|m|dl|rt|pthread)\.so|ld-linux)')" ''
  done
  grep -q '^== simdjson' files/*.dist-info/licenses/LICENSE-THIRD-PARTY
}

@test "each file of the wheel's commands was compiled by itself" {
  for name in dft-probe dft-annotate dft-report; do
    units=$(readelf --wide --syms "$BATS_FILE_TMPDIR/from-wheel/bin/$name" | grep -w FILE)
    assert_contains "$units" main.cpp
    refute_contains "$units" unity_
  done
}

@test "gcc 8's own std::filesystem leaves build folders out of a search" {
  mkdir src out
  touch out/CMakeCache.txt
  echo 'int load(void) { return 0; }' | tee src/a.c >out/a.c
  run -0 "$BATS_FILE_TMPDIR/from-wheel/bin/dft-annotate" list --only '*' .
  assert_contains "$output" src/a.c
  refute_contains "$output" out/a.c
}

@test "the wheel, as links into uv's cache" {
  empty_venv linked
  "$DFT_DEPS/tools/bin/uv" pip install --offline --no-index --cache-dir cache --link-mode symlink \
    --python linked/bin/python "$BATS_FILE_TMPDIR"/dist/*.whl
  [ -L linked/share/dftracer-kit/include/link_test.c ]
  kit_works "$PWD/linked"
  linked/bin/python -c 'import dft_probe; assert dft_probe.check(languages=["c"])'
}

@test "a CMake prefix behind a view of links, as Spack makes" {
  cmake --install "$DFT_BUILD" --prefix installed
  cp -rs "$PWD/installed" view
  VIRTUAL_ENV=$VENV kit_works "$PWD/view"
}

@test "pip install git+file://" {
  # The working tree as a repository, so that uncommitted changes are tested too.
  mkdir source
  git -C "$REPO" ls-files -z --cached --others --exclude-standard |
    tar -C "$REPO" --null -T - --ignore-failed-read -c | tar -C source -x
  git -C source init -q
  git -C source add .
  git -C source -c user.name=test -c user.email=test@example.org commit -qm test
  # As the kit was built for these tests, so that the compiler's cache serves.
  CMAKE_ARGS='-DDFT_WARNINGS_AS_ERRORS=ON -DCMAKE_CXX_COMPILER=c++' \
    new_venv from-git "git+file://$PWD/source"
  kit_works "$PWD/from-git"
}

@test "a CMake prefix that was moved" {
  cmake --install "$DFT_BUILD" --prefix installed
  mv installed moved
  assert_equal "$(find moved -type l)$(grep -rlIF "$REPO/" moved)$(grep -rlIFw "$REPO" moved)" ''
  VIRTUAL_ENV=$VENV kit_works "$PWD/moved"
}

@test "the Python module answers for its interpreter, without importing DFTracer" {
  VIRTUAL_ENV=$VENV DFTRACER_ROOT=$VENV "$PYTHON" - <<'END'
import os, sys
import dft_probe

assert dft_probe.locate().version == "2.1.0"
sys.path.insert(0, os.environ["WHEELS"] + "/2.0.3")
install = dft_probe.locate()
assert install.version == "2.0.3" and os.path.isfile(install.core), install
result = dft_probe.check(languages=["c"])
assert result and [stage.status for stage in result.stages] == ["ok"] * 6, result
assert "dftracer" not in sys.modules

result = dft_probe.check(languages=["c"], require=["mpi"])
assert not result and result.diagnostics[0].severity == "error", result
sys.path[:] = [folder for folder in sys.path if "/wheels/" not in folder]
assert dft_probe.check().diagnostics[0].name == "not-found"
try:
    dft_probe.locate("/nowhere")
except dft_probe.NotFoundError as error:
    assert error.diagnostic.name == "wrong-root"
else:
    raise AssertionError("a wrong root was taken")
END
}

@test "python -m dft_probe is the probe, for its interpreter" {
  VIRTUAL_ENV=$VENV run -0 "$PYTHON" -m dft_probe --lang c --json
  assert_equal "$(jq -r .install.version <<<"$output")" 2.1.0
  assert_equal "$(jq -r .install.origin <<<"$output")" "$PYTHON"
  run -0 "$PYTHON" -m dft_probe list
  assert_contains "$output" 2.1.0
  run -1 "$PYTHON" -m dft_probe --root /nowhere
}

@test "the package is typed, and offers its CMake module" {
  printf 'import dft_probe\nsize: int = dft_probe.locate().version\n' >wrong.py
  run -1 "$DFT_DEPS/tools/bin/mypy" --python-executable "$PYTHON" wrong.py
  assert_contains "$output" 'expression has type "str"'
  "$PYTHON" -c 'from importlib import metadata, resources
points = metadata.distribution("dftracer-kit").entry_points
(point,) = [point for point in points if point.group == "cmake.module"]
assert (resources.files(point.value) / "FindDftracer.cmake").is_file()'
}

@test "completion offers subcommands and their options" {
  PATH=$DFT_BUILD/bin:$PATH
  # shellcheck source=share/completion.bash
  . "$REPO/share/completion.bash"
  offered() {
    COMP_WORDS=("$@") COMP_CWORD=$(($# - 1))
    _dft_complete "$1"
    echo "${COMPREPLY[*]}"
  }
  assert_equal "$(offered dft-probe bi)" binary
  assert_equal "$(offered dft-probe run --pri)" --print-env
  assert_equal "$(offered dft-probe run -- ls --)" ''
  assert_equal "$(offered dft-config --cf)" --cflags
}
