"""Clicks through the Windows installer under Wine 10, then moves, uses, upgrades and removes BDX."""

import shutil
import struct
from pathlib import Path

from clean_system import HOME, CleanSystem, bootstrap, expect
from downloads import WINDOWS, conda_packages
from scenario import PLANT, Installation, expect_intact
from screen import Screen, wait_for
from tools import files_in, say

WINE = "/usr/lib/wine/wine64"
_FOLDER = r"C:\Wartung Süd\BDX"
_CLASSES = r"HKCU\Software\Classes"
_IN_USE, _UNFIT = 3, 4
_WINDOWED = 2
_SHORT_PATH = r"%SystemDrive%\tools"
# Longer than the strings of NSIS, and than Wine hands on to a program.
_LONG_PATH = ";".join(rf"{_SHORT_PATH}\{number}" for number in range(80))
# Wine's own Visual C++ libraries are switched off, so that a forgotten one fails as on a new Windows.
_NATIVE = "msvcp140,msvcp140_1,msvcp140_2,msvcp140_atomic_wait,vcruntime140,vcruntime140_1,vcomp140,concrt140"
_ENVIRONMENT = {
    "WINEDEBUG": "-all",
    "WINEDLLOVERRIDES": f"mscoree,mshtml,winemenubuilder.exe=;ucrtbase=n,b;{_NATIVE}=n",
    # Wine lacks the processor query that torch's OpenMP makes.
    "KMP_AFFINITY": "disabled",
}


class Wine:
    def __init__(self, installer: Path, work: Path, screen: Screen) -> None:
        packages = ("wine", "wine64", "fonts-wine", "fonts-liberation")
        root = bootstrap(work / "systems/wine", "trixie", *packages)
        self.system = CleanSystem(root, {"DISPLAY": screen.display, **_ENVIRONMENT})
        self.system.share(installer.parent, "/media")
        self.installer = f"/media/{installer.name}"
        self.drive = self.system.home / ".wine/drive_c"
        self.profile = self.drive / "users/tester"
        # Wine's services outlive the command that starts them, and must not hold on to its pipes.
        self.system.start("sh", "-c", "mkdir .wine && /usr/lib/wine/wineserver64 --persistent").wait()
        self.system.start(WINE, "wineboot", "--init").wait()
        # Wine's universal C runtime lacks functions that NumPy calls, so it gets Microsoft's, as Windows has.
        shutil.copyfile(
            conda_packages(WINDOWS, work) / "ucrtbase.dll", self.drive / "windows/system32/ucrtbase.dll"
        )

    def run(self, *command: str, statuses: tuple[int, ...] = (0,)) -> str:
        return self.system.output(WINE, *command, statuses=statuses)

    def install(self, folder: str = "", status: int = 0) -> None:
        # NSIS wants the folder without quotes, which Wine would put around an argument with a space.
        self.run(self.installer, "/S", *(f"/D={folder}".split() if folder else ()), statuses=(status,))

    def set_path(self, path: str) -> None:
        self.run("reg", "add", r"HKCU\Environment", "/v", "Path", "/t", "REG_EXPAND_SZ", "/d", path, "/f")

    def registry(self, key: str) -> str:
        return self.run("reg", "query", key, "/s", statuses=(0, 1))


def check(installer: Path, work: Path, inputs: Path, screen: Screen, pictures: Path) -> None:
    wine = Wine(installer, work, screen)
    say(wine.run("--version").strip())
    wine.run("reg", "add", rf"{_CLASSES}\.csv", "/ve", "/d", "Spreadsheet", "/f")
    wine.set_path(_SHORT_PATH)
    before = _settings(wine)
    wine.set_path(_LONG_PATH)
    _click_through(wine, screen)
    expect(f"{_LONG_PATH};C:" in wine.registry(r"HKCU\Environment"), "a long PATH was damaged")
    wine.set_path(_SHORT_PATH)

    first, folder = wine.profile / "AppData/Local/Programs/BDX", wine.drive / "Wartung Süd/BDX"
    wine.install(r"C:\windows", _UNFIT)
    wine.install(_FOLDER)
    expect(not first.exists(), "the earlier copy is still there")
    expect("BDX" in wine.run("cmd", "/c", "bdx", "--version"), "bdx is not on the PATH")
    say(f"ok: /S installs to {_FOLDER}, replaces the earlier copy, and refuses another program's folder")
    commands = (WINE, rf"{_FOLDER}\bin\bdx.exe"), (WINE, rf"{_FOLDER}\python.exe", "-B")
    installed = Installation(wine.system, *commands, wine.profile / "AppData/Local/BDX", inputs)
    installed.check_work(pictures / "windows-selftest.png")

    stray = folder / "Lib/notes.txt"
    stray.write_text("A file of the user's, inside the installation")
    own = installed.check_upgrade(wine.install) | {stray: stray.read_bytes()}
    _check_shell(wine, screen, folder)
    log = (installed.user_dir / "logs/bdx.log").read_text(encoding="utf-8")
    expect("Started BDX" in log and "ERROR" not in log, f"the log reads:\n{log}")

    own = {path: path.read_bytes() for path in own}
    wine.run(rf"{_FOLDER}\Uninstall BDX.exe", "/S")
    wait_for("the registry to be as it was", lambda: _settings(wine) == before)
    left = [*files_in(folder), *wine.profile.rglob("BDX.lnk")]
    expect(left == [stray], f"left behind: {left}")
    expect_intact(own)
    say("ok: uninstalling leaves the user's files, PATH and file types as they were, and nothing else")


