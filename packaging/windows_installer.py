"""Builds BDX-Setup.exe with NSIS."""

import io
import os
import re
import shutil
import zipfile
from pathlib import Path, PureWindowsPath
from string import Template

from application import DEBIAN_DOCS, assemble, icon
from downloads import WINDOWS, conda_packages
from PIL import Image
from tools import HERE, files_in, run

from bdx_desktop import __version__
from bdx_desktop.readers.files import FILE_PATTERNS

TOOLS = {"makensis": "nsis", "x86_64-w64-mingw32-gcc": "gcc-mingw-w64-x86-64-win32"}
FILE_NAME = f"BDX-Setup-{__version__}.exe"
_VERSION_NUMBERS = [*re.findall(r"\d+", __version__)[:3], "0"]
_MAX_PATH = 259


def build(stage: Path, work: Path, target: Path, quick: bool) -> None:
    shutil.copytree(HERE / "windows", stage)
    files = stage / "files"
    licences = assemble(WINDOWS, work, files)
    shutil.copyfile(DEBIAN_DOCS / "nsis-common/copyright", licences / "NSIS.txt")
    shutil.copyfile(stage / "user_path.py", files / "user_path.py")
    _draw_pictures(stage)
    _build_window_launcher(stage, files)
    _build_command_launcher(conda_packages(WINDOWS, work), files / "bin/bdx.exe")
    (stage / "contents.nsh").write_text(contents(files), encoding="utf-8-sig")
    commands = [f'OutFile "{target}"', "SetCompress off" if quick else "SetCompressor lzma"]
    if signer := os.environ.get("BDX_SIGNER"):
        run(signer := Path(signer).resolve(), files / "BDX.exe")
        commands += [f"""{step} '"{signer}" "%1"' = 0""" for step in ("!uninstfinalize", "!finalize")]
    run("makensis", "-V2", *(f"-X{each}" for each in commands), "installer.nsi", cwd=stage)


def contents(files: Path) -> str:
    """The uninstaller names every file, so that it cannot take anything of the user's with it."""

    def name(path: Path) -> str:
        return str(PureWindowsPath(path.relative_to(files))).replace("$", "$$")

    installed = files_in(files)
    folders = sorted((path for path in files.rglob("*") if path.is_dir()), reverse=True)
    definitions = {
        "VERSION": __version__,
        "VERSION_NUMBERS": ".".join(_VERSION_NUMBERS),
        "FILES": files.name,
        "SIZE_KB": sum(path.stat().st_size for path in installed) // 1024,
        "LONGEST_FOLDER": _MAX_PATH - 1 - max(len(name(path)) for path in installed),
    }
    return "\n".join(
        (
            *(f'!define {key} "{value}"' for key, value in definitions.items()),
            "!macro ForEachSuffix ACTION",
            *(f"!insertmacro ${{ACTION}} {pattern.removeprefix('*')}" for pattern in FILE_PATTERNS),
            "!macroend",
            "!macro DeleteInstalledFiles",
            *(f'Delete "$INSTDIR\\{name(path)}"' for path in installed),
            *(f'RMDir "$INSTDIR\\{name(path)}"' for path in folders),
            "!macroend\n",
        )
    )


def _draw_pictures(stage: Path) -> None:
    smaller = [icon(pixels) for pixels in (16, 24, 32, 48, 64)]
    sizes = [(256, 256), *(each.size for each in smaller)]
    icon(256).save(stage / "bdx.ico", sizes=sizes, append_images=smaller)
    emblem = icon(240)
    side = Image.new("RGB", (328, 628), emblem.getpixel((120, 4)))
    side.paste(emblem, (44, 90), emblem)
    side.save(stage / "side.bmp")


def _build_window_launcher(stage: Path, files: Path) -> None:
    script = stage / "launcher.rc"
    numbers = ",".join(_VERSION_NUMBERS)
    script.write_text(Template(script.read_text()).substitute(version=__version__, version_numbers=numbers))
    run("x86_64-w64-mingw32-windres", script.name, "resources.o", cwd=stage)
    # The stack is as large as python.exe's, which Python's recursion limit relies on.
    run(
        *(
            "x86_64-w64-mingw32-gcc",
            "-Os",
            "-s",
            "-mwindows",
            "-nostdlib",
            "-Wl,--entry=start,--stack=2000000",
        ),
        *("launcher.c", "resources.o", files / "python311.dll", "-lkernel32", "-lshell32"),
        *("-o", files / "BDX.exe"),
        cwd=stage,
    )


def _build_command_launcher(python: Path, target: Path) -> None:
    """What pip makes for a command, but with a relative path to Python."""
    launcher = next(python.rglob("pip/_vendor/distlib/t64.exe")).read_bytes()
    script = io.BytesIO()
    with zipfile.ZipFile(script, "w") as archive:
        archive.writestr("__main__.py", "from bdx_desktop.cli.main import main\n\nmain()\n")
    target.parent.mkdir()
    target.write_bytes(launcher + b"#!<launcher_dir>\\..\\python.exe -B\n" + script.getvalue())
