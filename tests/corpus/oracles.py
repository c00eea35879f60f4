#!/usr/bin/env python3
"""Compares the source model with ctags and libclang, on any source folders.

ctags judges the definitions, and libclang the returns in active code. libclang is used for the
folders that hold a compile_commands.json, at the top or in a build folder directly below.
"""

import argparse
import json
import re
import subprocess
import sys
from pathlib import Path

from clang import cindex
from kit import Json, annotate, percent

Place = tuple[str, int]
RETURN = re.compile(rb"return\b")


def is_cpp(file: str, folder: Path) -> bool:
    if file.endswith(".h"):
        return (
            re.search(
                rb"^\s*(class|namespace|template)\b|\w::\w",
                (folder / file).read_bytes(),
                re.MULTILINE,
            )
            is not None
        )
    return not file.endswith(".c")


def ctags_definitions(folder: Path, files: list[str], language: str) -> dict[Place, str]:
    command = [
        "ctags",
        "--output-format=json",
        "--fields=+n",
        f"--language-force={language}",
        "--extras=-{anonymous}",
    ]
    output = subprocess.run(
        [*command, f"--kinds-{language}=f", "-L", "-", "-f", "-"],
        cwd=folder,
        input="\n".join(files).encode(),
        capture_output=True,
        check=True,
    ).stdout
    tags = [json.loads(line) for line in output.decode(errors="replace").splitlines()]
    return {(tag["path"], tag["line"]): tag["name"] for tag in tags if tag["_type"] == "tag"}


def compare_definitions(folder: Path, functions: list[Json]) -> None:
    listed = subprocess.run(
        ["find", ".", "-type", "f", "-not", "-path", "*/.*"],
        cwd=folder,
        capture_output=True,
        check=True,
    )
    read = {Path(function["file"]).parent for function in functions}
    names = [str(Path(name)) for name in listed.stdout.decode().splitlines()]
    files = [
        name
        for name in names
        if re.search(r"\.(c|cc|cpp|cxx|cu|h|hh|hpp|tcc)$", name) and Path(name).parent in read
    ]
    for language in ("C", "C++"):
        chosen = {file for file in files if is_cpp(file, folder) == (language == "C++")}
        theirs = ctags_definitions(folder, sorted(chosen), language) if chosen else {}
        ours = {
            (each["file"], each["line"]): each["name"]
            for each in functions
            if each["file"] in chosen
        }
        print(
            f"{folder.name}: {language} definitions of ctags found:",
            f"{percent(len(ours.keys() & theirs.keys()), len(theirs))};",
            f"{len(ours.keys() - theirs.keys())} more that ctags lacks",
        )
        for who, own, other in (("ctags", theirs, ours), ("dft-annotate", ours, theirs)):
            for file, line in sorted(own.keys() - other.keys()):
                print(f"  only {who}: {file}:{line} {own[file, line]}")


def written_returns(cursor: cindex.Cursor, text: bytes) -> set[int]:
    """The lines of the function's own returns, which are in no macro, lambda or local class."""
    lines: set[int] = set()
    for child in cursor.get_children():
        if child.kind == cindex.CursorKind.RETURN_STMT and RETURN.match(
            text, child.location.offset
        ):
            lines.add(child.location.line)
        elif child.kind.is_statement():
            lines |= written_returns(child, text)
    return lines


def conditional_lines(text: bytes, first: int, last: int) -> set[int]:
    """Lines of a function that are under an #if of its own, which the compiler may have skipped."""
    depth = 0
    lines = set()
    for number, line in enumerate(text.split(b"\n")[first - 1 : last], first):
        depth = max(
            0,
            depth
            + len(re.findall(rb"^\s*#\s*if", line))
            - len(re.findall(rb"^\s*#\s*endif", line)),
        )
        if depth > 0:
            lines.add(number)
    return lines


def compare_returns(folder: Path, functions: list[Json], database: Path) -> None:
    ours = {((folder / each["file"]).resolve(), each["last_line"]): each for each in functions}
    commands = cindex.CompilationDatabase.fromDirectory(
        str(database.parent)
    ).getAllCompileCommands()
    kinds = cindex.CursorKind
    callables = {
        kinds.FUNCTION_DECL,
        kinds.CXX_METHOD,
        kinds.CONSTRUCTOR,
        kinds.DESTRUCTOR,
        kinds.FUNCTION_TEMPLATE,
    }
    scopes = {
        kinds.NAMESPACE,
        kinds.CLASS_DECL,
        kinds.STRUCT_DECL,
        kinds.CLASS_TEMPLATE,
        kinds.UNEXPOSED_DECL,
    }
    agree = total = returns = 0
    for path, command in {
        (Path(each.directory) / each.filename).resolve(): each for each in commands
    }.items():
        if not any(file == path for file, _ in ours):
            continue
        flags = [flag for flag in command.arguments if re.match("-[DIU].|-std=", flag)]
        unit = cindex.Index.create().parse(
            str(path), [f"-working-directory={command.directory}", *flags]
        )
        if any(each.severity >= cindex.Diagnostic.Error for each in unit.diagnostics):
            print(f"  does not compile here: {path}")
            continue
        pending = list(unit.cursor.get_children())
        text = path.read_bytes()
        while pending:
            cursor = pending.pop()
            if cursor.location.file is None or cursor.location.file.name != str(path):
                continue
            if cursor.kind in scopes:
                pending += cursor.get_children()
            # A body that a macro writes has no closing brace in the file.
            elif (
                cursor.kind in callables
                and cursor.is_definition()
                and text[cursor.extent.end.offset - 1] == ord("}")
            ):
                theirs = written_returns(cursor, text)
                found = ours.get((path, cursor.extent.end.line))
                lines = set(found["return_lines"]) if found else {0}
                skipped = conditional_lines(text, cursor.extent.start.line, cursor.extent.end.line)
                total += 1
                returns += len(theirs)
                if theirs <= lines and lines - theirs <= skipped:
                    agree += 1
                else:
                    print(
                        f"  returns differ: {path}:{cursor.location.line}",
                        f"{cursor.spelling} {sorted(theirs ^ lines)}",
                    )
    print(
        f"{folder.name}: bodies and returns as libclang has them:",
        f"{percent(agree, total)}, with {returns} returns",
    )


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folders", type=Path, nargs="+")
    # Absolute, because libclang changes the working directory.
    for folder in [each.absolute() for each in parser.parse_args().folders]:
        listing = annotate(folder, "list", "--only", "*")
        functions = listing["functions"]
        for diagnostic in listing["diagnostics"]:
            print(f"  refused: {diagnostic}")
        compare_definitions(folder, functions)
        unclear = [each for each in functions if each["status"] == "not-understood"]
        print(f"{folder.name}: not understood: {percent(len(unclear), len(functions))}")
        for each in unclear:
            print(f"  {each['file']}:{each['line']} {each['reason']}")
        for database in [
            *folder.glob("compile_commands.json"),
            *folder.glob("*/compile_commands.json"),
        ][:1]:
            compare_returns(folder, functions, database.absolute())
    return 0


if __name__ == "__main__":
    sys.exit(main())
