"""Takes out what BDX never loads, and with it everything that is under the GPL."""

import re
from pathlib import Path

from tools import files_in, remove

# Qt is cut down to a list, because its wheel also holds modules and tools that are under the GPL alone.
# All of these are under the LGPL. pyqtgraph imports the two OpenGL modules.
QT_MODULES = ("Core", "Gui", "Widgets", "Svg", "OpenGL", "OpenGLWidgets")
_QT_SUPPORT = ("DBus", "XcbQpa", "WaylandClient")
_QT_PLUGINS = (
    *("qwindows", "qxcb", "qwayland-generic", "qoffscreen", "xdg-shell", "adwaita", "bradient"),
    *("qgtk3", "qxdgdesktopportal", "composeplatforminputcontextplugin", "ibusplatforminputcontextplugin"),
    *("qsvg", "qsvgicon", "qjpeg"),
)
_QT_KEPT = re.compile(
    "|".join(
        (
            r"(__init__|_config|_git_pyside_version)\.py",
            r"support/.*\.py",
            r"(lib)?pyside6\.abi3\.(dll|so.*)",
            rf"Qt({'|'.join(QT_MODULES)})\.(pyd|abi3\.so)",
            rf"(Qt/lib/lib)?Qt6({'|'.join(QT_MODULES + _QT_SUPPORT)})\.(dll|so\.6)",
            r"Qt/lib/libicu.*",
            rf"(Qt/)?plugins/[^/]+/(lib)?({'|'.join(_QT_PLUGINS)})\.(dll|so)",
        )
    )
)

_UNUSED_IN_LIBRARIES = (
    *("bin", "share", "*.whl", "isympy.py", "**/tests", "**/*.lib", "**/*.a", "**/*.pxd", "**/*.pyx"),
    *("torch/include", "torch/share", "torch/test", "torch/lib/*test*.so"),
    *("torch/lib/libaoti_custom_ops.so", "torch/lib/libbackend_with_compiler.so"),
    *("numpy/_core/include", "pyqtgraph/examples", "PIL/_avif.*", "pillow.libs/libavif*"),
    # One Visual C++ runtime serves all, beside python.exe. An older copy, loaded first, breaks torch.
    *("shiboken6/msvcp*.dll", "shiboken6/vc*.dll", "shiboken6/concrt*.dll"),
    # The GPL covers this font, and the ASIO driver interface.
    *("reportlab/fonts/DarkGarden*", "_sounddevice_data/*/*asio*"),
    *("_sounddevice_data/*/*32bit*", "_sounddevice_data/*/*arm64*", "_sounddevice_data/*/*.dylib"),
)
_UNUSED_IN_STANDARD_LIBRARY = (
    *("site-packages", "test", "idlelib", "tkinter", "turtledemo", "turtle.py", "ensurepip", "lib2to3"),
    *("venv", "config-3*", "**/__pycache__"),
)
_UNUSED_EXTENSIONS = ("*test*", "xx*", "_tkinter*", "readline*", "_curses*", "_crypt*", "nis.*", "*.ico")


def prune_python(standard_library: Path, extensions: Path) -> None:
    _remove_matching(standard_library, _UNUSED_IN_STANDARD_LIBRARY)
    _remove_matching(extensions, _UNUSED_EXTENSIONS)


def prune_libraries(folder: Path) -> None:
    _remove_matching(folder, _UNUSED_IN_LIBRARIES)
    remove(*(path for path in folder.glob("torch/bin/*") if path.name != "torch_shm_manager"))
    qt = folder / "PySide6"
    remove(*(path for path in files_in(qt) if not _QT_KEPT.fullmatch(path.relative_to(qt).as_posix())))
    for licences in folder.glob("torch-*.dist-info/licenses"):
        _flatten(licences)
    for path in sorted(folder.rglob("*"), reverse=True):
        if path.is_dir() and not any(path.iterdir()):
            path.rmdir()


def _flatten(licences: Path) -> None:
    """torch's licence files lie so deep that their paths would pass Windows' limit."""
    joined = b"\n\n".join(
        f"===== {path.relative_to(licences)} =====\n\n".encode() + path.read_bytes()
        for path in files_in(licences)
    )
    remove(*licences.iterdir())
    (licences / "LICENSE").write_bytes(joined)


def _remove_matching(folder: Path, patterns: tuple[str, ...]) -> None:
    for pattern in patterns:
        remove(*folder.glob(pattern))
