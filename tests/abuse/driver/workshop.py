"""The files that the driver works with, what each one holds, and the accidents that befall them."""

import shutil
import sqlite3
import threading
import time
from collections import defaultdict
from contextlib import closing, suppress
from datetime import datetime, timedelta
from pathlib import Path

import h5py
import numpy as np
import soundfile
from PIL import Image

from bdx_desktop.domain.diagnosis import Verdict
from bdx_desktop.domain.plant import Target
from bdx_desktop.domain.signal import Settings
from bdx_desktop.plant.file import Plant
from bdx_desktop.simulation.demo import motor_waveform
from bdx_desktop.workflows.demo import DEMO_BEARING
from bdx_desktop.workflows.opening import open_recording
from bdx_desktop.workflows.plant.importing import Options, add_recording

RATE_HZ, RPM = 12_000, 1800
_STORED_MODEL = Path(__file__).parents[2] / "tuning" / "format_1"


class Workshop:
    """`waveforms` and `trends` hold all that a file's name has ever stood for, so a result can be traced."""

    def __init__(self, folder, random):
        self.folder, self._random, self._noise = folder, random, np.random.default_rng(random.getrandbits(32))
        for name in ("route", "logger", "snapshots", "saved", "away"):
            (folder / name).mkdir()
        self.waveforms, self.trends, self._logged = defaultdict(list), defaultdict(list), 0
        self._locks = []
        self.sound = motor_waveform(DEMO_BEARING, RPM, RATE_HZ, 1, seed=2)
        self.damaged = motor_waveform(DEMO_BEARING, RPM, RATE_HZ, 1, Verdict.OUTER_RACE, 10, seed=1)
        self._changing = {
            "intact.h5": lambda path: self._hdf5(path, self.sound),
            "spalled.h5": lambda path: self._hdf5(path, self.damaged),
            "pair.h5": lambda path: self._hdf5(path, *[self.sound, self.damaged][: random.choice([1, 2, 2])]),
            "bare.csv": lambda path: np.savetxt(path, self._variant(path, self.damaged)),
            "wearing.csv": self._trend,
        }
        for name, write in self._changing.items():
            write(folder / name)
        self._hdf5(folder / "<b>R&D é.h5", self.damaged)
        self._hdf5(folder / "flat.h5", np.zeros(4000))
        self._hdf5(folder / "huge.h5", 1e30 * self.damaged.astype(float))
        self._hdf5(folder / "gaps.h5", np.where(np.arange(RATE_HZ) // 500 % 7, self.damaged, np.nan))
        self._hdf5(folder / "stub.h5", self.sound[:40])
        microphone = folder / "microphone.wav"
        soundfile.write(microphone, self._variant(microphone, self.damaged / 50), RATE_HZ, "FLOAT")
        (folder / "broken.h5").write_bytes((folder / "pair.h5").read_bytes()[:3000])
        self.recordings = [folder / name for name in (*self.waveforms, "broken.h5")]
        self.histories, self.plants = self._histories(), self._plants()
        self._lists()
        Image.new("RGB", (60, 20), "navy").save(folder / "logo.png")
        shutil.copytree(_STORED_MODEL, folder / "model")
        self.everything = sorted(path for path in folder.iterdir() if path.is_file())

    def accident(self):
        """Does something behind the window's back, and says what."""
        accidents = self._take_away, self.bring_back, self._rewrite, self.log_a_reading, self._lock_the_plant
        return self._random.choice(accidents)()

    def bring_back(self):
        while self._locks:
            self._locks.pop().join()
        for path in list((self.folder / "away").iterdir()):
            if not (self.folder / path.name).exists():
                path.replace(self.folder / path.name)
        return "missing files come back"

    def log_a_reading(self):
        self._logged += 1
        day = datetime(2024, 7, 1) + timedelta(self._logged)
        path = self.folder / "logger" / f"Belt DE {day:%Y-%m-%d}.h5"
        for old in sorted(path.parent.glob("*"))[:-3]:
            old.unlink()
        if path.parent.exists():
            self._hdf5(
                path,
                self._random.choice([self.sound, *[self.damaged * (5 + self._logged)] * 3, self.sound[:9]]),
            )
        return f"the logger writes {path.name}"

    def _take_away(self):
        self.bring_back()
        folders = [self.folder / name for name in ("logger", "snapshots", "route")]
        path = self._random.choice(self.recordings + self.histories + self.plants + folders)
        if path.exists():
            path.replace(self.folder / "away" / path.name)
        return f"{path.name} vanishes"

    def _lock_the_plant(self):
        def hold():
            with closing(sqlite3.connect(self.plants[0])) as db, suppress(sqlite3.OperationalError):
                db.execute("BEGIN EXCLUSIVE")
                time.sleep(1)

        self.bring_back()
        self._locks.append(threading.Thread(target=hold))
        self._locks[-1].start()
        return "another program locks the plant"

    def _rewrite(self):
        name = self._random.choice(list(self._changing))
        self._changing[name](self.folder / "away" / name)
        (self.folder / "away" / name).replace(self.folder / name)
        return f"{name} changes"

    def _variant(self, path, samples):
        samples = samples + self._noise.normal(0, 0.05 * np.nanstd(samples), len(samples))
        self.waveforms[path.name].append(samples)
        return samples

    def _hdf5(self, path, *channels):
        with h5py.File(path, "w") as file:
            for name, samples in zip("xy", channels, strict=False):
                file[name] = self._variant(path, samples)
                file[name].attrs.update({"sample_rate_hz": RATE_HZ, "unit": "g", "shaft_rpm": RPM})

    def _levels(self, count):
        age = np.clip(np.linspace(-0.8, 1, count), 0, None)
        return 0.4 * 12 ** (age**0.7) * self._noise.lognormal(0, 0.04, count)

    def _trend(self, path):
        levels = self._levels(self._random.randint(60, 90))
        self.trends[path.name].append(levels)
        table = np.c_[24 * np.arange(len(levels)), levels]
        np.savetxt(path, table, "%.9g", ",", header="hours,rms (g)", comments="")

    def _histories(self):
        for number in range(3):
            self._trend(self.folder / f"life{number}.csv")
        with h5py.File(self.folder / "matrix.h5", "w") as file:
            file["x"] = self._levels(40)[:, None] * self._noise.normal(size=(40, 1024))
            file["x"].attrs.update({"sample_rate_hz": RATE_HZ, "unit": "g"})
        for day, level in enumerate(self._levels(28), 1):
            self._hdf5(self.folder / "snapshots" / f"2024-03-{day:02}.h5", level * self.damaged[:2048])
        (self.folder / "steady.csv").write_text("hours,rms\n" + "".join(f"{hour},1\n" for hour in range(30)))
        (self.folder / "brief.csv").write_text("date,rms\n2024-01-01,1\n2024-01-02,9")
        return [self.folder / name for name in (*self.trends, "matrix.h5", "steady.csv", "brief.csv")]

    def _plants(self):
        options = Options(Settings(bearing=DEMO_BEARING))
        for name, points in {"works.bdx": ("Pump/DE", "Fan/DE"), "mill.bdx": ("Crusher/NDE",)}.items():
            plant = Plant.open(self.folder / name, create=True)
            for point in points:
                for month, samples in enumerate((self.sound, self.damaged), 1):
                    path = self.folder / "route" / f"{point.replace('/', ' ')} 2024-0{month}-01.h5"
                    self._hdf5(path, samples)
                    taken = datetime(2024, month, 1)
                    add_recording(plant, Target.parse(point), open_recording(path), taken, options)
                path.unlink()
                self._hdf5(path.with_stem(f"{point.replace('/', ' ')} 2024-05-01"), self.damaged)
        sound = open_recording(self.folder / "intact.h5")
        works = Plant.open(self.folder / "works.bdx")
        add_recording(works, Target.parse("Belt/DE"), sound, datetime(2024, 1, 1), options)
        whole = (self.folder / "works.bdx").read_bytes()
        (self.folder / "cut.bdx").write_bytes(whole[: len(whole) // 2])
        return [self.folder / name for name in ("works.bdx", "mill.bdx", "cut.bdx")]

    def _lists(self):
        labelled = ["file,label,bearing_id"]
        for number, (label, samples) in enumerate(
            [("healthy", self.sound), ("outer_race", self.damaged)] * 2
        ):
            self._hdf5(self.folder / f"bench{number}.h5", np.roll(np.tile(samples, 2), 1000 * number))
            labelled.append(f"bench{number}.h5,{label},{number}")
        for name, lines in {
            "labelled.csv": labelled,
            "runs.csv": ["path,failed", *(f"{name},yes" for name in self.trends)],
            "machines.csv": ["Area,Machine,Point,Bearing", "North,Blower,DE,6205", "North,Pump,NDE,unknown"],
            "catalogue.csv": ["designation,bpfo,bpfi,bsf,ftf", "Own <i>1,3.585,5.415,2.357,0.398"],
        }.items():
            (self.folder / name).write_text("\n".join(lines))
