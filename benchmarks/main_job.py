"""Times the main job through the real window, in fresh processes.

    python benchmarks/main_job.py [FILE...]

Without files it takes CWRU 105, 97 and 279 from BDX_DATA. It needs a display, `xvfb-run`, or
QT_QPA_PLATFORM=offscreen. A verdict counts once its card and its plots are painted.
"""

import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

RUNS = 5
TARGETS = {
    "window shown (s)": 0.5,
    "first verdict (s)": 2.5,
    "slowest later file (s)": 0.3,
    "PDF (s)": 2.0,
    "peak memory (MB)": 600,
}


def measure(launched, first, *later):
    from bdx_desktop.gui.app import show_window

    window = show_window()
    shown_s = time.time() - float(launched)

    import resource

    from bdx_desktop.gui.selftest import wait_until

    def open_file(path, start):
        window.open_paths([path])
        document, envelope = window.workspace.current, window.workspace.page.diagnosis_tab.envelope
        wait_until(lambda: document.error or (document.inspection and not window.workers.plots.tasks))
        window.repaint()
        seconds = time.time() - start
        wait_until(lambda: window.workers.idle)
        if document.error or envelope.chart.is_empty:
            sys.exit(f"{path} gave no verdict. {document.error or ''}")
        return seconds

    first_s = open_file(first, float(launched))
    later_s = max(open_file(path, time.time()) for path in later or [first])

    from bdx_desktop.gui.reporting import export_report
    from bdx_desktop.report.details import NO_DETAILS

    start, pdf = time.time(), Path(os.environ["BDX_HOME"]) / "report.pdf"
    export_report([window.workspace.current], pdf, NO_DETAILS, window.workspace.context)
    wait_until(lambda: window.workers.idle)
    pdf_s = time.time() - start
    if not pdf.exists():
        sys.exit(window.banner.message.text())
    window.close()
    peak_mb = (
        resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * (1 if sys.platform == "darwin" else 1024) / 1e6
    )
    print(json.dumps([shown_s, first_s, later_s, pdf_s, peak_mb]))


def main(files):
    if not files and "BDX_DATA" not in os.environ:
        sys.exit(__doc__)
    files = files or [f"{os.environ['BDX_DATA']}/files/cwru/{number}.mat" for number in (105, 97, 279)]
    runs = []
    for _ in range(RUNS):
        with tempfile.TemporaryDirectory() as home:
            command = [sys.executable, __file__, "--launched", str(time.time()), *files]
            runs.append(json.loads(subprocess.check_output(command, env={**os.environ, "BDX_HOME": home})))
    print(f"{'':24}{'median':>9}{'worst':>9}{'target':>9}   of {RUNS} runs")
    for (name, target), values in zip(TARGETS.items(), zip(*runs, strict=True), strict=True):
        print(f"{name:24}{statistics.median(values):9.2f}{max(values):9.2f}{target:9g}")


if __name__ == "__main__":
    if sys.argv[1:2] == ["--launched"]:
        measure(*sys.argv[2:])
    else:
        main(sys.argv[1:])
