import re
import shutil
import sys
import tomllib
from importlib import import_module
from pathlib import Path

import pytest
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from bdx_desktop.gui import launch

ROOT = Path(__file__).parents[1]
PACKAGING = ROOT / "packaging"

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="the installers are built on Linux")


@pytest.fixture
def load(monkeypatch):
    for folder in (ROOT, PACKAGING, PACKAGING / "windows"):
        monkeypatch.syspath_prepend(folder)
    return import_module


def fill(folder, *names):
    for name in names:
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(name)
    return folder


def test_the_pins_meet_every_dependency():
    lines = (PACKAGING / "pins/libraries.txt").read_text().split()
    pins = dict(line.split("==") for line in lines)
    for line in tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["dependencies"]:
        wanted = Requirement(line)
        assert wanted.specifier.contains(pins[canonicalize_name(wanted.name)]), line


def test_pins_are_exact_and_hold_no_address():
    lines = [line for path in PACKAGING.glob("pins/*") for line in path.read_text().splitlines()]
    assert lines and all(re.fullmatch(r"[\w-]+(==[\w.]+|=[\w.]+=\w+)", line) for line in lines)


def test_the_installers_carry_every_qt_module_that_bdx_imports(load):
    source = "".join(path.read_text(encoding="utf-8") for path in ROOT.glob("bdx_desktop/**/*.py"))
    assert {"Widgets"} <= set(re.findall(r"PySide6\.Qt(\w+)", source)) <= set(load("pruning").QT_MODULES)


def test_the_debian_package_depends_on_what_the_window_checks_for():
    depends = re.search(r"Depends:(.*)Recommends", (PACKAGING / "debian/control").read_text(), re.DOTALL)[1]
    assert set((launch._ALWAYS | launch._FOR_X11).values()) <= set(re.split(r"[,\s]+", depends))


def test_pruning_drops_gpl_parts_and_keeps_every_licence(load, tmp_path):
    kept = ["PySide6/Qt6Core.dll", "PySide6/Qt/plugins/platforms/libqxcb.so", "torch/bin/torch_shm_manager"]
    gpl = [
        *("PySide6/Qt6QuickTimeline.dll", "PySide6/designer", "PySide6/Qt/lib/libQt6WaylandCompositor.so.6"),
        "PySide6/plugins/platforminputcontexts/qtvirtualkeyboardplugin.dll",
        "reportlab/fonts/DarkGardenMK.pfb",
        "_sounddevice_data/portaudio-binaries/libportaudio64bit-asio.dll",
    ]
    licence, deep = "torch-2.dist-info/licenses/LICENSE", "torch-2.dist-info/licenses/third_party/a/COPYING"
    load("pruning").prune_libraries(fill(tmp_path, *kept, *gpl, licence, deep))
    assert load("tools").files_in(tmp_path) == sorted(tmp_path / name for name in [*kept, licence])
    assert deep in (tmp_path / licence).read_text()


def test_a_library_that_the_pins_lack_is_named(load, tmp_path):
    for name, needs in (
        ("app", ["lib>=2", "win; sys_platform == 'win32'", "x; extra == 'test'"]),
        ("lib", []),
    ):
        (tmp_path / f"{name}-1.dist-info").mkdir()
        lines = [f"Name: {name}", "Version: 1", *(f"Requires-Dist: {each}" for each in needs)]
        (tmp_path / f"{name}-1.dist-info/METADATA").write_text("\n".join(lines))
    unmet = load("application").unmet_requirements
    assert (unmet(tmp_path, "linux"), unmet(tmp_path, "win32")) == (["lib>=2"], ["lib>=2", "win"])


def test_the_uninstaller_names_each_file_and_removes_no_folder_whole(load, tmp_path):
    lines = load("windows_installer").contents(fill(tmp_path, "Lib/a/$b.py", "BDX.exe")).splitlines()
    assert [line for line in lines if line.startswith(("Delete", "RMDir"))] == [
        r'Delete "$INSTDIR\BDX.exe"',
        r'Delete "$INSTDIR\Lib\a\$$b.py"',
        r'RMDir "$INSTDIR\Lib\a"',
        r'RMDir "$INSTDIR\Lib"',
    ]
    assert "RMDir /r" not in (PACKAGING / "windows/installer.nsi").read_text()


@pytest.mark.parametrize("path", ["", r"C:\a", r"%HOME%\a;;C:\BDX\binaries;", ";".join(["C:\\x"] * 2000)])
def test_the_users_path_comes_back_as_it_was(load, path):
    edited, folder = load("user_path").edited, r"C:\BDX\bin"
    added = edited(path, folder, add=True)
    assert added.split(";")[-1] == folder and edited(added, folder, add=True) == added
    assert edited(added, folder.lower(), add=False) == path


def test_a_stage_is_built_again_only_if_it_changed_or_never_finished(load, tmp_path):
    pins, built = fill(tmp_path, "pins") / "pins", []

    def stage(build=lambda folder: built.append(folder.mkdir())):
        load("tools").cached(tmp_path / "stage", [pins], build)
        return len(built)

    assert (stage(), stage()) == (1, 1)
    pins.write_text("newer")
    with pytest.raises(ZeroDivisionError):
        stage(lambda folder: folder.mkdir() or 1 / 0)
    assert (stage(), stage()) == (2, 2)


def test_a_missing_tool_is_named_with_its_package(load, monkeypatch):
    monkeypatch.setattr(shutil, "which", lambda program: None)
    with pytest.raises(SystemExit, match=r"apt-get install gcc-mingw-w64-x86-64-win32 nsis$"):
        load("tools").require(load("windows_installer").TOOLS)
