#!/usr/bin/env python3
"""Annotates real programs, in place and at compile time, then builds them and runs their own tests.

SOURCES holds what `apt-get source xz-utils device-tree-compiler lz4 ninja-build` unpacks.
DFTracer is found as dft-config finds it.
"""

import argparse
import json
import os
import re
import shutil
import subprocess
import sys
import tempfile
from collections import Counter
from dataclasses import dataclass
from pathlib import Path

from kit import annotate, percent

Commands = list[list[str]]


@dataclass(frozen=True)
class Program:
    build: Commands
    test: Commands
    werror: str  # An argument of the first build command that makes warnings errors.


PROGRAMS = {
    "device-tree-compiler": Program(
        [
            ["meson", "setup", "out", "-Dpython=disabled", "-Dwerror=false"],
            ["ninja", "-C", "out", "-j1"],
        ],
        [["meson", "test", "-C", "out", "--no-rebuild", "--timeout-multiplier", "20"]],
        "-Dwerror=true",
    ),
    "lz4": Program(
        [
            ["make", "lz4", "DEBUGLEVEL=1"],
            ["make", "-C", "tests", "datagen", "frametest", "fuzzer"],
        ],
        [
            ["make", "-C", "tests", "test-lz4-essentials"],
            ["tests/frametest", "-s1", "-i20"],
            ["tests/fuzzer", "-s1", "-i20"],
        ],
        "MOREFLAGS=-Werror",
    ),
    "xz-utils": Program(
        [
            ["./configure", "--disable-nls", "--disable-doc", "--disable-shared"],
            ["make"],
            ["make", "check", "TESTS="],
        ],
        [["make", "check"]],
        "--enable-werror",
    ),
    "ninja-build": Program(
        [
            [
                "cmake",
                "-S",
                ".",
                "-B",
                "out",
                "-DCMAKE_CXX_FLAGS=-Wall -Wextra -Wno-unused-parameter -Wno-reorder",
            ],
            ["make", "-C", "out", "ninja", "ninja_test"],
        ],
        [["ctest", "--test-dir", "out", "--output-on-failure"], ["out/ninja", "--version"]],
        "-DCMAKE_CXX_FLAGS=-Wall -Wextra -Wno-unused-parameter -Wno-reorder -Werror",
    ),
}
COMPILERS = {"gcc": "g++", "clang": "clang++"}
LAUNCHERS = {"plain": "", "in place": "dft-cc ", "at compile time": "dft-cc --annotate "}


def run(commands: Commands, folder: Path, environment: dict[str, str]) -> tuple[bool, str]:
    log = ""
    for command in commands:
        result = subprocess.run(
            command,
            cwd=folder,
            env=os.environ | environment,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            check=False,
        )
        log += result.stdout.decode(errors="replace")
        if result.returncode != 0:
            return False, log
    return True, log


def warnings_in(log: str) -> Counter[str]:
    """By file and option: annotating in place moves the lines."""
    log = re.sub(r"\x1b\[[0-9;]*[mK]", "", log)  # ninja asks the compiler for colour.
    found = re.findall(r"([^\s/:]+):\d+:\d+: warning: .*?(\[-W[^\]]+\])?$", log, re.MULTILINE)
    return Counter(f"{file} {option}" for file, option in found)


def tracing_into(folder: Path) -> dict[str, str]:
    folder.mkdir()
    settings = {
        "ENABLE": "1",
        "INIT": "FUNCTION",
        "LOG_FILE": str(folder / "t"),
        "DATA_DIR": "all",
        "INC_METADATA": "1",
    }
    return {
        f"DFTRACER_{name}": value for name, value in (settings | {"TRACE_COMPRESSION": "0"}).items()
    }


