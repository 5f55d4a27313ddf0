"""A virtual screen, with a keyboard and a camera."""

import subprocess
import time
from collections.abc import Callable
from pathlib import Path
from typing import TypeVar

from clean_system import PATIENCE_S, expect, output_of
from PIL import ImageGrab

T = TypeVar("T")
_PAINT_S = 3


def wait_for(what: str, condition: Callable[[], T]) -> T:
    deadline = time.monotonic() + PATIENCE_S / 3
    while not (result := condition()):
        expect(time.monotonic() < deadline, f"gave up waiting for {what}")
        time.sleep(0.5)
    return result


class Screen:
    def __init__(self, pictures: Path) -> None:
        self._pictures = pictures
        server = subprocess.Popen(
            ["Xvfb", "-displayfd", "1", "-screen", "0", "1366x768x24", "-noreset"],
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
        )
        assert server.stdout
        self.display = f":{int(server.stdout.readline())}"

    def windows(self, title: str) -> list[str]:
        return self._xdotool("search", "--onlyvisible", "--name", title).split()

    def window(self, title: str) -> str:
        return wait_for(f"a window named {title}", lambda: self.windows(title))[0]

    def press(self, window: str, *keys: str) -> None:
        self._xdotool("windowfocus", window, "sleep", "1", "key", "--delay", "300", *keys)

    def photograph(self, window: str, name: str) -> None:
        time.sleep(_PAINT_S)
        place = dict(
            line.split("=") for line in self._xdotool("getwindowgeometry", "--shell", window).split()
        )
        x, y, width, height = (int(place[key]) for key in ("X", "Y", "WIDTH", "HEIGHT"))
        ImageGrab.grab((x, y, x + width, y + height), xdisplay=self.display).save(
            self._pictures / f"{name}.png"
        )

    def seconds_until_shown(self, start: Callable[[], subprocess.Popen[bytes]]) -> float:
        listen = ["stdbuf", "-oL", "xev", "-display", self.display, "-root", "-event", "substructure"]
        with subprocess.Popen(listen, stdout=subprocess.PIPE, text=True) as events:
            time.sleep(0.5)
            began = time.perf_counter()
            program = start()
            next(line for line in events.stdout or () if line.startswith("MapNotify"))
            seconds = time.perf_counter() - began
            program.kill()
            program.wait()
            events.kill()
        return seconds

    def _xdotool(self, *arguments: str) -> str:
        return output_of("env", f"DISPLAY={self.display}", "xdotool", *arguments, statuses=(0, 1))
