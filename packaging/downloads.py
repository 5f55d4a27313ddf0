"""Fetches the pinned Python from conda-forge, and the pinned libraries with pip."""

import shutil
import sys
from pathlib import Path

from tools import HERE, cached, run

from run import TORCH, TORCH_CPU_INDEX

LINUX, WINDOWS = "linux-64", "win-64"
LINUX_PREFIX = "/opt/bdx"
GLIBC_MINOR = 28
PINS = HERE / "pins"
LIBRARY_PINS = PINS / "libraries.txt"

_WHEEL_TAGS = {
    LINUX: [f"manylinux_2_{minor}_x86_64" for minor in range(GLIBC_MINOR, 4, -1)]
    + ["manylinux2014_x86_64", "linux_x86_64"],
    WINDOWS: ["win_amd64"],
}


def conda_packages(name: str, work: Path) -> Path:
    """Exactly the packages in pins/NAME.txt. Their dependencies, which include GPL readline, stay out."""
    pins = PINS / f"{name}.txt"

    def create(folder: Path) -> None:
        run(
            *("micromamba", "create", "--quiet", "--yes", "--no-deps", "--no-pyc", "--file", pins),
            *("--root-prefix", work / "mamba", "--prefix", folder, "--relocate-prefix", LINUX_PREFIX),
            *("--override-channels", "--channel", "conda-forge"),
            *("--platform", WINDOWS if name == WINDOWS else LINUX),
        )

    if not shutil.which("micromamba"):
        sys.exit("Install micromamba (see its manual, at mamba.readthedocs.io), then run this again.")
    return cached(work / f"conda-{name}", [pins], create)


def libraries(platform: str, work: Path) -> Path:
    def install(folder: Path) -> None:
        pip = [
            *(sys.executable, "-m", "pip", "install", "--quiet", "--no-deps", "--no-compile"),
            *("--only-binary", ":all:", "--python-version", "3.11", "--target", folder),
            *(f"--platform={tag}" for tag in _WHEEL_TAGS[platform]),
        ]
        pins = LIBRARY_PINS.read_text().split()
        if platform == LINUX:
            # The default Linux torch needs CUDA; the Windows one is CPU-only already.
            pins.remove(TORCH.removesuffix("+cpu"))
            if run(*pip, "--no-index", TORCH, check=False, capture_output=True).returncode:
                run(*pip, "--index-url", TORCH_CPU_INDEX, TORCH)
        run(*pip, *pins)

    return cached(work / f"libraries-{platform}", [LIBRARY_PINS], install)
