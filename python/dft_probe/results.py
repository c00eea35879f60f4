"""What locate() and check() return. The fields are those of dft-probe --json."""

from __future__ import annotations

from typing import Literal, NamedTuple


class Diagnostic(NamedTuple):
    severity: Literal["note", "warning", "error"]
    name: str
    message: str
    evidence: list[str]
    help: str


class Install(NamedTuple):
    version: str
    prefix: str
    includedir: str
    libdir: str
    core: str
    preload: str | None
    features: list[str]
    cflags: list[str]
    ldflags: list[str]
    libs: list[str]


class Stage(NamedTuple):
    name: Literal["locate", "include", "link", "load", "run", "trace"]
    status: Literal["ok", "failed", "skipped"]
    detail: str


class Check(NamedTuple):
    """True if no error was found."""

    ok: bool
    stages: list[Stage]
    diagnostics: list[Diagnostic]

    def __bool__(self) -> bool:
        return self.ok


class NotFoundError(LookupError):
    """There is no usable DFTracer; `diagnostic` says why."""

    def __init__(self, diagnostic: Diagnostic) -> None:
        super().__init__(diagnostic)
        self.diagnostic = diagnostic

    def __str__(self) -> str:
        return f"{self.diagnostic.message} (help: {self.diagnostic.help})"
