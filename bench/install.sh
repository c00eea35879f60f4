#!/bin/sh
# dft-probe install from nothing, download included, and then again.
set -eu
# shellcheck source=bench/lib.sh
. "$(dirname "$0")/lib.sh"
cd "$work"
install="env XDG_CACHE_HOME=$work/cache dft-probe install --prefix prefix --with mpi,hdf5 --cc mpicc.openmpi"
ratio_row 'dft-probe install, with Open MPI and HDF5' "$(time_runs 1 "$install")" 'the limit' 240000 1
row 'dft-probe install, a second run' "$(median_ms "$install") ms" - - - -
