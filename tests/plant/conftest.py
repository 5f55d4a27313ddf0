import json
from datetime import datetime, timedelta

import h5py
import pytest
from typer.testing import CliRunner

from bdx_desktop.cli.main import app
from bdx_desktop.domain.plant import Target
from bdx_desktop.domain.signal import Recording, Settings, Signal
from bdx_desktop.plant.file import Plant
from bdx_desktop.simulation.demo import motor_waveform
from bdx_desktop.workflows.demo import DEMO_BEARING
from bdx_desktop.workflows.plant.importing import Options, add_recording

RATE_HZ = 12000.0


@pytest.fixture
def plant(tmp_path):
    return Plant.open(tmp_path / "works #1 é 100%.bdx", create=True)


@pytest.fixture
def waveform():
    def make(seed, fault=None, fault_db=10.0, rpm=1800.0):
        return motor_waveform(DEMO_BEARING, rpm, RATE_HZ, 1.5, fault, fault_db, seed)

    return make


@pytest.fixture
def write(tmp_path, waveform):
    """Saves a simulated reading below the folder `route`."""

    def save(name, seed=0, fault=None, channels=None, **attributes):
        path = tmp_path / "route" / name
        path.parent.mkdir(parents=True, exist_ok=True)
        attributes = {"sample_rate_hz": RATE_HZ, "unit": "g"} | attributes
        with h5py.File(path, "w", track_order=True) as file:
            for channel, samples in (channels or {"acc": waveform(seed, fault)}).items():
                file[channel] = samples
                file[channel].attrs.update({key: value for key, value in attributes.items() if value})
        return path

    return save


@pytest.fixture
def measure(plant, waveform):
    """Adds a simulated reading, some weeks into 2024."""

    def add(week, fault=None, fault_db=10.0, gain=1.0, rpm=1800.0, point="Pump/DE", load=None, samples=None):
        samples = waveform(week, fault, fault_db, rpm) if samples is None else samples
        recording = Recording(f"week {week}", (Signal("acc", gain * samples, RATE_HZ, "g", shaft_rpm=rpm),))
        options = Options(Settings(bearing=DEMO_BEARING), load_percent=load)
        return add_recording(
            plant, Target.parse(point), recording, datetime(2024, 1, 1) + timedelta(weeks=week), options
        )

    return add


@pytest.fixture
def bdx():
    """Runs a command with --json, checks its exit status, and gives its rows."""

    def run(*arguments, status=0):
        result = CliRunner().invoke(app, [*map(str, arguments), "--json"], catch_exceptions=False)
        assert result.exit_code == status, result.output
        return [json.loads(line) for line in result.stdout.splitlines()]

    return run