def judge_traces(folder: Path) -> tuple[bool, str]:
    """A process that is killed or calls exec has no closing record, and is only counted."""
    files = whole = events = broken = 0
    for trace in folder.iterdir():
        files += 1
        with trace.open("rb") as lines:
            for line in lines:
                events += b'_APP"' in line
                whole += b'"name":"end","cat":"dftracer"' in line
                if b'_APP"' in line and line.endswith(b"\n"):
                    try:
                        json.loads(line)
                    except ValueError:
                        broken += 1
    return (
        events > 0 and broken == 0,
        f"{whole} of {files} traces whole, {events} spans, {broken} broken",
    )


def annotate_in_place(tree: Path) -> tuple[bool, str]:
    statuses = Counter(function["status"] for function in annotate(tree, "apply")["functions"])
    annotated = Counter(function["status"] for function in annotate(tree, "list")["functions"])[
        "annotated"
    ]
    findings = annotate(tree, "check")["diagnostics"]
    is_stable = not annotate(tree, "apply")["changed_files"]
    selected = statuses["selected"] + statuses["not-understood"]
    text = f"annotated {percent(annotated, selected)}, {len(findings)} findings"
    return not findings and is_stable and annotated >= 0.995 * selected, text


def try_program(source: Path, program: Program, compiler: str, ways: list[str], work: Path) -> bool:
    passed = True
    known: Counter[str] = Counter()
    for way in ["plain", *ways]:
        launcher = LAUNCHERS[way]
        tree = work / f"{source.name}-{compiler}-{way.replace(' ', '-')}"
        shutil.copytree(source, tree, symlinks=True, ignore=shutil.ignore_patterns(".git"))
        results = [annotate_in_place(tree)] if way == "in place" else []
        # ninja's tests write files with fixed names in the temporary folder.
        (tree / ".tmp").mkdir()
        settings = {
            "CC": launcher + compiler,
            "CXX": launcher + COMPILERS[compiler],
            "TMPDIR": str(tree / ".tmp"),
        }
        # Where the plain build has warnings, the annotated ones must only add none.
        werror = [program.werror] if launcher and not known else []
        built, log = run([program.build[0] + werror, *program.build[1:]], tree, settings)
        known = known if launcher else warnings_in(log)
        new = warnings_in(log) - known
        outcome = ("built" if built else "not built") + (" with -Werror" if werror else "")
        results.append((built and not new, f"{outcome}, new warnings: {dict(new) or 0}"))
        if built:
            ok, more = run(program.test, tree, settings)
            results.append((ok, "tests"))
            log += more
        if built and launcher:
            ok, more = run(program.test, tree, settings | tracing_into(tree / "traces"))
            results += [(ok, "traced tests"), judge_traces(tree / "traces")]
            log += more
            shutil.rmtree(tree / "traces")
        (tree / "corpus.log").write_text(log)
        print(
            f"{source.name}, {compiler}, {way}:",
            "; ".join(text if ok else f"FAILED {text}" for ok, text in results),
            flush=True,
        )
        passed &= all(ok for ok, _ in results)
    return passed


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sources", type=Path)
    parser.add_argument("--program", action="append", choices=PROGRAMS)
    parser.add_argument("--compiler", action="append", choices=COMPILERS)
    annotated_ways = [way for way, launcher in LAUNCHERS.items() if launcher]
    parser.add_argument("--way", action="append", choices=annotated_ways)
    parser.add_argument(
        "--keep", type=Path, help="work in this folder, and leave the builds and logs there"
    )
    arguments = parser.parse_args()
    passed = True
    with tempfile.TemporaryDirectory() as scratch:
        for compiler in arguments.compiler or COMPILERS:
            for name in arguments.program or PROGRAMS:
                source = next(path for path in arguments.sources.glob(f"{name}-*") if path.is_dir())
                work = (arguments.keep or Path(scratch)).absolute()
                passed &= try_program(
                    source, PROGRAMS[name], compiler, arguments.way or annotated_ways, work
                )
    return 0 if passed else 1


if __name__ == "__main__":
    sys.exit(main())
