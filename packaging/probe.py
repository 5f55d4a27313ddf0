"""Run by an installed BDX's own Python: is everything there that the window may ask for later?"""

import os
import pkgutil
import sys
from importlib import import_module
from importlib.util import find_spec

import bdx_desktop
from bdx_desktop.gui.about import About
from bdx_desktop.gui.app import show_window
from bdx_desktop.gui.manual import Manual
from bdx_desktop.gui.selftest import wait_until

# The studies, and what draws their figures, need a checkout.
_CHECKOUT_ONLY = ("matplotlib", "sklearn")

window = show_window()
for module in pkgutil.walk_packages(bdx_desktop.__path__, "bdx_desktop."):
    try:
        if not module.name.endswith("__main__"):
            import_module(module.name)
    except ModuleNotFoundError as error:
        if error.name not in _CHECKOUT_ONLY:
            raise
if os.name == "nt":
    import_module("sounddevice")
assert not find_spec("PySide6.QtNetwork") and not find_spec("readline")

manual = Manual(window)
assert "A first diagnosis" in manual.page.toPlainText()

about, texts = About(window.workers.plots, window), {}
wait_until(lambda: window.workers.idle)
for index in range(about.names.count()):
    about.names.setCurrentRow(index)
    wait_until(lambda: window.workers.idle)
    texts[about.names.currentItem().text().split()[0]] = about.text.toPlainText()
assert "GNU LESSER GENERAL PUBLIC LICENSE" in texts["Qt"]
assert "PYTHON SOFTWARE FOUNDATION LICENSE" in texts["python"]
assert "third_party" in texts["torch"]
assert not (stubs := [name for name, text in texts.items() if len(text) < 500]), stubs
window.close()
sys.stdout.write(f"{manual.contents.count()} pages of manual, {len(texts)} licences")
