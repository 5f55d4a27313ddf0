"""Prints a command's wall time and peak memory.

A child's peak starts at its parent's size, so commands are run from this small process.
"""

import json
import resource
import subprocess
import sys
import time


def peak_mb(who=resource.RUSAGE_SELF):
    return resource.getrusage(who).ru_maxrss * (1 if sys.platform == "darwin" else 1024) / 1e6


if __name__ == "__main__":
    started = time.perf_counter()
    subprocess.run(sys.argv[1:], stdout=subprocess.DEVNULL, check=True)
    print(json.dumps([time.perf_counter() - started, peak_mb(resource.RUSAGE_CHILDREN)]))
