"""A minimal Debian in a folder, in which programs run as an ordinary user with no network."""

import os
import subprocess
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from tools import cached, remove, run

HOME = "/home/tester"
USER_ID = 1000
_BASE = {"PATH": "/usr/sbin:/usr/bin:/sbin:/bin", "LANG": "C.UTF-8"}
PATIENCE_S = 900


def expect(condition: object, otherwise: str) -> None:
    if not condition:
        raise SystemExit(f"FAILED: {otherwise}")


class CleanSystem:
    """Mounts are never undone, so use this only in a mount namespace that ends with the script."""

    def __init__(self, root: Path, environment: Mapping[str, str]) -> None:
        self.root = root
        self.home = root / HOME.lstrip("/")
        self.environment = {**_BASE, "HOME": HOME, "USER": "tester", **environment}
        remove(self.home)
        self.home.mkdir()
        if "tester" not in (root / "etc/passwd").read_text():
            as_root(root, "useradd", "--uid", USER_ID, "tester")
        self.hand_over(self.home)
        for folder in ("/proc", "/dev", "/sys", "/tmp/.X11-unix"):
            self.share(Path(folder), folder)

    def share(self, outside: Path, inside: str) -> None:
        target = self.root / inside.lstrip("/")
        target.mkdir(parents=True, exist_ok=True)
        run("mount", "--bind", outside, target)

    def hand_over(self, path: Path) -> None:
        run("chown", "-R", f"{USER_ID}:{USER_ID}", path)

    def as_user(self, *command: object) -> list[str]:
        settings = (f"{name}={value}" for name, value in self.environment.items())
        enter = ("unshare", "--net", "chroot", f"--userspec={USER_ID}:{USER_ID}", self.root)
        return [str(part) for part in (*enter, "env", "-i", f"--chdir={HOME}", *settings, *command)]

    def start(self, *command: object) -> subprocess.Popen[bytes]:
        quiet = subprocess.DEVNULL
        return subprocess.Popen(self.as_user(*command), stdin=quiet, stdout=quiet, stderr=quiet)

    def output(self, *command: object, statuses: tuple[int, ...] = (0,)) -> str:
        return output_of(*self.as_user(*command), statuses=statuses)


def output_of(*command: object, statuses: tuple[int, ...] = (0,), **options: Any) -> str:
    done = run(
        *command,
        check=False,
        input="",
        capture_output=True,
        encoding="utf-8",
        errors="replace",
        timeout=PATIENCE_S,
        **options,
    )
    shown = " ".join(done.args)
    expect(done.returncode in statuses, f"{shown}\nended with {done.returncode}\n{done.stdout}{done.stderr}")
    return done.stdout


def as_root(root: Path, *command: object) -> str:
    return output_of("chroot", root, *command, env=os.environ | _BASE | {"DEBIAN_FRONTEND": "noninteractive"})


def apt_get(root: Path, *arguments: str) -> None:
    as_root(
        root, "apt-get", "-y", "--no-install-recommends", "-oDpkg::Options::=--force-unsafe-io", *arguments
    )


def bootstrap(folder: Path, release: str, *packages: str) -> Path:
    def build(root: Path) -> None:
        output_of("debootstrap", "--variant=minbase", release, root)
        apt_get(root, "install", *packages)

    return cached(folder, [], build)
