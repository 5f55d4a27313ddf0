"""A sound card in a PulseAudio server of its own, for the tests and the benchmark of live input."""

import os
import shutil
import subprocess
import tempfile
import time
from contextlib import ExitStack, contextmanager
from pathlib import Path
from unittest import mock

import numpy as np

RATE_HZ = 51200
NAME = "virtual"


def is_available():
    return all(map(shutil.which, ("pulseaudio", "pacat")))


@contextmanager
def only_these_devices(alsa_configuration):
    """PortAudio sees what this configuration names, and none of the computer's own devices."""
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "alsa.conf")
        # PortAudio 19.6 fails an assertion unless at least one listed device cannot be opened.
        path.write_text(f"{alsa_configuration}\npcm.unopenable {{ type none }}")
        settings = {
            "ALSA_CONFIG_PATH": str(path),
            "PULSE_SERVER": f"unix:{folder}/socket",
            "PULSE_RUNTIME_PATH": folder,
            "PULSE_STATE_PATH": folder,
            "PULSE_COOKIE": f"{folder}/cookie",
            "DBUS_SESSION_BUS_ADDRESS": f"unix:path={folder}/no-bus",
            "DBUS_SYSTEM_BUS_ADDRESS": f"unix:path={folder}/no-bus",
            "JACK_NO_START_SERVER": "1",
        }
        with mock.patch.dict(os.environ, settings):
            yield Path(folder)


@contextmanager
def virtual_device(samples, seconds=120):
    """Plays the samples round and round. Yields the server's process: ending it unplugs the device."""
    with (
        only_these_devices(f'pcm.{NAME} {{ type pulse device "card.monitor" }}') as folder,
        ExitStack() as running,
    ):

        def run(*command):
            process = running.enter_context(subprocess.Popen(command, stderr=subprocess.DEVNULL))
            running.callback(process.kill)
            return process

        sound = folder / "sound.raw"
        np.resize(samples.astype("<f4"), seconds * RATE_HZ).tofile(sound)
        server = run(
            *("pulseaudio", "-n", "--exit-idle-time=-1", "--disable-shm", "--use-pid-file=no"),
            *("--realtime=no", "--high-priority=no"),
            f"--load=module-null-sink sink_name=card rate={RATE_HZ} channels=1 format=float32le norewinds=1",
            f"--load=module-native-protocol-unix socket={folder}/socket auth-anonymous=1",
        )
        while not (folder / "socket").exists():
            if server.poll() is not None:
                raise RuntimeError("PulseAudio did not start.")
            time.sleep(0.02)
        run(
            "pacat",
            "--device=card",
            f"--rate={RATE_HZ}",
            "--channels=1",
            "--format=float32le",
            "--raw",
            sound,
        )
        yield server
