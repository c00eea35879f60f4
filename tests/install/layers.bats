#!/usr/bin/env bats
# What the install that scripts/setup has made records under the guard.
load layers

# build [LAUNCHER]...
build() {
  # shellcheck disable=SC2046 # Flags.
  "$@" mpicc.openmpi "$BATS_TEST_DIRNAME/layers.c" -o layers \
    $(pkg-config --cflags --libs hdf5-openmpi)
}

@test "H5Dwrite, MPI-IO and POSIX nest in a linked program, and the report counts the bytes once" {
  use "$PREFIX_IN_PLACE"
  build dft-cc
  assert_layers_nest data.h5 mpirun.openmpi -n 2 "$PWD/layers"
  assert_query '[.[] | select(.name == "CM" and .args.name == "layers").args.value] | unique' \
    '["mpi,hdf5"]'
  dft-report traces --json >report.json
  assert_equal "$(jq -c '.files | map(select(.path | endswith("/data.h5")).bytes_written)' \
    report.json)" "[$(awk '{ print $3 }' strace.bytes)]"
}

@test "they nest in a program that is not linked with DFTracer" {
  use "$PREFIX_IN_PLACE"
  build
  assert_layers_nest data.h5 --preload mpirun.openmpi -n 2 "$PWD/layers"
}

@test "HDF5 is recorded in a plug-in that loads it privately" {
  use "$PREFIX_IN_PLACE"
  # shellcheck disable=SC2046 # Flags.
  mpicc.openmpi -shared -fPIC -Dmain=run "$BATS_TEST_DIRNAME/layers.c" -o plugin.so \
    $(pkg-config --cflags --libs hdf5-openmpi)
  cat >host.c <<'END'
#include <dftracer/dftracer.h>
#include <dlfcn.h>
int main(int argc, char** argv) {
  DFTRACER_C_INIT(NULL, NULL, NULL);
  int (*run)(int, char**) = dlsym(dlopen(argv[1], RTLD_NOW | RTLD_LOCAL), "run");
  const int status = run(argc, argv);
  DFTRACER_C_FINI();
  return status;
}
END
  dft-cc mpicc.openmpi host.c -o host -ldl
  assert_layers_nest data.h5 mpirun.openmpi -n 2 "$PWD/host" "$PWD/plugin.so"
  traced --no-guard mpirun.openmpi -n 2 "$PWD/host" "$PWD/plugin.so"
  assert_equal "$(<traced/status) $(zcat -f traces/*.pfw* | grep -c '"name":"H5Dwrite"')" '0 2'
}

@test "static-hdf5: a program that holds its own HDF5 is told that its calls cannot be recorded" {
  use "$PREFIX_IN_PLACE"
  dft-cc h5pcc.openmpi "$BATS_TEST_DIRNAME/layers.c" -o static
  run -0 dft-probe binary static
  assert_contains "$output" 'warning[static-hdf5]'
  run -0 dft-probe run --out static-traces -- mpirun.openmpi -n 2 ./static
  assert_contains "$output" 'warning[static-hdf5]'
  rm data.h5
  dft-cc h5pcc.openmpi -shlib "$BATS_TEST_DIRNAME/layers.c" -o shared
  run -0 dft-probe binary shared
  [[ $output != *static-hdf5* ]]
  assert_layers_nest data.h5 mpirun.openmpi -n 2 "$PWD/shared"
}
