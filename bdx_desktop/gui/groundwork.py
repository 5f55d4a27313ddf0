"""The slow imports under the pages, which a worker can do: no torch, no pandas and above all no Qt.

PySide may crash when one thread defines a Qt class while another uses Qt.
"""

import bdx_desktop.charts.spectrogram
import bdx_desktop.workflows.diagnose
import bdx_desktop.workflows.forecast
import bdx_desktop.workflows.importing  # noqa: F401