def _settings(wine: Wine) -> list[str]:
    uninstall = r"HKCU\Software\Microsoft\Windows\CurrentVersion\Uninstall\BDX"
    return [wine.registry(key) for key in (uninstall, _CLASSES, r"HKCU\Environment")]


def _click_through(wine: Wine, screen: Screen) -> None:
    setup = wine.system.start(WINE, wine.installer, "/SHORTCUT")
    window = screen.window("BDX .* Setup")
    for page in ("welcome", "choices", "folder"):
        screen.photograph(window, f"setup-{page}")
        screen.press(window, "Return")
    screen.photograph(window, "setup-copying")
    wait_for("the last step", lambda: (wine.profile / "Desktop/BDX.lnk").exists())
    wait_for("the PATH", lambda: "BDX" in wine.registry(r"HKCU\Environment"))
    screen.photograph(window, "setup-finished")
    screen.press(window, "Return")
    expect(setup.wait(60) == 0, "the installer failed")
    window = screen.window("^BDX$")
    screen.photograph(window, "windows-welcome")
    say("ok: the installer's pages lead to a running BDX")

    wine.install(status=_IN_USE)
    setup = wine.system.start(WINE, wine.installer)
    pages = screen.window("BDX .* Setup")
    screen.press(pages, "Return", "Return", "Return")
    message = wait_for("the message", lambda: set(screen.windows("BDX .* Setup")) - {pages}).pop()
    screen.photograph(message, "setup-running")
    screen.press(message, "Escape")
    expect(setup.wait(60) == _IN_USE, "the installer went on while BDX was running")
    say("ok: the installer stops, and says so, while BDX is running")

    screen.press(window, "F1")
    screen.photograph(manual := screen.window("BDX manual"), "windows-manual")
    screen.press(manual, "Escape")
    _quit(wine, screen, window)


def _check_shell(wine: Wine, screen: Screen, folder: Path) -> None:
    expect(len(list(wine.profile.rglob("BDX.lnk"))) == 2, "the Start menu or the desktop lost its shortcut")
    program = (folder / "BDX.exe").read_bytes()
    (header,) = struct.unpack_from("<I", program, 0x3C)
    expect(struct.unpack_from("<H", program, header + 92) == (_WINDOWED,), "BDX.exe would open a console")
    csv, mat = (wine.registry(rf"{_CLASSES}\{suffix}") for suffix in (".csv", ".mat"))
    expect("Spreadsheet" in csv and "BDX.Recording" in csv, f".csv is registered as:\n{csv}")
    expect(mat.count("BDX") == 1 and "OpenWithProgids" in mat, f".mat is registered as:\n{mat}")
    # Windows merges the user's file types with the machine's; Wine looks at the machine's alone.
    wine.run("reg", "copy", _CLASSES, r"HKLM\Software\Classes", "/s", "/f")
    wine.system.start(WINE, "start", "/unix", f"{HOME}/{PLANT}")
    window = screen.window("Werk S.* BDX$")
    screen.photograph(window, "windows-plant")
    _quit(wine, screen, window)
    say("ok: a double click opens a plant; .csv and .mat are offered, not taken over")


def _quit(wine: Wine, screen: Screen, window: str) -> None:
    screen.press(window, "ctrl+q")
    wait_for("BDX to close", lambda: "BDX.exe" not in wine.run("tasklist"))
