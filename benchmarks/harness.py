"""What a benchmark is made of: a case, its input, and the timings that it yields."""

import json
import os
import statistics
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path

SIZES = ("small", "large")
WINDOW, COMMAND_LINE, API = "window", "command line", "API"


class Unavailable(Exception):
    """A case cannot run on this machine, for the reason given."""


@dataclass(frozen=True)
class Timing:
    """One row. `seconds` is per frame for a frame rate; `peak_mb` defaults to the case's own process."""

    job: str
    seconds: float
    peer: str = ""
    peer_seconds: float | None = None
    stall_ms: float | None = None
    peak_mb: float | None = None
    most_seconds: float | None = None
    least_lead: float | None = None
    most_stall_ms: float = 50.0
    note: str = ""

    @property
    def lead(self):
        return self.peer_seconds and self.peer_seconds / self.seconds

    @property
    def misses(self):
        if self.most_seconds and self.seconds > self.most_seconds:
            yield f"{self.most_seconds:.3g} s"
        if self.least_lead and self.lead and self.lead < self.least_lead:
            yield f"{self.least_lead:g}x"
        if self.stall_ms and self.stall_ms > self.most_stall_ms:
            yield f"{self.most_stall_ms:g} ms stall"


@dataclass(frozen=True)
class Case:
    """`prepare(folder, size, seed)` writes the input once for all the cases that share it.

    `measure(prepared)` then runs in a fresh process with an empty `BDX_HOME`, and yields its timings. It
    must leave the input as it found it.
    """

    interface: str
    measure: Callable[..., Iterator[Timing]]
    prepare: Callable[[Path, str, int], object]
    sizes: tuple[str, ...] = SIZES


def home():
    """The case's own empty folder."""
    return Path(os.environ["BDX_HOME"])


def real_data():
    if "BDX_DATA" not in os.environ:
        raise Unavailable("BDX_DATA is not set")
    return Path(os.environ["BDX_DATA"])


def seconds_of(work, repeats=1):
    """The median wall time. With repeats, one call goes first untimed, to load and warm what it needs."""
    if repeats > 1:
        work()
    times = []
    for _ in range(repeats):
        started = time.perf_counter()
        work()
        times.append(time.perf_counter() - started)
    return statistics.median(times)


def command_timing(job, *arguments, repeats=1, **details):
    """`bdx` with these arguments, from the start of its Python to its exit."""
    bdx = Path(sys.executable).with_name("bdx")
    command = [sys.executable, "-m", "benchmarks.stopwatch", bdx, *map(str, arguments)]
    runs = [json.loads(subprocess.check_output(command)) for _ in range(repeats)]
    seconds, peak_mb = map(statistics.median, zip(*runs, strict=True))
    return Timing(job, seconds, peak_mb=peak_mb, **details)
