"""The licences of everything that BDX is made with, read from the installation itself."""

import re
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from importlib.metadata import Distribution, PackageNotFoundError, distribution
from pathlib import Path

from bdx_desktop.locations import RESOURCES_DIR

_LICENCE_FILE = re.compile(r"\.dist-info/licenses/|(licen[cs]e|copying|notice)[^/]*$", re.IGNORECASE)
_CODE_SUFFIXES = (".py", ".pyc", ".pyi")


def licences() -> dict[str, Callable[[], str]]:
    """By name, a function that reads the text. The installers add resources/licences for Python and Qt."""
    files = {path.stem: path for path in RESOURCES_DIR.glob("licences/*.txt")}
    files["Fira Sans"] = RESOURCES_DIR / "fonts" / "OFL.txt"
    found = {f"{each.name} {each.version}": partial(_texts_of, each) for each in _libraries()}
    found |= {name: partial(_read, path) for name, path in files.items()}
    return dict(sorted(found.items(), key=lambda item: item[0].casefold()))


def _libraries() -> list[Distribution]:
    found: dict[str, Distribution] = {}
    waiting = ["bdx-desktop"]
    while waiting:
        # A library that only another system needs is not installed.
        with suppress(PackageNotFoundError):
            library = distribution(waiting.pop())
            if (name := library.name) not in found:
                found[name] = library
                needs = (line for line in library.requires or () if "extra" not in line.partition(";")[2])
                waiting += (re.split(r"[^\w.-]", line)[0] for line in needs)
    return list(found.values())[1:]


def _texts_of(library: Distribution) -> str:
    about = library.metadata.json
    declared = str(about.get("license_expression") or about.get("license") or "").partition("\n")[0]
    texts = [
        f"===== {file} =====\n\n{_read(Path(file.locate()))}"
        for file in sorted(library.files or (), key=lambda file: len(file.parts))
        if _LICENCE_FILE.search(file.as_posix())
        and file.suffix not in _CODE_SUFFIXES
        and Path(file.locate()).is_file()
    ]
    return "\n\n".join(filter(None, [declared, *texts]))


def _read(path: Path) -> str:
    return path.read_text(encoding="utf-8-sig", errors="replace")
