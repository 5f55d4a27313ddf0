import os
from pathlib import Path

import pytest
from hypothesis import settings

from bdx_desktop.domain.errors import BdxError
from bdx_desktop.gui.launch import check_system

os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
try:
    check_system()
except BdxError as error:
    raise pytest.UsageError(str(error)) from None

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=25, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def data_dir():
    if not os.environ.get("BDX_DATA"):
        pytest.skip("BDX_DATA is not set, so there are no real recordings to test with")
    return Path(os.environ["BDX_DATA"]).resolve()


@pytest.fixture(autouse=True)
def user_home(tmp_path_factory, monkeypatch):
    home = tmp_path_factory.mktemp("home")
    monkeypatch.setenv("BDX_HOME", str(home))
    return home
