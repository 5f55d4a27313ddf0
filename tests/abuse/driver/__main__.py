"""`BDX_RANDOM_ACTIONS` and `BDX_RANDOM_SEED` choose the run. An argument names a JSON file for its report."""

import faulthandler
import json
import os
import pkgutil
import sys
import tempfile
from importlib import import_module
from pathlib import Path

from PySide6.QtWidgets import QApplication

from bdx_desktop import gui

from .session import Session

_SCREEN = {"screens": [{"name": "Laptop", "width": 1366, "height": 768}]}


def main():
    faulthandler.enable()
    seed, actions = int(os.environ.get("BDX_RANDOM_SEED", 1)), int(os.environ.get("BDX_RANDOM_ACTIONS", 300))
    report_paths, start = [Path(name).absolute() for name in sys.argv[1:]], Path.cwd()
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name).resolve()
        os.chdir(folder)
        os.environ.update(BDX_HOME=str(folder / "home"), HOME=str(folder))
        Path("screen.json").write_text(json.dumps(_SCREEN))
        QApplication(["BDX", "-platform", "offscreen:configfile=screen.json"])
        session = Session(folder, seed, actions)
        session.run()
        os.chdir(start)
    for module in pkgutil.walk_packages(gui.__path__, f"{gui.__name__}."):
        import_module(module.name)
    report = {
        "seed": seed,
        "actions": session.user.count,
        "faults": session.faults,
        "errands done": dict(session.user.errands_done),
        "reports read": session.results.reports_read,
        "resident MB after each sitting": session.resident_mb,
        **session.coverage.summary(),
    }
    for path in report_paths:
        path.write_text(json.dumps(report, indent=1))
    for key, value in report.items():
        is_long = key in ("faults", "used", "widget classes shown")
        print(f"{key}: {len(value) if is_long else value}")
    return int(bool(session.faults))


sys.exit(main())
