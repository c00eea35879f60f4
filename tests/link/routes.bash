# shellcheck shell=bash
# The five routes to DFTracer. Each has a configure_ROUTE and an install_ROUTE, which work in a copy
# of project/ and take their root, if any, from $ROOT, the least version from $MIN_VERSION, and a
# kit other than the checkout from $KIT.

ROUTES='cmake autoconf meson pkgconfig make'

# Once a file, since autoreconf is slow.
prepare_project() {
  cp -r "$REPO/tests/link/project" "$BATS_FILE_TMPDIR/"
  cd "$BATS_FILE_TMPDIR/project" || return
  mkdir subprojects
  ln -s "$REPO/meson" subprojects/dftracer
  ACLOCAL_PATH=$REPO/autotools/m4 autoreconf -i
  cc -I"$REPO/include/off" app.c -o ../untraced -lz -lzstd -luv
  (cd .. && ./untraced >system-versions)
}

enter_project() {
  cp -a "$BATS_FILE_TMPDIR/project" "$BATS_TEST_TMPDIR/"
  cd "$BATS_TEST_TMPDIR/project" || return
  export CFLAGS='-O0 -Wall -Wextra -Werror' CXXFLAGS='-O0 -Wall -Wextra -Werror'
  ROOT='' MIN_VERSION=''
}

configure_cmake() {
  cmake -G Ninja -B build-cmake -DCMAKE_MODULE_PATH="${KIT:-$REPO}/cmake/Modules" \
    ${ROOT:+"-DDftracer_ROOT=$ROOT"} -DMIN_VERSION="$MIN_VERSION" \
    -DCMAKE_INSTALL_PREFIX="$BATS_TEST_TMPDIR/cmake"
}
install_cmake() { ninja -C build-cmake install; }

configure_autoconf() (
  mkdir -p build-autoconf
  cd build-autoconf || return
  ../configure "--with-dftracer=${ROOT:-yes}" MIN_VERSION="$MIN_VERSION" \
    --prefix="$BATS_TEST_TMPDIR/autoconf"
)
install_autoconf() { make -C build-autoconf install; }

configure_meson() {
  meson setup build-meson ${ROOT:+"-Ddftracer:DFTRACER_ROOT=$ROOT"} \
    -Dmin_version="${MIN_VERSION:-0}" --prefix="$BATS_TEST_TMPDIR/meson" --wrap-mode=nodownload
}
install_meson() { meson install -C build-meson; }

configure_pkgconfig() {
  dft-config --root "$ROOT" --min-version "$MIN_VERSION" --write-pc build-pkgconfig
}
install_pkgconfig() {
  PKG_CONFIG_PATH=$PWD/build-pkgconfig make -f by-hand.mk QUERY='pkg-config dftracer' \
    PREFIX="$BATS_TEST_TMPDIR/pkgconfig"
}

configure_make() { dft-config --root "$ROOT" --min-version "$MIN_VERSION" --cflags --libs; }
install_make() {
  DFTRACER_ROOT=$ROOT make -f by-hand.mk QUERY=dft-config PREFIX="$BATS_TEST_TMPDIR/make"
}

# assert_sound_rpath FILE: no entry is empty or relative, which the loader would take from the
# working directory.
assert_sound_rpath() {
  local rpath
  rpath=$(readelf -d "$1" | sed -n 's/.*(R[UN]*PATH).*\[\(.*\)\]$/:\1:/p')
  [[ ! $rpath =~ :[^/$] ]] || fail "$1 has the rpath $rpath"
}

# The installed programs trace, keep the system's libraries, and load nothing twice.
assert_route_works() {
  local route=$1 program folder
  echo "== $route"
  "configure_$route"
  "install_$route"
  for program in "build-$route"/app_{c,cxx}; do
    [ ! -e "$program" ] || assert_sound_rpath "$program"
  done
  rm -rf "build-$route"
  for program in "$BATS_TEST_TMPDIR/$route"/bin/app_{c,cxx}; do
    folder=$BATS_TEST_TMPDIR/run/$route/${program##*/}
    assert_equal "$(run_traced "$folder" "$program")" "$(<"$BATS_FILE_TMPDIR/system-versions")"
    assert_traced "$folder" save
    assert_sound_rpath "$program"
    assert_equal "$(ldd "$program" | grep -oE '^\s*lib(dftracer|brahma|gotcha|cpp-logger)' | sort |
      uniq -d)" ''
  done
}

every_route_works() {
  local route
  ROOT=${1-}
  for route in $ROUTES; do assert_route_works "$route"; done
}

# every_route_stops ROOT TEXT...: the configure fails and says each TEXT, though a sound DFTracer is
# at hand.
every_route_stops() {
  local route text
  ROOT=$1
  shift
  for route in $ROUTES; do
    echo "== $route"
    VIRTUAL_ENV=$VENV run "configure_$route"
    # shellcheck disable=SC2154 # Set by run.
    [[ $status != 0 ]] || fail "$route went on" "$output"
    for text in "$@"; do
      tr -s ' \n' ' ' <<<"$output" | grep -qE -- "$text" ||
        fail "$route did not say: $text" "$output"
    done
  done
}
