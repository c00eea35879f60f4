"""Where the kit's commands are, and where this interpreter's DFTracer is."""

from __future__ import annotations

import importlib.util
import os
import sys


def command(name: str) -> str:
    """Return the path of one of the kit's commands.

    pip puts them in bin/ of a folder above the package, for a venv, the user site and --target.
    """
    folder = os.path.dirname(os.path.abspath(__file__))
    while folder != "/":
        folder = os.path.dirname(folder)
        if os.path.isfile(path := os.path.join(folder, "bin", name)):
            return path
    raise FileNotFoundError(f"{name} is not installed with dft_probe; install dftracer-kit again")


def dftracer_package() -> str | None:
    """The folder that `import dftracer` would load, found without importing it."""
    module = sys.modules.get("dftracer")
    spec = module.__spec__ if module else importlib.util.find_spec("dftracer")
    folders = list(spec.submodule_search_locations or []) if spec else []
    # An editable install or a namespace package has several, and the library is in just one.
    with_headers = [
        folder for folder in folders if os.path.isdir(os.path.join(folder, "include", "dftracer"))
    ]
    return next(iter(with_headers + folders), None)
