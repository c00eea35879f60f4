"""Ways of moving bytes in Python."""

import array
import ctypes
import gzip
import os
import pickle
import shutil
import sqlite3
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

DATA = bytes(range(256)) * 100


def filled(name):
    Path(name).write_bytes(DATA)
    return name


with open("text", "w+") as file:
    print(*range(5000), sep="\n", file=file)
    file.seek(0)
    print(sum(map(int, file)))

with open(filled("readinto"), "rb", buffering=0) as file:
    print(file.readinto(bytearray(10000)))

# numpy.load reads in this way.
with open(filled("duplicate"), "rb") as file, os.fdopen(os.dup(file.fileno()), "rb") as duplicate:
    array.array("d").fromfile(duplicate, 2000)

fd = os.open("positioned", os.O_CREAT | os.O_RDWR)
print(os.pwrite(fd, DATA, 10), os.pwritev(fd, [DATA, DATA], 0), os.preadv(fd, [bytearray(999)], 5))

with open("pickle", "wb") as file:
    pickle.dump(list(range(9000)), file)

with gzip.GzipFile("gzip", "wb", mtime=0) as file:
    file.write(DATA)

with tempfile.NamedTemporaryFile(prefix="random-", dir=".") as file:
    file.write(DATA)

with sqlite3.connect("sqlite") as database:
    database.execute("create table blocks as select ? as data", [DATA])

with ThreadPoolExecutor(2) as pool:
    list(pool.map(filled, ["thread_1", "thread_2"]))

shutil.copyfile(filled("copyfile"), "copyfile.copy")

# These calls are bound straight to the C library.
libc = ctypes.CDLL("libc.so.6")
fd = libc.open(b"ctypes", os.O_CREAT | os.O_RDWR, 0o644)
buffer = ctypes.create_string_buffer(500)
print(libc.write(fd, DATA, len(DATA)), libc.pread(fd, buffer, 500, 0), libc.close(fd))

left_open = open("left_open", "wb")
left_open.write(DATA[:100])
