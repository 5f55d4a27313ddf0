"""What the packaging scripts share: outside programs, and folders that are built once."""

import hashlib
import os
import shutil
import subprocess
import sys
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path
from typing import Any

HERE = Path(__file__).resolve().parent
ROOT = HERE.parent
WORK = ROOT / "build" / "packaging"


def say(message: str) -> None:
    print(message, flush=True)


def run(*command: object, **options: Any) -> subprocess.CompletedProcess[str]:
    return subprocess.run([str(part) for part in command], **{"check": True, **options})


def require(packages_by_program: Mapping[str, str]) -> None:
    missing = {package for program, package in packages_by_program.items() if not shutil.which(program)}
    if missing:
        sys.exit(f"Some tools are missing. Run:\n  sudo apt-get install {' '.join(sorted(missing))}")


def cached(folder: Path, inputs: Iterable[Path], build: Callable[[Path], object]) -> Path:
    """Calls `build(folder)`, unless it has already finished with these very input files."""
    stamp = folder.with_name(f"{folder.name}.stamp")
    wanted = hashlib.sha256(b"\0".join(path.read_bytes() for path in inputs)).hexdigest()
    if not (folder.is_dir() and stamp.exists() and stamp.read_text() == wanted):
        say(f"Preparing {folder.name}")
        remove(stamp, folder)
        folder.parent.mkdir(parents=True, exist_ok=True)
        build(folder)
        stamp.write_text(wanted)
    return folder


def remove(*paths: Path) -> None:
    for path in paths:
        if path.is_dir() and not path.is_symlink():
            shutil.rmtree(path)
        else:
            path.unlink(missing_ok=True)


def link_tree(source: Path, target: Path) -> None:
    """A copy made of hard links: replace its files, and never write into them."""
    shutil.copytree(source, target, symlinks=True, copy_function=os.link, dirs_exist_ok=True)


def files_in(folder: Path) -> list[Path]:
    return sorted(path for path in folder.rglob("*") if not path.is_dir())
