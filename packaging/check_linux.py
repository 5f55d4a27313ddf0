"""Installs the .deb in a fresh Debian 12, uses it as an ordinary user, upgrades it and removes it."""

import statistics
from pathlib import Path

from clean_system import CleanSystem, apt_get, as_root, bootstrap, expect, output_of
from scenario import PLANT, RECORDING, Installation, expect_intact
from screen import Screen
from tools import remove, run, say

TOOLS = {"strace": "strace", "xev": "x11-utils"}


def check(package: Path, work: Path, inputs: Path, screen: Screen, pictures: Path) -> None:
    root, archives = work / "systems/debian-in-use", work / "systems/apt-archives"
    remove(root)
    run("cp", "-a", bootstrap(work / "systems/debian", "bookworm"), root)
    system = CleanSystem(root, {"DISPLAY": screen.display})
    (archives / "partial").mkdir(parents=True, exist_ok=True)
    system.share(archives, "/var/cache/apt/archives")
    system.share(package.parent, "/media")
    apt_get(root, "update")
    apt_get(root, "install", f"/media/{package.name}")
    say("ok: apt-get installs it")

    python = ("/opt/bdx/bin/python3.11", "-I")
    installed = Installation(system, ("bdx",), python, system.home / ".local/share/BDX", inputs)
    installed.check_work(pictures / "linux-selftest.png")
    _check_no_network(system)
    times = [screen.seconds_until_shown(lambda: system.start("bdx-window")) for _ in range(7)]
    say(f"The window shows after {statistics.median(times):.2f} s (median of 7; fastest {min(times):.2f} s)")
    program = system.start("bdx-window", RECORDING)
    window = screen.window("105.mat")
    screen.photograph(window, "linux-window")
    screen.press(window, "ctrl+q")
    expect(program.wait(60) == 0, "the window did not close cleanly")
    log = (installed.user_dir / "logs/bdx.log").read_text()
    expect("Started BDX" in log and "ERROR" not in log, f"the log reads:\n{log}")

    own = installed.check_upgrade(lambda: apt_get(root, "reinstall", f"/media/{package.name}"))
    _check_desktop(system)
    apt_get(root, "purge", "bdx")
    left = [*root.glob("opt/*"), *root.glob("usr/bin/bdx*"), *root.glob("usr/share/applications/bdx*")]
    expect(not left, f"left behind: {left}")
    expect_intact(own)
    say("ok: removing it leaves the user's files, and nothing else")


def _check_no_network(system: CleanSystem) -> None:
    trace = system.root / "tmp/sockets.txt"
    tracer = ("strace", "--follow-forks", "--seccomp-bpf", "--trace=socket", f"--output={trace}")
    output_of(*tracer, *system.as_user("bdx", "selftest", "traced"))
    sockets = trace.read_text()
    expect("AF_UNIX" in sockets, "the trace did not even see the connection to the screen")
    expect("AF_INET" not in sockets, f"it opened a network socket:\n{sockets}")
    say("ok: the self-test opens no network socket")


def _check_desktop(system: CleanSystem) -> None:
    apt_get(system.root, "install", "desktop-file-utils", "shared-mime-info", "libglib2.0-bin")
    as_root(system.root, "desktop-file-validate", "/usr/share/applications/bdx.desktop")
    kind = system.output("gio", "info", "--attributes=standard::content-type", PLANT).split()[-1]
    expect("bdx.desktop" in system.output("gio", "mime", kind), f"nothing opens a plant, which is a {kind}")
    say("ok: the desktop opens plants with BDX")
