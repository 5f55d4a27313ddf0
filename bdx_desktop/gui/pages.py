"""Everything that the window imports once it is on screen. Nothing here may import torch or pandas.

`groundwork` comes first, so that this waits for a worker that is still importing it. Two threads that enter
NumPy by different modules at once find it half loaded.
"""

from bdx_desktop.gui import groundwork  # noqa: F401
from bdx_desktop.gui.plant.desk import PlantDesk
from bdx_desktop.gui.plant.live_view import LiveView
from bdx_desktop.gui.plant.view import PlantView
from bdx_desktop.gui.tuning.desk import ModelDesk
from bdx_desktop.gui.workspace import Workspace
from bdx_desktop.readers.files import FILE_PATTERNS

__all__ = ["FILE_PATTERNS", "LiveView", "ModelDesk", "PlantDesk", "PlantView", "Workspace"]
