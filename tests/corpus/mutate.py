#!/usr/bin/env python3
"""Counts the harmful mutants that `dft-annotate check` reports.

It annotates a copy of any source folder, then deletes, doubles or moves one macro at a time.
Whether a mutant is harmful is decided beforehand, from its text alone.
"""

import argparse
import random
import re
import shutil
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

from kit import annotate, faults, percent

KINDS = {
    "start": r"_FUNCTION_START\(|_CPP_FUNCTION\(",
    "end": r"_FUNCTION_END\(",
    "comp": r'_UPDATE\w*\("comp"',
    "tag": r"_UPDATE",
    "init": r"_INIT\(",
}
WORK = re.compile(
    r"\b(return|goto|break|continue|for|while)\b|\b(?!if\b|sizeof\b|switch\b|DFTRACER_)\w+\s*\("
)


@dataclass(frozen=True)
class Site:
    file: Path
    line: int  # from 0, like those of its function
    kind: str
    first: int
    last: int


def read_lines(file: Path) -> list[str]:
    return file.read_bytes().decode("latin-1").split("\n")


def find_sites(tree: Path) -> list[Site]:
    sites = []
    for function in annotate(tree, "list")["functions"]:
        if function["status"] != "annotated":
            continue
        file, first, last = tree / function["file"], function["line"] - 1, function["last_line"] - 1
        for number, line in enumerate(read_lines(file)[first:last], first):
            kinds = [kind for kind, pattern in KINDS.items() if re.search(pattern, line)]
            if kinds and re.fullmatch(r"\s*DFTRACER_\w+\(.*\);\s*", line):
                sites.append(Site(file, number, kinds[0], first, last))
    return sites


def code_lines(lines: list[str]) -> list[str]:
    """Without comments, strings and `#if 0` blocks."""
    hidden = r'/\*.*?\*/|//[^\n]*|"(?:\\.|[^"\\\n])*"|^#\s*if 0\b.*?^#\s*e(?:ndif|lse)'
    text = re.sub(
        hidden,
        lambda found: "\n" * found[0].count("\n"),
        "\n".join(lines),
        flags=re.DOTALL | re.MULTILINE,
    )
    return text.split("\n")


def is_harmful_move(site: Site, target: int, code: list[str]) -> bool:
    crossed = " ".join(
        code[target : site.line] if target < site.line else code[site.line + 1 : target]
    )
    if site.kind in ("tag", "comp"):
        loses_path = site.kind == "comp" and "_END(" in crossed
        return (
            loses_path
            or re.search(KINDS["start"], crossed) is not None
            or "_END(" in code[target - 1]
        )
    if site.kind == "init":
        return re.search(KINDS["start"], crossed) is not None
    return "DFTRACER_" in crossed or WORK.search(crossed) is not None


def mutate(site: Site, lines: list[str], rng: random.Random) -> tuple[str, bool]:
    """Changes `lines`, and returns what it did and whether that is harmful."""
    action = rng.choice(["delete", "double", "move"])
    if action == "delete":
        del lines[site.line]
        return action, site.kind != "tag"
    if action == "double":
        lines.insert(site.line, lines[site.line])
        return action, site.kind in ("start", "end")
    code = code_lines(lines)
    gaps = [
        line
        for line in range(site.first + 1, site.last + 1)
        if re.search(r"(;|^\s*[{}]|(\)|else|do) *\{)\s*$", code[line - 1])
        and "for" not in code[line - 1].split("(")[0]
        and not re.match(r"\s*(else|while.*;)", code[line])
        and line not in (site.line, site.line + 1)
    ]
    if not gaps:
        return action, False
    target = rng.choice(gaps)
    lines.insert(target - (target > site.line), lines.pop(site.line))
    return f"move to line {target + 1}", is_harmful_move(site, target, code)


def run(folder: Path, count: int, seed: int) -> int:
    """How many of `count` harmful mutants are reported; 0 if the original has a finding."""
    with tempfile.TemporaryDirectory() as scratch:
        tree = Path(scratch) / "tree"
        shutil.copytree(folder, tree, symlinks=True, ignore=shutil.ignore_patterns(".git"))
        annotate(tree, "apply")
        unmutated = faults(annotate(tree, "check"))
        sites = find_sites(tree)
        rng = random.Random(seed)
        reported = harmful = 0
        while harmful < count:
            site = rng.choice(sites)
            original, lines = site.file.read_bytes(), read_lines(site.file)
            action, is_harmful = mutate(site, lines, rng)
            if not is_harmful:
                continue
            harmful += 1
            site.file.write_bytes("\n".join(lines).encode("latin-1"))
            if faults(annotate(tree, "check")):
                reported += 1
            else:
                print(
                    f"  missed: {site.file.relative_to(tree)}:{site.line + 1} {site.kind}: {action}"
                )
            site.file.write_bytes(original)
    print(
        f"{folder.name}: {len(unmutated)} findings unmutated;",
        f"harmful mutants reported: {percent(reported, harmful)}",
    )
    return 0 if unmutated else reported


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folders", type=Path, nargs="+")
    parser.add_argument("--count", type=int, default=400, help="harmful mutants for each folder")
    parser.add_argument("--seed", type=int, default=1)
    arguments = parser.parse_args()
    reported = sum(run(folder, arguments.count, arguments.seed) for folder in arguments.folders)
    harmful = arguments.count * len(arguments.folders)
    print(f"in all: {percent(reported, harmful)}")
    return 0 if reported >= 0.99 * harmful else 1


if __name__ == "__main__":
    sys.exit(main())
