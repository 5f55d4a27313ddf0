import importlib.util
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest

import bdx_desktop
from bdx_desktop.domain.errors import BdxError
from bdx_desktop.gui import launch

ROOT = Path(__file__).parents[1]


def test_every_name_of_the_api_loads():
    assert all(getattr(bdx_desktop, name) for name in bdx_desktop.__all__)


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux needs system libraries")
def test_a_missing_library_names_the_command_that_installs_it(monkeypatch):
    monkeypatch.setitem(launch._ALWAYS, "libabsent.so.1", "libabsent1")
    with pytest.raises(BdxError, match=r"apt-get install libabsent1$"):
        launch.check_system()


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux's default torch has CUDA")
def test_set_up_stops_rather_than_fetch_the_cuda_torch(monkeypatch, tmp_path):
    spec = importlib.util.spec_from_file_location("run", ROOT / "run.py")
    run = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(run)
    asked = []
    monkeypatch.setattr(run, "VENV", tmp_path)
    monkeypatch.setattr(run, "succeeds", lambda *command, quiet=False: True)
    monkeypatch.setattr(run, "pip_install", lambda *arguments, quiet=False: asked.append(arguments))
    with pytest.raises(SystemExit, match="CPU build"):
        run.set_up()
    assert [arguments[-1] for arguments in asked] == ["torch==2.13.0+cpu"] * 2


def test_the_wheel_runs_the_main_job_away_from_the_checkout(tmp_path):
    subprocess.run(
        [sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", tmp_path], cwd=ROOT, check=True
    )
    with zipfile.ZipFile(next(tmp_path.glob("*.whl"))) as wheel:
        wheel.extractall(tmp_path)
    code = (
        "import bdx_desktop as bdx; from bdx_desktop.workflows.demo import demo_recordings;"
        "found = bdx.diagnose(demo_recordings()[0], bearing='6205'); bdx.write_report([found], 'report.pdf');"
        "print(bdx.__file__, found.headline.verdict, len(found.headline.opinions))"
    )
    done = subprocess.run(
        [sys.executable, "-c", code], cwd=tmp_path, check=True, capture_output=True, text=True
    )
    assert done.stdout.split() == [str(tmp_path / "bdx_desktop/__init__.py"), "inner_race", "3"]
    assert (tmp_path / "report.pdf").read_bytes().startswith(b"%PDF")


def test_all_bundled_weights_stay_under_25_mb():
    assert 0 < sum(path.stat().st_size for path in ROOT.glob("models/*/*.safetensors")) < 25e6
