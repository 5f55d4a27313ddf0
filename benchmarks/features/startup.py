"""The commands that should answer at once."""

from benchmarks.harness import COMMAND_LINE, Case, command_timing, real_data


def nothing(folder, size, seed):
    return None


def cwru_file(folder, size, seed):
    return real_data() / "files" / "cwru" / "105.mat"


def help_text(_):
    yield command_timing("bdx --help", "--help", repeats=5, most_seconds=0.3)


def inspect_file(path):
    yield command_timing("bdx inspect, CWRU 105", "inspect", path, repeats=5, most_seconds=0.6)


CASES = [
    Case(COMMAND_LINE, help_text, nothing, ("small",)),
    Case(COMMAND_LINE, inspect_file, cwru_file, ("small",)),
]
