"""Builds the Windows installer and the Debian package. Start it with `python run.py package`."""

import argparse
import os
import subprocess
import sys
from pathlib import Path

import debian_package
import windows_installer
from tools import ROOT, WORK, remove, require, say

from bdx_desktop.domain.saving import replacing

BUILDERS = {"windows": windows_installer, "linux": debian_package}


def main() -> None:
    parser = argparse.ArgumentParser(prog="python run.py package", description="Builds the installers.")
    parser.add_argument("--only", choices=BUILDERS, help="build this one alone")
    parser.add_argument("--quick", action="store_true", help="do not compress; for trying a change")
    parser.add_argument("--out", type=Path, default=ROOT / "dist", help="default: dist")
    parser.add_argument("--work", type=Path, default=WORK, help="the cache; default: build/packaging")
    options = parser.parse_args()
    out, work = options.out.resolve(), options.work.resolve()
    chosen = {name: builder for name, builder in BUILDERS.items() if options.only in (None, name)}
    require({program: package for each in chosen.values() for program, package in each.TOOLS.items()})
    os.umask(0o022)
    out.mkdir(parents=True, exist_ok=True)
    for name, builder in chosen.items():
        say(f"Building {builder.FILE_NAME}")
        stage, target = work / f"stage-{name}", out / builder.FILE_NAME
        remove(stage)
        with replacing(target) as scratch:
            builder.build(stage, work, scratch, options.quick)
        remove(stage)
        say(f"{target}: {target.stat().st_size / 1e6:.0f} MB")


if __name__ == "__main__":
    try:
        main()
    except subprocess.CalledProcessError as error:
        sys.exit(f"{Path(error.cmd[0]).name} failed; its message is above.")
