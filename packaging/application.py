"""BDX itself on top of a runtime: its wheel, the licence texts that no wheel carries, and its icon."""

import json
import sys
import tempfile
import zipfile
from importlib.metadata import distributions
from pathlib import Path

from downloads import LINUX, conda_packages
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name
from PIL import Image, ImageQt
from PySide6.QtGui import QImage, QPainter
from PySide6.QtSvg import QSvgRenderer
from runtime import SITE_PACKAGES, compile_bytecode, runtime
from tools import HERE, ROOT, files_in, link_tree, run

ICON = ROOT / "resources" / "icon.svg"
DEBIAN_DOCS = Path("/usr/share/doc")
_COMMON_LICENCES = Path("/usr/share/common-licenses")
# torch asks for it only to compile extensions.
_LEFT_OUT = {"setuptools"}


def assemble(platform: str, work: Path, folder: Path) -> Path:
    """Fills `folder` with a BDX that runs, and returns the folder of its licence texts."""
    link_tree(runtime(platform, work), folder)
    site = folder / SITE_PACKAGES[platform]
    with tempfile.TemporaryDirectory() as scratch:
        run(sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", scratch, cwd=ROOT)
        with zipfile.ZipFile(next(Path(scratch).glob("*.whl"))) as wheel:
            wheel.extractall(site)
    if unmet := unmet_requirements(site, "linux" if platform == LINUX else "win32"):
        sys.exit(f"packaging/pins/libraries.txt does not meet {', '.join(unmet)}. See docs/installing.md.")
    compile_bytecode(site / "bdx_desktop", work)
    licences = site / "bdx_desktop/bundled/resources/licences"
    licences.mkdir()
    _add_conda_licences(conda_packages(platform, work), licences)
    _add_conda_licences(conda_packages("qt-parts", work), licences)
    parts = [HERE / "qt-notice.txt", _COMMON_LICENCES / "LGPL-3", _COMMON_LICENCES / "GPL-3"]
    # Qt's two wheels carry no licence text; a file of a wheel's name is shown in its place.
    wheels = (
        each for each in distributions(path=[str(site)]) if each.name.startswith(("PySide", "shiboken"))
    )
    for name in ("Qt", *(f"{each.name} {each.version}" for each in wheels)):
        _join(parts, licences / f"{name}.txt")
    _join([DEBIAN_DOCS / "libpcre2-8-0/copyright"], licences / "pcre2.txt")
    return licences


def unmet_requirements(site: Path, sys_platform: str) -> list[str]:
    installed = list(distributions(path=[str(site)]))
    versions = {canonicalize_name(each.name): each.version for each in installed}
    system = "Windows" if sys_platform == "win32" else "Linux"
    target = {"sys_platform": sys_platform, "platform_system": system, "python_version": "3.11", "extra": ""}
    unmet = []
    for wanted in (Requirement(line) for each in installed for line in each.requires or ()):
        name = canonicalize_name(wanted.name)
        applies = name not in _LEFT_OUT and (wanted.marker is None or wanted.marker.evaluate(target))
        if applies and not (name in versions and wanted.specifier.contains(versions[name])):
            unmet.append(f"{wanted.name}{wanted.specifier}")
    return unmet


def icon(pixels: int) -> Image.Image:
    picture = QImage(pixels, pixels, QImage.Format.Format_ARGB32)
    picture.fill(0)
    with QPainter(picture) as painter:
        QSvgRenderer(str(ICON)).render(painter)
    return ImageQt.fromqimage(picture).convert("RGBA")


def _add_conda_licences(environment: Path, licences: Path) -> None:
    for record in environment.glob("conda-meta/*.json"):
        package = json.loads(record.read_bytes())
        found = files_in(Path(package["extracted_package_dir"], "info/licenses"))
        if texts := [path for path in found if path.suffix.lower() not in (".rtf", ".docx")]:
            _join(texts, licences / f"{package['name']}.txt")


def _join(texts: list[Path], target: Path) -> None:
    target.write_bytes(b"\n\n".join(path.read_bytes() for path in texts))
