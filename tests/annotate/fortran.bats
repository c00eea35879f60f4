#!/usr/bin/env bats
# dft-cc --annotate gives Fortran procedures their spans, under the guard.
load annotate

setup() {
  cp -r "$BATS_TEST_DIRNAME/fortran" "$BATS_TEST_TMPDIR/project"
  cd "$BATS_TEST_TMPDIR/project" || return
  touch Makefile
  export DFTRACER_ROOT=$VENV XDG_CACHE_HOME=$BATS_TEST_TMPDIR/cache
  ALL='fill 1 grid::put 1 grid::relax 2 grid::relax_twice 1 grid::save 1'
  ALL+=' look_up 1 simulate 1 weather 1'
}

# build OPTION...: compiles each file by itself, and links.
build() {
  for source in grid.f90 old.f main.f90; do quietly dft-cc --annotate gfortran "$@" -c $source; done
  quietly dft-cc --annotate gcc "$@" -c sync.c
  quietly dft-cc --annotate gfortran "$@" grid.o old.o main.o sync.o -o app
}

@test "procedures of every kind get spans under their own names, and the output is the same" {
  gfortran -O2 grid.f90 old.f main.f90 sync.c -o plain
  build -O2
  assert_equal "$(guarded_calls ./app)" "$ALL"
  assert_equal "$(<stdout)" "$(./plain)"
  assert_equal "$(env -i ./app)" "$(./plain)"
}

@test "-s, -flto and one command for C and Fortran give the same spans" {
  for options in -s '-O2 -flto'; do
    # shellcheck disable=SC2086
    build $options
    assert_equal "$(guarded_calls ./app)" "$ALL"
    # shellcheck disable=SC2086
    quietly dft-cc --annotate gfortran $options grid.f90 old.f main.f90 sync.c -o app
    assert_equal "$(guarded_calls ./app)" "$ALL"
  done
}

@test "a stripped program, which gets no spans, is named before it runs" {
  build
  run -0 dft-probe run -- ./app
  refute_contains "$output" stripped-program
  strip app
  run -0 dft-probe run -- ./app
  assert_contains "$output" 'warning[stripped-program]'
}

@test "a library from link-time optimisation has its spans under a main in C" {
  printf 'void fill_(float*, int*);\nint main(void) { float u[9]; int n = 9; fill_(u, &n); }\n' \
    >main.c
  quietly dft-cc --annotate gfortran -O2 -flto -fPIC -c old.f
  quietly dft-cc --annotate gfortran -O2 -flto -shared old.o -o libold.so
  quietly dft-cc --annotate gcc main.c "$PWD/libold.so" -o app
  assert_equal "$(guarded_calls ./app)" 'fill 1 main 1'
}

@test "a loop over an elemental function is still vectorised" {
  run -0 dft-cc --annotate gfortran -O3 -fopt-info-vec-optimized -c grid.f90
  assert_contains "$(grep vectorized <<<"$output")" 'grid.f90:16:'
}

@test "the settings leave out and add procedures, whatever the case of their names" {
  printf '%s\n' 'exclude-files = ["old.f"]' 'exclude-functions = ["grid.f90:Relax", "GRID::sa*"]' \
    'include-functions = ["squared"]' >.dft-annotate.toml
  build
  assert_equal "$(guarded_calls ./app)" \
    'grid::put 1 grid::relax_twice 1 grid::squared 2000 look_up 1 simulate 1 weather 1'
}

@test "a pattern without effect is reported with the main program" {
  printf '%s\n' 'exclude-functions = ["rleax", "relax"]' '[comp]' 'fill = "mem"' >.dft-annotate.toml
  quietly dft-cc --annotate gfortran -c grid.f90
  run -0 dft-cc --annotate gfortran -c main.f90
  assert_contains "$output" "warning[no-match]: no function matches 'rleax'"
  assert_contains "$output" "warning[cannot-apply]: 'fill'"
  refute_contains "$output" "'relax'"
}

@test "procedures and statements in included files count as part of their source" {
  mkdir -p ../parts/{src,inc} && cd ../parts && touch Makefile
  printf '%s\n' 'module disk' 'contains' '#include "load.f90"' "include 'more.inc'" \
    'subroutine store' '#  include <store.h90>' 'end subroutine' 'end module' >src/disk.F90
  printf '%s\n' 'subroutine load' "open (10, file='data')" 'end subroutine' >src/load.f90
  printf '%s\n' 'subroutine shut' 'close (10)' 'end subroutine' \
    'subroutine brief' 'end subroutine' >inc/more.inc
  printf '%s\n' 'write (10, *) 1' '#if 0' '#include "store.h90"' '#endif' >inc/store.h90
  printf '%s\n' 'program job' 'use disk' 'call load; call store; call shut; call brief' 'end' \
    >src/job.f90
  for source in disk.F90 job.f90; do quietly dft-cc --annotate gfortran -Iinc -c src/$source; done
  quietly dft-cc --annotate gfortran disk.o job.o -o app
  assert_equal "$(guarded_calls ./app)" 'disk::load 1 disk::shut 1 disk::store 1 job 1'

  run -0 --separate-stderr dft-report traces --source . --json
  assert_equal "$(jq -c .coverage.not_in_source <<<"$output")" '[]'
  coverage=$(jq -r '.coverage.annotations[] | "\(.name) \(.file):\(.line)"' <<<"$output" | sort)
  assert_equal "$coverage" 'disk::load src/load.f90:1
disk::shut inc/more.inc:1
disk::store src/disk.F90:5
job src/job.f90:1'
}

@test "a compiler without the hooks builds the program all the same, with a warning" {
  printf '%s\n' '#!/bin/sh' \
    'case "$*" in *-finstrument*) echo "error: unknown option" >&2; exit 1 ;; esac' \
    'exec gfortran "$@"' >other-fc
  chmod +x other-fc
  run -0 dft-cc --annotate ./other-fc -c old.f
  assert_contains "$output" 'warning[not-annotated]: old.f is compiled without annotations'
  assert_contains "$(nm old.o)" 'T fill_'
}

@test "the MPI example has its spans, its bytes and its coverage" {
  cp -r "$REPO/examples/fortran_app" ../example && cd ../example
  quietly make FC='dft-cc --annotate mpif90.openmpi' FFLAGS='-O2 -Wall -Werror'
  run -0 dft-probe run --out traces --source . -- mpirun.openmpi -n 2 ./heat
  assert_contains "$output" rod::save_checkpoint
  assert_equal "$(calls_in traces)" \
    'heat 2 rod::diffuse 400 rod::exchange_ends 400 rod::save_checkpoint 8'
  run -0 --separate-stderr dft-report traces --source . --json
  coverage=$(jq -r '.coverage.annotations[] | "\(.name) \(.line) \(.status)"' <<<"$output" | sort)
  assert_equal "$coverage" 'heat 2 fired
rod::diffuse 34 fired
rod::exchange_ends 10 fired
rod::save_checkpoint 43 fired'
}
