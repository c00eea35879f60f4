#!/bin/sh
# The pip install against the CMake one, and the Python module against the command.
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
compare 'python -m dft_probe --lang c' 'pip/bin/python -m dft_probe --lang c' dft-probe 'pip/bin/dft-probe --lang c' -
compare 'dft_probe.check(), with start-up' "pip/bin/python -c 'import dft_probe; assert dft_probe.check(languages=[\"c\"])'" \
  dft-probe 'pip/bin/dft-probe --lang c' -
compare 'dft_probe.locate(), with start-up' "pip/bin/python -c 'import dft_probe; dft_probe.locate()'" \
  "Python's importlib" "pip/bin/python -c 'import importlib.util; importlib.util.find_spec(\"dftracer\")'" -
