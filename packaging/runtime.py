"""Python and the libraries, laid out as they are installed. This is the slow part, so it is kept."""

import os
from collections.abc import Iterable
from pathlib import Path

from downloads import LIBRARY_PINS, LINUX, PINS, WINDOWS, conda_packages, libraries
from pruning import prune_libraries, prune_python
from tools import HERE, cached, link_tree, run

SITE_PACKAGES = {LINUX: "lib/python3.11/site-packages", WINDOWS: "Lib/site-packages"}


def runtime(platform: str, work: Path) -> Path:
    def build(folder: Path) -> None:
        lay_out = _lay_out_linux if platform == LINUX else _lay_out_windows
        lay_out(conda_packages(platform, work), folder)
        site = folder / SITE_PACKAGES[platform]
        link_tree(libraries(platform, work), site)
        prune_libraries(site)
        for library in site.glob("torch/lib/libtorch_*.so"):
            stripped = library.with_suffix(".stripped")
            run("strip", "--strip-unneeded", "-o", stripped, library)
            stripped.replace(library)
        compile_bytecode(site.parent, work)

    inputs = [LIBRARY_PINS, PINS / f"{platform}.txt", HERE / "runtime.py", HERE / "pruning.py"]
    return cached(work / f"runtime-{platform}", inputs, build)


def compile_bytecode(folder: Path, work: Path) -> None:
    """Bytecode is the same on both systems. It is valid whatever dates the installer gives the files."""
    run(
        *(conda_packages(LINUX, work) / "bin/python3.11", "-I", "-W", "ignore", "-m", "compileall", "-q"),
        *("-j", 0, "--invalidation-mode", "unchecked-hash", "-s", folder, "-x", "py312_", folder),
    )


def _lay_out_linux(python: Path, folder: Path) -> None:
    standard_library = folder / "lib/python3.11"
    link_tree(python / "lib/python3.11", standard_library)
    prune_python(standard_library, standard_library / "lib-dynload")
    _link_into(folder / "bin", [python / "bin/python3.11"])
    _link_into(folder / "lib", python.glob("lib/*.so.*"))


def _lay_out_windows(python: Path, folder: Path) -> None:
    for name in ("Lib", "DLLs"):
        link_tree(python / name, folder / name)
    prune_python(folder / "Lib", folder / "DLLs")
    # Windows 10 and later always use their own universal C runtime.
    shipped = [
        path for path in python.glob("Library/bin/*.dll") if not path.name.startswith(("api-ms", "ucrtbase"))
    ]
    _link_into(folder, [python / "python.exe", *python.glob("python3*.dll"), *shipped])
    # With this file, no other Python's settings or libraries can reach ours.
    (folder / "python311._pth").write_text("Lib\nDLLs\nLib\\site-packages\n")


def _link_into(folder: Path, files: Iterable[Path]) -> None:
    folder.mkdir(exist_ok=True)
    for file in files:
        os.link(file, folder / file.name, follow_symlinks=False)
