"""Launches the window on a file in a process that has loaded nothing, and prints its timings as JSON."""

import sys
import time

from bdx_desktop.gui.app import show_window


def main(launched, path):
    window = show_window()
    shown_s = time.time() - float(launched)

    import json
    from dataclasses import replace

    from benchmarks.harness import Timing
    from benchmarks.heartbeat import shows_verdict, window_timing
    from benchmarks.stopwatch import peak_mb

    verdict = window_timing(
        "Launch to the first verdict", lambda: window.start([path]), lambda: shows_verdict(window)
    )
    verdict = replace(verdict, seconds=time.time() - float(launched), most_seconds=2.5)
    opinions = window_timing("Then the other models' opinions", lambda: None, lambda: window.workers.idle)
    window.close()
    shown = Timing("Launch to the window", shown_s, most_seconds=0.5)
    print(json.dumps([vars(replace(each, peak_mb=peak_mb())) for each in (shown, verdict, opinions)]))


if __name__ == "__main__":
    main(*sys.argv[1:])
