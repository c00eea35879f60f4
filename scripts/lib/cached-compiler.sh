#!/bin/sh
# A CMake compiler launcher that runs ccache. For a build folder directly below the source tree, the
# cache serves wherever that tree lies.
CCACHE_BASEDIR=$(dirname "$(pwd -P)") CCACHE_NOHASHDIR=1 exec ccache "$@"
