#!/usr/bin/env bats
# What Autoconf users expect of DFT_CHECK, beyond the link table.
load ../helpers

# One project with a libtool library and its own actions; another with neither Automake nor libtool.
setup_file() {
  export ACLOCAL_PATH=$REPO/autotools/m4
  mkdir "$BATS_FILE_TMPDIR"/{libtool,plain}
  cd "$BATS_FILE_TMPDIR/libtool" || return
  cp "$REPO"/examples/cmake_app/journal.[ch] "$REPO/examples/make_app/greet.c" .
  cat >configure.ac <<'END'
AC_INIT([app], [1])
AM_INIT_AUTOMAKE([foreign no-dependencies])
LT_INIT([disable-static])
AS_IF([test -z "$SKIP"],
  [DFT_CHECK([2.0], [echo "found [[$CPPFLAGS$LDFLAGS$LIBS]]"], [echo "absent"])])
AC_CONFIG_FILES([Makefile])
AC_OUTPUT
END
  cat >Makefile.am <<'END'
AM_CPPFLAGS = $(DFTRACER_CPPFLAGS)
AM_LDFLAGS = $(DFTRACER_LDFLAGS)
lib_LTLIBRARIES = libjournal.la
libjournal_la_SOURCES = journal.c
libjournal_la_LIBADD = $(DFTRACER_LIBS)
if HAVE_DFTRACER
bin_PROGRAMS = greet
greet_LDADD = libjournal.la $(DFTRACER_LIBS)
endif
END
  autoreconf -i
  cd ../plain || return
  # shellcheck disable=SC2016
  printf '%s\n' 'AC_INIT([app], [1])' DFT_CHECK 'echo "result: [[$CPPFLAGS]]"; cat confdefs.h' \
    AC_OUTPUT >configure.ac
  autoreconf -i
}

setup() { cd "$BATS_TEST_TMPDIR" || return; }
configure() { "$BATS_FILE_TMPDIR/$1/configure" "${@:2}"; }

@test "libtool links against a moved prefix; an action leaves the flags alone" {
  run -0 configure libtool --with-dftracer="$PREFIX_MOVED" --prefix="$PWD/p"
  assert_contains "$output" 'found []'
  make install
  run_traced run "$PWD/p/bin/greet"
  assert_traced run save_greeting
  refute_contains "$(ldd -r p/lib/libjournal.so)" 'not found'
  assert_contains "$(ldd p/lib/libjournal.so)" "$PREFIX_MOVED/lib/libdftracer_core"
}

@test "the conditional is set when DFTracer is too old, and when the check is skipped" {
  VIRTUAL_ENV=$WHEELS/1.0.8 run -0 configure libtool
  assert_contains "$output" 'WARNING: building without DFTracer: [too-old]'
  assert_contains "$output" absent
  make
  [ ! -e greet ]
  SKIP=yes configure libtool
}

@test "check goes on without DFTracer, yes stops, and no does not look" {
  run -0 configure plain
  assert_contains "$output" "result: [-I$REPO/include/off ]"
  refute_contains "$output" HAVE_DFTRACER
  run -1 configure plain --with-dftracer
  assert_contains "$output" '[not-found]'
  run -1 configure plain DFTRACER_ROOT=/nowhere
  run -1 configure plain --with-dftracer DFTRACER_ROOT=no
  run -0 configure plain --without-dftracer DFTRACER_ROOT=/nowhere
  VIRTUAL_ENV=$VENV run -0 configure plain
  assert_contains "$output" '#define HAVE_DFTRACER 1'
}

@test "a cached pass does not outlive the install that gave it" {
  configure plain -C --with-dftracer="$VENV"
  run -0 configure plain -C --with-dftracer="$VENV"
  assert_contains "$output" 'with DFTracer... (cached) yes'
  cp -a "$WHEELS/2.0.3" cut
  truncate -s 100 cut/dftracer.libs/libdftracer_core-*
  run -1 configure plain -C --with-dftracer=cut
  assert_contains "$output" '[link-failed]'
}

@test "a rerun by make keeps the install, and the tree needs no cache" {
  VIRTUAL_ENV=$WHEELS/2.0.3 configure libtool
  run -0 ./config.status --recheck
  assert_contains "$output" 'for DFTracer... 2.0.3'
  refute_contains "$(<Makefile)" "$XDG_CACHE_HOME"
}

@test "a cross build says that it skipped the run" {
  run -0 configure plain --with-dftracer="$VENV" --build=pdp11 --host="$(cc -dumpmachine)"
  assert_contains "$output" 'run skipped (cross-compiling)'
}
