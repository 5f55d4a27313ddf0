"""Builds the .deb: BDX under /opt, with its commands, desktop entry, icon and file type."""

import shutil
from pathlib import Path
from string import Template

from application import ICON, assemble, icon
from downloads import GLIBC_MINOR, LINUX, LINUX_PREFIX
from tools import HERE, files_in, run

from bdx_desktop import __version__

TOOLS = {"dpkg-deb": "dpkg", "strip": "binutils"}
FILE_NAME = f"bdx_{__version__}_amd64.deb"
_SOURCES = HERE / "debian"
_COMMANDS = {"bdx": "bdx_desktop.cli.main", "bdx-window": "bdx_desktop.gui.launch"}


def build(stage: Path, work: Path, target: Path, quick: bool) -> None:
    licences = assemble(LINUX, work, stage / LINUX_PREFIX.lstrip("/"))
    for command, module in _COMMANDS.items():
        script = f"#!{LINUX_PREFIX}/bin/python3.11 -IB\nfrom {module} import main\n\nmain()\n"
        _new(stage / "usr/bin" / command).write_text(script)
        (stage / "usr/bin" / command).chmod(0o755)
    share = stage / "usr/share"
    shutil.copyfile(_SOURCES / "bdx.desktop", _new(share / "applications/bdx.desktop"))
    shutil.copyfile(_SOURCES / "bdx.xml", _new(share / "mime/packages/bdx.xml"))
    shutil.copyfile(ICON, _new(share / "icons/hicolor/scalable/apps/bdx.svg"))
    icon(48).save(_new(share / "icons/hicolor/48x48/apps/bdx.png"))
    _new(share / "doc/bdx/copyright").write_text(
        "BDX includes other makers' software. Help > About BDX shows every licence. The texts are in\n"
        f"/{licences.relative_to(stage)} and in each library's .dist-info folder.\n"
    )
    size_kb = sum(path.lstat().st_size for path in files_in(stage)) // 1024
    control = Template((_SOURCES / "control").read_text())
    _new(stage / "DEBIAN/control").write_text(
        control.substitute(version=__version__, size_kb=size_kb, glibc=f"2.{GLIBC_MINOR}")
    )
    run("chmod", "-R", "u+w,go-w,a+rX", stage)
    compression = ["-Znone"] if quick else ["-Zxz", "-z4"]
    run("dpkg-deb", "--root-owner-group", *compression, "--build", stage, target)


def _new(path: Path) -> Path:
    path.parent.mkdir(parents=True, exist_ok=True)
    return path
