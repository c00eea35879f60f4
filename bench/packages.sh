#!/bin/sh
# The pip install and the manylinux wheel against the CMake install, and the Python module against the command.
set -eu
. "$(dirname "$0")/lib.sh"
cd "$work"
python3 -m venv pip
pip/bin/pip install -q dftracer "$REPO"
cmake --install "$DFT_BUILD" --prefix cmake >/dev/null
export VIRTUAL_ENV="$work/pip" XDG_CACHE_HOME="$work/cache"

for name in dft-config dft-cc dft-probe dft-annotate dft-report; do
  compare "$name --version, from pip" "pip/bin/$name --version" 'from CMake' "cmake/bin/$name --version" 1.1
done

wheel=$(DFT_DIST=$work/dist "$REPO/scripts/build-wheel" 2>build.log) || { cat build.log >&2 && exit 1; }
python3 -m venv wheel
install="wheel/bin/pip install -q --no-index --force-reinstall $wheel"
row 'pip install, the manylinux wheel' "$(time_runs 3 "$install") ms" - - - -
dft-cc cc -O2 -pthread "$REPO/tests/report/known/known.c" -o known
mkdir traces
DFTRACER_ENABLE=1 DFTRACER_INIT=FUNCTION DFTRACER_DATA_DIR=all DFTRACER_INC_METADATA=1 DFTRACER_ENABLE_AGGREGATION=0 \
  DFTRACER_LOG_FILE=$work/traces/trace ./known busy 2000000
# against_cmake WHAT COMMAND [HYPERFINE_OPTION]
against_cmake() { compare "$1, from the manylinux wheel" "wheel/bin/$2" 'from CMake' "cmake/bin/$2" 1.1 ${3:+"$3"}; }
against_cmake 'dft-probe binary' 'dft-probe binary known'
# Its status is 1, since the source has I/O functions without annotations.
against_cmake "dft-annotate list, the kit's source" "dft-annotate list $REPO/src" --ignore-failure
against_cmake 'dft-report, 2 million events' 'dft-report traces'

compare 'python -m dft_probe --lang c' 'pip/bin/python -m dft_probe --lang c' dft-probe 'pip/bin/dft-probe --lang c' -
compare 'dft_probe.check(), with start-up' "pip/bin/python -c 'import dft_probe; assert dft_probe.check(languages=[\"c\"])'" \
  dft-probe 'pip/bin/dft-probe --lang c' -
compare 'dft_probe.locate(), with start-up' "pip/bin/python -c 'import dft_probe; dft_probe.locate()'" \
  "Python's importlib" "pip/bin/python -c 'import importlib.util; importlib.util.find_spec(\"dftracer\")'" -
