"""Scores and times the `envelope` verdict beside predictive-maintenance-mcp, on the same recordings.

python benchmarks/verdict.py DATA_DIR        # the peer needs: pip install ".[peer]"
"""

import sys
import time
from pathlib import Path

from bdx_desktop.cli.output import print_rows
from bdx_desktop.domain.diagnosis import Verdict
from bdx_desktop.domain.job import Job
from bdx_desktop.workflows.diagnose import diagnose_signal
from bdx_desktop.workflows.studies.verdict import labelled_cases
from bdx_desktop.workflows.verdict_scores import score_verdicts

PEER_VERDICTS = {
    "BPFO": Verdict.OUTER_RACE,
    "BPFI": Verdict.INNER_RACE,
    "BSF": Verdict.ROLLING_ELEMENT,
    "FTF": Verdict.CAGE,
    None: Verdict.HEALTHY,
}


def ours(signal):
    return diagnose_signal(signal, "envelope").verdict


def peer(signal):
    from predictive_maintenance_mcp.diagnostics.bearing_analyzer import check_frequency_set

    names = ("BPFO", "BPFI", "BSF", "FTF")
    lines_hz = {
        name: order * signal.shaft_rpm / 60 for name, order in zip(names, signal.bearing.orders, strict=True)
    }
    found = check_frequency_set(signal.samples, signal.sample_rate_hz, lines_hz, signal.shaft_rpm)
    return PEER_VERDICTS[found["most_likely_fault"]]


def measured(method, cases):
    method(cases[0].signal)
    started = time.perf_counter()
    pairs = [(case.label, method(case.signal)) for case in cases]
    each_ms = 1000 * (time.perf_counter() - started) / len(cases)
    graded = sum(
        label is verdict for case, (label, verdict) in zip(cases, pairs, strict=True) if case.grade[:1] == "Y"
    )
    return {
        "method": method.__name__,
        **score_verdicts(pairs),
        "graded_right": graded,
        "ms_each": round(each_ms, 1),
    }


def main(data_dir):
    cases = [case for case in labelled_cases(Job(Path(), Path(), data_dir)) if case.signal.bearing]
    rows = [measured(ours, cases)]
    try:
        rows.append(measured(peer, cases))
    except ModuleNotFoundError as error:
        print(f"The peer was not scored: {error}", file=sys.stderr)
    print_rows(rows, as_json=False)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
