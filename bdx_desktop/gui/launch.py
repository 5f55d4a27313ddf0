"""Checks that a window can open before Qt is loaded, because Qt aborts with a misleading message."""

import ctypes
import os
import sys
from collections.abc import Sequence
from pathlib import Path

from bdx_desktop.domain.errors import BdxError
from bdx_desktop.logs import log_file, log_unexpected, start_logging

_ERROR_ICON = 0x10
_ALWAYS = {
    "libGL.so.1": "libgl1",
    "libEGL.so.1": "libegl1",
    "libglib-2.0.so.0": "libglib2.0-0",
    "libdbus-1.so.3": "libdbus-1-3",
    "libfontconfig.so.1": "libfontconfig1",
    "libxkbcommon.so.0": "libxkbcommon0",
}
_FOR_X11 = {
    "libxkbcommon-x11.so.0": "libxkbcommon-x11-0",
    "libX11-xcb.so.1": "libx11-xcb1",
    "libxcb-cursor.so.0": "libxcb-cursor0",
    "libxcb-icccm.so.4": "libxcb-icccm4",
    "libxcb-keysyms.so.1": "libxcb-keysyms1",
    "libxcb-shape.so.0": "libxcb-shape0",
}


def has_screen() -> bool:
    return sys.platform != "linux" or any(
        map(os.environ.get, ("DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM"))
    )


def check_system() -> None:
    if sys.platform != "linux":
        return
    platform = os.environ.get("QT_QPA_PLATFORM") or (
        "wayland" if os.environ.get("WAYLAND_DISPLAY") else "xcb"
    )
    needed = _ALWAYS | (_FOR_X11 if platform == "xcb" else {})
    if missing := [package for library, package in needed.items() if not _loads(library)]:
        raise BdxError(
            "Qt needs system libraries that are not installed. On Debian or Ubuntu, run:\n"
            f"  sudo apt-get install {' '.join(missing)}"
        )
    if not has_screen():
        raise BdxError("There is no screen to open the window on. For the command line, run: bdx --help")


def launch(paths: Sequence[str | Path]) -> int:
    check_system()
    start_logging()
    from bdx_desktop.gui.app import run

    return run(paths)


def main() -> None:
    # A Windows program without a console has no streams, and libraries that print would fail.
    for stream in ("stdout", "stderr"):
        if getattr(sys, stream) is None:
            setattr(sys, stream, Path(os.devnull).open("w", encoding="utf-8"))  # noqa: SIM115
    try:
        sys.exit(launch(sys.argv[1:]))
    except BdxError as error:
        sys.exit(str(error))
    except Exception as error:
        log_unexpected(error)
        if sys.platform == "win32":
            message = (
                f"BDX could not start. Ctrl+C copies this message.\n\n{error}\n\nThe log is {log_file()}."
            )
            ctypes.windll.user32.MessageBoxW(None, message, "BDX", _ERROR_ICON)
        raise


def _loads(library: str) -> bool:
    try:
        ctypes.CDLL(library)
    except OSError:
        return False
    return True
