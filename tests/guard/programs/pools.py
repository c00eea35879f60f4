"""Usage: pools.py fork|spawn|forkserver join|terminate

Writes and reads files in a pool's workers.
"""

import multiprocessing
import subprocess
import sys
from pathlib import Path


def work(number):
    path = Path(f"part-{number}")
    path.write_bytes(bytes(10000 + number))
    return len(path.read_bytes())


if __name__ == "__main__":
    method, ending = sys.argv[1:]
    with multiprocessing.get_context(method).Pool(2) as pool:
        print(pool.map(work, range(8)))
        if ending == "join":
            pool.close()
            pool.join()
    subprocess.run(["cp", "part-0", "part-copy"], check=True)
