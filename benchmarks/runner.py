"""Times every feature through each interface that offers it, on small and large inputs, beside its peers."""

import argparse
import multiprocessing
import os
import random
import sys
import tempfile
from concurrent.futures import ProcessPoolExecutor
from dataclasses import replace
from importlib import import_module
from pathlib import Path
from pkgutil import iter_modules

from bdx_desktop.cli.output import print_json, print_table
from bdx_desktop.gui.launch import has_screen
from benchmarks import features
from benchmarks.harness import SIZES, Unavailable
from benchmarks.stopwatch import peak_mb

FEATURES = [module.name for module in iter_modules(features.__path__)]


def in_fresh_process(function, *arguments):
    with tempfile.TemporaryDirectory() as home:
        os.environ["BDX_HOME"] = home
        with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as process:
            return process.submit(function, *arguments).result()


def cases_of(feature):
    return import_module(f"{features.__name__}.{feature}").CASES


def measured(case, prepared):
    return [replace(timing, peak_mb=timing.peak_mb or peak_mb()) for timing in case.measure(prepared)]


def timings(feature, size, options):
    with tempfile.TemporaryDirectory() as scratch:
        inputs = {}
        for case in cases_of(feature):
            if size not in case.sizes or options.case not in case.measure.__name__:
                continue
            try:
                if case.prepare not in inputs:
                    folder = Path(tempfile.mkdtemp(dir=scratch))
                    inputs[case.prepare] = in_fresh_process(case.prepare, folder, size, options.seed)
                for timing in in_fresh_process(measured, case, inputs[case.prepare]):
                    yield case.interface, timing
            except Unavailable as reason:
                print(f"Skipped {feature} {case.measure.__name__}, {size}: {reason}", file=sys.stderr)


def row(size, interface, timing):
    return {
        "job": timing.job,
        "through": interface,
        "size": size,
        "ms": float(f"{1000 * timing.seconds:.3g}"),
        "peak_MB": round(timing.peak_mb),
        "stall_ms": timing.stall_ms and round(timing.stall_ms),
        "peer": timing.peer or None,
        "peer_ms": timing.peer_seconds and float(f"{1000 * timing.peer_seconds:.3g}"),
        "lead": timing.lead and round(timing.lead, 1),
        "missed": ", ".join(timing.misses) or None,
        "note": timing.note or None,
    }


def main():
    parser = argparse.ArgumentParser("python run.py benchmark", description=__doc__)
    parser.add_argument("features", nargs="*", metavar="FEATURE", help=", ".join(FEATURES))
    parser.add_argument("--size", choices=SIZES, help="this size alone")
    parser.add_argument("--case", default="", help="only the cases with this in their function's name")
    parser.add_argument("--seed", type=int, default=random.randrange(10**6), help="repeats a run's inputs")
    parser.add_argument("--json", action="store_true", help="a JSON line for each row")
    options = parser.parse_args()
    if unknown := set(options.features) - set(FEATURES):
        parser.error(f"no such feature: {', '.join(unknown)}")
    if not has_screen():
        os.environ["QT_QPA_PLATFORM"] = "offscreen"
    print(f"Seed {options.seed}, {os.cpu_count()} cores", file=sys.stderr)
    for feature in options.features or FEATURES:
        sizes = [options.size] if options.size else SIZES
        rows = [row(size, *result) for size in sizes for result in timings(feature, size, options)]
        if options.json:
            for each in rows:
                print_json({"feature": feature, **each})
        elif rows:
            keys = [key for key in rows[0] if any(each[key] is not None for each in rows)]
            print(feature)
            print_table([key.replace("_", " ") for key in keys], [[r[key] for key in keys] for r in rows])
