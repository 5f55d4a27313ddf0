"""A sound card or USB accelerometer, through PortAudio. Nothing else in BDX needs that library."""

from __future__ import annotations

import subprocess
import sys
import time
from dataclasses import dataclass
from typing import Any

import numpy as np

from bdx_desktop.domain.errors import BdxError
from bdx_desktop.domain.signal import Array

KEPT_S = 120.0
_BLOCK_SAMPLES = 1024
# Long enough to ride out a busy moment elsewhere in the program.
_BUFFER_S = 0.5
_SILENT_FOR_S = 3.0
_CLOCK_WINDOW_S = 1.0
_LOST_S = 0.1


class DeviceError(BdxError):
    """There is no input device, or it cannot deliver."""


@dataclass(frozen=True)
class Device:
    index: int
    name: str
    channels: int
    usual_rate_hz: float


def input_devices() -> list[Device]:
    """Looks afresh, which ends any capture. The default device comes first."""
    _try_portaudio()
    sounddevice = _portaudio()
    # PortAudio lists devices only as it starts, and these two calls are the library's way to restart it.
    sounddevice._terminate()
    sounddevice._initialize()
    systems = sounddevice.query_hostapis()
    devices = [
        Device(
            each["index"],
            f"{each['name']} ({systems[each['hostapi']]['name']})",
            each["max_input_channels"],
            each["default_samplerate"],
        )
        for each in sounddevice.query_devices()
        if each["max_input_channels"]
    ]
    if not devices:
        raise DeviceError(
            "No sound card or USB accelerometer was found. Plug one in, let BDX use the microphone in the "
            "system's privacy settings, and look again."
        )
    return sorted(devices, key=lambda each: each.index != sounddevice.default.device[0])


class Capture:
    """The last `KEPT_S` of one channel, where 1 is full scale. Samples are numbered from the start.

    None is missing from `unbroken_from` to `count`. `breaks` counts the times that some were dropped.
    """

    def __init__(self, device: Device, rate_hz: float, channel: int = 0) -> None:
        sounddevice = _portaudio()
        self.device, self._channel = device, channel
        self.count = self.unbroken_from = self.breaks = 0
        self._ring = np.zeros(round(KEPT_S * rate_hz), np.float32)
        self._window_ends, self._lag_s, self._last_lag_s = 0.0, np.inf, np.inf
        self._silent_since: tuple[int, float] | None = None
        try:
            self._stream = sounddevice.InputStream(
                rate_hz, _BLOCK_SAMPLES, device.index, channel + 1, "float32", _BUFFER_S, callback=self._take
            )
            self.rate_hz = float(self._stream.samplerate)
            self._stream.start()
        except sounddevice.PortAudioError as error:
            raise DeviceError(
                f"{device.name} cannot record channel {channel + 1} at {rate_hz:,.0f} Hz ({error.args[0]}). "
                "Check that it is plugged in and not in use, or choose another sample rate."
            ) from error

    def samples(self, start: int, stop: int) -> Array:
        return self._ring.take(np.arange(start, stop) % len(self._ring))

    def check(self) -> None:
        """Raises once the device has gone. Some drivers end the stream then, and others just fall silent."""
        now = time.monotonic()
        if self._silent_since is None or self._silent_since[0] != self.count:
            self._silent_since = self.count, now
        if not self._stream.active or now - self._silent_since[1] > _SILENT_FOR_S:
            raise DeviceError(
                f"{self.device.name} has stopped sending: it may have been unplugged. "
                "Plug it in again, then start again."
            )

    def close(self) -> None:
        self._stream.close()

    def _take(self, block: Array, frames: int, _: object, status: Any) -> None:
        if self._fell_behind(frames) or (status.input_overflow and self.count):
            self.unbroken_from, self.breaks = self.count + frames, self.breaks + 1
            self._last_lag_s = np.inf
        self._ring[np.arange(self.count, self.count + frames) % len(self._ring)] = block[:, self._channel]
        self.count += frames

    def _fell_behind(self, frames: int) -> bool:
        """Not every driver reports a loss. Late samples catch up with the clock, and lost ones never do."""
        now = time.monotonic()
        if not self._window_ends:
            self._window_ends = now + _CLOCK_WINDOW_S
        self._lag_s = min(self._lag_s, now - (self.count + frames) / self.rate_hz)
        if now < self._window_ends:
            return False
        lost = self._lag_s - self._last_lag_s > _LOST_S
        self._window_ends, self._last_lag_s, self._lag_s = 0.0, self._lag_s, np.inf
        return lost


def _try_portaudio() -> None:
    """With some ALSA set-ups PortAudio 19.6 aborts its process as it starts, so another one goes first."""
    if sys.platform == "linux":
        trial = subprocess.run(
            [sys.executable, "-IBc", "import sounddevice"], capture_output=True, check=False
        )
        if trial.returncode < 0:
            raise DeviceError(
                "PortAudio crashes on this computer's sound settings. Check ~/.asoundrc and "
                "/etc/asound.conf, or install a newer libportaudio2, and look again."
            )


def _portaudio() -> Any:
    try:
        import sounddevice
    except (ImportError, OSError) as error:
        raise DeviceError(
            "Live input needs PortAudio, which is not installed. On Debian or Ubuntu, run: "
            "sudo apt-get install libportaudio2"
        ) from error
    return sounddevice
