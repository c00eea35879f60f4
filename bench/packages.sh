#!/bin/sh
# The pip install and the manylinux wheel against the CMake install, and the Python module against
# the command.
set -eu
. "$(dirname "$0")/lib.sh"
cd "$work"
python3 -m venv pip
pip/bin/pip install -q dftracer "$REPO"
cmake --install "$DFT_BUILD" --prefix cmake >/dev/null
export VIRTUAL_ENV="$work/pip" XDG_CACHE_HOME="$work/cache"

for name in dft-config dft-cc dft-probe dft-annotate dft-report; do
  compare "$name --version, from pip" "pip/bin/$name --version" \
    'from CMake' "cmake/bin/$name --version"
done

# ---- The manylinux wheel

if ! wheel=$(DFT_DIST=$work/dist "$REPO/scripts/build-wheel" 2>build.log); then
  cat build.log >&2
  exit 1
fi
python3 -m venv wheel
row_alone 'pip install, the manylinux wheel' \
  "$(time_runs 3 "wheel/bin/pip install -q --no-index --force-reinstall $wheel")" ms

dft-cc cc -O2 -pthread "$REPO/tests/report/known/known.c" -o known
mkdir traces
DFTRACER_ENABLE=1 DFTRACER_INIT=FUNCTION DFTRACER_DATA_DIR=all DFTRACER_INC_METADATA=1 \
  DFTRACER_ENABLE_AGGREGATION=0 DFTRACER_LOG_FILE=$work/traces/trace ./known busy 2000000

# compare_wheel WHAT COMMAND [HYPERFINE_OPTION]...
compare_wheel() {
  label=$1 command=$2
  shift 2
  compare "$label, from the manylinux wheel" "wheel/bin/$command" \
    'from CMake' "cmake/bin/$command" "$@"
}
compare_wheel 'dft-probe binary' 'dft-probe binary known'
# Its status is 1, since the source has I/O functions without annotations.
compare_wheel "dft-annotate list, the kit's source" "dft-annotate list $REPO/src" --ignore-failure
compare_wheel 'dft-report, 2 million events' 'dft-report traces'

# ---- The Python module

probe='pip/bin/dft-probe --lang c'
compare 'python -m dft_probe --lang c' 'pip/bin/python -m dft_probe --lang c' dft-probe "$probe"
compare 'dft_probe.check(), with start-up' \
  "pip/bin/python -c 'import dft_probe; assert dft_probe.check(languages=[\"c\"])'" \
  dft-probe "$probe"
compare 'dft_probe.locate(), with start-up' \
  "pip/bin/python -c 'import dft_probe; dft_probe.locate()'" "Python's importlib" \
  "pip/bin/python -c 'import importlib.util; importlib.util.find_spec(\"dftracer\")'"
