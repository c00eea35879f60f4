"""Usage: with_extension.py LIBRARY

Puts pydftracer's annotations around and between calls of an annotated C library.
"""

import ctypes
import sys
from pathlib import Path

from dftracer.python import dft_fn, dftracer

log = dftracer.initialize_log(None, None, -1)
annotated = dft_fn("PY_APP").log


@annotated
def early():
    Path("from_python").write_bytes(bytes(1000))


@annotated
def calls_c():
    ctypes.CDLL(sys.argv[1]).store()


early()
for _ in range(3):
    calls_c()
log.finalize()
Path("after_finalize").write_bytes(bytes(10))
