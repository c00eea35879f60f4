# shellcheck shell=sh
# Where the repository's scripts keep things. The caller sets REPO.

# Downloads outlive a checkout, so that a second clone starts warm.
: "${DFT_DEPS:=${XDG_CACHE_HOME:-$HOME/.cache}/dftracer-kit-dev}"
: "${DFT_BUILD:=$REPO/build}"
: "${DFT_JOBS:=$(nproc)}"
export DFT_DEPS DFT_BUILD

# Let Open MPI start two ranks in a container, as root or on one core.
export OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1 OMPI_MCA_rmaps_base_oversubscribe=1
