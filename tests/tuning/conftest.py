import json
import sys

import numpy as np
import pytest

from bdx_desktop.cli.main import main
from bdx_desktop.domain.run import Run
from bdx_desktop.domain.tuning import Life


@pytest.fixture(scope="session")
def life():
    """A bearing that gets loud early in its decline, which the bundled model takes for a near end."""

    def make(seed, failed=True, share=1.0, unit="g"):
        rng = np.random.default_rng(seed)
        onset, decline = rng.integers(60, 120), rng.integers(70, 110)
        reading = np.arange(onset + int(share * decline))
        age = np.clip((reading - onset) / decline, 0, None)
        rms = 0.4 * rng.uniform(10, 14) ** (age**0.7) * rng.lognormal(0, 0.04, len(age))
        return Life(Run(f"pump {seed}", reading * 600.0, {"rms": rms}, unit=unit), failed)

    return make


@pytest.fixture
def listing(tmp_path):
    """Saves lives as trend tables, and a list of them."""

    def write(lives):
        rows = ["path,interval_s,failed"]
        for number, each in enumerate(lives):
            table = np.c_[each.run.time_s, each.run.indicators["rms"]]
            np.savetxt(tmp_path / f"{number}.csv", table, "%.6g", ",", header="time_s,rms_g", comments="")
            rows.append(f"{number}.csv,600,{'yes' if each.failed else 'no'}")
        (tmp_path / "runs.csv").write_text("\n".join(rows))
        return tmp_path / "runs.csv"

    return write


@pytest.fixture
def bdx(monkeypatch, capsys):
    def run(*arguments, status=0):
        monkeypatch.setattr(sys, "argv", ["bdx", *map(str, arguments), "--json"])
        with pytest.raises(SystemExit) as stopped:
            main()
        rows = [json.loads(line) for line in capsys.readouterr().out.splitlines()]
        assert stopped.value.code == status, rows
        return rows

    return run
