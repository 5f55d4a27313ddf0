"""Where bundled files and the user's own files live."""

import os
from pathlib import Path

import platformdirs

_PACKAGE = Path(__file__).resolve().parent
# A wheel carries docs/, models/ and resources/ inside the package; a checkout has them beside it.
_BUNDLE = _PACKAGE / "bundled" if (_PACKAGE / "bundled").is_dir() else _PACKAGE.parent

DOCS_DIR = _BUNDLE / "docs"
MODELS_DIR = _BUNDLE / "models"
RESOURCES_DIR = _BUNDLE / "resources"


def user_dir() -> Path:
    """The folder for settings and the user's bearings; `BDX_HOME` moves it."""
    return Path(os.environ.get("BDX_HOME") or platformdirs.user_data_dir("BDX", appauthor=False))
