"""What every page works with."""

from dataclasses import dataclass

from bdx_desktop.gui.notices import Banner
from bdx_desktop.gui.preferences import Preferences
from bdx_desktop.gui.worker import Workers


@dataclass
class Context:
    """`subject` names what is on show, for exported files. A page that sets it has a copy of its own."""

    workers: Workers
    preferences: Preferences
    banner: Banner
    subject: str = ""
