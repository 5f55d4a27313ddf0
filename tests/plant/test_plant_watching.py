import json
import subprocess
import sys
import time
from pathlib import Path

import pytest

from bdx_desktop.domain.diagnosis import Verdict
from bdx_desktop.domain.errors import ReadError
from bdx_desktop.domain.plant import Target
from bdx_desktop.domain.signal import Settings
from bdx_desktop.workflows.demo import DEMO_BEARING
from bdx_desktop.workflows.plant.importing import Options
from bdx_desktop.workflows.plant.landing import State
from bdx_desktop.workflows.plant.recordings import load_recording
from bdx_desktop.workflows.plant.status import plant_status
from bdx_desktop.workflows.plant.watching import FolderWatch

OPTIONS = Options(Settings(sample_rate_hz=12000, shaft_rpm=1800, bearing=DEMO_BEARING))


@pytest.fixture
def watch(plant, tmp_path):
    (tmp_path / "route").mkdir()
    return FolderWatch(plant, tmp_path / "route", Target("Pump", "DE"), options=OPTIONS, quiet_s=0.05)


def settled(watch):
    assert watch.poll().outcomes == []
    time.sleep(watch.quiet_s)
    return watch.poll()


def test_a_file_is_taken_once_it_is_whole(plant, watch, waveform):
    text, path = "".join(f"{value:.6f}\n" for value in waveform(1)), watch.folder / "log.csv"
    (watch.folder / "next.csv.part").write_text(text)
    for end in (20_000, 50_000):
        path.write_text(text[:end])
        time.sleep(watch.quiet_s)
        assert watch.poll().outcomes == []
    path.write_text(text[:90_004])
    assert settled(watch).outcomes[0].result.state is State.IMPORTED
    path.write_text(text)
    (outcome,) = settled(watch).outcomes
    assert outcome.result.state is State.COMPLETED
    assert len(load_recording(plant, outcome.result.measurement.id).signals[0].samples) == 18000
    assert settled(watch).outcomes == []
    path.write_text("".join(f"{value:.6f}\n" for value in waveform(2)))
    assert settled(watch).outcomes[0].result.state is State.IMPORTED
    assert plant_status(plant)[0].measurements == 2


def test_only_a_worsening_raises_an_alert(watch, write):
    alerts = []
    for day, fault in enumerate((None, Verdict.OUTER_RACE, Verdict.OUTER_RACE), 1):
        write(f"2024-03-0{day}.h5", day, fault)
        alerts.append([each.verdict for each in settled(watch).alerts])
    assert alerts[:2] == [[], [Verdict.OUTER_RACE]]
    assert not alerts[2] or plant_status(watch.plant)[0].worse


def test_a_bad_file_is_told_of_once_and_a_lost_folder_is_named(watch):
    (watch.folder / "bad.csv").write_text("no numbers")
    assert isinstance(settled(watch).outcomes[0].result, ReadError)
    assert settled(watch).outcomes == []
    watch.folder.rename(watch.folder.with_name("moved"))
    with pytest.raises(ReadError, match="is not there"):
        watch.poll()


def test_the_watch_command_prints_the_alert(plant, write):
    folder = write("2024-03-01.h5", 1, Verdict.INNER_RACE).parent
    settings = "--point", "Pump/DE", "--rpm", "1800", "--bearing", "6205", "--json"
    command = [Path(sys.executable).with_name("bdx"), "watch", plant.path, folder, *settings]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        try:
            imported, alert = (json.loads(process.stdout.readline()) for _ in range(2))
        finally:
            process.kill()
    assert imported["status"] == "imported"
    assert alert["alert"].startswith("Pump/DE got worse: inner race fault")
