"""Tests the built installers on clean systems. Run it as root, with the Python of .venv."""

import argparse
import os
import sys
from pathlib import Path

import check_linux
import check_windows
import debian_package
import windows_installer
from clean_system import expect
from scenario import gather_inputs
from screen import Screen
from tools import ROOT, WORK, require, say

MAX_MB = 250
TOOLS = {"debootstrap": "debootstrap", "Xvfb": "xvfb", "xdotool": "xdotool", **check_linux.TOOLS}
_CHECKS = {"windows": (windows_installer, check_windows), "linux": (debian_package, check_linux)}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder that BDX_DATA names, with its sample files/")
    parser.add_argument("--only", choices=_CHECKS, help="test this one alone")
    parser.add_argument("--dist", type=Path, default=ROOT / "dist", help="default: dist")
    parser.add_argument("--work", type=Path, default=WORK, help="the cache; default: build/packaging")
    options = parser.parse_args()
    expect(os.geteuid() == 0, "the clean systems are chroots, so this needs root")
    if os.getpid() != 1:
        # Every mount and every process then ends with this script, however it ends.
        alone = ["unshare", "--mount", "--pid", "--fork", "--kill-child", "--mount-proc"]
        os.execvp(alone[0], [*alone, sys.executable, *sys.argv])
    require(TOOLS)
    work = options.work.resolve()
    pictures = work / "screenshots"
    pictures.mkdir(parents=True, exist_ok=True)
    inputs, screen, sizes_mb = gather_inputs(options.data, work / "inputs"), Screen(pictures), {}
    for name, (builder, checker) in _CHECKS.items():
        if options.only in (None, name):
            installer = options.dist.resolve() / builder.FILE_NAME
            expect(installer.exists(), f"there is no {installer}; run: python run.py package")
            sizes_mb[installer.name] = round(installer.stat().st_size / 1e6, 1)
            say(f"{installer.name}, {sizes_mb[installer.name]} MB")
            checker.check(installer, work, inputs, screen, pictures)
    expect(max(sizes_mb.values()) <= MAX_MB, f"an installer is larger than {MAX_MB} MB: {sizes_mb}")
    say(f"All passed. The screenshots are in {pictures}.")


if __name__ == "__main__":
    main()
