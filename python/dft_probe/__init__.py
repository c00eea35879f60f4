"""Find and prove the DFTracer that this interpreter would import, without importing it."""

from __future__ import annotations

import json
import os
import sys
from collections.abc import Sequence
from typing import Any, Literal

from . import _native
from ._places import command, dftracer_package
from .results import Check, Diagnostic, Install, NotFoundError, Stage

__all__ = ["Check", "Diagnostic", "Install", "NotFoundError", "Stage", "check", "locate"]


def locate(root: str | os.PathLike[str] | None = None) -> Install:
    """Return DFTracer's version, folders and build flags, or raise NotFoundError.

    `root` names another install than this interpreter's.
    """
    answer = json.loads(_native.locate(*_resolver_and_root(root)))
    if answer["install"] is None:
        raise NotFoundError(_diagnostics(answer)[0])
    return Install(*(answer["install"][field] for field in Install._fields))


def check(
    root: str | os.PathLike[str] | None = None,
    *,
    languages: Sequence[Literal["c", "c++"]] = (),
    cc: str = "",
    cxx: str = "",
    launcher: str = "",
    require: Sequence[Literal["mpi", "hdf5"]] = (),
    timeout: float = 120,
) -> Check:
    """Build and run a test program, and read its trace.

    The arguments mean what dft-probe's options of the same names do.
    """
    if (
        not set(languages) <= {"c", "c++"}
        or not set(require) <= {"mpi", "hdf5"}
        or not 0 < timeout <= 1e6
    ):
        raise ValueError(
            'languages is a list of "c" and "c++", require of "mpi" and "hdf5"; '
            "timeout is in seconds"
        )
    try:
        resolver, folder = _resolver_and_root(root)
    except NotFoundError as error:
        return Check(False, [Stage("locate", "failed", "")], [error.diagnostic])
    c, cpp, launch = map(os.fsencode, (cc, cxx, launcher))
    answer = json.loads(
        _native.check(resolver, folder, list(languages), c, cpp, launch, list(require), timeout)
    )
    return Check(answer["ok"], [Stage(**stage) for stage in answer["stages"]], _diagnostics(answer))


def _resolver_and_root(root: str | os.PathLike[str] | None) -> tuple[bytes, bytes]:
    folder = root or dftracer_package()
    if folder is None:
        fix = f"{sys.executable} -m pip install dftracer"
        raise NotFoundError(
            Diagnostic("error", "not-found", f"{sys.executable} has no dftracer package", [], fix)
        )
    return os.fsencode(command("dft-config")), os.fsencode(folder)


def _diagnostics(answer: dict[str, Any]) -> list[Diagnostic]:
    return [
        Diagnostic(*(entry[field] for field in Diagnostic._fields))
        for entry in answer["diagnostics"]
    ]
