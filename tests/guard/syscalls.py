"""Usage: syscalls.py LOGS FOLDER

Prints each file's bytes from the logs of `strace -ff -y -xx`, run in FOLDER.
"""

import re
import sys
from pathlib import Path

from totals import print_totals

CALL = re.compile(r"(\w+)\((.*)\) += (\d+)$")
DESCRIPTOR = re.compile(r"\d+<([^>]*)>")
COPIES = {
    "sendfile": ("write", "read"),
    "copy_file_range": ("read", "write"),
    "splice": ("read", "write"),
}

# Not file I/O, or not the program's. The programs give these endings to named pipes and to
# shm_open's segments.
LEFT_OUT = re.compile(
    r"^[^/] | ^/(proc|sys)/ | ^/dev/(?!shm/) | ^/memfd: | \.(fifo|segment)$"
    r"| \.so(\.\d+)*$ | /guard-programs/ | ^/usr/(lib|share)/locale/",
    re.VERBOSE,
)


def transfers(log):
    for line in log.read_text().splitlines():
        call = CALL.match(line)
        if not call:
            continue
        name, arguments, result = call.groups()
        directions = COPIES.get(name, ["read" if "read" in name else "write"])
        for direction, escaped in zip(directions, DESCRIPTOR.findall(arguments), strict=True):
            path = bytes.fromhex(escaped.replace("\\x", "")).decode().removesuffix(" (deleted)")
            if not LEFT_OUT.search(path):
                yield path, direction, int(result)


if __name__ == "__main__":
    print_totals(
        (transfer for log in Path(sys.argv[1]).iterdir() for transfer in transfers(log)),
        sys.argv[2],
    )
