"""Bytes for each file, in one form for traces and for strace, so that runs can be compared."""

import functools
import json
import os
import re
from collections import defaultdict


@functools.cache
def short_name(path, folder):
    """The path from the run's folder, without the parts that the system chooses at random."""
    path = path.removesuffix(" (deleted)").removeprefix(os.path.realpath(folder) + "/")
    path = re.sub(r"#\d+$", "#unnamed", path)
    return re.sub(r"(random-|gfortrantmp)\w+", r"\1", path)


def print_totals(transfers, folder):
    """Prints "FILE READ WRITTEN" from (path, "read" or "write", bytes)."""
    totals = defaultdict(lambda: {"read": 0, "write": 0})
    for path, direction, size in transfers:
        if size > 0:
            totals[short_name(path, folder)][direction] += size
    for name, total in sorted(totals.items()):
        print(json.dumps(name)[1:-1], total["read"], total["write"])
