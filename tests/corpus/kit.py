"""What the corpus scripts share. They use the dft-annotate, dft-cc and dft-report on PATH."""

import json
import subprocess
from pathlib import Path
from typing import Any

Json = dict[str, Any]


def annotate(folder: Path, *arguments: str) -> Json:
    """Runs a subcommand of dft-annotate in a folder, and returns its JSON document."""
    result = subprocess.run(
        ["dft-annotate", *arguments, "--json"], cwd=folder, capture_output=True, check=False
    )
    document: Json = json.loads(result.stdout)
    return document


def faults(document: Json) -> list[Json]:
    return [each for each in document["diagnostics"] if each["severity"] != "note"]


def percent(part: int, whole: int) -> str:
    return f"{part} of {whole} ({100 * part / whole:.2f}%)" if whole else "none"
