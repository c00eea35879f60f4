#!/bin/sh
# dft-probe install from nothing, download included, and then again.
set -eu
# shellcheck source=bench/lib.sh
. "$(dirname "$0")/lib.sh"
cd "$work"
export XDG_CACHE_HOME="$work/cache"
install='dft-probe install --prefix prefix --with mpi,hdf5 --cc mpicc.openmpi'
row_alone 'dft-probe install, with Open MPI and HDF5' "$(time_runs 1 "$install" | jq '. / 1000')" s
row_alone 'dft-probe install, a second run' "$(median_ms "$install")" ms
