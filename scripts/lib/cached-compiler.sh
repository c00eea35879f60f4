#!/bin/sh
# A CMake compiler launcher: ccache, blind to where the source tree is, for a build folder directly below it.
CCACHE_BASEDIR=$(dirname "$(pwd -P)") CCACHE_NOHASHDIR=1 exec ccache "$@"
